//! Which state machine is wanted.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use ducat_data::ObservedCall;

/// The calls that tests made, by the class of their object.
pub type Recordings = BTreeMap<String, BTreeSet<ObservedCall>>;

pub struct Request<'r> {
    /// How many calls after a constructor to explore, or `None` for only what the tests did.
    pub depth: Option<usize>,
    pub time: Duration,
    /// The exploration stops at so many states, and the tests may add as many more.
    pub max_states: usize,
    pub abstraction: &'r Abstraction,
    pub recordings: &'r Recordings,
}

/// Which concrete states make one state.
#[derive(Debug, PartialEq, Eq)]
pub enum Abstraction {
    /// Each is a state of its own.
    Concrete,
    /// Those on which every call can take the same branches.
    Whole,
    /// The whole machine if it is small, and else a slice by the fields and methods that decide most.
    Readable,
    /// Those that agree in the fields and methods of these names.
    Slice(Vec<String>),
}

impl Request<'_> {
    pub(super) fn is_concrete(&self) -> bool {
        *self.abstraction == Abstraction::Concrete
    }
}
