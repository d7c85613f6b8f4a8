//! Which locals of a method are still to be read, and which are flags.

use ducat_classfile::opcode::*;
use ducat_classfile::{Instruction, Label};
use index_vec::{IndexVec, index_vec};

use crate::flow::{BlockIndex, Graph};

/// Has a bit for each of the first slots. A later one counts as live and as no flag.
type SlotSet = u128;

pub(super) struct Slots {
    live: IndexVec<BlockIndex, SlotSet>,
    /// Those that are set to a constant and compared with one, and that do not count a loop.
    flags: SlotSet,
}

fn only(instruction: &Instruction) -> SlotSet {
    instruction.slot().and_then(|slot| SlotSet::checked_shl(1, slot.into())).unwrap_or(0)
}

impl Slots {
    /// `handlers` has the start of each in the exception table.
    pub fn of(instructions: &[Instruction], graph: &Graph, handlers: &[Label]) -> Self {
        Self { live: liveness(instructions, graph, handlers), flags: flags(instructions, graph) }
    }

    pub fn is_live(&self, block: BlockIndex, slot: usize) -> bool {
        slot >= SlotSet::BITS as usize || self.live[block] >> slot & 1 != 0
    }

    /// The flags that are live at the start of a block.
    pub fn flags_at(&self, block: BlockIndex) -> impl Iterator<Item = usize> + use<> {
        let mut left = self.flags & self.live[block];
        std::iter::from_fn(move || {
            let slot = (left != 0).then(|| left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(slot)
        })
    }
}

fn liveness(
    instructions: &[Instruction],
    graph: &Graph,
    handlers: &[Label],
) -> IndexVec<BlockIndex, SlotSet> {
    let mut live: IndexVec<BlockIndex, SlotSet> = index_vec![0; graph.blocks.len()];
    let leads_back = graph.reachable_edges().any(|edge| edge.to <= edge.from) || !handlers.is_empty();
    loop {
        let mut has_changed = false;
        for (index, block) in graph.blocks.iter_enumerated().rev() {
            let mut slots =
                graph.exits(block).iter().fold(0, |all, edge| all | live[graph.index_at(edge.to)]);
            for instruction in instructions[block.labels.clone()].iter().rev() {
                slots = if instruction.is_store() {
                    slots & !only(instruction)
                } else {
                    slots | only(instruction)
                };
            }
            for handler in graph.handlers_over(block) {
                slots |= live[graph.index_at(handlers[handler])];
            }
            has_changed |= std::mem::replace(&mut live[index], slots) != slots;
        }
        if !has_changed || !leads_back {
            return live;
        }
    }
}

fn flags(instructions: &[Instruction], graph: &Graph) -> SlotSet {
    let is_constant =
        |instruction: &Instruction| instruction.opcode == ACONST_NULL || instruction.small_int().is_some();
    let (mut set, mut tested, mut counting) = (0, 0, 0);
    for (at, instruction) in instructions.iter().enumerate() {
        match &instructions[at + 1..] {
            _ if instruction.opcode == IINC => counting |= only(instruction),
            // The value of a condition is stored where its 1 and its 0 meet.
            _ if instruction.opcode == ISTORE && graph.block_at(at).labels.start == at => {
                set |= only(instruction)
            }
            [store, ..] if store.is_store() && is_constant(instruction) => set |= only(store),
            [next, ..] if instruction.is_load() && next.is_decision() => tested |= only(instruction),
            [other, next, ..] if instruction.is_load() && is_constant(other) && next.is_decision() => {
                tested |= only(instruction);
            }
            _ => {}
        }
    }
    set & tested & !counting
}
