//! Keeps the added locals of a large method away from the JIT's register allocator.
//!
//! C2 carries each live local across every call and join, and the time that takes grows faster than their number.
//! Shadows and tags can triple that number. A compilation then takes seconds or fails, and the method stays interpreted
//! meanwhile. In an array, they are one live value. The locals of loops' copies stay, so that those still vectorise.

use ducat_classfile::opcode::MONITORENTER;
use ducat_classfile::{Code, Patch};

/// From here on they get an array. C2 removes it again where it compiles the whole method, and not a running loop.
const MANY_LOCALS: usize = 12;

/// From here on the array is made too long for that.
const VERY_MANY_LOCALS: usize = 32;
const LENGTH_THAT_STAYS: i16 = 65;

/// The patch with its locals in an array, if that is worth an allocation in each call.
pub(crate) fn relieve(patch: &Patch, code: &Code) -> Option<Patch> {
    if usize::from(patch.added_locals()) < MANY_LOCALS {
        return None;
    }
    let mut instructions = code.instructions.iter().enumerate();
    let has_loop = instructions.any(|(label, instruction)| instruction.targets().any(|to| to <= label));
    // The JIT refuses a method in which an instruction might throw while no handler guards a lock.
    let has_lock = code.instructions.iter().any(|instruction| instruction.opcode == MONITORENTER);
    let locals = patch.locals_outside_copies();
    let min_length = if locals.len() >= VERY_MANY_LOCALS { LENGTH_THAT_STAYS } else { 0 };
    (has_loop && !has_lock && locals.len() >= MANY_LOCALS).then(|| patch.with_cells_for(&locals, min_length))
}
