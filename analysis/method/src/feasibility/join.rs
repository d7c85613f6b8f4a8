//! Makes one state that allows for two.
//!
//! Each pair of values that the two have in one place becomes a symbol. Places whose pairs differ by the same constant
//! on both sides share it, so what is equal on both sides stays equal.

use smallvec::SmallVec;

use super::range::{Comparison, Range};
use super::state::{Cause, Difference, Property, State, Symbol, SymbolIndex, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Join,
    /// On a loop's way back, where what keeps changing must be given up.
    Widen,
}

struct Join<'s> {
    sides: [&'s State; 2],
    mode: Mode,
    joined: State,
    /// What each symbol stands for on both sides. A property that only one side has is no such pair.
    pairs: SmallVec<[(SymbolIndex, [Value; 2]); 24]>,
    /// For each side, the symbols that are in some pair, and those that are in several. They spare most searches.
    paired: [SymbolFilter; 2],
    paired_twice: [SymbolFilter; 2],
    /// Whether something may no longer hold that the first side knew.
    has_lost: bool,
}

/// A set that may also seem to have symbols which were never added.
#[derive(Clone, Copy, Default)]
struct SymbolFilter(u128);

impl SymbolFilter {
    fn add(&mut self, symbol: SymbolIndex) {
        self.0 |= 1 << (symbol % u128::BITS);
    }

    fn may_have(self, symbol: SymbolIndex) -> bool {
        self.0 & 1 << (symbol % u128::BITS) != 0
    }
}

impl State {
    /// Keeps only what `other` knows too, and tells whether that may be less.
    pub fn join(&mut self, other: &Self, mode: Mode) -> bool {
        let Join { joined, has_lost, .. } = Join::of(self, other, mode);
        if has_lost {
            *self = joined;
        } else {
            self.is_widened = joined.is_widened;
        }
        has_lost
    }

    /// Drops the symbols that no local and no slot of the stack leads to.
    pub fn compact(&mut self) {
        *self = Join::of(self, self, Mode::Join).joined;
    }
}

impl<'s> Join<'s> {
    fn of(one: &'s State, other: &'s State, mode: Mode) -> Self {
        let mut joined = State { symbols: Vec::with_capacity(one.symbols.len()), ..State::default() };
        joined.symbols.push(one.symbols[0]);
        joined.properties.reserve(one.properties.len());
        joined.written = one.written.or(other.written);
        joined.is_widened = one.is_widened || mode == Mode::Widen;
        let has_lost = joined.written != one.written;
        let (pairs, paired, paired_twice) = Default::default();
        let mut join = Self { sides: [one, other], mode, joined, pairs, paired, paired_twice, has_lost };
        join.add_pair(0, [Value::ZERO; 2]);
        let locals = one.locals.iter().zip(&other.locals).map(|(&one, &other)| join.slot([one, other]));
        join.joined.locals = locals.collect();
        let stack = one.stack.iter().zip(other.stack.iter()).map(|(&one, &other)| join.slot([one, other]));
        join.joined.stack = stack.collect();
        join.add_properties();
        join.add_bounds();
        join.add_exclusions();
        join.joined.held_symbols = join.joined.symbols.len();
        join
    }

    fn slot(&mut self, [one, other]: [Value; 2]) -> Value {
        self.has_lost |= other.is_traced && !one.is_traced;
        Value { is_traced: one.is_traced || other.is_traced, ..self.value([one, other]) }
    }

    fn add_pair(&mut self, symbol: SymbolIndex, pair: [Value; 2]) {
        for (side, value) in pair.into_iter().enumerate() {
            if self.paired[side].may_have(value.symbol) {
                self.paired_twice[side].add(value.symbol);
            }
            self.paired[side].add(value.symbol);
        }
        self.pairs.push((symbol, pair));
    }

    fn find(&self, [one, other]: [Value; 2]) -> Option<Value> {
        if !self.paired[0].may_have(one.symbol) || !self.paired[1].may_have(other.symbol) {
            return None;
        }
        self.pairs.iter().find_map(|&(symbol, [first, second])| {
            if first.symbol != one.symbol || second.symbol != other.symbol {
                return None;
            }
            let offset = one.offset.checked_sub(first.offset)?;
            Value::of(symbol).plus(offset).filter(|_| other.offset.checked_sub(second.offset) == Some(offset))
        })
    }

    fn value(&mut self, pair: [Value; 2]) -> Value {
        if let Some(known) = self.find(pair) {
            return known;
        }
        let [one, other] = [0, 1].map(|side| Symbol {
            range: self.sides[side].range(pair[side]),
            class: self.sides[side].class(pair[side]),
            cause: self.sides[side].symbol(pair[side]).cause,
        });
        let range = self.either(one.range, other.range);
        let class = match (one.range, other.range) {
            (Range::ZERO, _) => other.class,
            (_, Range::ZERO) => one.class,
            _ => one.class.filter(|_| one.class == other.class),
        };
        let splits_symbol = pair[0].symbol != 0
            && self.paired[0].may_have(pair[0].symbol)
            && self.pairs.iter().any(|(_, [first, _])| first.symbol == pair[0].symbol);
        self.has_lost |= splits_symbol || range != one.range || class != one.class;
        let cause = if one.cause == other.cause { one.cause } else { Cause::Unknown };
        let value = self.add(Symbol { range, class, cause });
        self.add_pair(value.symbol, pair);
        value
    }

    fn add(&mut self, symbol: Symbol) -> Value {
        self.joined.symbols.push(symbol);
        Value::of(self.joined.symbols.len() as SymbolIndex - 1)
    }

    fn either(&self, one: Range, other: Range) -> Range {
        if self.mode == Mode::Widen { one.widened_to(other) } else { one.or(other) }
    }

    fn add_properties(&mut self) {
        // The value of one property may be the operand of another, as a field is of its length.
        let mut waiting: SmallVec<[&Property; 16]> = self.sides[0].properties.iter().collect();
        loop {
            let count = waiting.len();
            waiting.retain(|property| !self.add_property(property));
            if waiting.is_empty() || waiting.len() == count {
                break;
            }
        }
        self.has_lost |= !waiting.is_empty();
        if self.mode == Mode::Join {
            self.keep_beside_null(0);
            self.keep_beside_null(1);
        }
    }

    /// Tells whether the other side has a property of the first too, for operands that are already joined.
    fn add_property(&mut self, property: &Property) -> bool {
        if !self.paired[0].may_have(property.operands[0].symbol) {
            return false;
        }
        let count = self.joined.properties.len();
        for candidate in self.sides[1].properties.iter().filter(|candidate| candidate.key == property.key) {
            let operand = |at: usize| self.find([property.operands[at], candidate.operands[at]]);
            if let Some(first) = operand(0)
                && let Some(second) = operand(1)
            {
                let value = self.value([property.value, candidate.value]);
                self.joined.properties.push(Property { operands: [first, second], value, ..*property });
            }
        }
        self.joined.properties.len() > count
    }

    /// The length of a string that is `null` on the other side is still that of this side, for whoever gets to ask.
    fn keep_beside_null(&mut self, side: usize) {
        let [own, opposite] = [self.sides[side], self.sides[1 - side]];
        if own.properties.is_empty() {
            return;
        }
        let beside_null =
            self.pairs[1..].iter().filter(|(_, pair)| opposite.range(pair[1 - side]) == Range::ZERO);
        let beside_null: SmallVec<[_; 4]> =
            beside_null.map(|&(symbol, pair)| (Value::of(symbol), pair[side])).collect();
        for property in own.properties.iter().filter(|property| property.key.needs_object()) {
            for &(joined, _) in beside_null.iter().filter(|(_, value)| value.is_same(property.operands[0])) {
                if self.joined.property(property.key, joined).is_none() {
                    let (range, class) = (own.range(property.value), own.class(property.value));
                    let value = self.add(Symbol { range, class, cause: own.symbol(property.value).cause });
                    self.joined.set_property(property.key, joined, value);
                }
            }
        }
    }

    fn add_bounds(&mut self) {
        let [one, other] = self.sides;
        let pairs = std::mem::take(&mut self.pairs);
        let paired = |side: usize, symbol| {
            pairs.iter().skip(1).filter(move |(_, pair)| pair[side].symbol == symbol).copied()
        };
        for side in [0, 1] {
            for bound in &self.sides[side].bounds {
                let mut holds = false;
                for left in paired(side, bound.left) {
                    for right in paired(side, bound.right) {
                        self.add_bound(left, right);
                        holds = other.greatest_difference(left.1[1], right.1[1])
                            <= one.greatest_difference(left.1[0], right.1[0]);
                    }
                }
                self.has_lost |= side == 0 && !holds;
            }
            // What was one symbol on this side has a known difference there.
            let twice = self.paired_twice[side];
            for &left in
                pairs.iter().filter(|(_, pair)| pair[side].symbol != 0 && twice.may_have(pair[side].symbol))
            {
                for right in paired(side, left.1[side].symbol).filter(|right| right.0 != left.0) {
                    self.add_bound(left, right);
                }
            }
        }
        self.pairs = pairs;
    }

    fn add_bound(
        &mut self,
        (left, lefts): (SymbolIndex, [Value; 2]),
        (right, rights): (SymbolIndex, [Value; 2]),
    ) {
        let [old, new] = [0, 1].map(|side| self.sides[side].greatest_difference(lefts[side], rights[side]));
        let keeps_moving = new > old && self.mode == Mode::Widen && self.sides[0].is_widened;
        if !keeps_moving
            && old.max(new) < self.joined.bound(left, right)
            && let Ok(by) = i64::try_from(old.max(new))
        {
            self.joined.bounds.push(Difference { left, right, by });
        }
    }

    fn add_exclusions(&mut self) {
        let [one, other] = self.sides;
        for excluded in &one.exclusions {
            // The joined value and the other side's, for a symbol of the first side plus a constant.
            let counterparts = |wanted: SymbolIndex, plus: i64| {
                let &(symbol, pair) = self.pairs.iter().find(|(_, pair)| pair[0].symbol == wanted)?;
                let shift = plus.checked_sub(pair[0].offset)?;
                Some((Value::of(symbol).plus(shift)?, pair[1].plus(shift)?))
            };
            let kept = counterparts(excluded.left, 0).zip(counterparts(excluded.right, excluded.by));
            if let Some((left, right)) = kept
                && !other.comparison(left.1, right.1).has(Comparison::EQUAL)
                && let Some(by) = right.0.offset.checked_sub(left.0.offset)
            {
                self.joined.exclusions.push(Difference { left: left.0.symbol, right: right.0.symbol, by });
            } else {
                self.has_lost = true;
            }
        }
    }
}
