//! Which tests are wanted, and what was written.

use std::time::Instant;

use ducat_coverage::{Report, RequirementId};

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
    /// It must have the proofs of the pairs in
    /// [`classes_with_goals`](crate::Explorer::classes_with_goals).
    pub report: &'r Report,
    /// What the tests have done with the class. `None` if that is not known, so no transition is known to be missed.
    pub recordings: Option<&'r Recordings>,
    pub deadline: Instant,
    pub strategy: Strategy,
    /// The simple name of the class to write.
    pub name: &'r str,
    /// `None` for the version that is on the class path.
    pub junit: Option<Junit>,
}

pub struct Generated {
    /// The test class. It is of no use if there are no tests.
    pub source: String,
    pub tests: Vec<GeneratedTest>,
    pub junit: Junit,
    /// How many pairs count, covered or not.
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
