//! Code that AspectJ has woven. The compiler's idioms are recognised without the weaver's instructions.

use ducat_classfile::Label;
use fixedbitset::FixedBitSet;

use super::Idioms;
use crate::Method;
use crate::aspects::{self, Unwoven};
use crate::flow::{Arm, Suspension};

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
            Arm { target: direct.map_or(unwoven.entry(arm.target), |it| edges[it].to), edges }
        });
        idioms.replace_arms(label(at), arms.collect());
    }
    for (taker, decision) in found.selectors() {
        idioms.select(label(taker), label(decision));
    }
    idioms.detours.extend(found.detours.iter().map(|(&end, &start)| (unwoven.entry(end), label(start))));
    idioms.suspensions.extend(found.suspensions.iter().map(|it| Suspension {
        before: label(it.before),
        straight_on: unwoven.edge(it.straight_on),
        resumes_at: unwoven.entry(it.resumes_at),
        ..it.clone()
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
    let [mut written_joins, mut added_joins] = [(); 2].map(|()| FixedBitSet::with_capacity(count + 1));
    for (label, instruction) in method.instructions().iter().enumerate() {
        let joins = if method.is_woven_in(label) { &mut added_joins } else { &mut written_joins };
        joins.extend(instruction.targets());
        let ends_block = |it: &ducat_classfile::Instruction| it.is_conditional_jump() || !it.falls_through();
        written_joins.extend(method.source_instruction(label).is_some_and(ends_block).then_some(label + 1));
        added_joins.extend((method.is_woven_in(label) && ends_block(instruction)).then_some(label + 1));
    }
    let handlers = method.code.handlers.iter().map(|handler| handler.target);
    written_joins.extend(handlers.filter(|&it| !method.weave.is_handler(it)));
    let mut run: Option<Label> = None;
    for label in 0..count {
        run = run.filter(|_| !written_joins[label]);
        if method.is_woven_in(label) {
            idioms.ignore(label..label + 1);
            run.get_or_insert(label);
        } else if let Some(start) = run.take() {
            idioms.detours.extend((start + 1..=label).filter(|&it| added_joins[it]).map(|end| (end, start)));
        }
    }
}
