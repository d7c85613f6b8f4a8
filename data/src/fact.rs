//! What a run can observe about a method, in the offsets of its original bytecode.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{OperandAt, Tag};

/// One way out of the instruction at `from`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Exit {
    pub from: u16,
    /// Where it jumps to, or `None` if it falls through.
    pub to: Option<u16>,
}

/// Something that a probe can observe. Probes observe facts, and facts prove requirements.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Fact {
    /// Every instruction from `first` to `last` started to run.
    Ran { first: u16, last: u16 },
    /// Control left a block this way.
    Left(Exit),
    /// The instruction at `read` read what the one at `written` wrote (`None`: the value at entry), and
    /// the decision that it feeds then took `exit`. A use with one definition needs no such fact.
    Reached { read: u16, written: Option<u16>, exit: Option<Exit> },
    /// As `Reached`, where the changes with this [hash](crate::MethodChanges::hash) are definitions too.
    ReachedState { changes: u16, read: u16, written: Option<u16>, exit: Option<Exit> },
    /// The instruction at `read` ended the du-path whose definition and edges have this hash.
    Took { read: u16, trail: [u16; 4] },
    /// The method had the probes of a deeper scope. It does not matter whether this is observed.
    Watched(Layer),
    /// The instruction at `read` got a field's or an argument's value from `writer`, and then took `exit`.
    Met { read: u16, writer: WriterId, exit: Option<Exit> },
    /// The call or field access at `at` started on an object of exactly this class.
    Received { at: u16, class: NameHash },
    /// An operand had a value from this origin, and the decision that tests it then took `exit`.
    Flowed { to: OperandAt, exit: Option<Exit>, origin: Tag },
}

/// Stands for a definition in class scope: 48 bits of a hash of its class file and its place there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WriterId([u16; 3]);

impl WriterId {
    pub fn from_hash(hash: u64) -> Self {
        Self([0, 16, 32].map(|shift| (hash >> shift) as u16))
    }
}

/// Stands for a class by its name, whichever build of it ran.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NameHash([u8; 8]);

impl NameHash {
    pub fn of(dotted_name: &str) -> Self {
        Self(xxh3_64(dotted_name.as_bytes()).to_be_bytes())
    }

    /// Stands for all the mocks of a class or an interface.
    pub fn of_mock(dotted_name: &str) -> Self {
        Self::of(&format!("mock of {dotted_name}"))
    }
}

/// The probes of a deeper scope, which a method with too little room may lack.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Layer {
    /// State scope, for the changes that have this [hash](crate::MethodChanges::hash).
    State(u16),
    Paths,
    Class,
    Relations,
    /// In relation scope, the probe for the receiver of the instruction at this offset.
    Receiver(u16),
    Flow,
}

/// How much of a method is measured, and why not more. A greater variant measures less.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Depth {
    Pairs,
    Branches(String),
    Nothing(String),
}
