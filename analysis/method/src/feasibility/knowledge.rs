//! What is certain at one point of a method.

use ducat_classfile::stack::OperandStack;
use smallvec::SmallVec;

use super::range::{Comparison, Range};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holder {
    Slot(u16),
    /// An index into [`crate::Flow::locations`].
    Field(u16),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Property {
    Itself,
    /// The length of an array or a string.
    Length,
    /// Whether it is an instance of the class with this constant index.
    Is(u16),
}

/// An expression that keeps its value until its holder is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Term {
    pub holder: Holder,
    pub property: Property,
}

/// A slot of the operand stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Value {
    pub range: Range,
    /// What it is still equal to.
    pub term: Option<Term>,
    /// The length, if it is a new array.
    pub length: Option<i32>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Knowledge {
    pub stack: OperandStack<Value>,
    ranges: SmallVec<[(Term, Range); 4]>,
    /// The first term of each is the smaller.
    orders: SmallVec<[([Term; 2], Comparison); 2]>,
}

/// What was to be assumed cannot hold.
pub(super) struct Contradiction;

/// The oldest entry gives way to a new one, so that a long method costs no more than its length.
const MAX_ENTRIES: usize = 48;

impl From<Range> for Value {
    fn from(range: Range) -> Self {
        Self { range, term: None, length: None }
    }
}

impl Holder {
    pub fn itself(self) -> Term {
        Term { holder: self, property: Property::Itself }
    }
}

impl Value {
    /// Its length or the like, if it is a variable's value.
    pub fn term_for(self, property: Property) -> Option<Term> {
        self.term.filter(|term| term.property == Property::Itself).map(|term| Term { property, ..term })
    }
}

fn look_up<K: PartialEq, V: Copy>(entries: &[(K, V)], key: K) -> Option<V> {
    entries.iter().find(|(other, _)| *other == key).map(|&(_, value)| value)
}

fn put<K: PartialEq, V, A: smallvec::Array<Item = (K, V)>>(entries: &mut SmallVec<A>, key: K, value: V) {
    entries.retain(|(other, _)| *other != key);
    if entries.len() == MAX_ENTRIES {
        entries.remove(0);
    }
    entries.push((key, value));
}

impl Knowledge {
    pub fn value_of(&self, term: Option<Term>, otherwise: Range) -> Value {
        let known = term.and_then(|term| look_up(&self.ranges, term)?.and(otherwise));
        Value { range: known.unwrap_or(otherwise), term, length: None }
    }

    pub fn learn(&mut self, term: Term, range: Range) {
        if range != Range::ANY && range != Range::INT {
            put(&mut self.ranges, term, range);
        }
        if matches!(term.property, Property::Is(_)) && !range.has(0) {
            put(&mut self.ranges, term.holder.itself(), Range::NOT_NULL);
        }
    }

    pub fn forget(&mut self, is_lost: impl Fn(Holder) -> bool) {
        self.ranges.retain(|(term, _)| !is_lost(term.holder));
        self.orders.retain(|(terms, _)| !terms.iter().any(|term| is_lost(term.holder)));
        for value in self.stack.iter_mut() {
            value.term.take_if(|term| is_lost(term.holder));
        }
    }

    pub fn forget_fields(&mut self) {
        self.forget(|holder| matches!(holder, Holder::Field(_)));
    }

    pub fn assign(&mut self, holder: Holder, value: Value) {
        self.forget(|other| other == holder);
        self.learn(holder.itself(), value.range);
        if let Some(length) = value.length {
            self.learn(Term { holder, property: Property::Length }, Range::exactly(length.into()));
        }
    }

    /// Takes two values to stand in some order. It fails if they cannot, and has then learnt only part of it.
    pub fn assume(&mut self, left: Value, mut order: Comparison, right: Value) -> Result<(), Contradiction> {
        if let Some((one, other)) = left.term.zip(right.term) {
            let turned = |order: Comparison| if one < other { order } else { order.mirrored() };
            let terms = [one.min(other), one.max(other)];
            order = order
                .and(turned(look_up(&self.orders, terms).unwrap_or(Comparison::ANY)))
                .ok_or(Contradiction)?;
            put(&mut self.orders, terms, turned(order));
        }
        let [left, right] = [left, right].map(|value| self.value_of(value.term, value.range));
        let ranges = [
            left.range.given(order, right.range).ok_or(Contradiction)?,
            right.range.given(order.mirrored(), left.range).ok_or(Contradiction)?,
        ];
        for (term, range) in [left.term, right.term].into_iter().zip(ranges) {
            if let Some(term) = term {
                self.learn(term, range);
            }
        }
        Ok(())
    }

    /// Keeps what `other` knows too, and tells whether anything was lost. `either` joins two ranges.
    pub fn join(&mut self, other: &Self, either: fn(Range, Range) -> Range) -> bool {
        let mut lost = false;

        for (value, other) in self.stack.iter_mut().zip(other.stack.iter()) {
            let joined = Value {
                range: either(value.range, other.range),
                term: if value.term == other.term { value.term } else { None },
                length: if value.length == other.length { value.length } else { None },
            };
            lost |= joined != *value;
            *value = joined;
        }
        lost | join_entries(&mut self.ranges, &other.ranges, either)
            | join_entries(&mut self.orders, &other.orders, Comparison::or)
    }
}

fn join_entries<K: PartialEq + Copy, V: PartialEq + Copy, A: smallvec::Array<Item = (K, V)>>(
    entries: &mut SmallVec<A>,
    others: &[(K, V)],
    either: impl Fn(V, V) -> V,
) -> bool {
    let mut lost = false;
    entries.retain(|(key, value)| {
        let Some(other) = look_up(others, *key) else {
            lost = true;
            return false;
        };
        let joined = either(*value, other);
        lost |= joined != *value;
        *value = joined;
        true
    });
    lost
}
