//! Writes tests for the pairs and the transitions of a class that no test takes.
//!
//! 1. [`goals`] lists the missed pairs, and the facts that show each to be covered.
//! 2. [`search`] runs the project's tests as [`seeds`], and then thousands of sequences of calls, which [`mutator`]
//!    makes out of the most promising so far. It sets aside those that end in [`accidents`].
//! 3. [`cases`] picks one for each of the most wanted goals, which the [`shrinker`] makes small. [`transitions`] adds more.
//! 4. [`observers`] and [`observe`] find out what each is to assert, and [`source`] writes them as Java.
//! 5. [`verify`] compiles that, and keeps the tests that pass in two new JVMs.

mod accidents;
mod arguments;
mod cases;
mod commands;
mod findings;
mod getters;
mod goals;
mod junit;
mod layout;
mod mutator;
mod names;
mod nesting;
mod observe;
mod observers;
mod operations;
mod request;
mod risks;
mod search;
mod seeds;
mod sequence;
mod shrinker;
mod source;
mod statements;
#[cfg(test)]
mod tests;
mod transitions;
mod verify;

pub use junit::Junit;
pub(crate) use layout::lines_of;
pub(crate) use names::{mock_name, variable_name, wrapper_name};
pub use request::{Example, Generated, GeneratedTest, Request, Strategy, SuspectedFault, Target};

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use crate::expression::Expression;
use crate::machine::{self, Recordings, ReplayableMachine};
use crate::types::{OperationKind, Types};
use crate::values::NoSample;
use crate::{Error, Explorer, Result};
use accidents::Accidents;
use goals::Goals;
use observe::Test;
use search::{Found, Search};
use seeds::Seeds;
use shrinker::Shrinker;
use source::TestClass;

/// What is kept of the time to compile and run the tests, and to shrink each.
const TIME_TO_VERIFY: Duration = Duration::from_secs(4);
const TIME_TO_SHRINK: Duration = Duration::from_millis(150);

/// However long the JVM has taken to start.
const LEAST_TIME_TO_SEARCH: Duration = Duration::from_secs(2);

/// Suspected faults are shrunk for at least so long.
const TIME_FOR_FAULTS: Duration = Duration::from_secs(2);

/// The state machine and the project's tests each get one part in so many of the time.
const MACHINE_PARTS: u32 = 10;
const SEED_PARTS: u32 = 4;

const MACHINE_DEPTH: usize = 5;
const MACHINE_STATES: usize = 50;

/// So many more tests are prepared than are wanted, since some will assert little or fail.
const SPARE_CASES: usize = 5;

impl Explorer {
    /// `on_progress` is called again and again while it searches.
    pub fn generate(&mut self, request: &Request, on_progress: &dyn Fn()) -> Result<Generated> {
        let mut goals = Goals::of(&self.subject, request.targets);
        let mut accidents = Accidents::default();
        let junit = Junit::choose(self, request.junit)?;
        let time = request.deadline.saturating_duration_since(Instant::now());
        let mut warnings = Vec::from_iter(self.warning_of_injection()?);
        let creations = match operations::creations(self) {
            Err(Error::Unusable(reason)) => Err(reason),
            creations => Ok(creations?),
        };
        let machine = match (request.recordings, &creations) {
            (Some(recordings), Ok(creations))
                if request.strategy == Strategy::Guided && !creations.is_empty() =>
            {
                self.small_machine(recordings, time / MACHINE_PARTS, &mut warnings)?
            }
            _ => None,
        };
        let found = self.search(request, &mut goals, &mut accidents, creations, on_progress)?;
        warnings.extend(found.warning.clone());
        warnings.extend(self.warning_of_arguments(&found)?);

        let deadline = request.deadline.max(Instant::now() + TIME_TO_VERIFY);
        let mut shrinker =
            Shrinker { explorer: self, goals: &mut goals, accidents: &mut accidents, deadline };
        let mut cases =
            cases::choose(&mut shrinker, &found.programs, request.limit.saturating_add(SPARE_CASES))?;
        if Instant::now() >= deadline {
            warnings.push(
                "the time ran out before every test was as small as it can be. Raise --seconds.".into(),
            );
        }
        shrinker.deadline = deadline.max(Instant::now() + TIME_FOR_FAULTS);
        let faults = findings::faults(&mut shrinker, &found)?;
        let examples = findings::examples(&found, &cases, &goals, self.types());
        if let Some(machine) = machine.filter(|_| cases.len() < request.limit) {
            cases.extend(transitions::more_cases(self, &machine, &cases)?);
        }
        let mut tests = Vec::new();
        for case in cases {
            tests.extend(observe::test_of(self, &mut goals, &mut accidents, case)?);
        }
        let (mut tests, idle): (Vec<_>, Vec<_>) = tests.into_iter().partition(Test::asserts_something);
        let without_effect =
            idle.iter().flat_map(|test| &test.case.goals).map(|&goal| goals.list[goal].id).collect();
        tests.sort_by_key(|test| (test.case.lead.is_none(), !test.has_firm_assertion(), test.throws_early()));
        let mut class = TestClass::new(self, request.name, junit, tests);
        warnings.extend(verify::keep_passing(self, &mut class, &mut goals)?);
        class.tests.truncate(request.limit);

        Ok(Generated {
            source: class.source(self.types()).text,
            tests: summaries_of(&class, &goals, self.types()),
            examples,
            without_effect,
            faults,
            junit,
            seeds: found.seed_count,
            sequences: found.sequence_count,
            warnings,
        })
    }

    /// `creations` are the calls that make the subject, or why there are none. The project's tests may know another way.
    fn search(
        &mut self,
        request: &Request,
        goals: &mut Goals,
        accidents: &mut Accidents,
        creations: Result<Vec<Expression>, String>,
        on_progress: &dyn Fn(),
    ) -> Result<Found> {
        let time = request.deadline.saturating_duration_since(Instant::now());
        let case_count = request.limit.min(goals.list.len()) as u32;
        let reserve = (TIME_TO_VERIFY + TIME_TO_SHRINK * case_count).min(time / 2);
        let test_files = std::mem::take(&mut self.subject.test_files);
        let seeds = Seeds::new(&test_files, &self.subject, request.nearest_tests);
        let needs_subject = self.needs_subject(request.targets)?;
        let wants_seeds = request.strategy == Strategy::Guided && !goals.list.is_empty();
        let mut search =
            Search::new(self, goals, accidents, creations.clone().unwrap_or_default(), request.strategy)?;
        let has_seeds =
            wants_seeds && search.start_from(seeds, Instant::now() + time / SEED_PARTS, on_progress)?;
        let least = (time / SEED_PARTS).max(LEAST_TIME_TO_SEARCH);
        match creations {
            Err(reason) if !has_seeds && needs_subject => Err(Error::Unusable(reason)),
            _ => search.run((request.deadline - reserve).max(Instant::now() + least), on_progress),
        }
    }

    /// Whether some target is in the subject itself, or in a class in it that a test cannot make without one.
    fn needs_subject(&mut self, targets: &[Target]) -> Result<bool> {
        for Target { class, .. } in targets {
            let description = self.describe_named(&class.name)?;
            if class.name == self.subject.class || !description.is_accessible || description.lacks_plain_new {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Names the methods whose gaps may have been out of reach for want of an argument.
    fn warning_of_arguments(&mut self, found: &Found) -> Result<Option<String>> {
        let mut lacks = Vec::new();
        for &id in &self.describe(self.class)?.operations {
            let operation = self.types()[id].clone();
            let is_method = operation.kind != OperationKind::Injection;
            if is_method
                && operation.is_accessible
                && found.unreached_methods.contains(operation.name_in_source())
            {
                let receiver = (operation.first_parameter() > 0).then_some(Expression::SUBJECT);
                lacks.extend(self.calls(id, receiver, 1)?.err());
            }
        }
        Ok(NoSample::warning(&lacks, self.types()))
    }

    /// `None`, with a warning, if there is no time for even one state.
    fn small_machine(
        &mut self,
        recordings: &Recordings,
        time: Duration,
        warnings: &mut Vec<String>,
    ) -> Result<Option<ReplayableMachine>> {
        let depth = Some(MACHINE_DEPTH);
        let abstraction = &machine::Abstraction::Whole;
        let request = machine::Request { depth, time, max_states: MACHINE_STATES, abstraction, recordings };
        match self.replayable_machine(&request, &|| ()) {
            Err(Error::TooSlow { .. }) => {
                warnings.push("its state machine took too long, so no test is for a transition.".into());
                Ok(None)
            }
            machine => machine.map(Some),
        }
    }
}

fn summaries_of(class: &TestClass, goals: &Goals, types: &Types) -> Vec<GeneratedTest> {
    let mut covered = BTreeSet::new();
    let mut summaries = Vec::new();
    for (test, name) in class.tests.iter().zip(class.method_names(types)) {
        let new_goals = test.case.goals.iter().filter(|&&goal| covered.insert(goal));
        let pairs = new_goals.map(|&goal| goals.list[goal].id).collect();
        summaries.push(GeneratedTest { name, pairs, takes_transition: test.case.lead.is_none() });
    }
    summaries
}
