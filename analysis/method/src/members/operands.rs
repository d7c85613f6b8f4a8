//! Finds where the operands of field accesses, calls and stores come from.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;
use ducat_classfile::stack::{Effect, underflow};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::aspects::{self, Role};
use crate::{Flow, Method, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    This,
    /// In a copy of advice, what its source calls `this`.
    Aspect,
    /// The result of this instruction, perhaps cast, copied or parked in a temporary since.
    Made(Label),
    /// It depends on the way that was taken.
    Mixed,
}

#[derive(Clone)]
struct State {
    stack: Vec<Origin>,
    temporaries: Vec<(u16, Origin)>,
}

/// For each instruction of interest, one origin for each slot that it takes off the stack.
pub(super) struct Operands(FxHashMap<Label, SmallVec<[Origin; 3]>>);

impl Operands {
    pub fn of(flow: &Flow) -> Result<Self> {
        let graph = &flow.graph;
        let mut operands = Self(FxHashMap::default());
        let mut on_entry = vec![None; graph.blocks.len()];
        let aspect = flow
            .method
            .this_slot()
            .filter(|_| is_copy_of_advice(&flow.method))
            .map(|slot| (slot, Origin::Aspect));
        let temporaries =
            aspect.into_iter().chain(has_this(&flow.method).then_some((0, Origin::This))).collect();
        on_entry[0] = Some(State { stack: Vec::new(), temporaries });
        let mut unvisited = FixedBitSet::with_capacity(graph.blocks.len());
        unvisited.insert(0);
        while let Some(index) = unvisited.minimum() {
            unvisited.remove(index);
            let (block, Some(mut state)) = (&graph.blocks[index], on_entry[index].clone()) else { continue };
            let mut caught = State { stack: vec![Origin::Mixed], temporaries: state.temporaries.clone() };
            for label in block.labels.clone() {
                operands.step(flow, label, &mut state)?;
                caught.temporaries.retain(|it| state.temporaries.contains(it));
            }
            let handlers = graph.handlers_of(block).map(|it| (flow.method.code.handlers[it].target, &caught));
            for (to, state) in graph.exits(block).iter().map(|edge| (edge.to, &state)).chain(handlers) {
                if arrive(&mut on_entry[graph.index_at(to)], state) {
                    unvisited.insert(graph.index_at(to));
                }
            }
        }
        Ok(operands)
    }

    pub fn at(&self, label: Label) -> &[Origin] {
        self.0.get(&label).map_or(&[], SmallVec::as_slice)
    }

    fn step(&mut self, flow: &Flow, label: Label, state: &mut State) -> Result<()> {
        let instruction = &flow.method.instructions()[label];
        let slot = instruction.slot();
        let parked = state.temporaries.iter().find(|it| Some(it.0) == slot).map(|it| it.1);
        let mut taken = SmallVec::new();
        Effect::of(instruction, &flow.method.class.file.pool)?
            .apply(&mut state.stack, |operands| {
                taken.extend_from_slice(operands);
                let passed_on = if instruction.opcode == CHECKCAST { Some(operands[0]) } else { parked };
                passed_on.unwrap_or(Origin::Made(label))
            })
            .ok_or_else(|| underflow(instruction))?;
        if let Some(slot) = slot.filter(|_| !instruction.is_load() && !flow.idioms.is_reload(label)) {
            state.temporaries.retain(|it| it.0 != slot);
            let is_temporary =
                flow.definitions_in(&(label..label + 1)).iter().all(|it| it.variable.is_none());
            state.temporaries.extend(taken.first().filter(|_| is_temporary).map(|&origin| (slot, origin)));
        }
        if matches!(instruction.opcode, ASTORE | GETSTATIC..=INVOKEDYNAMIC)
            || instruction.targets().count() > 0
        {
            self.0.insert(label, taken);
        }
        Ok(())
    }
}

/// Tells whether what is known of a block's start has changed.
fn arrive(known: &mut Option<State>, arriving: &State) -> bool {
    let Some(known) = known else { return known.replace(arriving.clone()).is_none() };
    let temporaries = known.temporaries.len();
    known.temporaries.retain(|it| arriving.temporaries.contains(it));
    let mut changed = known.temporaries.len() < temporaries;
    for (known, _) in
        known.stack.iter_mut().zip(&arriving.stack).filter(|(known, arriving)| *known != *arriving)
    {
        changed |= std::mem::replace(known, Origin::Mixed) != Origin::Mixed;
    }
    changed
}

/// Whether slot 0 is `this`, also to the source of a method that a compiler or weaver has made static.
pub(super) fn has_this(method: &Method) -> bool {
    let member = method.member;
    let takes_own = || member.descriptor.starts_with(&[b"(L", method.class.file.name, b";"].concat());
    let is_moved = || member.is_synthetic() && !member.name.starts_with(b"lambda$") && takes_own();
    (method.this_slot() == Some(0) && !is_copy_of_advice(method)) || is_moved()
}

fn is_copy_of_advice(method: &Method) -> bool {
    matches!(aspects::role(method.class, method.index), Role::InlinedAdvice { .. })
}
