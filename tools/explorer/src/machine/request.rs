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
    /// Whether each concrete state is a state of its own.
    pub is_concrete: bool,
    pub recordings: &'r Recordings,
}
