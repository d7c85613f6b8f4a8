//! Sets of parameters and of fields, each in one word. Members may share a bit, so a set may seem to have too many.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use ducat_classfile::{Member, access};

/// A set of a method's parameters by position, with the receiver first. Those from the 16th on share a bit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Parameters(u16);

/// A set of fields, by hashes of their names.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Fields(u32);

impl Parameters {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u16::MAX);
    /// In a static method, this is the first parameter.
    pub const RECEIVER: Self = Self(1);

    pub fn at(position: usize) -> Self {
        Self(1 << position.min(15))
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn overlaps(self, other: Self) -> bool {
        !(self & other).is_empty()
    }
}

/// Whether a method has a receiver, which decides the positions of its parameters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    Static,
    Instance,
}

impl Binding {
    pub fn of(method: &Member) -> Self {
        if method.is(access::STATIC) { Self::Static } else { Self::Instance }
    }

    /// The parameter with the number that people give it: 0 is the receiver, and 1 the first in the parentheses.
    pub fn parameter(self, number: usize) -> Option<Parameters> {
        match self {
            Self::Static => number.checked_sub(1).map(Parameters::at),
            Self::Instance => Some(Parameters::at(number)),
        }
    }
}

impl Fields {
    pub const NONE: Self = Self(0);
    /// This also stands for the elements of an array.
    pub const ALL: Self = Self(u32::MAX);

    pub fn named(name: &[u8]) -> Self {
        let hash = name.iter().fold(0_u32, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        Self(1 << (hash % 31))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Parameters {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Parameters {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Parameters {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Parameters {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Fields {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Fields {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
