//! Which tests are wanted, and what was written.

use std::time::Instant;

use ducat_coverage::{ClassReport, MethodReport, Pair, RequirementId};

use super::junit::Junit;
use crate::machine::Recordings;

/// How the search makes its sequences of calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// Led by the missed pairs, and by what earlier sequences covered.
    Guided,
    /// Each sequence is made anew, by chance alone.
    Random,
}

pub struct Request<'r> {
    /// The missed pairs to cover, the most wanted first. They must have their proofs.
    pub targets: &'r [Target<'r>],
    /// The existing tests that come nearest to them, with names such as `shop.CartTest#adds`.
    pub nearest_tests: &'r [String],
    /// How many tests to write at most.
    pub limit: usize,
    /// What the tests have done with the class. `None` if no test is to be written for a transition.
    pub recordings: Option<&'r Recordings>,
    pub deadline: Instant,
    pub strategy: Strategy,
    /// The simple name of the class to write.
    pub name: &'r str,
    /// `None` for the version that is on the class path.
    pub junit: Option<Junit>,
}

/// A missed pair, in its report.
#[derive(Clone, Copy)]
pub struct Target<'r> {
    pub class: &'r ClassReport,
    pub method: &'r MethodReport,
    pub pair: Pair<'r>,
}

pub struct Generated {
    /// The test class. It is of no use if there are no tests.
    pub source: String,
    /// The best comes first.
    pub tests: Vec<GeneratedTest>,
    /// Calls for each target that the search has covered, whether or not a test is written for it.
    pub examples: Vec<Example>,
    /// The targets of the calls that have become no test, since they showed nothing to assert.
    pub without_effect: Vec<RequirementId>,
    /// Those that need no null and no mock come first.
    pub faults: Vec<SuspectedFault>,
    pub junit: Junit,
    /// How many existing tests the search has started from.
    pub seeds: usize,
    /// How many sequences it has run.
    pub sequences: usize,
    pub warnings: Vec<String>,
}

pub struct GeneratedTest {
    pub name: String,
    /// The ids of the targets that it covers and no test before it does.
    pub pairs: Vec<RequirementId>,
    pub takes_transition: bool,
}

/// Java statements that cover some targets.
pub struct Example {
    pub pairs: Vec<RequirementId>,
    pub statements: Vec<String>,
    /// The simple name of the `Error` or the accidental exception in which the last of them ends, if it does.
    pub failure: Option<String>,
}

/// A `NullPointerException` or an index error that the class does not throw on purpose.
pub struct SuspectedFault {
    /// The binary name of its class.
    pub exception: String,
    pub class: String,
    pub method: String,
    pub line: u16,
    /// Java statements that end in it.
    pub statements: Vec<String>,
    /// Whether they pass a null, which the class may never get in earnest.
    pub needs_null: bool,
}
