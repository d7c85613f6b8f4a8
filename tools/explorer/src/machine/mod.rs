//! Builds a class's state machine, by exploring it, from the calls that its tests made, or both.

mod abstraction;
mod behaviours;
mod privacy;
mod recorded;
mod space;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use ducat_collector::SeenCall;
use ducat_coverage::machine::Machine;
use rustc_hash::FxHashMap;

use crate::executor::Shape;
use crate::expression::Program;
use crate::{Error, Lab, Result};
use recorded::Rebuilt;
use space::Space;

/// By class.
pub type Recordings = BTreeMap<String, BTreeSet<SeenCall>>;

pub struct Request<'r> {
    /// How many calls after a constructor to explore, or `None` for only what the tests did.
    pub depth: Option<usize>,
    pub time: Duration,
    /// The exploration stops at so many states, and the tests may add as many more.
    pub max_states: usize,
    pub is_concrete: bool,
    pub recordings: &'r Recordings,
}

/// A machine, with what is needed to take its transitions again.
pub(crate) struct Drawing {
    pub machine: Machine,
    /// For each transition. Empty unless the explorer took it.
    pub programs: Vec<Program>,
    /// The position of each concrete state's state.
    pub states: FxHashMap<Shape, usize>,
}

impl Lab {
    /// `on_state` is called for each concrete state, as it is done.
    pub fn machine(&mut self, request: &Request, on_state: &dyn Fn()) -> Result<Machine> {
        Ok(self.draw(request, on_state)?.machine)
    }

    pub(crate) fn draw(&mut self, request: &Request, on_state: &dyn Fn()) -> Result<Drawing> {
        let deadline = Instant::now() + request.time;
        let recordings = &privacy::without_private_arguments(request.recordings, &self.subject.constants);
        let calls = recordings.get(&self.subject.class);
        let creations = request.depth.map(|_| self.creations()).transpose()?.unwrap_or_default();
        let mut space = Space::of(self, request, on_state)?;
        let rebuilt = loop {
            // Each unstable field that turns up changes all shapes.
            space.start_over(self);
            let share =
                deadline.saturating_duration_since(Instant::now()) / if calls.is_some() { 2 } else { 1 };
            request
                .depth
                .map(|depth| space.explore(self, &creations, depth, Instant::now() + share))
                .transpose()?;
            let rebuilt = calls.map(|_| Rebuilt::of(self, &mut space, recordings, deadline)).transpose()?;
            if !space.is_outdated(self) {
                break rebuilt;
            }
        };
        self.explorer.deadline = None;
        if request.depth.is_some() && space.classified().next().is_none() {
            return Err(Error::TooSlow {
                class: self.subject.class.clone(),
                seconds: request.time.as_secs(),
            });
        }
        abstraction::draw(self, &space, calls.zip(rebuilt.as_ref()), request)
    }
}
