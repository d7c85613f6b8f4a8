//! Looks at each instruction once, before the passes run it many times.

use ducat_classfile::opcode::*;
use ducat_classfile::stack::Effect;
use ducat_classfile::{Label, access};
use fixedbitset::FixedBitSet;

use super::knowledge::Holder;
use crate::flow::{Location, Risk};
use crate::{Flow, Language};

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub effect: Effect,
    /// What it reads or writes, if that is worth knowing anything of.
    pub holder: Option<Holder>,
    /// Whether other code may run, another thread's writes may show, or `this` may be written by another name.
    pub lets_fields_change: bool,
}

/// The step of each instruction. `None` if there is nothing to follow, or the code is malformed.
pub(super) fn of(flow: &Flow) -> Option<Vec<Step>> {
    let method = &flow.method;
    let followed = followed_locations(flow)?;
    let steps = method.instructions().iter().enumerate().map(|(at, instruction)| {
        let lets_fields_change = match instruction.opcode {
            GETFIELD | GETSTATIC => !is_plain_field(flow, at),
            PUTFIELD | PUTSTATIC | INVOKEVIRTUAL..=NEW | MONITORENTER | MONITOREXIT => true,
            LDC | LDC2_W => flow.risks[at] != Risk::None,
            _ => false,
        };
        Some(Step {
            effect: Effect::of(instruction, &method.class.file.pool).ok()?,
            holder: None,
            lets_fields_change,
        })
    });
    let mut steps = steps.collect::<Option<Vec<_>>>()?;
    let mut slots = FixedBitSet::new();
    for location in followed.ones() {
        if let Location::Slot(slot) = flow.locations[location] {
            slots.grow_and_insert(slot.into());
        }
    }
    for (step, instruction) in steps.iter_mut().zip(method.instructions()) {
        step.holder = instruction.slot().filter(|&slot| slots.contains(slot.into())).map(Holder::Slot);
    }
    let reads = flow.uses.iter().map(|read| (read.at, flow.location_of(read)));
    let writes = flow
        .definitions
        .iter()
        .filter(|definition| definition.through.is_none())
        .filter_map(|definition| Some((definition.at?, definition.location)));
    for (at, location) in reads.chain(writes) {
        let is_field = matches!(flow.locations[location], Location::Field { .. } | Location::Static { .. });
        if is_field && is_plain_field(flow, at) {
            steps[at].lets_fields_change = false;
            let holder = u16::try_from(location.index()).ok().map(Holder::Field);
            steps[at].holder = if followed[location.index()] { holder } else { None };
        }
    }
    Some(steps)
}

/// The locations that a decision reads or that are set to `null`. It is `None` if none is both read and known of otherwise.
fn followed_locations(flow: &Flow) -> Option<FixedBitSet> {
    let mut followed = FixedBitSet::with_capacity(flow.locations.len());
    let mut accesses = vec![0; flow.locations.len()];
    for read in &flow.uses {
        let location = flow.location_of(read).index();
        followed.set(location, followed[location] || read.decision.is_some());
        accesses[location] += 1;
    }
    for (at, definition) in
        flow.definitions.iter().filter_map(|definition| Some((definition.at?, definition)))
    {
        let is_null = at > 0 && flow.method.instructions()[at - 1].opcode == ACONST_NULL;
        // Other compilers test a variable through a temporary.
        let is_temporary = definition.variable.is_none() && flow.method.class.language != Language::Java;
        let location = definition.location.index();
        followed.set(location, followed[location] || is_null || is_temporary);
        accesses[location] += 1;
    }
    followed.ones().any(|location| accesses[location] > 1).then_some(followed)
}

/// A field that another class declares may be volatile.
fn is_plain_field(flow: &Flow, at: Label) -> bool {
    let class = flow.method.class;
    let own = flow.method.member_at(at).filter(|field| field.owner == class.file.name);
    own.and_then(|field| class.file.field(field.name, field.descriptor))
        .is_some_and(|field| !field.is(access::VOLATILE))
}
