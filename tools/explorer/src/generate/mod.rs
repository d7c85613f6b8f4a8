//! Writes tests for the pairs and the transitions of a class that no test takes.
//!
//! 1. [`goals`] lists the missed pairs, and the facts that show each to be covered.
//! 2. [`search`] runs thousands of sequences of calls, which [`mutator`] makes out of the most promising so far.
//! 3. [`cases`] picks few of them that cover all that was covered, and shrinks each. [`transitions`] adds more.
//! 4. [`observe`] finds out what each is to assert, and [`source`] writes them as Java.
//! 5. [`verify`] compiles that, and keeps the tests that pass in two new JVMs.

mod arguments;
mod cases;
mod goals;
mod junit;
mod mutator;
mod names;
mod observe;
mod operations;
mod request;
mod risks;
mod search;
mod sequence;
mod source;
mod statements;
#[cfg(test)]
mod tests;
mod transitions;
mod verify;

pub use junit::Junit;
pub use request::{Generated, GeneratedTest, Request, Strategy};

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use crate::machine::{self, Recordings, ReplayableMachine};
use crate::{Error, Explorer, Result};
use goals::Goals;
use search::Search;
use source::TestClass;

/// What is kept of the time to compile and run the tests, and to shrink those of each missed pair.
const TIME_TO_VERIFY: Duration = Duration::from_secs(4);
const TIME_TO_SHRINK: Duration = Duration::from_millis(2);

/// The state machine gets one part in so many of the time.
const MACHINE_PARTS: u32 = 10;
const MACHINE_DEPTH: usize = 5;
const MACHINE_STATES: usize = 50;

impl Explorer {
    /// `on_progress` is called again and again while it searches.
    pub fn generate(&mut self, request: &Request, on_progress: &dyn Fn()) -> Result<Generated> {
        let mut goals = Goals::of(&self.subject, request.report);
        let junit = Junit::choose(self, request.junit)?;
        let time = request.deadline.saturating_duration_since(Instant::now());
        let creations = operations::creations(self)?;
        let mut warnings = Vec::new();
        let machine = match request.recordings {
            Some(recordings) if request.strategy == Strategy::Guided && !creations.is_empty() => {
                self.small_machine(recordings, time / MACHINE_PARTS, &mut warnings)?
            }
            _ => None,
        };

        let reserve = (TIME_TO_VERIFY + TIME_TO_SHRINK * goals.list.len() as u32).min(time / 2);
        let search = Search::new(self, &mut goals, creations, request.strategy)?;
        let found = search.run(request.deadline - reserve, on_progress)?;
        warnings.extend(found.warning);

        let deadline = request.deadline.max(Instant::now() + TIME_TO_VERIFY);
        let mut cases = cases::choose(self, &mut goals, found.programs, deadline)?;
        if Instant::now() >= deadline {
            warnings.push(
                "the time ran out before every test was as small as it can be. Raise --seconds.".into(),
            );
        }
        if let Some(machine) = &machine {
            cases.extend(transitions::more_cases(self, machine, &cases)?);
        }
        let tests = observe::tests_of(self, cases)?;
        let mut class = TestClass::new(self, request.name, junit, tests);
        warnings.extend(verify::keep_passing(self, &mut class, &mut goals)?);

        Ok(Generated {
            source: class.source(self.types()).text,
            tests: summaries_of(&class, &goals),
            junit,
            pairs: goals.pair_count,
            covered_before: goals.pair_count - goals.list.len(),
            sequences: found.sequence_count,
            warnings,
        })
    }

    /// `None`, with a warning, if there is no time for even one state.
    fn small_machine(
        &mut self,
        recordings: &Recordings,
        time: Duration,
        warnings: &mut Vec<String>,
    ) -> Result<Option<ReplayableMachine>> {
        let depth = Some(MACHINE_DEPTH);
        let request =
            machine::Request { depth, time, max_states: MACHINE_STATES, is_concrete: false, recordings };
        match self.replayable_machine(&request, &|| ()) {
            Err(Error::TooSlow { .. }) => {
                warnings.push("its state machine took too long, so no test is for a transition.".into());
                Ok(None)
            }
            machine => machine.map(Some),
        }
    }
}

fn summaries_of(class: &TestClass, goals: &Goals) -> Vec<GeneratedTest> {
    let mut covered = BTreeSet::new();
    let mut summaries = Vec::new();
    for (test, name) in class.tests.iter().zip(class.method_names()) {
        let new_goals = test.case.goals.iter().filter(|&&goal| covered.insert(goal));
        let pairs = new_goals.map(|&goal| goals.list[goal].id).collect();
        summaries.push(GeneratedTest { name, pairs, takes_transition: test.case.takes_transition });
    }
    summaries
}
