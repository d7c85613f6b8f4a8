//! What a value can be, as far as a test for `null` or against a constant can tell.

/// A constant of an enum stands here as a number. Any other object, and a real number, can be every number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Possible {
    may_be_null: bool,
    /// The least and the greatest.
    numbers: Option<(i64, i64)>,
    /// The [hash](super::name_hash) of its exact class, if that is known.
    pub(super) class: Option<u64>,
}

impl Possible {
    pub const ANYTHING: Self = Self { may_be_null: true, ..Self::NOT_NULL };
    pub const NOTHING: Self = Self { may_be_null: false, numbers: None, class: None };
    pub(super) const NULL: Self = Self { may_be_null: true, ..Self::NOTHING };
    pub(super) const NOT_NULL: Self = Self::between(i64::MIN, i64::MAX);

    pub(super) const fn between(least: i64, greatest: i64) -> Self {
        Self { may_be_null: false, numbers: Some((least, greatest)), class: None }
    }

    pub(super) fn of_class(self, class: Option<u64>) -> Self {
        Self { class, ..self }
    }

    /// The least number that it can be.
    pub(super) fn least(self) -> Option<i64> {
        self.numbers.map(|(least, _)| least)
    }

    /// The number that it is, if it can be only one.
    pub(super) fn number(self) -> Option<i64> {
        self.numbers.filter(|(least, greatest)| least == greatest && !self.may_be_null).map(|(only, _)| only)
    }

    /// Like a union, it forgets the class.
    pub(super) fn intersection(self, other: Self) -> Self {
        let common =
            self.numbers.zip(other.numbers).map(|(one, other)| (one.0.max(other.0), one.1.min(other.1)));
        Self {
            may_be_null: self.may_be_null && other.may_be_null,
            class: None,
            numbers: common.filter(|(least, greatest)| least <= greatest),
        }
    }

    /// It also has the numbers between the two.
    pub(super) fn union(self, other: Self) -> Self {
        let both = self.numbers.into_iter().chain(other.numbers);
        Self {
            may_be_null: self.may_be_null || other.may_be_null,
            class: None,
            numbers: both.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1))),
        }
    }

    /// Splits it into parts that each compare in one way with `null` and with every one of these sorted constants.
    pub(super) fn split(self, constants: &[i64]) -> Vec<Self> {
        let mut parts = vec![Self::NULL];
        let mut next = Some(i64::MIN);
        for &constant in constants {
            parts.extend(
                next.zip(constant.checked_sub(1)).map(|(least, greatest)| Self::between(least, greatest)),
            );
            parts.push(Self::between(constant, constant));
            next = constant.checked_add(1);
        }
        parts.extend(next.map(|least| Self::between(least, i64::MAX)));
        parts.into_iter().map(|part| part.intersection(self)).filter(|&part| part != Self::NOTHING).collect()
    }
}

#[test]
fn the_parts_of_a_split_have_each_constant_alone() {
    let between = Possible::between;
    assert_eq!(
        between(0, 9).split(&[0, 1, 5]),
        [between(0, 0), between(1, 1), between(2, 4), between(5, 5), between(6, 9)]
    );
    assert_eq!(
        Possible::ANYTHING.split(&[i64::MAX]),
        [Possible::NULL, between(i64::MIN, i64::MAX - 1), between(i64::MAX, i64::MAX)]
    );
}
