//! What is known of a number or a reference. A reference counts as a number: 0 for `null`, and a positive one of its
//! own for each object.

/// The values from `low` to `high`, less `hole`, which lies strictly between them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Range {
    pub low: i64,
    pub high: i64,
    pub hole: Option<i64>,
}

/// A set of the ways in which one value can stand to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Comparison(u8);

impl Comparison {
    pub const LESS: Self = Self(1);
    pub const EQUAL: Self = Self(2);
    pub const GREATER: Self = Self(4);
    pub const ANY: Self = Self(7);

    /// What a jump tests, by its position in the order of their opcodes: `==`, `!=`, `<`, `>=`, `>` and `<=`.
    pub fn of_jump(position: u8) -> Self {
        let order = [Self::EQUAL, Self::LESS, Self::GREATER][usize::from(position / 2)];
        if position.is_multiple_of(2) { order } else { order.not() }
    }

    /// The set that has each of the three if its flag says so.
    pub fn among(less: bool, equal: bool, greater: bool) -> Self {
        Self(u8::from(less) | u8::from(equal) << 1 | u8::from(greater) << 2)
    }

    /// What stands between "is" and the second value.
    pub fn words(self, is_of_objects: bool) -> &'static str {
        match self.0 {
            2 if is_of_objects => "the same object as",
            _ if is_of_objects => "another object than",
            1 => "less than",
            2 => "equal to",
            3 => "at most",
            4 => "greater than",
            5 => "not equal to",
            6 => "at least",
            _ => "known in relation to",
        }
    }

    pub fn not(self) -> Self {
        Self(!self.0 & Self::ANY.0)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn and(self, other: Self) -> Option<Self> {
        let both = self.0 & other.0;
        (both != 0).then_some(Self(both))
    }

    pub fn has(self, other: Self) -> bool {
        self.and(other).is_some()
    }
}

impl Range {
    pub const ANY: Self = Self::from_to(i64::MIN, i64::MAX);
    pub const INT: Self = Self::from_to(i32::MIN as i64, i32::MAX as i64);
    pub const LENGTH: Self = Self::from_to(0, i32::MAX as i64);
    pub const BOOLEAN: Self = Self::from_to(0, 1);
    pub const BYTE: Self = Self::from_to(-0x80, 0x7F);
    pub const SHORT: Self = Self::from_to(-0x8000, 0x7FFF);
    pub const CHARACTER: Self = Self::from_to(0, 0xFFFF);
    pub const REFERENCE: Self = Self::from_to(0, i64::MAX);
    pub const NOT_NULL: Self = Self::from_to(1, i64::MAX);
    /// Also `null`.
    pub const ZERO: Self = Self::exactly(0);

    pub const fn from_to(low: i64, high: i64) -> Self {
        Self { low, high, hole: None }
    }

    pub const fn exactly(value: i64) -> Self {
        Self::from_to(value, value)
    }

    /// A bound beyond the longs says no more than the nearest of them.
    pub fn at_most(high: i128) -> Self {
        Self::from_to(i64::MIN, nearest(high))
    }

    pub fn at_least(low: i128) -> Self {
        Self::from_to(nearest(low), i64::MAX)
    }

    /// `None` if a value from `low` to `high` may overflow a type with the values `within`.
    pub fn fitting(low: i128, high: i128, within: Self) -> Option<Self> {
        let range = Self::from_to(low.try_into().ok()?, high.try_into().ok()?);
        (low <= high && within.includes(range)).then_some(range)
    }

    /// The values plus a constant, of which it is known that they are longs.
    pub fn shifted(self, by: i64) -> Self {
        if by == 0 {
            return self;
        }
        let low = self.low.saturating_add(by);
        let high = self.high.saturating_add(by);
        Self {
            low,
            high,
            hole: self.hole.and_then(|hole| hole.checked_add(by)).filter(|&hole| low < hole && hole < high),
        }
    }

    /// Whether another range lies between its bounds.
    pub fn includes(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn constant(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn has(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value) && self.hole != Some(value)
    }

    /// The range less one value, or `None` if nothing is left. It forgets an earlier hole.
    pub fn without(self, value: i64) -> Option<Self> {
        match value {
            _ if !self.has(value) => Some(self),
            _ if self.low == self.high => None,
            _ if value == self.low => self.and(Self::from_to(value + 1, self.high)),
            _ if value == self.high => self.and(Self::from_to(self.low, value - 1)),
            _ => Some(Self { hole: Some(value), ..self }),
        }
    }

    pub fn and(self, other: Self) -> Option<Self> {
        let both = Self::from_to(self.low.max(other.low), self.high.min(other.high));
        if both.low > both.high {
            return None;
        }
        [other.hole, self.hole].into_iter().flatten().try_fold(both, Self::without)
    }

    pub fn or(self, other: Self) -> Self {
        let low = self.low.min(other.low);
        let high = self.high.max(other.high);
        let mut holes = [self.hole, other.hole, Some(0)].into_iter().flatten();
        Self {
            low,
            high,
            hole: holes.find(|&hole| low < hole && hole < high && !self.has(hole) && !other.has(hole)),
        }
    }

    /// As [`Self::or`], but a bound that moves jumps ahead, so that a loop settles. It stops one short of an
    /// `int`'s limit, where a counter that is tested before it grows stays.
    pub fn widened_to(self, other: Self) -> Self {
        const STOPS: [i64; 4] = [i32::MAX as i64 - 1, i32::MAX as i64, i64::MAX - 1, i64::MAX];
        let mut both = self.or(other);
        if both.high > self.high {
            both.high = STOPS.into_iter().find(|&stop| stop >= both.high).unwrap_or(i64::MAX);
        }
        if both.low < self.low {
            both.low = [1, 0, -1]
                .into_iter()
                .chain(STOPS.map(|stop| !stop))
                .find(|&stop| stop <= both.low)
                .unwrap_or(i64::MIN);
        }
        // A hole could otherwise move for ever.
        Self { hole: if both.hole == self.hole { both.hole } else { None }, ..both }
    }

    /// The results of an operation that has its extremes at the corners. A result that may overflow can be anything.
    pub fn combine(self, other: Self, within: Self, operation: fn(i128, i128) -> i128) -> Self {
        let corners = [self.low, self.high]
            .map(|one| [other.low, other.high].map(|corner| operation(one.into(), corner.into())));
        let corners = corners.as_flattened();
        let fit = |bound: Option<&i128>| i64::try_from(*bound?).ok().filter(|&bound| within.has(bound));
        fit(corners.iter().min())
            .zip(fit(corners.iter().max()))
            .map_or(within, |(low, high)| Self::from_to(low, high))
    }
}

fn nearest(number: i128) -> i64 {
    number.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn small_ranges() -> Vec<Range> {
        let bounds = (-2..=2).flat_map(|low| (low..=2).map(move |high| Range::from_to(low, high)));
        bounds.flat_map(|range| (-3..=2).filter_map(move |hole| range.without(hole))).collect()
    }

    #[test]
    fn no_operation_loses_a_value() {
        for (one, other) in
            small_ranges().iter().flat_map(|&one| small_ranges().into_iter().map(move |other| (one, other)))
        {
            let values = |range: Range| (-2..=2).filter(move |&value| range.has(value));
            for (left, right) in values(one).flat_map(|left| values(other).map(move |right| (left, right))) {
                assert!(
                    [one.or(other), one.widened_to(other)]
                        .iter()
                        .all(|both| both.has(left) && both.has(right))
                );
                assert!(one.combine(other, Range::INT, |a, b| a * b).has(left * right));
                assert!(one.shifted(right).has(left + right));
                assert!(left != right || one.and(other).unwrap().has(left));
            }
        }
    }

    #[test]
    fn a_sum_that_may_overflow_is_unknown() {
        let sum = |high| Range::from_to(0, high).combine(Range::exactly(1), Range::INT, |a, b| a + b);
        assert_eq!([sum(9), sum(i32::MAX.into())], [Range::from_to(1, 10), Range::INT]);
    }
}
