//! A path from a definition to a use, as the steps that a reader is told.

use std::sync::Arc;

use ducat_classfile::Label;
use ducat_method::Flow;
use ducat_method::items::Position;

use crate::call_sequence::CallSequence;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct DefUsePath {
    /// The branches, exceptions and calls that lead from the entry to the definition.
    pub approach: Vec<Step>,
    /// The definition, what must happen after it, the use, and the branch that a p-use takes.
    pub steps: Vec<Step>,
    /// The lines of the definitions that can overwrite the value on its way to the use, in ascending order.
    /// They are all in the file of the use.
    pub overwritten_at: Vec<u16>,
    /// What a test must call, for a pair of fields or arguments in class scope.
    pub calls: Option<CallSequence>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Step {
    pub kind: StepKind,
    /// 0 if the class has no line numbers.
    pub line: u16,
    /// An order without a full stop, as in "make `flat` false at 17". It may quote any name.
    pub sentence: Arc<str>,
    /// The path of its source file, if that is not the file of the use.
    pub source: Option<Arc<str>>,
}

impl Step {
    pub(crate) fn new(kind: StepKind, line: u16, sentence: String) -> Self {
        Self { kind, line, sentence: sentence.into(), source: None }
    }

    /// The step that runs a definition. One on entry has no position, and is told at the method's first line.
    pub(crate) fn definition(verb: &str, variable: &str, at: Option<Position>, first_line: u16) -> Self {
        let (line, sentence) = match at {
            Some(at) => (at.line, format!("{verb} {variable} at {}", place(at.line, at.offset))),
            None => (first_line, format!("enter the method with {variable} set")),
        };
        Self::new(StepKind::Definition, line, sentence)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum StepKind {
    Definition,
    Branch,
    Throw,
    /// Only in class scope.
    Call,
    /// Only in flow scope: an assignment, an argument, a return or a capture that hands the value on.
    Copy,
    Use,
}

impl StepKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Definition => "definition",
            Self::Branch => "branch",
            Self::Throw => "throw",
            Self::Call => "call",
            Self::Copy => "copy",
            Self::Use => "use",
        }
    }
}

/// How a sentence names a place: by its line's number, or by its offset if the class has no line numbers.
pub fn place(line: u16, offset: u16) -> String {
    if line == 0 { format!("offset {offset}") } else { line.to_string() }
}

/// The [`place`] of an instruction.
pub(crate) fn place_of(flow: &Flow, label: Label) -> String {
    place(flow.method.lines[label], flow.method.offset(label))
}
