//! Decides through how many calls an origin is followed.
//!
//! The result of a helper with thousands of callers gets to most of a large project, so pairs would grow with the square
//! of its size. The decision rests on the classes alone, so no run and no proof can change which pairs there are.

use rustc_hash::FxHashSet;

use super::program::{Program, SinkId, SourceId};
use super::search::{MAX_CALLS, Search, Visitor};

/// How far an origin is followed.
pub struct Spread {
    /// Out of so many calls, and then into as many.
    pub calls: u8,
    /// How often it then arrives at a sink.
    pub places: usize,
    /// The positions of the classes that have those.
    pub classes: FxHashSet<u32>,
}

struct PlaceCounter {
    spread: Spread,
    max_places: usize,
}

impl Spread {
    /// The widest that has at most `max_places`. An origin is always followed within its own method.
    pub fn of(origin: SourceId, program: &Program, max_places: usize) -> Self {
        let mut calls = MAX_CALLS;
        loop {
            let spread = Self { calls, places: 0, classes: FxHashSet::default() };
            let mut counter = PlaceCounter { spread, max_places };
            Search::from_origins(program, [(origin, ())], &mut counter);
            if !counter.has_too_many() {
                return counter.spread;
            }
            calls -= 1;
        }
    }

    pub fn has_stepped_down(&self) -> bool {
        self.calls < MAX_CALLS
    }
}

impl PlaceCounter {
    fn has_too_many(&self) -> bool {
        self.spread.places > self.max_places && self.spread.calls > 0
    }
}

impl Visitor for PlaceCounter {
    type Knowledge = ();

    fn max_calls(&self) -> u8 {
        self.spread.calls
    }

    fn arrive(&mut self, _: usize, _: SourceId, sink: SinkId, (): &()) -> Option<()> {
        self.spread.places += 1;
        self.spread.classes.insert(sink.method.class);
        (!self.has_too_many()).then_some(())
    }
}
