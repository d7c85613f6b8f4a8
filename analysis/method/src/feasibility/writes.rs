//! What some code may have written.

use super::project::FieldId;
use super::state::Key;

/// A set of fields, in which several share each bit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Writes(u64);

impl Writes {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);
    /// The sizes of collections, which any write may change.
    pub const SIZES: Self = Self(1 << 63);
    pub const ALL_BUT_SIZES: Self = Self(!Self::SIZES.0);
    /// No write, but a read of a `static final` field. A static initialiser may not have set that yet.
    pub const READ_OF_CONSTANT: Self = Self(1 << 62);

    pub fn of_field(field: FieldId) -> Self {
        Self(1 << ((u64::from(field.class) * 17 + u64::from(field.index)) % 62))
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn overlap(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn affect(self, key: Key) -> bool {
        match key {
            Key::Size => self.overlap(Self::SIZES),
            Key::Field(field) | Key::Static(field) => self.overlap(Self::of_field(field)),
            _ => false,
        }
    }
}
