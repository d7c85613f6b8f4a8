//! Builds a class's state machine, by exploring it, from the calls that its tests made, or both.
//!
//! 1. [`exploration`] makes each of a list of [`calls`] on each *concrete state* of the [`frontier`]. A concrete state is
//!    a shape of the object. The results are kept in the state [`space`].
//! 2. [`recorded`] repeats the tests' calls, and adds the concrete states that they passed through.
//! 3. [`abstraction`] makes one state of all concrete states on which the calls take the same branches. A stack's
//!    states are then "empty", "full" and "neither", whatever it holds. [`behaviours`] words those branches.
//! 4. If that leaves too many to read, [`slicing`] tells states apart by only a few [`facets`].

mod abstraction;
mod behaviours;
mod calls;
mod exploration;
mod facets;
mod frontier;
mod privacy;
mod recorded;
mod request;
mod slicing;
mod space;
#[cfg(test)]
mod tests;

pub(crate) use abstraction::ReplayableMachine;
pub use request::{Abstraction, Recordings, Request};

use std::time::Instant;

use ducat_coverage::machine::Machine;

use crate::{Error, Explorer, Result};
use behaviours::Conditions;
use exploration::Exploration;
use recorded::RecordedStates;

impl Explorer {
    /// `on_state` is called for each concrete state, as it is done.
    pub fn machine(&mut self, request: &Request, on_state: &dyn Fn()) -> Result<Machine> {
        Ok(self.replayable_machine(request, on_state)?.machine)
    }

    pub(crate) fn replayable_machine(
        &mut self,
        request: &Request,
        on_state: &dyn Fn(),
    ) -> Result<ReplayableMachine> {
        let deadline = Instant::now() + request.time;
        let recordings = privacy::without_private_arguments(request.recordings, &self.subject.constants);
        let has_tests = recordings.contains_key(&self.subject.class);
        let creations = if request.depth.is_some() { self.creations()? } else { Vec::new() };
        let mut exploration = Exploration::new(self, request, on_state)?;
        let mut recorded = None;
        loop {
            if let Some(depth) = request.depth {
                let now = Instant::now();
                let shares = if has_tests { 2 } else { 1 };
                exploration.explore(
                    &creations,
                    depth,
                    now + deadline.saturating_duration_since(now) / shares,
                )?;
            }
            if has_tests {
                recorded = Some(RecordedStates::add_to(&mut exploration, &recordings, deadline)?);
            }
            if !exploration.is_outdated() {
                break;
            }
            exploration.start_over();
        }
        let warnings = exploration.warnings();
        let space = exploration.space;
        self.executor.deadline = None;
        if request.depth.is_some() && space.expanded().next().is_none() {
            return Err(Error::TooSlow {
                class: self.subject.class.clone(),
                seconds: request.time.as_secs(),
            });
        }
        let conditions = Conditions::of(self, &space)?;
        abstraction::machine_of(self, &space, &conditions, recorded.as_ref(), request, warnings)
    }
}
