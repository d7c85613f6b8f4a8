//! What is certain at one point of a method.

use smallvec::SmallVec;

use super::range::{Order, Range};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holder {
    Slot(u16),
    /// An index into [`crate::Flow::locations`].
    Field(u16),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Aspect {
    Itself,
    /// That of an array or a string.
    Length,
    /// Whether it is an instance of the class with this constant index.
    Is(u16),
}

/// An expression that keeps its value until its holder is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Term {
    pub holder: Holder,
    pub aspect: Aspect,
}

/// A slot of the operand stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Value {
    pub range: Range,
    /// What it is still equal to.
    pub term: Option<Term>,
    /// That of a new array.
    pub length: Option<i32>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Knowledge {
    pub stack: Vec<Value>,
    ranges: SmallVec<[(Term, Range); 4]>,
    /// The first term of each is the smaller.
    orders: SmallVec<[([Term; 2], Order); 2]>,
}

/// The oldest fact gives way to a new one, so that a long method costs no more than its length.
const MAX_FACTS: usize = 48;

impl From<Range> for Value {
    fn from(range: Range) -> Self {
        Self { range, term: None, length: None }
    }
}

impl Holder {
    pub fn itself(self) -> Term {
        Term { holder: self, aspect: Aspect::Itself }
    }
}

impl Value {
    /// Its length or the like, if it is a variable's value.
    pub fn term_for(self, aspect: Aspect) -> Option<Term> {
        self.term.filter(|term| term.aspect == Aspect::Itself).map(|term| Term { aspect, ..term })
    }
}

fn look_up<K: PartialEq, V: Copy>(facts: &[(K, V)], key: K) -> Option<V> {
    facts.iter().find(|fact| fact.0 == key).map(|fact| fact.1)
}

fn put<K: PartialEq, V, A: smallvec::Array<Item = (K, V)>>(facts: &mut SmallVec<A>, key: K, value: V) {
    facts.retain(|fact| fact.0 != key);
    if facts.len() == MAX_FACTS {
        facts.remove(0);
    }
    facts.push((key, value));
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
        if matches!(term.aspect, Aspect::Is(_)) && !range.has(0) {
            put(&mut self.ranges, term.holder.itself(), Range::NOT_NULL);
        }
    }

    pub fn forget(&mut self, is_lost: impl Fn(Holder) -> bool) {
        self.ranges.retain(|(term, _)| !is_lost(term.holder));
        self.orders.retain(|(terms, _)| !terms.iter().any(|term| is_lost(term.holder)));
        for value in &mut self.stack {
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
            self.learn(Term { holder, aspect: Aspect::Length }, Range::exactly(length.into()));
        }
    }

    /// Takes two values to stand in some order. `None` if they cannot.
    pub fn assume(&mut self, left: Value, mut order: Order, right: Value) -> Option<()> {
        if let Some((one, other)) = left.term.zip(right.term) {
            let turned = |order: Order| if one < other { order } else { order.mirrored() };
            let terms = [one.min(other), one.max(other)];
            order = order.and(turned(look_up(&self.orders, terms).unwrap_or(Order::ANY)))?;
            put(&mut self.orders, terms, turned(order));
        }
        let [left, right] = [left, right].map(|value| self.value_of(value.term, value.range));
        let ranges =
            [left.range.given(order, right.range)?, right.range.given(order.mirrored(), left.range)?];
        for (term, range) in [left.term, right.term].into_iter().zip(ranges) {
            if let Some(term) = term {
                self.learn(term, range);
            }
        }
        Some(())
    }

    /// Keeps what `other` knows too, and tells whether anything was lost.
    pub fn join(&mut self, other: &Self, widens: bool) -> bool {
        let mut lost = false;
        let either = |one: Range, other| if widens { one.widened_to(other) } else { one.or(other) };
        for (value, other) in self.stack.iter_mut().zip(&other.stack) {
            let joined = Value {
                range: either(value.range, other.range),
                term: value.term.filter(|_| value.term == other.term),
                length: value.length.filter(|_| value.length == other.length),
            };
            lost |= std::mem::replace(value, joined) != joined;
        }
        lost | join_facts(&mut self.ranges, &other.ranges, either)
            | join_facts(&mut self.orders, &other.orders, Order::or)
    }
}

fn join_facts<K: PartialEq + Copy, V: PartialEq + Copy, A: smallvec::Array<Item = (K, V)>>(
    facts: &mut SmallVec<A>,
    others: &[(K, V)],
    either: impl Fn(V, V) -> V,
) -> bool {
    let mut lost = false;
    facts.retain(|(key, value)| {
        let joined = look_up(others, *key).map(|other| either(*value, other));
        lost |= joined != Some(*value);
        joined.inspect(|&joined| *value = joined).is_some()
    });
    lost
}
