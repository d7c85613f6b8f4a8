//! Gathers what the copies of inline functions did.

use ducat_data::Fact;
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::{Arguments, Evaluator, Folding};
use super::landmarks::{Body, Event};
use crate::inlining::Owner;
use crate::items::Proof;
use crate::nullness::{CertainMembers, never_null_operands};
use crate::{Class, Flow};

/// What the copies in one class did.
#[derive(Default)]
pub struct CopyEvents {
    /// By the internal name of the declaring class, then by the function's name.
    pub(super) events: FxHashMap<String, FxHashMap<Vec<u8>, EventsByArguments>>,
}

type EventsByArguments = FxHashMap<Arguments, FxHashSet<Event>>;

impl CopyEvents {
    pub fn of(class: &Class, holds: impl Fn(Proof) -> bool) -> Self {
        let mut events_of_copies = Self::default();
        if class.source_map.is_none() {
            return events_of_copies;
        }
        for (method, member) in class.written_methods() {
            if let Ok(flow) = Flow::of(class, member) {
                events_of_copies.add(&flow, |fact| holds(Proof { method, fact }));
            }
        }
        events_of_copies
    }

    /// The internal names of the classes that declare the functions.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.events.keys().map(String::as_str)
    }

    fn add(&mut self, flow: &Flow, holds: impl Fn(Fact) -> bool) {
        let inlined = &flow.method.inlined;
        if inlined.copies.is_empty() {
            return;
        }
        let mut labels_of = vec![Vec::new(); inlined.copies.len()];
        for label in (0..inlined.instructions.len()).filter(|&label| flow.is_written(label)) {
            if let Owner::Copy(copy) = inlined.owner(label) {
                labels_of[copy].push(label);
            }
        }
        let started = started(flow, &holds);
        let evaluator = Evaluator::new(flow);
        let never_null = never_null_operands(flow, &CertainMembers::default());
        for (copy, (function, labels)) in inlined.copies.iter().zip(labels_of).enumerate() {
            let body = Body::new(flow, Owner::Copy(copy), &labels, &Folding::default());
            let lines = body.labels.iter().map(|&(label, line)| (Event::Entered(line), flow.started(label)));
            let traces = body.traces().filter(|&(_, label)| started.contains(label)).map(|(event, _)| event);
            let seen = lines.chain(body.events()).filter(|&(_, fact)| holds(fact)).map(|(event, _)| event);
            let of_class = self.events.entry(function.class.into()).or_default();
            let of_function = of_class.entry(function.name.into()).or_default();
            let arguments = evaluator.arguments(copy, &labels, &never_null);
            of_function.entry(arguments).or_default().extend(seen.chain(traces));
        }
    }
}

/// The instructions that started. Not each has a probe, but what comes later in its block tells of it.
fn started(flow: &Flow, holds: impl Fn(Fact) -> bool) -> FixedBitSet {
    let mut started = FixedBitSet::with_capacity(flow.method.labels().len());
    for block in flow.graph.reachable_blocks() {
        let was_left = flow.graph.exits(block).iter().any(|&edge| holds(Fact::Left(flow.exit(edge))));
        if let Some(last) = block.labels.clone().rfind(|&label| was_left || holds(flow.started(label))) {
            started.insert_range(block.labels.start..last + 1);
        }
    }
    started
}
