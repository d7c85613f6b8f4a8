//! What state scope adds to a method: the instructions that change the object in a variable.
//!
//! Finding them takes the whole program. They are stored, so that a report sees what the probes saw.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// The changes of each method, by its position in the class file. A method with no change is absent.
pub type ClassChanges = BTreeMap<u16, MethodChanges>;

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MethodChanges {
    /// In order.
    pub changes: Vec<Change>,
    /// In order: the offsets of the loads whose object is changed but not read, and which are no uses.
    pub blind_loads: Vec<u16>,
}

/// The instruction at the offset `at` changes what the one at `load` loaded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Change {
    pub at: u16,
    pub load: u16,
}

impl MethodChanges {
    /// Tells apart the facts of runs that disagree about a method, as those on two JDKs may.
    pub fn hash(&self) -> u16 {
        let mut offsets: Vec<_> = self.changes.iter().flat_map(|change| [change.at, change.load]).collect();
        offsets.extend(&self.blind_loads);
        let bytes: Vec<_> = offsets.into_iter().flat_map(u16::to_le_bytes).collect();
        xxh3_64(&bytes) as u16
    }
}
