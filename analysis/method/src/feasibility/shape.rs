//! What is known of one value, without regard to any other. It is the form in which facts pass between methods.

use super::range::Range;

/// A class by the [hash](crate::values::name_hash) of its name.
pub(super) type ClassKey = u64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub range: Range,
    /// Its exact class, unless it is `null`.
    pub class: Option<ClassKey>,
    /// The length of an array, a string or a collection that cannot change, unless it is `null`.
    pub length: Option<Range>,
}

impl Shape {
    pub const ANY: Self = Self::of(Range::ANY);
    pub const OBJECT: Self = Self::of(Range::NOT_NULL);

    pub const fn of(range: Range) -> Self {
        Self { range, class: None, length: None }
    }

    pub fn not_null(self) -> Self {
        Self { range: Range::NOT_NULL, ..self }
    }

    pub fn or(self, other: Self) -> Self {
        let range = self.range.or(other.range);
        if self.range == Range::ZERO {
            return Self { range, ..other };
        }
        if other.range == Range::ZERO {
            return Self { range, ..self };
        }
        Self {
            range,
            class: if self.class == other.class { self.class } else { None },
            length: self.length.zip(other.length).map(|(one, other)| one.or(other)),
        }
    }
}
