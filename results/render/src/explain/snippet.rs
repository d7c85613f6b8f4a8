//! Draws one requirement on the source, as a compiler draws an error.

use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Snippet};
use ducat_coverage::wording::{Mood, Wording};
use ducat_coverage::{ClassReport, Kind, Report, Requirement, Status};
use ducat_data::ExecutionData;
use ducat_method::items::DefinitionKind;
use ducat_text::printable;
use ducat_witness::{DefUsePath, Step, StepKind};

use super::{Explained, ExplainedMethod};
use crate::source::{Anchors, Excerpt, SourceText};

/// More steps than this go on a line each, and more marks of one kind are left to the text below.
const FEW: usize = 6;

/// A requirement, with what is needed to find its definition and its use in the source.
pub(super) struct Ends<'e> {
    pub report: &'e Report,
    pub data: &'e ExecutionData,
    pub class: &'e ClassReport,
    pub requirement: &'e Requirement,
    pub path: &'e DefUsePath,
}

/// The places to mark in the source of a requirement's use.
pub(super) struct Marks {
    /// `None` if there is no definition, or it is in another file or has no line.
    definition: Option<Range<usize>>,
    read: Range<usize>,
    overwrites: Vec<Range<usize>>,
}

/// A file other than the use's that has the definition, or that the value passes through.
pub(super) struct OtherFile {
    path: Arc<str>,
    /// That of its first step.
    line: u16,
    /// `None` if it cannot be read.
    source: Option<SourceText>,
    definition: Option<Range<usize>>,
}

struct Label {
    kind: AnnotationKind,
    span: Range<usize>,
    text: String,
}

impl Ends<'_> {
    /// The class of a followed definition, if the report has it.
    fn defining_class(&self) -> Option<&ClassReport> {
        self.report.class(self.class.site_of(self.requirement.definition()?)?.class_id)
    }

    /// Where a followed definition is in the source of its own class.
    fn followed_definition_in(&self, source: &SourceText) -> Option<Range<usize>> {
        let definition = self.requirement.definition()?;
        let site = self.class.site_of(definition)?;
        let token = source.followed_definition(
            self.data,
            self.defining_class(),
            site,
            self.class.definitions[definition].at,
        );
        span(source, token, self.path.steps.first()?.line)
    }
}

/// Where a variable's name is not found, its line stands for it.
fn span(source: &SourceText, token: Option<usize>, line: u16) -> Option<Range<usize>> {
    token.map(|token| source.tokens[token].span.clone()).or_else(|| source.code_on(line.into()))
}

impl Marks {
    pub fn of(source: &SourceText, anchors: &Anchors, ends: &Ends) -> Option<Self> {
        let &Ends { class, requirement, path, .. } = ends;
        let at = requirement.at;
        let Some(index) = requirement.definition() else {
            return Some(Self {
                definition: None,
                read: span(source, None, at.line)?,
                overwrites: Vec::new(),
            });
        };
        let definition = &class.definitions[index];
        let site = class.site_of(index);
        let first = path.steps.first()?;
        let overwrite = |&line: &u16| {
            let token = anchors
                .write_on(&definition.variable, line)
                .or_else(|| anchors.write_on(&site?.variable, line));
            span(source, token, line)
        };
        Some(Self {
            definition: match site {
                Some(_) if first.source.is_some() => None,
                Some(_) => ends.followed_definition_in(source),
                None => Some(span(source, anchors.definition(definition), first.line)?),
            },
            read: span(source, anchors.read(&definition.variable, at), at.line)?,
            overwrites: path.overwritten_at.iter().take(FEW).filter_map(overwrite).collect(),
        })
    }
}

impl OtherFile {
    /// In the order in which the value gets to them.
    pub fn all_of(ends: &Ends) -> Vec<Self> {
        let mut files: Vec<Self> = Vec::new();
        for (position, step) in ends.path.steps.iter().enumerate() {
            let Some(path) = step.source.as_ref().filter(|_| position == 0 || step.kind == StepKind::Copy)
            else {
                continue;
            };
            if files.iter().any(|file| file.path == *path) {
                continue;
            }
            let class = match position {
                0 => ends.defining_class(),
                _ => ends.report.classes.iter().find(|class| class.source.as_deref() == Some(path)),
            };
            let source = class.and_then(|class| SourceText::of(&[class]));
            let definition = source
                .as_ref()
                .filter(|_| position == 0)
                .and_then(|source| ends.followed_definition_in(source));
            files.push(Self { path: path.clone(), line: step.line, source, definition });
        }
        files
    }
}

/// The title, the marked source, and the notes and advice below it.
pub(super) fn group<'e>(
    method: &'e ExplainedMethod,
    wording: &Wording,
    explained: &'e Explained,
    path: &DefUsePath,
) -> Group<'e> {
    let requirement = explained.requirement;
    let level = if requirement.is_missed() { Level::WARNING } else { Level::NOTE };
    let title = level
        .with_name(requirement.status.name())
        .primary_title(printable(wording.finding(requirement).as_str()));
    let mut group =
        with_source(Group::with_title(title.id(requirement.id.to_string())), method, explained, path);

    let marked_overwrites = if explained.marks.is_some() { FEW } else { 0 };
    let lines: Vec<_> = path.overwritten_at.iter().filter(|&&line| line != 0).map(u16::to_string).collect();
    if lines.len() > marked_overwrites {
        group =
            group.element(Level::NOTE.message(format!("the value is overwritten at {}", lines.join(", "))));
    }
    if let Some(obstacle) = method.class.obstacle_to(requirement) {
        return group.element(Level::NOTE.message(printable(&obstacle)));
    }
    if let Some(note) = note_on_gap(wording, explained) {
        group = group.element(Level::NOTE.message(note));
    }
    if let Some(calls) = &path.calls {
        let level = requirement.as_pair().and_then(|pair| pair.level).map_or("", |level| level.name());
        let calls = printable(&calls.to_string());
        group = group.element(Level::HELP.message(format!("the calls for this {level} pair: {calls}")));
    }
    let cover = format!("to cover the {}", wording.noun());
    for (purpose, steps) in [("to get to the definition", &path.approach), (&cover, &path.steps)] {
        // The calls have already named the method that a test starts with.
        let is_told = path.calls.is_some() && matches!(steps[..], [Step { kind: StepKind::Call, .. }]);
        if !steps.is_empty() && !is_told {
            group = group.element(Level::HELP.message(format!("{purpose}{}", orders(steps))));
        }
    }
    group
}

/// Adds the marked source of the use, and that of each other file on the way. Without a source, its path stands there.
fn with_source<'e>(
    group: Group<'e>,
    method: &'e ExplainedMethod,
    explained: &'e Explained,
    path: &DefUsePath,
) -> Group<'e> {
    let class = method.class;
    let requirement = explained.requirement;
    let file = printable(class.path());
    let group = match (&method.source, &explained.marks) {
        (Some(source), Some(marks)) => {
            group.element(snippet(source, labels(source, marks, class, requirement, path)).path(file))
        }
        _ if requirement.at.line == 0 => group.element(Origin::path(file)),
        _ => group.element(Origin::path(file).line(class.line_of_use(method.method, requirement).into())),
    };
    explained.other_files.iter().fold(group, |group, other| {
        let file = printable(&other.path);
        let mut labels = Vec::new();
        if let Some(source) = &other.source {
            labels.extend(
                other.definition.as_ref().and_then(|span| definition_label(class, requirement, span)),
            );
            labels.extend(step_labels(source, requirement, path, Some(&other.path)));
        }
        match &other.source {
            Some(source) if !labels.is_empty() => group.element(snippet(source, labels).path(file)),
            _ if other.line != 0 => group.element(Origin::path(file).line(other.line.into())),
            _ => group,
        }
    })
}

/// How a missed requirement stands to the others of its gap.
fn note_on_gap(wording: &Wording, Explained { leader, followers, .. }: &Explained) -> Option<String> {
    let named = |requirement: &Requirement| {
        format!("{} ({})", requirement.id, printable(wording.sentence(requirement, Mood::Happens).as_str()))
    };
    match (leader, followers.as_slice()) {
        (Some(leader), _) => Some(format!("a test for {} covers this too", named(leader))),
        (None, []) => None,
        (None, [only]) => Some(format!("a test for this also covers {}", named(only))),
        (None, several) => {
            Some(format!("a test for this also covers {} more missed {}s", several.len(), wording.noun()))
        }
    }
}

fn labels(
    source: &SourceText,
    marks: &Marks,
    class: &ClassReport,
    requirement: &Requirement,
    path: &DefUsePath,
) -> Vec<Label> {
    let mut labels = vec![Label {
        kind: AnnotationKind::Primary,
        span: marks.read.clone(),
        text: at_use(requirement, path),
    }];
    if let Some(span) = &marks.definition {
        labels.extend(definition_label(class, requirement, span));
    }
    labels.extend(
        marks.overwrites.iter().map(|span| Label::context(span.clone(), "this overwrites it".into())),
    );
    labels.extend(step_labels(source, requirement, path, None));
    labels
}

fn at_use(requirement: &Requirement, path: &DefUsePath) -> String {
    let outcome = path.steps.last().filter(|step| step.kind == StepKind::Branch).map(order);
    match (requirement.status, requirement.kind(), outcome) {
        (Status::Missed, Kind::Edge, _) => "no test meets that class here".into(),
        (_, Kind::Edge, _) => "that class is met here".into(),
        (Status::Missed, Kind::Tuple, _) => "no test reads that value here by way of these calls".into(),
        (Status::Missed, _, Some(outcome)) => {
            format!("no test reads that value here and goes on to {outcome}")
        }
        (Status::Missed, _, None) => "no test reads that value here".into(),
        (Status::Infeasible, _, Some(outcome)) => {
            format!("no input can read that value here and go on to {outcome}")
        }
        (Status::Infeasible, _, None) => "no input can read that value here".into(),
        _ => "that value is read here".into(),
    }
}

/// Says "rate is set here" or the like.
fn definition_label(class: &ClassReport, requirement: &Requirement, span: &Range<usize>) -> Option<Label> {
    let index = requirement.definition()?;
    let definition = &class.definitions[index];
    let site = class.site_of(index);
    if definition.at.is_some() && site.is_some_and(|site| site.maker.is_some()) {
        return Some(Label::context(span.clone(), "the value starts here".into()));
    }
    let happens = match definition.at {
        None if site.is_some_and(|site| site.is_default) => "starts with its default value",
        None if site.is_some_and(|site| site.framework.is_some()) => "is filled by a framework",
        None => "is set on entry",
        Some(_) if definition.kind == DefinitionKind::Change => "is changed here",
        Some(_) => "is set here",
    };
    let variable = printable(site.map_or(&definition.variable, |site| &site.variable));
    Some(Label::context(span.clone(), format!("{variable} {happens}")))
}

/// The branches, exceptions and copies between the definition and the use that are in one file, as [`Step::source`] has it.
fn step_labels(
    source: &SourceText,
    requirement: &Requirement,
    path: &DefUsePath,
    file: Option<&str>,
) -> Vec<Label> {
    if requirement.status == Status::Infeasible {
        return Vec::new();
    }
    let between = path.steps.iter().skip(1).take_while(|step| step.kind != StepKind::Use);
    between
        .filter(|step| step.kind != StepKind::Call && step.source.as_deref() == file)
        .take(FEW)
        .filter_map(|step| Some(Label::context(source.code_on(step.line.into())?, order(step))))
        .collect()
}

impl Label {
    fn context(span: Range<usize>, text: String) -> Self {
        Self { kind: AnnotationKind::Context, span, text }
    }
}

/// Gives the renderer only the lines from the first label to the last, since it goes through all that it gets.
fn snippet(source: &SourceText, labels: Vec<Label>) -> Snippet<'_, Annotation<'_>> {
    let lines = labels.iter().map(|label| source.line_at(label.span.start));
    let first = lines.clone().min().unwrap_or(1);
    let last = lines.max().unwrap_or(1);
    let excerpt = Excerpt::of(source, first..=last, labels.iter().map(|label| label.span.start));
    let annotations =
        labels.into_iter().map(|label| label.kind.span(excerpt.place_of(label.span)).label(label.text));
    Snippet::source(excerpt.text.clone()).line_start(first).annotations(annotations)
}

fn order(step: &Step) -> String {
    printable(&step.sentence)
}

/// Some steps after a colon, as in ": set rate at 10, make `express` true at 13, then read rate at 14".
fn orders(steps: &[Step]) -> String {
    let orders: Vec<_> = steps.iter().map(order).collect();
    match orders.as_slice() {
        _ if orders.len() > FEW => format!(":\n{}", orders.join("\n")),
        [earlier @ .., last] if !earlier.is_empty() => format!(": {}, then {last}", earlier.join(", ")),
        _ => format!(": {}", orders.concat()),
    }
}
