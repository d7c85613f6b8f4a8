//! Finds the field accesses and calls whose object is certainly `this`.
//!
//! `this` is followed over the operand stack and through the compiler's temporaries. A named local that
//! holds it is another variable to the reader of the source, and so it is here.

use ducat_classfile::Label;
use ducat_classfile::opcode::{ALOAD, GETFIELD};
use ducat_classfile::stack::underflow;
use fixedbitset::FixedBitSet;

use super::Graph;
use crate::idioms::Idioms;
use crate::{Method, Result};

/// Which stack slots and which locals hold `this`.
#[derive(Clone)]
struct Holders {
    stack: Vec<bool>,
    locals: Vec<u16>,
}

struct Tracker {
    on_entry: Vec<Option<Holders>>,
    unvisited: FixedBitSet,
}

pub(super) fn accesses_on_this(method: &Method, graph: &Graph, idioms: &Idioms) -> Result<FixedBitSet> {
    let is_field_access = |label| method.field_access(label).is_some_and(|it| it.opcode >= GETFIELD);
    taking_this(method, graph, idioms, is_field_access)
}

/// Those of the wanted instructions whose first operand is `this`.
pub(crate) fn taking_this(
    method: &Method,
    graph: &Graph,
    idioms: &Idioms,
    is_wanted: impl Fn(Label) -> bool,
) -> Result<FixedBitSet> {
    let mut on_this = FixedBitSet::with_capacity(method.instructions().len());
    let Some(this) = method.this_slot().filter(|_| (0..method.lines.len()).any(&is_wanted)) else {
        return Ok(on_this);
    };
    let blocks = graph.blocks.len();
    let mut tracker = Tracker { on_entry: vec![None; blocks], unvisited: FixedBitSet::with_capacity(blocks) };
    tracker.arrive(0, &[], &[this]);
    while let Some(index) = tracker.unvisited.minimum() {
        tracker.unvisited.remove(index);
        let block = &graph.blocks[index];
        let Some(mut holders) = tracker.on_entry[index].clone() else { continue };
        let mut always_held = holders.locals.clone();
        for label in block.labels.clone() {
            let first_operand_is_this = holders.step(method, idioms, label)?;
            on_this.set(label, first_operand_is_this && is_wanted(label));
            always_held.retain(|slot| holders.locals.contains(slot));
        }
        for edge in graph.exits(block) {
            tracker.arrive(graph.index_at(edge.to), &holders.stack, &holders.locals);
        }
        for handler in graph.handlers_of(block) {
            tracker.arrive(graph.index_at(method.code.handlers[handler].target), &[false], &always_held);
        }
    }
    Ok(on_this)
}

impl Tracker {
    fn arrive(&mut self, block: usize, stack: &[bool], locals: &[u16]) {
        let Some(known) = &mut self.on_entry[block] else {
            self.on_entry[block] = Some(Holders { stack: stack.to_vec(), locals: locals.to_vec() });
            return self.unvisited.insert(block);
        };
        let before = known.count();
        for (known, arriving) in known.stack.iter_mut().zip(stack) {
            *known &= arriving;
        }
        known.locals.retain(|slot| locals.contains(slot));
        if known.count() < before {
            self.unvisited.insert(block);
        }
    }
}

impl Holders {
    fn count(&self) -> usize {
        self.locals.len() + self.stack.iter().filter(|&&holds| holds).count()
    }

    /// Runs one instruction, and tells whether its first operand was `this`.
    fn step(&mut self, method: &Method, idioms: &Idioms, label: Label) -> Result<bool> {
        let Some(instruction) = method.source_instruction(label) else { return Ok(false) };
        let slot = instruction.slot();
        let loads_this = instruction.opcode == ALOAD && slot.is_some_and(|slot| self.locals.contains(&slot));
        let mut takes_this = false;
        method
            .source_effect(label)?
            .apply(&mut self.stack, |operands| {
                takes_this = operands.first() == Some(&true);
                loads_this
            })
            .ok_or_else(|| underflow(instruction))?;
        if let Some(slot) = slot.filter(|_| instruction.is_store() && !idioms.is_reload(label)) {
            self.locals.retain(|&held| held != slot);
            if takes_this && method.name_stored(label).is_none() {
                self.locals.push(slot);
            }
        }
        Ok(takes_this)
    }
}
