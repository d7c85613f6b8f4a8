//! Finds the ways out of a `try`, which is where a compiler puts its copies of the clean-up code.

use ducat_classfile::Label;
use fixedbitset::FixedBitSet;

use crate::Method;

/// The instructions at which control leaves the code that the handler at `target` protects.
pub(super) fn ways_out(method: &Method, target: Label) -> Vec<Label> {
    let handlers = &method.code.handlers;
    let instructions = method.instructions();
    let own = || handlers.iter().filter(|handler| handler.target == target);
    let mut protected = FixedBitSet::with_capacity(instructions.len());
    for handler in own() {
        protected.insert_range(handler.range.clone());
    }
    let mut ways_out = Vec::new();
    for label in protected.ones().filter(|&label| label != target) {
        ways_out.extend(instructions[label].targets());
        if instructions[label].falls_through() {
            ways_out.push(label + 1);
        }
    }
    // An empty `catch` of the same `try` has nothing to protect: its copy follows its first instruction.
    let siblings =
        handlers.iter().filter(|other| other.target != target && own().any(|own| own.range == other.range));
    ways_out.extend(
        siblings.filter(|sibling| !protected.contains(sibling.target)).map(|sibling| sibling.target + 1),
    );
    ways_out.retain(|&label| label < instructions.len() && !protected.contains(label));
    ways_out.sort_unstable();
    ways_out.dedup();
    ways_out
}
