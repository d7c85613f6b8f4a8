//! A method's flow, with its place among the methods of its class.

use ducat_classfile::Label;
use ducat_data::Fact;

use super::model::{Position, Proof};
use crate::Flow;

pub struct AnalysedMethod<'a> {
    pub flow: Flow<'a>,
    /// Its position in the class file.
    pub index: usize,
    /// Its position in [`ClassItems::methods`](super::ClassItems::methods).
    pub(super) position: usize,
}

impl<'a> AnalysedMethod<'a> {
    /// Wraps the flow of a method for which no items are listed.
    pub(crate) fn without_items(flow: Flow<'a>) -> Self {
        Self { index: flow.method.index, flow, position: usize::MAX }
    }

    pub(crate) fn position_of(&self, label: Label) -> Position {
        Position { line: self.flow.method.lines[label], offset: self.flow.method.offset(label) }
    }

    pub(super) fn proof(&self, fact: Fact) -> Proof {
        Proof { method: self.index, fact }
    }

    pub(super) fn proof_of_running(&self, label: Label) -> Proof {
        self.proof(self.flow.started(label))
    }
}
