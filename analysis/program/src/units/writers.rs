//! A set of the writers of one field, by their numbers in one unit.

use std::ops::{BitAnd, BitOr, BitOrAssign};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Writers([u64; 4]);

impl Writers {
    pub const NONE: Self = Self([0; 4]);
    /// Whichever was the latest before: in a method, at its entry; at its entry, before the outermost call.
    pub const EARLIER: Self = Self([1, 0, 0, 0]);
    pub const DEFAULT: Self = Self([2, 0, 0, 0]);

    /// The write at this position among the field's.
    pub fn write(position: usize) -> Self {
        let mut words = [0; 4];
        let bit = position + 2;
        words[bit / 64] = 1 << (bit % 64);
        Self(words)
    }

    pub fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    /// With `earlier` in place of [`Self::EARLIER`].
    pub fn after(mut self, earlier: Self) -> Self {
        let has_earlier = self.meets(Self::EARLIER);
        self.0[0] &= !1;
        if has_earlier { self | earlier } else { self }
    }

    /// Tells whether the set grew.
    pub fn add(&mut self, more: Self) -> bool {
        std::mem::replace(self, *self | more) != *self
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
