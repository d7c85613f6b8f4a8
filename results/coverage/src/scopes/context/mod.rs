//! Context scope: a write and a read of one object's field, with the calls that lead to each and to the object's
//! creation. Such a *tuple* is predicted by an analysis of the whole program, and covered by a read that a run has seen.

mod groups;
mod infeasible;
mod judging;
mod listing;
mod words;

pub use groups::{CreationGroup, LineGroup};
pub use words::{influence, line_name};
pub(crate) use words::{sentence, waypoints};

use std::collections::BTreeMap;
use std::ops::Deref;

use ducat_classfile::{Code, Member, display};
use ducat_data::{ClassId, ExecutionData, StoredClass};
use ducat_method::Class;
use ducat_program::contexts::{
    AnnotatedGraph, Chain, ComponentClass, ContextAnalysis, ContextLevel, FieldIndex, MethodLine, NoGraph,
};
use ducat_program::relations::Analysis;
use ducat_text::{first_of, plural};
use index_vec::IndexVec;
use rayon::prelude::*;

use self::infeasible::LineProver;
use super::{ScopeRules, class};
use crate::build::Builder;
use crate::{Criterion, Findings, Options, Report, Requirement, Result, Subject};

pub(super) const RULES: ScopeRules = ScopeRules {
    noun: "tuple",
    criterion: Criterion::AllUses,
    ranked_by: Criterion::AllUses,
    has_method_pairs: false,
    has_local_pairs: false,
    // Composing the methods' graphs tells objects apart by itself.
    analysis: Some(Analysis::Andersen),
    build,
};

const TESTS_BY_PAIR: &str = "a run does not record in which context each test read a field. So a covered tuple is given \
                             every test that took its write to its read, in whichever context.";

index_vec::define_index_type! {
    /// An index into [`ContextReport::line_pairs`].
    pub struct LinePairIndex = u32;
}

/// What the tuples of a report refer to.
#[derive(Debug)]
pub struct ContextReport {
    /// The classes, fields and chains. Its tuples have become the report's requirements.
    pub analysis: ContextAnalysis,
    /// One for each class of the analysis.
    pub classes: Vec<ComponentFile>,
    pub line_pairs: IndexVec<LinePairIndex, LinePair>,
    /// The roots that had too many tuples for the level that was asked for, each with its own level.
    pub lowered: Vec<(String, ContextLevel)>,
}

#[derive(Debug)]
pub struct ComponentFile {
    pub id: ClassId,
    /// The path of its source, in the form of [`ClassReport::source`](crate::ClassReport::source).
    pub source: Option<String>,
    /// The descriptor and the first line of each method, by its position in the class file.
    headers: Vec<(String, u16)>,
}

/// A tuple without its calls: the field, and the lines at which its three chains end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct LinePair {
    pub field: FieldIndex,
    /// `None` for an object that no code of the component creates.
    pub creation: Option<MethodLine>,
    pub write: MethodLine,
    pub read: MethodLine,
}

/// A requirement that is known to be a tuple.
#[derive(Debug, Clone, Copy)]
pub struct Tuple<'r> {
    pub requirement: &'r Requirement,
    pub lines: &'r LinePair,
    /// The calls that lead to the creation, to the write and to the read.
    pub chains: [Chain; 3],
    pub level: ContextLevel,
}

fn build(builder: &Builder) -> Result<Report> {
    let options = builder.options;
    let files = analysed_classes(builder.data);
    let level = options.whole_program.level;
    let mut analysis =
        options.analyse(&bytes_of(&files), |path, request| ContextAnalysis::of(path, request, level))?;
    // Class scope knows which tests took a write to a read.
    let borrows_tests = options.needs_tests && !builder.data.tests.list.is_empty();
    let mut report =
        if borrows_tests { (class::RULES.build)(builder)? } else { builder.judge_in_method_scope(|_| {}) };

    report.warnings.append(&mut analysis.warnings);
    let component_file = |class: &ComponentClass| {
        let (id, file) = files[class.name.as_str()];
        let Ok(class) = Class::parse(&file.bytes) else {
            return ComponentFile { id, source: None, headers: Vec::new() };
        };
        let headers = class.file.methods.iter().map(|method| header(&class, method)).collect();
        ComponentFile { id, source: builder.source_path(file, &class), headers }
    };
    let mut contexts = ContextReport {
        classes: analysis.classes.iter().map(component_file).collect(),
        line_pairs: IndexVec::new(),
        lowered: analysis.lowered_roots(),
        analysis,
    };
    let tuples = judging::judge(&mut contexts, builder.data, &mut report.warnings);
    listing::replace_pairs(
        &mut report,
        &mut contexts,
        tuples,
        LineProver::new(builder.data, builder.project()),
    );
    report.warnings.extend(contexts.lowering_warning());
    if borrows_tests {
        report.warnings.push(TESTS_BY_PAIR.into());
    }
    report.findings = Findings::Contexts(contexts.into());
    Ok(report)
}

fn header(class: &Class, method: &Member) -> (String, u16) {
    let code = Code::of(&class.file, method).ok().flatten();
    let first_line = code.and_then(|code| code.lines().into_iter().filter(|&line| line != 0).min());
    (display(method.descriptor).into(), first_line.unwrap_or(0))
}

/// The classes to analyse, by name. Of several builds of one, that is one that ran.
fn analysed_classes(data: &ExecutionData) -> BTreeMap<&str, (ClassId, &StoredClass)> {
    let mut classes = BTreeMap::new();
    let (loaded, others): (Vec<_>, Vec<_>) =
        data.classes.iter().partition(|(_, stored)| stored.methods.is_some());
    for (&id, stored) in others.into_iter().chain(loaded) {
        if let Some(file) = &stored.file
            && file.inlined_from.is_empty()
        {
            classes.insert(file.name.as_str(), (id, file));
        }
    }
    classes
}

fn bytes_of<'d>(classes: &BTreeMap<&str, (ClassId, &'d StoredClass)>) -> Vec<&'d [u8]> {
    classes.values().map(|(_, file)| file.bytes.as_slice()).collect()
}

/// The annotated points-to escape graph of a method, with the classes that its lines refer to. The method is given by
/// its class's binary name and its position there. The graph needs the data's classes, but no run.
pub fn annotated_graph(
    data: &ExecutionData,
    options: &Options,
    method: (&str, u16),
) -> Result<std::result::Result<(AnnotatedGraph, Vec<ComponentClass>), NoGraph>> {
    let level = options.whole_program.level;
    options.analyse(&bytes_of(&analysed_classes(data)), |path, request| {
        AnnotatedGraph::of(path, request, level, method)
    })
}

impl ContextReport {
    pub fn tuple<'r>(&'r self, requirement: &'r Requirement) -> Option<Tuple<'r>> {
        let Subject::Tuple { lines, chains, level, .. } = requirement.subject else { return None };
        Some(Tuple { requirement, lines: &self.line_pairs[lines], chains, level })
    }

    /// The tuples of the report that this belongs to: by field, creation site, write and read, and then by chain.
    pub fn tuples<'r>(&'r self, report: &'r Report) -> Vec<Tuple<'r>> {
        let mut tuples =
            Vec::with_capacity(report.methods().map(|(_, method)| method.requirements.len()).sum());
        tuples.extend(report.requirements().filter_map(|requirement| self.tuple(requirement)));
        tuples.par_sort_unstable_by_key(|tuple| tuple.number);
        tuples
    }

    /// The calls of a chain, the outermost first, and last the line that they lead to.
    pub fn lines(&self, chain: Chain) -> impl Iterator<Item = MethodLine> + '_ {
        self.analysis.chains.lines(chain)
    }

    pub fn file_of(&self, line: MethodLine) -> &ComponentFile {
        &self.classes[line.class as usize]
    }

    /// The descriptor and the first line of a line's method.
    fn header_of(&self, line: MethodLine) -> (&str, u16) {
        let header = self.file_of(line).headers.get(usize::from(line.method));
        header.map_or(("", 0), |(descriptor, first_line)| (descriptor, *first_line))
    }

    /// Keeps the analysis's feedback only on the reads that pass a test.
    pub(crate) fn retain_feedback(&mut self, keeps: impl Fn(ClassId, u16) -> bool) {
        let Self { analysis, classes, .. } = self;
        analysis
            .feedback
            .retain(|feedback| keeps(classes[feedback.site.class as usize].id, feedback.site.line));
    }

    fn lowering_warning(&self) -> Option<String> {
        let roots: Vec<_> = self.lowered.iter().map(|(root, _)| root).collect();
        Some(format!(
            "{} of {} had too many tuples for cdu-{}, and stepped down: {}. Narrow the component with --include.",
            roots.len(),
            plural(self.analysis.root_count(), "root"),
            self.analysis.level.number(),
            first_of(&roots)?,
        ))
    }
}

impl Deref for Tuple<'_> {
    type Target = Requirement;

    fn deref(&self) -> &Requirement {
        self.requirement
    }
}
