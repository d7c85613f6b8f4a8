//! A method's flow graph with what each edge costs a test, and how it is told.

use std::ops::Range;

use ducat_classfile::Label;
use ducat_method::Flow;
use ducat_method::flow::{Block, Edge};
use rustc_hash::FxHashMap;

use super::{branches, throws};
use crate::cost::Cost;
use crate::steps::Step;

/// How control gets from one block to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Transfer {
    Normal(Edge),
    /// `handler` is a position in the exception table.
    Exception {
        at: Label,
        handler: usize,
    },
}

pub(super) struct WeightedEdge {
    pub transfer: Transfer,
    pub to: Label,
    pub cost: Cost,
}

pub(crate) struct WeightedGraph<'f, 'a> {
    pub flow: &'f Flow<'a>,
    branch_steps: FxHashMap<Edge, Step>,
}

impl<'f, 'a> WeightedGraph<'f, 'a> {
    pub fn of(flow: &'f Flow<'a>) -> Self {
        Self { flow, branch_steps: branches::steps_of(flow) }
    }

    /// The edges from the end of a block.
    pub(super) fn normal_edges(&self, block: &Block) -> impl Iterator<Item = WeightedEdge> {
        self.flow.onward(block).map(|edge| WeightedEdge {
            transfer: Transfer::Normal(edge),
            to: edge.to,
            cost: if self.branch_steps.contains_key(&edge) { Cost::DECISION } else { Cost::ZERO },
        })
    }

    /// The edges from each of some instructions to each of its handlers.
    pub(super) fn exception_edges(&self, instructions: Range<Label>) -> Vec<WeightedEdge> {
        let flow = self.flow;
        let mut edges = Vec::new();
        if flow.method.code.handlers.is_empty() {
            return edges;
        }
        for at in instructions {
            let mut is_caught_earlier = false;
            for &index in flow.graph.handlers_at(at) {
                let handler = &flow.method.code.handlers[index];
                let cost = if is_caught_earlier {
                    Cost::ERROR
                } else {
                    throws::likelihood(flow, at, handler).cost()
                };
                let transfer = Transfer::Exception { at, handler: index };
                edges.push(WeightedEdge { transfer, to: handler.target, cost });
                is_caught_earlier |= flow.method.catches_everything(handler);
            }
        }
        edges
    }

    /// The step that takes an edge, if that is an outcome of a decision in the source.
    pub fn branch_step(&self, edge: Edge) -> Option<Step> {
        self.branch_steps.get(&edge).cloned()
    }

    pub(super) fn steps(&self, transfers: &[Transfer]) -> Vec<Step> {
        transfers.iter().filter_map(|&transfer| self.step(transfer)).collect()
    }

    /// The step that brings a transfer about, unless it happens by itself.
    pub(super) fn step(&self, transfer: Transfer) -> Option<Step> {
        match transfer {
            Transfer::Normal(edge) => self.branch_step(edge),
            Transfer::Exception { at, handler } => {
                let exception = throws::caught_name(self.flow, &self.flow.method.code.handlers[handler]);
                throws::step(self.flow, at, exception)
            }
        }
    }
}
