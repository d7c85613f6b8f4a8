//! Names the definitions of a class for stored data.

use ducat_data::WriterId;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::Flow;
use crate::flow::DefinitionIndex;

/// A field's last writer is kept in one byte, which also has to tell of none, the default value and outside writes.
pub const MAX_WRITERS: usize = 250;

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

    /// Stands for each write of a field by reflection.
    pub fn reflection(self, field: usize) -> WriterId {
        self.id(1, field, 1)
    }

    /// Stands for each write of a field by a test, or by other code that has no definitions.
    pub fn unmeasured_write(self, field: usize) -> WriterId {
        self.id(1, field, 2)
    }

    /// The id of a local's definition.
    pub fn local(self, method: usize, flow: &Flow, definition: DefinitionIndex) -> WriterId {
        match flow.definitions[definition].at {
            Some(at) => self.instruction(method, flow.method.offset(at)),
            // The parameters come first, in order.
            None => self.id(2, method, definition.index() as u16),
        }
    }

    fn id(self, kind: u16, member: usize, place: u16) -> WriterId {
        let key = [kind, member as u16, place].map(u16::to_le_bytes);
        WriterId::from_hash(xxh3_64_with_seed(key.as_flattened(), self.0))
    }
}
