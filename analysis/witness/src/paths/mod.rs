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

use ducat_method::Flow;

pub use finder::{Pair, PathFinder};
pub(crate) use roads::Roads;
pub(crate) use search::Search;
pub use throws::caught_name;
pub(crate) use throws::throwing_step;

use crate::sequences::CallSequence;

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
    pub calls: Option<CallSequence>,
}

/// A line's number, or the offset where there are no lines.
pub fn place(line: u16, offset: u16) -> String {
    if line == 0 { format!("offset {offset}") } else { line.to_string() }
}

pub(crate) fn place_of(flow: &Flow, label: ducat_classfile::Label) -> String {
    place(flow.method.lines[label], flow.method.offset(label))
}
