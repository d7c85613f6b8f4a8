//! Gathers what the copies of inline functions did.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Owner;
use super::landmarks::{Body, Event};
use crate::requirements::Proof;
use crate::{Class, Flow};

/// What the copies in one class did.
#[derive(Default)]
pub struct Sightings {
    /// By the internal name of the declaring class, then by the function's name.
    pub(super) events: FxHashMap<String, FxHashMap<Vec<u8>, FxHashSet<Event>>>,
}

impl Sightings {
    pub fn of(class: &Class, holds: impl Fn(Proof) -> bool) -> Self {
        let mut sightings = Self::default();
        for (method, member) in class.written_methods().filter(|_| class.source_map.is_some()) {
            if let Ok(flow) = Flow::of(class, member) {
                sightings.add(&flow, |fact| holds(Proof { method, fact }));
            }
        }
        sightings
    }

    /// The internal names of the classes that declare the functions.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.events.keys().map(String::as_str)
    }

    fn add(&mut self, flow: &Flow, holds: impl Fn(crate::Fact) -> bool) {
        let inlined = &flow.method.inlined;
        let mut labels_of = vec![Vec::new(); inlined.copies.len()];
        for label in (0..inlined.origins.len()).filter(|&label| flow.is_written(label)) {
            if let Owner::Copy(copy) = inlined.owner(label) {
                labels_of[copy].push(label);
            }
        }
        for (copy, (function, labels)) in inlined.copies.iter().zip(labels_of).enumerate() {
            let body = Body::new(flow, Owner::Copy(copy), &labels);
            let lines = body.labels.iter().map(|&(label, line)| (Event::Entered(line), flow.started(label)));
            let seen = lines.chain(body.events()).filter(|&(_, fact)| holds(fact)).map(|(event, _)| event);
            let of_class = self.events.entry(function.class.into()).or_default();
            of_class.entry(function.name.into()).or_default().extend(seen);
        }
    }
}
