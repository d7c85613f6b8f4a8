//! Finds what a test must do to cover a pair: a shortest def-clear path, told in the terms of the source.
//!
//! Shortest means with the fewest exceptions, and then with the fewest decisions. The search knows nothing
//! of values, so no input may be able to take the path that it finds.

mod finder;
mod loops;
mod roads;
mod search;
mod throws;
mod turns;

use std::sync::Arc;

use ducat_coverage::{ClassReport, MethodReport, PairReport};
use ducat_method::{Class, Flow};

pub(crate) use finder::Finder;
pub(crate) use roads::Roads;
pub(crate) use search::Search;
pub(crate) use throws::{caught_name, throwing_step};

use crate::sequences::{Atlas, Guide, Sequence};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum StepKind {
    Definition,
    Branch,
    Throw,
    /// Only in class scope.
    Call,
    Use,
}

impl StepKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Definition => "definition",
            Self::Branch => "branch",
            Self::Throw => "throw",
            Self::Call => "call",
            Self::Use => "use",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Step {
    pub kind: StepKind,
    /// 0 if the class has no line numbers.
    pub line: u16,
    /// An order without a full stop, as in "take the false branch at 17". It may quote any name.
    pub sentence: Arc<str>,
    /// The path of its file, if that is not the file of the use.
    pub source: Option<Arc<str>>,
}

impl Step {
    pub(crate) fn new(kind: StepKind, line: u16, sentence: String) -> Self {
        Self { kind, line, sentence: sentence.into(), source: None }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct DefUsePath {
    /// The branches and exceptions that lead from the method's entry to the definition.
    pub approach: Vec<Step>,
    /// The definition, the branches and exceptions after it, the use, and the branch that a p-use takes.
    pub steps: Vec<Step>,
    /// The lines of the definitions that can overwrite the value on its way to the use, in ascending order.
    /// They are all in the file of the use.
    pub overwritten_at: Vec<u16>,
    /// What a test must call, for a pair of fields or arguments in class scope.
    pub calls: Option<Sequence>,
}

pub struct PairPath<'r> {
    pub method: &'r MethodReport,
    pub pair: &'r PairReport,
    pub path: DefUsePath,
}

/// The paths of the pairs that `wanted` picks, method by method and definition by definition. `bytes` is the
/// class file that `class` was made from. Each definition is searched from once.
pub fn find<'r>(
    bytes: &[u8],
    class: &'r ClassReport,
    wanted: impl Fn(&PairReport) -> bool,
) -> Vec<PairPath<'r>> {
    find_with(None, bytes, class, wanted)
}

/// The same for any scope. Without an atlas, a path that leaves its method has only its two ends.
pub fn find_with<'r>(
    atlas: Option<&Atlas>,
    bytes: &[u8],
    class: &'r ClassReport,
    wanted: impl Fn(&PairReport) -> bool,
) -> Vec<PairPath<'r>> {
    let mut guide = atlas.map(Guide::new);
    let Some(parsed) = class.parse(bytes) else { return Vec::new() };
    let mut found = Vec::new();
    for method in class.methods.iter().filter(|method| method.pairs.iter().any(&wanted)) {
        let Some(flow) = flow_of(&parsed, method) else { continue };
        let mut finder = Finder::new(&flow, class, method);
        let pairs = by_definition(method).into_iter().filter(|pair| wanted(pair));
        found.extend(pairs.map(|pair| PairPath { method, pair, path: finder.path(pair, guide.as_mut()) }));
    }
    found
}

pub(crate) fn flow_of<'a>(class: &'a Class<'a>, method: &MethodReport) -> Option<Flow<'a>> {
    Flow::of(class, class.file.methods.get(method.index)?).ok()
}

/// The order in which a [`Finder`] is quickest.
pub(crate) fn by_definition(method: &MethodReport) -> Vec<&PairReport> {
    let mut pairs: Vec<_> = method.pairs.iter().collect();
    pairs.sort_by_key(|pair| pair.definition);
    pairs
}

/// A line's number, or the offset where there are no lines.
pub(crate) fn place(line: u16, offset: u16) -> String {
    if line == 0 { format!("offset {offset}") } else { line.to_string() }
}

pub(crate) fn place_of(flow: &Flow, label: ducat_classfile::Label) -> String {
    place(flow.method.lines[label], flow.method.offset(label))
}
