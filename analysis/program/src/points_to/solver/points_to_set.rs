//! Sparse sets of objects. Most have one word, and all are worked on a word at a time.

use smallvec::SmallVec;

use crate::points_to::heap::ObjectId;

/// The objects from `64 * index` on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::points_to) struct Word {
    pub index: u32,
    pub bits: u64,
}

/// Its words are in order, and none is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(in crate::points_to) struct ObjectSet(SmallVec<[Word; 1]>);

impl Word {
    pub fn objects(mut self) -> impl Iterator<Item = ObjectId> {
        std::iter::from_fn(move || {
            let lowest = (self.bits != 0).then(|| self.bits.trailing_zeros())?;
            self.bits &= self.bits - 1;
            Some(ObjectId(self.index * 64 + lowest))
        })
    }

    pub fn of(object: ObjectId) -> Self {
        Self { index: object.0 / 64, bits: 1 << (object.0 % 64) }
    }
}

impl ObjectSet {
    pub fn of(object: ObjectId) -> Self {
        Self([Word::of(object)].into())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn words(&self) -> &[Word] {
        &self.0
    }

    pub fn iter(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.0.iter().flat_map(|word| word.objects())
    }

    /// Those that `other` lacks and `keep` leaves in their word.
    pub fn less(&self, other: &Self, mut keep: impl FnMut(Word) -> u64) -> Self {
        let mut rest = other.words();
        let mut left = SmallVec::new();
        for &Word { index, mut bits } in &self.0 {
            if rest.first().is_some_and(|it| it.index < index) {
                rest = &rest[rest.partition_point(|it| it.index < index)..];
            }
            if let Some((known, after)) = rest.split_first().filter(|it| it.0.index == index) {
                bits = bits & !known.bits;
                rest = after;
            }
            let bits = if bits == 0 { 0 } else { keep(Word { index, bits }) };
            if bits != 0 {
                left.push(Word { index, bits });
            }
        }
        Self(left)
    }

    /// Returns by how many words it grew.
    pub fn add(&mut self, words: &[Word]) -> usize {
        let before = self.0.len();
        let mut at = 0;
        for &word in words {
            at += self.0[at..before].partition_point(|it| it.index < word.index);
            match self.0[..before].get_mut(at).filter(|it| it.index == word.index) {
                Some(known) => known.bits |= word.bits,
                None => self.0.push(word),
            }
        }
        if before > 0 && self.0.get(before).is_some_and(|it| it.index < self.0[before - 1].index) {
            // This sort merges the two runs.
            self.0.sort_by_key(|word| word.index);
        }
        self.0.len() - before
    }
}

/// From objects in their order.
impl FromIterator<ObjectId> for ObjectSet {
    fn from_iter<I: IntoIterator<Item = ObjectId>>(objects: I) -> Self {
        let mut words = SmallVec::<[Word; 1]>::new();
        for word in objects.into_iter().map(Word::of) {
            match words.last_mut().filter(|last| last.index == word.index) {
                Some(last) => last.bits |= word.bits,
                None => words.push(word),
            }
        }
        Self(words)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn set_of(numbers: &BTreeSet<u32>) -> ObjectSet {
        let mut set = ObjectSet::default();
        numbers.iter().rev().for_each(|&number| _ = set.add(&[Word::of(ObjectId(number))]));
        set
    }

    #[test]
    fn union_and_difference_are_those_of_a_tree_set() {
        let multiples = |step: u32| (1..40).map(|it| it * step).collect::<BTreeSet<_>>();
        for (one, other) in [1, 3, 64, 100, 129].into_iter().flat_map(|a| [2, 64, 150].map(|b| (a, b))) {
            let one = multiples(one);
            let other = multiples(other);
            let mut union = set_of(&one);
            union.add(set_of(&other).words());
            assert!(union.iter().map(|it| it.0).eq(&one | &other));
            assert_eq!(set_of(&one).less(&set_of(&other), |it| it.bits), set_of(&(&one - &other)));
        }
    }
}
