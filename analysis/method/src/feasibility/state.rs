//! What is certain at one point of a method.
//!
//! Each local and each slot of the stack holds a *symbol* plus a constant, so a copy and its original are the same
//! value, and so are `i + 1` and the next `i`. What is known belongs to the symbols: a range for each, and bounds on
//! the differences of some. That is Miné's domain of zones, kept sparse. A *property* names the symbol that a length, a
//! field or an operation gives for others, so that asking again gives the same answer.
//!
//! A symbol is a mathematical integer. A sum that may overflow is a new symbol.

use ducat_classfile::Label;
use ducat_classfile::stack::OperandStack;

use super::project::FieldId;
use super::range::{Comparison, Range};
use super::shape::{ClassKey, Shape};
use super::texts::TextTest;
use super::writes::Writes;

/// The oldest property or bound gives way to a new one, so that a long method costs no more than its length.
const MAX_ENTRIES: usize = 40;

/// A position in [`State::symbols`].
pub(super) type SymbolIndex = u32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Value {
    pub symbol: SymbolIndex,
    pub offset: i64,
    /// Whether it may be the value that a pass follows, or a copy of that.
    pub is_traced: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Symbol {
    pub range: Range,
    /// Its exact class, unless it is `null`.
    pub class: Option<ClassKey>,
    pub cause: Cause,
}

/// Where the latest fact about a symbol comes from. It serves only the words of a reason.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    Unknown,
    Instruction(u16),
    /// What all calls of a private method pass.
    Callers,
    /// What every constructor leaves in a final field.
    Constructors,
    /// What the static initialiser leaves in a final field.
    Initialiser,
    /// The way by which a value has come from another method.
    Way,
    /// The write that a read of a field is taken to see.
    Write,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Key {
    /// That of an array, a string or a collection that cannot change.
    Length,
    /// That of any other collection or text, or what an iterator has left.
    Size,
    Field(FieldId),
    FinalField(FieldId),
    Static(FieldId),
    FinalStatic(FieldId),
    IsInstance(ClassKey),
    Text(TextTest),
    /// The character of a string at an index.
    Letter,
    /// The answer of `Character.isDigit` or its like.
    CharacterTest(u8),
    /// The result of the instruction with this opcode.
    Operation(u8),
    Unboxed,
}

/// `value` is what `key` gives for the `operands`, of which those that it does not need are zero.
#[derive(Debug, Clone, Copy)]
pub(super) struct Property {
    pub key: Key,
    pub operands: [Value; 2],
    pub value: Value,
}

/// A constant for `left` minus `right`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Difference {
    pub left: SymbolIndex,
    pub right: SymbolIndex,
    pub by: i64,
}

#[derive(Debug, Clone, Default)]
pub(super) struct State {
    /// The method's own, and after them each parameter's value on entry.
    pub locals: Vec<Value>,
    pub stack: OperandStack<Value>,
    /// The first is zero.
    pub symbols: Vec<Symbol>,
    /// How many there were after the last join, which drops those that nothing holds.
    pub held_symbols: usize,
    pub properties: Vec<Property>,
    /// The greatest that some differences can be.
    pub bounds: Vec<Difference>,
    /// What some differences cannot be.
    pub exclusions: Vec<Difference>,
    /// What may have been written since the method's entry.
    pub written: Writes,
    pub is_widened: bool,
}

/// What was to be assumed cannot hold. The state has then learnt only part of it, and is of no more use.
#[derive(Debug, Clone, Copy)]
pub(super) struct Contradiction(pub Cause);

pub(super) type Assumed = Result<(), Contradiction>;

impl Cause {
    pub fn at(label: Label) -> Self {
        u16::try_from(label).map_or(Self::Unknown, Self::Instruction)
    }
}

impl Value {
    pub const ZERO: Self = Self::constant(0);

    pub const fn constant(number: i64) -> Self {
        Self { symbol: 0, offset: number, is_traced: false }
    }

    pub const fn of(symbol: SymbolIndex) -> Self {
        Self { symbol, offset: 0, is_traced: false }
    }

    pub fn untraced(self) -> Self {
        Self { is_traced: false, ..self }
    }

    pub fn is_same(self, other: Self) -> bool {
        self.symbol == other.symbol && self.offset == other.offset
    }

    /// The mathematical sum. `None` if that leaves no room for the arithmetic of bounds.
    pub fn plus(self, number: i64) -> Option<Self> {
        let offset = self.offset.checked_add(number)?;
        (self.symbol == 0 || offset.unsigned_abs() < 1 << 40).then_some(Self { offset, ..self.untraced() })
    }
}

impl Key {
    /// Whether asking it of `null` throws, so that what is known of it holds only for an object.
    pub fn needs_object(self) -> bool {
        matches!(self, Self::Length | Self::Size | Self::Field(_) | Self::FinalField(_) | Self::Unboxed)
    }
}

fn push_bounded<T>(entries: &mut Vec<T>, entry: T) {
    if entries.len() >= MAX_ENTRIES {
        entries.remove(0);
    }
    entries.push(entry);
}

impl State {
    pub fn with_locals(count: usize) -> Self {
        let zero = Symbol { range: Range::ZERO, class: None, cause: Cause::Unknown };
        Self { locals: vec![Value::ZERO; count], symbols: vec![zero], ..Self::default() }
    }

    pub fn symbol(&self, value: Value) -> &Symbol {
        &self.symbols[value.symbol as usize]
    }

    pub fn range(&self, value: Value) -> Range {
        self.symbol(value).range.shifted(value.offset)
    }

    pub fn class(&self, value: Value) -> Option<ClassKey> {
        if value.offset == 0 { self.symbol(value).class } else { None }
    }

    pub fn shape(&self, value: Value) -> Shape {
        let length = self.property(Key::Length, value).map(|length| self.range(length));
        Shape { range: self.range(value), class: self.class(value), length }
    }

    pub fn has_traced(&self) -> bool {
        self.locals.iter().chain(self.stack.iter()).any(|value| value.is_traced)
    }

    /// A value of which nothing else is known.
    pub fn fresh(&mut self, shape: Shape, cause: Cause) -> Value {
        self.symbols.push(Symbol { range: shape.range, class: shape.class, cause });
        let value = Value::of(self.symbols.len() as SymbolIndex - 1);
        if let Some(length) = shape.length {
            let length = self.fresh(Shape::of(length), cause);
            self.set_property(Key::Length, value, length);
        }
        value
    }

    pub fn set_cause(&mut self, value: Value, cause: Cause) {
        if value.symbol != 0 {
            self.symbols[value.symbol as usize].cause = cause;
        }
    }

    pub fn property(&self, key: Key, of: Value) -> Option<Value> {
        self.property_of_both(key, [of, Value::ZERO])
    }

    pub fn property_of_both(&self, key: Key, [first, second]: [Value; 2]) -> Option<Value> {
        let is_wanted = |known: &&Property| {
            known.operands[0].is_same(first) && known.key == key && known.operands[1].is_same(second)
        };
        self.properties.iter().find(is_wanted).map(|known| known.value)
    }

    /// Only for a property that is not known yet.
    pub fn set_property(&mut self, key: Key, of: Value, value: Value) {
        self.set_property_of_both(key, [of, Value::ZERO], value);
    }

    pub fn set_property_of_both(&mut self, key: Key, operands: [Value; 2], value: Value) {
        let property = Property { key, operands: operands.map(Value::untraced), value: value.untraced() };
        push_bounded(&mut self.properties, property);
    }

    /// A property, which has `shape` if nothing is known of it yet.
    pub fn ask(&mut self, key: Key, of: Value, shape: Shape, cause: Cause) -> Value {
        self.property(key, of).unwrap_or_else(|| {
            let value = self.fresh(shape, cause);
            self.set_property(key, of, value);
            value
        })
    }

    /// What holds in a handler if the next instruction throws.
    pub fn caught(&self) -> Self {
        let mut caught = self.clone();
        caught.forget(Writes::ALL);
        caught.stack = [caught.fresh(Shape::OBJECT, Cause::Unknown)].into_iter().collect();
        caught
    }

    pub fn forget(&mut self, writes: Writes) {
        if writes != Writes::NONE {
            self.written = self.written.or(writes);
            self.properties.retain(|property| !writes.affect(property.key));
        }
    }

    /// Forgets the sizes that a write of a field may change: all but those of objects whose exact class `is_apart`.
    pub fn forget_sizes_unless(&mut self, is_apart: impl Fn(ClassKey) -> bool) {
        self.written = self.written.or(Writes::SIZES);
        let mut properties = std::mem::take(&mut self.properties);
        properties
            .retain(|known| known.key != Key::Size || self.class(known.operands[0]).is_some_and(&is_apart));
        self.properties = properties;
    }

    /// The greatest that `left` minus `right` can be.
    pub fn greatest_difference(&self, left: Value, right: Value) -> i128 {
        self.bound(left.symbol, right.symbol) + i128::from(left.offset) - i128::from(right.offset)
    }

    pub fn bound(&self, left: SymbolIndex, right: SymbolIndex) -> i128 {
        if left == right {
            return 0;
        }
        let range = |symbol: SymbolIndex| self.symbols[symbol as usize].range;
        let by_ranges = i128::from(range(left).high) - i128::from(range(right).low);
        let known = self.bounds.iter().find(|bound| bound.left == left && bound.right == right);
        known.map_or(by_ranges, |bound| by_ranges.min(bound.by.into()))
    }

    /// Whether one symbol minus another is known not to be `by`.
    fn excludes(&self, left: SymbolIndex, right: SymbolIndex, by: i128) -> bool {
        let is_hole = |symbol: SymbolIndex, other: SymbolIndex, by: i128| {
            let known = self.symbols[symbol as usize].range.hole;
            let other = self.symbols[other as usize].range.constant();
            known.zip(other).is_some_and(|(hole, other)| i128::from(hole) - i128::from(other) == by)
        };
        let is_listed = |known: &Difference| {
            (known.left == left && known.right == right && i128::from(known.by) == by)
                || (known.left == right && known.right == left && i128::from(known.by) == -by)
        };
        is_hole(left, right, by) || is_hole(right, left, -by) || self.exclusions.iter().any(is_listed)
    }

    /// The ways in which two values can stand to each other.
    pub fn comparison(&self, left: Value, right: Value) -> Comparison {
        let above = self.greatest_difference(left, right);
        let below = self.greatest_difference(right, left);
        let offsets = i128::from(right.offset) - i128::from(left.offset);
        let may_be_equal = above >= 0 && below >= 0 && !self.excludes(left.symbol, right.symbol, offsets);
        Comparison::among(below > 0, may_be_equal, above > 0)
    }

    /// Takes two values to stand in some order.
    pub fn assume(&mut self, left: Value, order: Comparison, right: Value, cause: Cause) -> Assumed {
        let possible = self.comparison(left, right);
        let Some(order) = order.and(possible) else { return Err(self.contradiction(left, right)) };
        if order == possible {
            return Ok(());
        }
        let slack = if order.has(Comparison::EQUAL) { 0 } else { -1 };
        if !order.has(Comparison::GREATER) {
            self.assume_difference(left, right, slack, cause)?;
        }
        if !order.has(Comparison::LESS) {
            self.assume_difference(right, left, slack, cause)?;
        }
        if order == Comparison::EQUAL {
            self.narrow(left, self.range(right), cause)?;
            self.narrow(right, self.range(left), cause)?;
        } else if order == Comparison::EQUAL.not() {
            self.assume_unequal(left, right, cause);
        }
        Ok(())
    }

    fn contradiction(&self, left: Value, right: Value) -> Contradiction {
        let cause = self.symbol(left).cause;
        Contradiction(if cause == Cause::Unknown { self.symbol(right).cause } else { cause })
    }

    /// Only for values of which each may be the greater.
    fn assume_unequal(&mut self, left: Value, right: Value, cause: Cause) {
        let fixed = |value| self.range(value).constant().map_or(value, Value::constant);
        let (left, right) = match (fixed(left), fixed(right)) {
            (constant, other) if constant.symbol == 0 => (other, constant),
            both => both,
        };
        let Some(by) = right.offset.checked_sub(left.offset) else { return };
        self.set_cause(left, cause);
        let range = &mut self.symbols[left.symbol as usize].range;
        match range.without(by) {
            Some(rest) if right.symbol == 0 && range.hole.is_none() => *range = rest,
            _ => {
                push_bounded(&mut self.exclusions, Difference { left: left.symbol, right: right.symbol, by })
            }
        }
    }

    /// Takes `left` minus `right` to be at most `most`.
    pub fn assume_difference(&mut self, left: Value, right: Value, most: i128, cause: Cause) -> Assumed {
        let mut by = most + i128::from(right.offset) - i128::from(left.offset);
        let contradiction = self.contradiction(left, right);
        let (left, right) = (left.symbol, right.symbol);
        if self.bound(left, right) <= by {
            return Ok(());
        }
        while self.excludes(left, right, by) {
            by -= 1;
        }
        if self.bound(right, left) < -by {
            return Err(contradiction);
        }
        let is_fixed = |symbol: SymbolIndex| self.symbols[symbol as usize].range.constant().is_some();
        if !is_fixed(left) && !is_fixed(right) {
            self.add_bound(left, right, by);
            self.set_cause(Value::of(left), cause);
            self.set_cause(Value::of(right), cause);
        }
        let high = i128::from(self.symbols[right as usize].range.high) + by;
        self.narrow(Value::of(left), Range::at_most(high), cause)?;
        let low = i128::from(self.symbols[left as usize].range.low) - by;
        self.narrow(Value::of(right), Range::at_least(low), cause)
    }

    /// Also adds the bounds that follow from it and one or two others.
    fn add_bound(&mut self, left: SymbolIndex, right: SymbolIndex, by: i128) {
        let before =
            self.bounds.iter().filter(|bound| bound.right == left).map(|bound| (bound.left, bound.by));
        let after =
            self.bounds.iter().filter(|bound| bound.left == right).map(|bound| (bound.right, bound.by));
        let before: smallvec::SmallVec<[_; 8]> = before.chain([(left, 0)]).collect();
        let after: smallvec::SmallVec<[_; 8]> = after.chain([(right, 0)]).collect();
        for &(left, first) in &before {
            for &(right, last) in &after {
                let total = i128::from(first) + by + i128::from(last);
                if left != right
                    && total < self.bound(left, right)
                    && let Ok(by) = i64::try_from(total)
                {
                    self.bounds.retain(|bound| bound.left != left || bound.right != right);
                    push_bounded(&mut self.bounds, Difference { left, right, by });
                }
            }
        }
    }

    /// Takes a value to lie in a range, and passes that on to those that it bounds.
    pub fn narrow(&mut self, value: Value, range: Range, cause: Cause) -> Assumed {
        let symbol = value.symbol;
        if symbol == 0 {
            return if range.has(value.offset) { Ok(()) } else { Err(Contradiction(Cause::Unknown)) };
        }
        let old = self.symbol(value).range;
        let new = self.intersect(symbol, range.shifted(-value.offset), cause)?;
        if new == old {
            return Ok(());
        }
        for position in 0..self.bounds.len() {
            let Difference { left, right, by } = self.bounds[position];
            if right == symbol {
                self.intersect(left, Range::at_most(i128::from(new.high) + i128::from(by)), cause)?;
            } else if left == symbol {
                self.intersect(right, Range::at_least(i128::from(new.low) - i128::from(by)), cause)?;
            }
        }
        Ok(())
    }

    fn intersect(&mut self, symbol: SymbolIndex, range: Range, cause: Cause) -> Result<Range, Contradiction> {
        let known = self.symbols[symbol as usize];
        let mut new = known.range.and(range).ok_or(Contradiction(known.cause))?;
        if new != known.range {
            for excluded in self.exclusions.iter().filter(|known| known.left == symbol && known.right == 0) {
                if excluded.by == new.low || excluded.by == new.high {
                    new = new.without(excluded.by).ok_or(Contradiction(known.cause))?;
                }
            }
            self.symbols[symbol as usize] = Symbol { range: new, cause, ..known };
        }
        Ok(new)
    }

    /// Takes a value to have a shape.
    pub fn constrain(&mut self, value: Value, shape: Shape, cause: Cause) -> Assumed {
        self.narrow(value, shape.range, cause)?;
        if value.symbol == 0 || value.offset != 0 {
            return Ok(());
        }
        match (self.class(value), shape.class) {
            (Some(known), Some(class)) if known != class => self.narrow(value, Range::ZERO, cause)?,
            (None, Some(_)) => self.symbols[value.symbol as usize].class = shape.class,
            _ => {}
        }
        match (shape.length, self.property(Key::Length, value)) {
            (Some(length), None) => _ = self.ask(Key::Length, value, Shape::of(length), cause),
            (Some(length), Some(known)) if !self.range(value).has(0) => self.narrow(known, length, cause)?,
            _ => {}
        }
        Ok(())
    }
}
