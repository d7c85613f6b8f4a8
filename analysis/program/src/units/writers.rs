//! A set of the writers of one field, by their numbers in one unit.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use ducat_method::members::MAX_WRITERS;

const WORDS: usize = 4;
/// The bits below it are [`Writers::EARLIER`], [`Writers::DEFAULT`] and [`Writers::FRAMEWORK`].
const FIRST_WRITE_BIT: usize = 3;
const _: () = assert!(FIRST_WRITE_BIT + MAX_WRITERS <= WORDS * 64);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Writers([u64; WORDS]);

impl Writers {
    pub const NONE: Self = Self([0; WORDS]);
    /// Stands for whichever writer was the latest before: within a method, at its entry, and at the entry, before the
    /// outermost call.
    pub const EARLIER: Self = Self::bit(0);
    /// The value that the field starts with.
    pub const DEFAULT: Self = Self::bit(1);
    /// What a framework puts into the field.
    pub const FRAMEWORK: Self = Self::bit(2);

    /// The write at this position among the field's.
    pub fn write(position: usize) -> Self {
        Self::bit(FIRST_WRITE_BIT + position)
    }

    const fn bit(bit: usize) -> Self {
        let mut words = [0; WORDS];
        words[bit / 64] = 1 << (bit % 64);
        Self(words)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub fn without_earlier(self) -> Self {
        self.without(Self::EARLIER)
    }

    /// What [`Self::EARLIER`] in this set stands for, given the writers before: those, or none if it is absent.
    pub fn surviving(self, before: Self) -> Self {
        if self.overlaps(Self::EARLIER) { before } else { Self::NONE }
    }

    /// This set with the writers `before` in place of [`Self::EARLIER`].
    pub fn after(self, before: Self) -> Self {
        self.without_earlier() | self.surviving(before)
    }

    /// Adds some writers, and tells whether the set grew.
    pub fn add(&mut self, more: Self) -> bool {
        let old = *self;
        *self |= more;
        *self != old
    }
}

impl BitOr for Writers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for Writers {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOrAssign for Writers {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
