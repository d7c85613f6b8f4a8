//! Follows the values that cannot be `null` through a method.
//!
//! Such a value comes from a constant, a new object, or a member or parameter whose type says so. Any other becomes
//! one when it passes a test or a check for `null`. Only the way on which no call suspends is followed, since a
//! resumed call has the same values.

use std::collections::BTreeSet;

use ducat_classfile::dataflow::{Analysis, Order, Solver};
use ducat_classfile::interpreter::{Domain, Frame, Locals};
use ducat_classfile::opcode::*;
use ducat_classfile::stack::Effect;
use ducat_classfile::{Error, Label, Result};
use fixedbitset::FixedBitSet;

use super::CertainMembers;
use super::elements::never_null_elements;
use crate::flow::Block;
use crate::idioms::kotlin_signature;
use crate::{Flow, Method, reified};

/// The instructions whose topmost operand cannot be `null`.
pub(crate) fn never_null_operands(flow: &Flow, members: &CertainMembers) -> FixedBitSet {
    let takers = FixedBitSet::with_capacity(flow.method.labels().len());
    let elements = never_null_elements(flow, &members.holding_no_null);
    let mut values = NeverNull { flow, members: &members.never_null, elements, takers };
    let mut solver = Solver::new(flow.graph.blocks.len(), Order::LowestFirst);
    solver.send(&mut values, 0, &Frame::at_entry(parameters(&flow.method)));
    if solver.solve(&mut values).is_ok() { values.takers } else { FixedBitSet::new() }
}

fn parameters(method: &Method) -> Locals<bool> {
    let mut locals = Locals::default();
    if let Some(slot) = method.this_slot() {
        locals.set(slot, true);
    }
    for (slot, declared, on_jvm) in kotlin_signature::declared_parameters(method) {
        locals.set(slot, declared.excludes_null_as(on_jvm));
    }
    locals
}

struct NeverNull<'n, 'a> {
    flow: &'n Flow<'a>,
    members: &'n BTreeSet<u16>,
    elements: FixedBitSet,
    takers: FixedBitSet,
}

impl NeverNull<'_, '_> {
    /// Notes that the operand which `producer` made is not `null`, and so neither is what it is a copy of.
    fn learn(&self, producer: Label, frame: &mut Frame<bool>) {
        let instruction = &self.flow.method.instructions()[producer];
        match (instruction.opcode, instruction.slot()) {
            (ALOAD, Some(slot)) => frame.locals.set(slot, true),
            (DUP, _) => {
                if let Some(top) = frame.stack.iter_mut().last() {
                    *top = true;
                }
                if producer > self.flow.graph.block_at(producer).labels.start {
                    self.learn_of_load(producer - 1, frame);
                }
            }
            _ => {}
        }
    }

    fn learn_of_load(&self, producer: Label, frame: &mut Frame<bool>) {
        if self.flow.method.instructions()[producer].opcode == ALOAD {
            self.learn(producer, frame);
        }
    }

    /// For a call that throws on `null`: the instruction that made what it checks.
    fn checked_by(&self, call: Label, block: &Block) -> Option<Label> {
        let callee = self.flow.method.member_at(call)?;
        if callee.owner != b"kotlin/jvm/internal/Intrinsics" || !callee.name.starts_with(b"checkNotNull") {
            return None;
        }
        let has_message = callee.descriptor.ends_with(b"String;)V");
        call.checked_sub(1 + usize::from(has_message)).filter(|producer| block.labels.contains(producer))
    }

    /// A value class that a suspended call returns arrives boxed, and may wrap `null`.
    fn unboxes(&self, start: Label) -> bool {
        let mut stub = self.flow.graph.block_at(start).labels.clone();
        stub.any(|label| self.flow.method.member_at(label).is_some_and(|callee| callee.name == b"unbox-impl"))
    }
}

impl Domain for NeverNull<'_, '_> {
    type Value = bool;

    fn join(&mut self, one: bool, other: bool) -> bool {
        one && other
    }

    fn step(&mut self, at: Label, operands: &[bool], _: &mut [bool]) -> bool {
        let method = &self.flow.method;
        let instruction = &method.instructions()[at];
        let operand = operands.last() == Some(&true);
        self.takers.set(at, operand);
        match instruction.opcode {
            CHECKCAST if reified::is_placeholder(&method.class.file, method.instructions(), at) => false,
            ALOAD | CHECKCAST => operand,
            _ if self.elements.contains(at) => true,
            LDC | NEW | NEWARRAY | ANEWARRAY | MULTIANEWARRAY | INVOKEDYNAMIC => true,
            _ => instruction.constant_index().is_some_and(|constant| self.members.contains(&constant)),
        }
    }
}

impl Analysis for NeverNull<'_, '_> {
    type State = Frame<bool>;
    type Stop = Error;

    fn transfer(
        &mut self,
        node: usize,
        frame: &mut Frame<bool>,
        solver: &mut Solver<Frame<bool>>,
    ) -> Result<()> {
        let Flow { method, graph, idioms, .. } = self.flow;
        let block = &graph.blocks[node];
        let mut throughout = frame.locals.clone();
        for at in block.labels.clone() {
            let instruction = &method.instructions()[at];
            frame.execute(self, at, instruction, Effect::of(instruction, &method.class.file.pool)?)?;
            if instruction.is_store() {
                throughout.join(&frame.locals, self);
            } else if let Some(producer) = self.checked_by(at, block) {
                self.learn(producer, frame);
            }
        }
        let opcode = method.instructions()[block.last()].opcode;
        for edge in graph.exits(block) {
            if idioms.resumes_at(edge.to) && !self.unboxes(edge.to) {
                continue;
            }
            let mut onward = frame.clone();
            if opcode == (if edge.jumps { IFNONNULL } else { IFNULL }) && block.labels.len() > 1 {
                self.learn(block.last() - 1, &mut onward);
            }
            solver.send(self, graph.index_at(edge.to).index(), &onward);
        }
        for start in graph.handler_starts(method, block) {
            solver.send(self, graph.index_at(start).index(), &Frame::at_handler(throughout.clone(), true));
        }
        Ok(())
    }

    fn join(&mut self, known: &mut Frame<bool>, arriving: &Frame<bool>) -> bool {
        known.join(arriving, self)
    }
}
