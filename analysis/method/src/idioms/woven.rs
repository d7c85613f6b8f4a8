//! Code that AspectJ has woven. The compiler's idioms are recognised without the weaver's instructions.

use ducat_classfile::{Instruction, Label};
use fixedbitset::FixedBitSet;

use super::findings::{Idioms, Suspension};
use crate::Method;
use crate::aspects::{self, Unwoven};
use crate::edge::Arm;

/// Takes over what was `found` in the unwoven code.
pub(super) fn carry_over(method: &Method, unwoven: &Unwoven, found: &Idioms) -> Idioms {
    let mut idioms = Idioms::none(method.lines.len());
    let label = |label| unwoven.label(label);
    idioms.ignored.extend(found.ignored.ones().map(label));
    idioms.hidden.extend(found.hidden.ones().map(label));
    idioms.opaque.extend(found.opaque.ones().map(label));
    idioms.reloads.extend(found.reloads.ones().map(label));
    idioms.releases.extend(found.releases.ones().map(label));
    for at in 0..unwoven.method.lines.len() {
        idioms.merge(label(at), label(found.first_copy(at)), 1);
    }
    for (&at, arms) in &found.arms {
        let arms = arms.iter().map(|arm| {
            let edges: Vec<_> = arm.edges.iter().map(|&edge| unwoven.edge(edge)).collect();
            let direct = arm.edges.iter().position(|edge| edge.to == arm.target);
            Arm { target: direct.map_or(unwoven.entry(arm.target), |position| edges[position].to), edges }
        });
        idioms.replace_arms(label(at), arms.collect());
    }
    for selector in found.selectors() {
        idioms.select(label(selector.taker), label(selector.decision));
    }
    idioms.detours.extend(found.detours.iter().map(|(&end, &start)| (unwoven.entry(end), label(start))));
    idioms.suspensions.extend(found.suspensions.iter().map(|suspension| Suspension {
        before: label(suspension.before),
        straight_on: unwoven.edge(suspension.straight_on),
        resumes_at: unwoven.entry(suspension.resumes_at),
        ..suspension.clone()
    }));
    idioms.hands_on_variables = found.hands_on_variables;
    idioms
}

/// Ignores the weaver's instructions. Its tests and handlers do not end the block that they are in.
pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    idioms.hands_on_variables |= aspects::after_prologue(method.class, method.index).is_some();
    if method.weave.is_empty() {
        return;
    }
    let count = method.lines.len();
    // Where blocks start because of the source's instructions, and where because of the weaver's.
    let mut written_joins = FixedBitSet::with_capacity(count + 1);
    let mut added_joins = FixedBitSet::with_capacity(count + 1);
    for (label, instruction) in method.instructions().iter().enumerate() {
        if method.is_woven_in(label) {
            added_joins.extend(instruction.targets());
            if instruction.ends_block() {
                added_joins.insert(label + 1);
            }
        } else {
            written_joins.extend(instruction.targets());
        }
        if method.source_instruction(label).is_some_and(Instruction::ends_block) {
            written_joins.insert(label + 1);
        }
    }
    let handlers = method.code.handlers.iter().map(|handler| handler.target);
    written_joins.extend(handlers.filter(|&start| !method.weave.is_handler(start)));
    // Where the weaver's instructions start that have no written one and no written join after them yet.
    let mut run: Option<Label> = None;
    for label in 0..count {
        if written_joins[label] {
            run = None;
        }
        if method.is_woven_in(label) {
            idioms.ignore(label..label + 1);
            run.get_or_insert(label);
        } else if let Some(start) = run.take() {
            idioms
                .detours
                .extend((start + 1..=label).filter(|&end| added_joins[end]).map(|end| (end, start)));
        }
    }
}
