//! Runs the [operand analysis](ducat_classfile::interpreter) over the blocks of a method.
//!
//! A handler gets the join of the locals over each whole block that it covers a part of. That is coarser than the
//! JVM's verifier, and safe for a domain that says what a slot holds for certain.

use ducat_classfile::dataflow::{Analysis, Order, Solver};
use ducat_classfile::interpreter::{Domain, Frame, Locals};
use ducat_classfile::stack::Effect;
use ducat_classfile::{Error, Result};

use super::graph::Graph;
use crate::Method;

/// Which instructions are run where AspectJ has woven a method.
#[derive(Clone, Copy)]
pub(crate) enum View {
    Woven,
    Unwoven,
}

/// The domain sees each reachable instruction, the last time with its final operands. Malformed code is an error.
pub(crate) fn interpret<D: Domain>(
    method: &Method,
    graph: &Graph,
    view: View,
    parameters: Locals<D::Value>,
    domain: &mut D,
) -> Result<()> {
    let mut blocks = Blocks { method, graph, view, domain };
    let mut solver = Solver::new(graph.blocks.len(), Order::LowestFirst);
    solver.send(&mut blocks, 0, &Frame::at_entry(parameters));
    solver.solve(&mut blocks)
}

struct Blocks<'b, 'a, D> {
    method: &'b Method<'a>,
    graph: &'b Graph,
    view: View,
    domain: &'b mut D,
}

impl<D: Domain> Analysis for Blocks<'_, '_, D> {
    type State = Frame<D::Value>;
    type Stop = Error;

    fn transfer(
        &mut self,
        node: usize,
        frame: &mut Self::State,
        solver: &mut Solver<Self::State>,
    ) -> Result<()> {
        let Self { method, graph, .. } = *self;
        let block = &graph.blocks[node];
        let has_handlers = graph.handler_starts(method, block).next().is_some();
        let mut throughout = if has_handlers { frame.locals.clone() } else { Locals::default() };
        for at in block.labels.clone() {
            let (instruction, effect) = match self.view {
                View::Woven => {
                    let instruction = &method.instructions()[at];
                    (instruction, Effect::of(instruction, &method.class.file.pool)?)
                }
                View::Unwoven => {
                    let Some(instruction) = method.source_instruction(at) else { continue };
                    (instruction, method.source_effect(at)?)
                }
            };
            frame.execute(self.domain, at, instruction, effect)?;
            if has_handlers && instruction.writes_local() {
                throughout.join(&frame.locals, self.domain);
            }
        }
        for edge in graph.exits(block) {
            solver.send(self, graph.index_at(edge.to).index(), frame);
        }
        for start in graph.handler_starts(method, block) {
            let caught = Frame::at_handler(throughout.clone(), self.domain.caught(start));
            solver.send(self, graph.index_at(start).index(), &caught);
        }
        Ok(())
    }

    fn join(&mut self, known: &mut Self::State, arriving: &Self::State) -> bool {
        known.join(arriving, self.domain)
    }
}
