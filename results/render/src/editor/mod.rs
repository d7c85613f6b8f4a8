//! What an editor shows in one source file: its gaps, the pairs of each variable, and the totals of each method.
//!
//! A [`FileView`] owns all that it has, so it outlives the report and the file's measured text.

mod variables;

use std::ops::Range;
use std::path::{Path, PathBuf};

use ducat_coverage::{
    Cause, ClassReport, Criterion, MethodReport, RankedGap, Ranking, Report, RequirementId,
};
use ducat_data::ExecutionData;
use ducat_text::{plural, printable};

use crate::gaps::steps_of;
use crate::source::{Anchors, SourceText};
use crate::witness::flow_of;

pub struct ProjectView<'r> {
    report: &'r Report,
    data: &'r ExecutionData,
    /// What the paths of sources start from.
    folder: &'r Path,
    ranking: Ranking<'r>,
}

pub struct FileView {
    /// As it was measured. Its lines end in `\n`.
    pub text: String,
    /// The best first, and none of a quiet group.
    pub gaps: Vec<GapNote>,
    /// For each mention of a variable that has pairs, those in Markdown.
    pub variables: Vec<(Span, String)>,
    /// For each method, the line of its header and its totals.
    pub methods: Vec<(u32, String)>,
}

/// Why a file has no view.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoView {
    NotMeasured,
    ChangedSinceRun,
}

/// A part of one line. As in editors, all count from 0, and columns are units of UTF-16.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Span {
    pub line: u32,
    pub columns: Range<u32>,
}

pub struct GapNote {
    pub id: RequirementId,
    pub span: Span,
    pub message: String,
    pub reason: String,
    pub steps: Vec<StepNote>,
}

pub struct StepNote {
    /// `None` for the file of the gap.
    pub file: Option<PathBuf>,
    /// It counts from 0.
    pub line: u32,
    pub order: String,
}

impl<'r> ProjectView<'r> {
    pub fn of(report: &'r Report, data: &'r ExecutionData, folder: &'r Path) -> Self {
        Self { report, data, folder, ranking: report.ranked_gaps(data) }
    }

    /// Whether a gap is one of those that files show.
    pub fn shows(&self, id: RequirementId) -> bool {
        self.ranking.best().iter().any(|gap| gap.lead.id == id)
    }

    /// The file must not have changed since the report was made.
    pub fn file(&self, path: &Path) -> Result<FileView, NoView> {
        let canonical = path.canonicalize().map_err(|_| NoView::NotMeasured)?;
        let is_here = |class: &&ClassReport| {
            let source = Path::new(class.path());
            source.file_name() == canonical.file_name()
                && self.folder.join(source).canonicalize().is_ok_and(|found| found == canonical)
        };
        let classes: Vec<_> = self.report.classes.iter().filter(is_here).collect();
        let first = classes.first().ok_or(NoView::NotMeasured)?;
        let source = &SourceText::of(&classes).ok_or(NoView::ChangedSinceRun)?;

        let here = Vec::from_iter(self.ranking.best().iter().filter(|gap| gap.class.path() == first.path()));
        let gaps = here.iter().zip(steps_of(&here, self.report, self.data)).filter_map(|(gap, steps)| {
            let steps = steps.iter().map(|step| StepNote {
                file: step.source.as_deref().map(|file| self.folder.join(file)),
                line: step.line.saturating_sub(1).into(),
                order: printable(&step.sentence),
            });
            Some(GapNote {
                id: gap.lead.id,
                span: self.span_of(gap, source)?,
                message: printable(gap.message(self.report).as_str()),
                reason: gap.reason(),
                steps: steps.collect(),
            })
        });
        let methods = classes.iter().flat_map(|class| &class.methods).filter_map(|method| {
            let line = source.line_of_header(method)?;
            Some((u32::from(line) - 1, totals_of(method)?))
        });
        Ok(FileView {
            gaps: gaps.collect(),
            variables: variables::describe(self.report, self.data, &classes, source),
            methods: methods.collect(),
            text: source.text.clone(),
        })
    }

    /// The variable that the gap is about, or else the code on its line.
    fn span_of(&self, gap: &RankedGap, source: &SourceText) -> Option<Span> {
        let &RankedGap { class, method, lead, .. } = gap;
        let read = || {
            let parsed = class.parse(self.data.bytes_of(class.id))?;
            let variable = &class.definitions[lead.definition()?].variable;
            Anchors::new(source, &flow_of(&parsed, method)?, class, method).read(variable, lead.at)
        };
        let line = match gap.cause {
            Cause::Value if let Some(token) = read() => return Span::of_token(token, source),
            Cause::ClassNeverRan | Cause::NeverRan => source.line_of_header(method).unwrap_or(gap.line()),
            _ => gap.line(),
        };
        Span::of(source.code_on(line.max(1).into())?, source)
    }
}

impl Span {
    fn of_token(token: usize, source: &SourceText) -> Option<Self> {
        Self::of(source.tokens[token].span.clone(), source)
    }

    /// Takes as much of some bytes as is on their first line.
    fn of(bytes: Range<usize>, source: &SourceText) -> Option<Self> {
        let number = source.line_at(bytes.start);
        let line = source.line(number)?;
        let column =
            |offset: usize| source.text[line.start..offset.min(line.end)].encode_utf16().count() as u32;
        Some(Self { line: number as u32 - 1, columns: column(bytes.start)..column(bytes.end) })
    }
}

/// As in "ducat: 7 of 8 pairs, 4 of 4 branches". `None` for a method in which nothing counts.
fn totals_of(method: &MethodReport) -> Option<String> {
    let counts = [method.criterion, Criterion::Branch].map(|criterion| (method.totals[criterion], criterion));
    let parts = counts.iter().filter(|(count, _)| count.total > 0).map(|(count, criterion)| {
        format!("{} of {}", count.covered, plural(count.total as usize, criterion.noun()))
    });
    let mut parts = Vec::from_iter(parts);
    // They are in no total, and without them the method would look done.
    let of_flow_scope = method.requirements.iter().filter(|pair| pair.is_guest && pair.is_missed()).count();
    if of_flow_scope > 0 {
        parts.push(format!("{} missed in flow scope", plural(of_flow_scope, "pair")));
    }
    if parts.is_empty() { None } else { Some(format!("ducat: {}", parts.join(", "))) }
}
