//! What class scope needs of one class: its field accesses, its calls, and the arguments that they pass.
//!
//! The instrumenter and the report both build on [`Accesses`] and [`Arguments`], so they agree on what a
//! write and a read are. An [`Outline`] is what is kept of a class to follow fields across methods.

mod accesses;
mod accessors;
mod arguments;
mod constants;
mod fields;
mod operands;
pub mod outline;
mod woven;

pub use accesses::{Access, Accesses, Base};
pub use accessors::{Accessors, FindClass};
pub use arguments::{Arguments, Parameter, Passing};
pub use constants::Value;
pub use fields::{FieldRef, is_followed};
pub use outline::Outline;
pub use woven::{CLOSURE, Original};

pub use ducat_data::WriterId; // TEMPORARY
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::Flow;

/// A field's last writer is kept in one byte, which also has to tell of none and of the default value.
pub const MAX_WRITERS: usize = 250;

/// How far apart a definition and its use can be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Level {
    /// In one invocation of a method.
    #[default]
    IntraMethod,
    /// In one outermost call.
    InterMethod,
    /// In two calls from outside.
    IntraClass,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::IntraMethod, Self::InterMethod, Self::IntraClass];

    pub fn name(self) -> &'static str {
        match self {
            Self::IntraMethod => "intra-method",
            Self::InterMethod => "inter-method",
            Self::IntraClass => "intra-class",
        }
    }
}

/// Gives the definitions of one class file their ids. Members go by their positions in it.
#[derive(Debug, Clone, Copy)]
pub struct WriterIds(u64);

impl WriterIds {
    pub fn of(class_file: &[u8]) -> Self {
        Self(xxh3_64(class_file))
    }

    pub fn instruction(self, method: usize, offset: u16) -> WriterId {
        self.id(0, method, offset)
    }

    pub fn default_value(self, field: usize) -> WriterId {
        self.id(1, field, 0)
    }

    /// That of one of [`Flow::definitions`].
    pub fn local(self, method: usize, flow: &Flow, definition: usize) -> WriterId {
        match flow.definitions[definition].at {
            Some(at) => self.instruction(method, flow.method.offset(at)),
            // The parameters come first, in order.
            None => self.id(2, method, definition as u16),
        }
    }

    fn id(self, kind: u16, member: usize, place: u16) -> WriterId {
        let key = [kind, member as u16, place].map(u16::to_le_bytes);
        WriterId::from_hash(xxh3_64_with_seed(key.as_flattened(), self.0))
    }
}
