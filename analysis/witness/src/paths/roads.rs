//! The ways out of each block, with what they cost and how they are told.

use std::ops::Range;

use ducat_classfile::Label;
use ducat_method::Flow;
use ducat_method::flow::{Block, Edge};
use rustc_hash::FxHashMap;

use super::throws::{self, Likelihood};
use super::{Step, caught_name, turns};

/// A method has fewer decisions than this.
const EXCEPTION: u64 = 1 << 20;
const ERROR: u64 = 1 << 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Road {
    Edge(Edge),
    /// `handler` is a position in the exception table.
    Throw {
        at: Label,
        handler: usize,
    },
}

pub(crate) struct Roads<'f, 'a> {
    pub flow: &'f Flow<'a>,
    turns: FxHashMap<Edge, Step>,
}

impl<'f, 'a> Roads<'f, 'a> {
    pub fn of(flow: &'f Flow<'a>) -> Self {
        Self { flow, turns: turns::of(flow) }
    }

    /// The roads from the end of a block, each with the instruction that it leads to and its cost.
    pub(super) fn after(&self, block: &Block) -> impl Iterator<Item = (Road, Label, u64)> {
        self.flow.onward(block).map(|edge| (Road::Edge(edge), edge.to, self.turns.contains_key(&edge).into()))
    }

    /// The same, for the exceptions of some instructions.
    pub(super) fn out_of(&self, labels: Range<Label>) -> impl Iterator<Item = (Road, Label, u64)> {
        let flow = self.flow;
        let protected = if flow.method.code.handlers.is_empty() { 0..0 } else { labels };
        protected.flat_map(move |at| {
            let mut is_caught = false;
            flow.graph.handlers_at(at).iter().map(move |&index| {
                let handler = &flow.method.code.handlers[index];
                let cost = match throws::likelihood(flow, at, handler) {
                    _ if is_caught => ERROR,
                    Likelihood::Unpredicted => ERROR,
                    likelihood => EXCEPTION * (4 + likelihood as u64),
                };
                is_caught |= flow.method.catches_everything(handler);
                (Road::Throw { at, handler: index }, handler.target, cost)
            })
        })
    }

    pub fn turn(&self, edge: Edge) -> Option<Step> {
        self.turns.get(&edge).cloned()
    }

    pub(super) fn step(&self, road: Road) -> Option<Step> {
        match road {
            Road::Edge(edge) => self.turn(edge),
            Road::Throw { at, handler } => {
                throws::step(self.flow, at, caught_name(self.flow, &self.flow.method.code.handlers[handler]))
            }
        }
    }
}
