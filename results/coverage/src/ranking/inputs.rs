//! What a value of a method can depend on.

use std::ops::{BitOr, BitOrAssign};

use ducat_classfile::Label;
use xxhash_rust::xxh3::xxh3_64;

const PARAMETER_BITS: u16 = 16;
const PARAMETERS: u128 = (1 << PARAMETER_BITS) - 1;
const FIELDS: u128 = u64::MAX as u128 & !PARAMETERS;

/// A set of parameters, by their slots, and of fields and new objects. Two of those may share a bit.
///
/// Of some it has only properties, so that `order.isExpress()` and `order.isPaid()` have nothing in common.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Inputs {
    all: u128,
    /// Those of which it has more than some properties.
    whole: u128,
    /// By the hashes of their names.
    properties: u64,
}

impl Inputs {
    /// What a call on `this` may read.
    pub const FIELDS: Self = Self::of(FIELDS);

    const fn of(bits: u128) -> Self {
        Self { all: bits, whole: bits, properties: 0 }
    }

    pub fn parameter(slot: usize) -> Self {
        Self::of(1 << slot.min(usize::from(PARAMETER_BITS) - 1))
    }

    pub fn field(name: &[u8]) -> Self {
        Self::of(1 << (u64::from(PARAMETER_BITS) + xxh3_64(name) % u64::from(64 - PARAMETER_BITS)))
            .property(name)
    }

    /// What an instruction makes of nothing: a new object, or the result of a call without arguments.
    pub fn made_at(label: Label) -> Self {
        Self::of(1 << (64 + label % 64))
    }

    /// One field of what these inputs are.
    pub fn property(self, name: &[u8]) -> Self {
        Self { all: self.all, whole: 0, properties: 1 << (xxh3_64(name) % 64) }
    }

    pub fn meets(self, other: Self) -> bool {
        (self.all & other.whole) | (self.whole & other.all) != 0
            || (self.all & other.all != 0 && self.shares_property(other))
    }

    pub fn shares_property(self, other: Self) -> bool {
        self.properties & other.properties != 0
    }

    fn among(self, bits: u128) -> Self {
        match self.all & bits {
            0 => Self::default(),
            all => Self { all, whole: self.whole & bits, ..self },
        }
    }

    pub fn fields(self) -> Self {
        self.among(FIELDS)
    }

    pub fn parameters(self) -> Self {
        self.among(PARAMETERS)
    }

    pub fn has_parameter(self) -> bool {
        self.all & PARAMETERS != 0
    }

    pub fn has_only_parameters(self) -> bool {
        self.has_parameter() && self.all & !PARAMETERS == 0
    }

    /// Whether it has something that a test can set.
    pub fn is_open(self) -> bool {
        self.all & (PARAMETERS | FIELDS) != 0
    }
}

impl BitOr for Inputs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            all: self.all | other.all,
            whole: self.whole | other.whole,
            properties: self.properties | other.properties,
        }
    }
}

impl BitOrAssign for Inputs {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
