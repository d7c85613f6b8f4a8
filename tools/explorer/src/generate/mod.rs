//! Writes tests for the pairs and the transitions of a class that no test takes.
//!
//! ```text
//! goals ──► search ──► cases ──► observe ──► source ──► verify
//!             ▲          ▲
//!           vary    transitions
//! ```

mod arguments;
mod cases;
mod goals;
mod mutator;
mod observe;
mod search;
mod source;
mod transitions;
mod verify;

pub use source::Junit;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use ducat_coverage::{Report, RequirementId};

use crate::machine::{self, Recordings};
use crate::{Error, Lab, Result};
use goals::Goals;
use search::Search;
use source::TestClass;

/// What is kept of the time to compile and run the tests, and to shrink those of each missed pair.
const VERIFYING: Duration = Duration::from_secs(4);
const SHRINKING: Duration = Duration::from_millis(2);

/// The state machine gets one part in so many of the time.
const MACHINE_PARTS: u32 = 10;
const MACHINE_DEPTH: usize = 5;
const MACHINE_STATES: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// Led by the missed pairs, and by what earlier sequences covered.
    Guided,
    /// Each sequence is made anew, by chance alone.
    Random,
}

pub struct Request<'r> {
    /// It has the proofs of its pairs, in [`Lab::classes_with_goals`].
    pub report: &'r Report,
    /// What the tests have done with the class. `None` if that is not known, so no transition is known to be missed.
    pub recordings: Option<&'r Recordings>,
    pub deadline: Instant,
    pub strategy: Strategy,
    /// The simple name of the class to write.
    pub name: &'r str,
    /// `None` for that of the class path.
    pub junit: Option<Junit>,
}

pub struct Generated {
    /// Of no use if there are no tests.
    pub source: String,
    pub tests: Vec<GeneratedTest>,
    pub junit: Junit,
    /// The pairs that count, and how many of those were covered before.
    pub pairs: usize,
    pub covered_before: usize,
    /// How many sequences the search has run.
    pub sequences: usize,
    pub warnings: Vec<String>,
}

pub struct GeneratedTest {
    pub name: String,
    /// The ids of the missed pairs that it covers and no test before it does.
    pub pairs: Vec<RequirementId>,
    pub takes_transition: bool,
}

impl Lab {
    /// `on_progress` is called again and again while it searches.
    pub fn generate(&mut self, request: &Request, on_progress: &dyn Fn()) -> Result<Generated> {
        let mut goals = Goals::of(self, request.report);
        let junit = verify::choose_junit(self, request.junit)?;
        let time = request.deadline.saturating_duration_since(Instant::now());
        let creations = mutator::starts(self)?;
        let drawing = request
            .recordings
            .filter(|_| request.strategy == Strategy::Guided && !creations.is_empty())
            .map(|recordings| {
                let time = time / MACHINE_PARTS;
                self.draw(
                    &machine::Request {
                        depth: Some(MACHINE_DEPTH),
                        time,
                        max_states: MACHINE_STATES,
                        is_concrete: false,
                        recordings,
                    },
                    &|| (),
                )
            });
        let mut warnings = Vec::new();
        let drawing = match drawing.transpose() {
            Err(Error::TooSlow { .. }) => {
                warnings.push("its state machine took too long, so no test is for a transition.".into());
                None
            }
            drawn => drawn?,
        };

        let reserve = (VERIFYING + SHRINKING * goals.list.len() as u32).min(time / 2);
        let mut search = Search::new(self, &mut goals, creations, request.strategy)?;
        search.run(request.deadline - reserve, on_progress)?;
        let programs = search.witnesses();
        let sequences = search.sequences;
        warnings.extend(search.warning());
        self.explorer.deadline = None;

        let (mut cases, are_minimal) =
            cases::choose(self, &mut goals, programs, request.deadline.max(Instant::now() + VERIFYING))?;
        warnings.extend((!are_minimal).then(|| {
            "the time ran out before every test was as small as it can be. Raise --seconds.".into()
        }));
        drawing.map_or(Ok(()), |drawing| transitions::add_cases(self, &drawing, &mut cases))?;
        let tests = observe::all(self, cases)?;
        let mut class = TestClass::new(self, request.name, junit, tests);
        warnings.extend(verify::keep_passing(self, &mut class, &mut goals)?);

        let mut seen = BTreeSet::new();
        let tests = class.tests.iter().zip(class.names()).map(|(test, name)| GeneratedTest {
            name,
            pairs: test
                .case
                .goals
                .iter()
                .filter(|&&goal| seen.insert(goal))
                .map(|&goal| goals.list[goal].id)
                .collect(),
            takes_transition: test.case.takes_transition,
        });
        let pairs = goals.pairs;
        let covered_before = goals.pairs - goals.list.len();
        Ok(Generated {
            tests: tests.collect(),
            source: class.source(self).text,
            junit,
            pairs,
            covered_before,
            sequences,
            warnings,
        })
    }
}
