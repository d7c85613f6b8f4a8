//! What happens to up to 128 pairs along a path through a block, with one bit for each pair.

use ducat_classfile::Label;
use index_vec::{IndexVec, index_vec};

use super::block_paths::BlockPath;
use crate::Flow;
use crate::flow::{DefinitionIndex, Edge, LocationIndex};
use crate::items::BytecodePair;

pub(super) type Bits = u128;

/// What holds on every way to a point.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Past {
    pub covered: Bits,
    /// The pairs that are covered, or whose definition is the latest.
    pub armed: Bits,
}

/// What holds on every way from a point to the method's end.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Future {
    pub covered: Bits,
    /// The pairs that it covers if their definition is the latest at that point.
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

pub(super) struct PairEvents {
    /// The uses and definitions, in code order.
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

impl PairEvents {
    pub fn of(flow: &Flow, pairs: &[&[BytecodePair]]) -> Self {
        let mut of_definition: IndexVec<DefinitionIndex, Bits> = index_vec![0; flow.definitions.len()];
        let mut of_location: IndexVec<LocationIndex, Bits> = index_vec![0; flow.locations.len()];
        let mut events = Vec::new();
        for (bit, instances) in pairs.iter().enumerate() {
            let pair = 1 << bit;
            for instance in *instances {
                of_definition[instance.definition] |= pair;
                of_location[flow.definitions[instance.definition].location] |= pair;
                let at = flow.uses[instance.read].at;
                events.extend(instance.endings(flow).map(|edge| (at, Event::Use { edge, pairs: pair })));
            }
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

    fn along(&self, start: Label, path: BlockPath) -> impl DoubleEndedIterator<Item = Event> {
        let from = |label| self.events.partition_point(|&(at, _)| at < label);
        let events = self.events[from(start)..from(path.end.max(start))].iter().map(|&(_, event)| event);
        events.filter(
            move |event| !matches!(event, Event::Use { edge: Some(edge), .. } if path.edge != Some(*edge)),
        )
    }

    /// Carries a past from the instruction at `start` to the end of a path.
    pub fn forward(&self, past: Past, start: Label, path: BlockPath) -> Past {
        self.along(start, path).fold(past, |Past { covered, armed }, event| match event {
            Event::Use { pairs, .. } => Past { covered: covered | armed & pairs, armed },
            Event::Definition { arms, disarms } => Past { covered, armed: armed & !disarms | arms | covered },
        })
    }

    /// Carries a future from the end of a path back to the instruction at `start`.
    pub fn backward(&self, future: Future, start: Label, path: BlockPath) -> Future {
        self.along(start, path).rfold(future, |Future { covered, if_armed }, event| match event {
            Event::Use { pairs, .. } => Future { covered, if_armed: if_armed | pairs },
            Event::Definition { arms, disarms } => {
                let covered = covered | if_armed & arms;
                Future { covered, if_armed: if_armed & !disarms | covered }
            }
        })
    }
}
