//! Keeps book of up to 128 pairs along a road, one bit for each.

use ducat_classfile::Label;

use super::roads::Road;
use crate::Flow;
use crate::flow::Edge;
use crate::requirements::Instance;

pub(super) type Bits = u128;

/// What holds on every way to a point.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Past {
    pub covered: Bits,
    /// Those that are covered, or whose definition is the latest.
    pub armed: Bits,
}

/// What holds on every way from a point to the method's end.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Future {
    pub covered: Bits,
    /// Those that it covers if they are armed.
    pub if_armed: Bits,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    /// It comes first, as in `i++`. A p-use counts only on its edge.
    Use {
        edge: Option<Edge>,
        pairs: Bits,
    },
    Definition {
        arms: Bits,
        disarms: Bits,
    },
}

pub(super) struct Ledger {
    /// In code order.
    events: Vec<(Label, Event)>,
    pub on_entry: Past,
}

impl Past {
    pub fn and(self, other: Self) -> Self {
        Self { covered: self.covered & other.covered, armed: self.armed & other.armed }
    }

    pub fn covered_with(self, future: Future) -> Bits {
        self.covered | future.covered | self.armed & future.if_armed
    }
}

impl Future {
    pub fn and(self, other: Self) -> Self {
        Self { covered: self.covered & other.covered, if_armed: self.if_armed & other.if_armed }
    }
}

impl Ledger {
    pub fn of(flow: &Flow, pairs: &[&[Instance]]) -> Self {
        let mut of_definition = vec![0; flow.definitions.len()];
        let mut of_location = vec![0; flow.locations.len()];
        let mut events = Vec::new();
        for (bit, instance) in
            pairs.iter().enumerate().flat_map(|(bit, it)| it.iter().map(move |it| (bit, it)))
        {
            let pairs = 1 << bit;
            let read = &flow.uses[instance.read];
            of_definition[instance.definition] |= pairs;
            of_location[flow.definitions[instance.definition].location] |= pairs;
            let edges =
                instance.edges(flow).iter().copied().map(Some).chain(instance.arm.is_none().then_some(None));
            events.extend(edges.map(|edge| (read.at, Event::Use { edge, pairs })));
        }
        let mut on_entry = Past::default();
        for (definition, arms) in flow.definitions.iter().zip(of_definition) {
            match (definition.at, of_location[definition.location]) {
                (_, 0) => {}
                (Some(at), disarms) => events.push((at, Event::Definition { arms, disarms })),
                (None, _) => on_entry.armed |= arms,
            }
        }
        events.sort_unstable();
        Self { events, on_entry }
    }

    fn along(&self, start: Label, road: Road) -> impl DoubleEndedIterator<Item = Event> {
        let from = |label| self.events.partition_point(|event| event.0 < label);
        let events = self.events[from(start)..from(road.end.max(start))].iter().map(|event| event.1);
        events
            .filter(move |it| !matches!(it, Event::Use { edge: Some(edge), .. } if road.edge != Some(*edge)))
    }

    /// From the instruction at `start` to the end of a road.
    pub fn forward(&self, past: Past, start: Label, road: Road) -> Past {
        self.along(start, road).fold(past, |Past { covered, armed }, event| match event {
            Event::Use { pairs, .. } => Past { covered: covered | armed & pairs, armed },
            Event::Definition { arms, disarms } => Past { covered, armed: armed & !disarms | arms | covered },
        })
    }

    pub fn backward(&self, future: Future, start: Label, road: Road) -> Future {
        self.along(start, road).rfold(future, |Future { covered, if_armed }, event| match event {
            Event::Use { pairs, .. } => Future { covered, if_armed: if_armed | pairs },
            Event::Definition { arms, disarms } => {
                let covered = covered | if_armed & arms;
                Future { covered, if_armed: if_armed & !disarms | covered }
            }
        })
    }
}
