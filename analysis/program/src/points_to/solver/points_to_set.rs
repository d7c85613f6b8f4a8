//! Points-to sets, as sparse bit sets. Most have one word, and all are worked on a word at a time.

use smallvec::SmallVec;

use super::elements::ObjectId;

/// One bit for each of the objects from `64 * index` on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Word {
    pub index: u32,
    pub bits: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct PointsToSet {
    /// In the order of their indices. None is empty.
    words: SmallVec<[Word; 1]>,
}

impl Word {
    pub fn of(object: ObjectId) -> Self {
        Self { index: object.raw() / u64::BITS, bits: 1 << (object.raw() % u64::BITS) }
    }

    pub fn objects(mut self) -> impl Iterator<Item = ObjectId> {
        std::iter::from_fn(move || {
            if self.bits == 0 {
                return None;
            }
            let lowest = self.bits.trailing_zeros();
            self.bits &= self.bits - 1;
            Some(ObjectId::from_raw_unchecked(self.index * u64::BITS + lowest))
        })
    }
}

impl PointsToSet {
    pub fn of(object: ObjectId) -> Self {
        Self { words: [Word::of(object)].into() }
    }

    pub fn from_sorted(objects: impl IntoIterator<Item = ObjectId>) -> Self {
        let mut words = SmallVec::<[Word; 1]>::new();
        for word in objects.into_iter().map(Word::of) {
            match words.last_mut() {
                Some(last) if last.index == word.index => last.bits |= word.bits,
                _ => words.push(word),
            }
        }
        Self { words }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.words.iter().flat_map(|word| word.objects())
    }

    /// The objects that `other` lacks and that pass a filter. `filter` returns the bits of a word that do.
    pub fn filtered_difference(&self, other: &Self, mut filter: impl FnMut(Word) -> u64) -> Self {
        let mut rest_of_other = other.words.as_slice();
        let mut words = SmallVec::new();
        for &Word { index, mut bits } in &self.words {
            if rest_of_other.first().is_some_and(|word| word.index < index) {
                rest_of_other = &rest_of_other[rest_of_other.partition_point(|word| word.index < index)..];
            }
            if let [word, after @ ..] = rest_of_other
                && word.index == index
            {
                bits &= !word.bits;
                rest_of_other = after;
            }
            if bits != 0 {
                bits = filter(Word { index, bits });
            }
            if bits != 0 {
                words.push(Word { index, bits });
            }
        }
        Self { words }
    }

    /// Adds the objects of another set.
    pub fn add_all(&mut self, other: &Self) {
        let old_length = self.words.len();
        let mut at = 0;
        for &word in &other.words {
            at += self.words[at..old_length].partition_point(|known| known.index < word.index);
            match self.words[..old_length].get_mut(at) {
                Some(known) if known.index == word.index => known.bits |= word.bits,
                _ => self.words.push(word),
            }
        }
        let (old, new) = self.words.split_at(old_length);
        if let (Some(last_old), Some(first_new)) = (old.last(), new.first())
            && first_new.index < last_old.index
        {
            // The stable sort finds the two sorted runs, and only merges them.
            self.words.sort_by_key(|word| word.index);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn multiples(step: usize) -> BTreeSet<ObjectId> {
        (1..40).map(|factor| ObjectId::new(factor * step)).collect()
    }

    #[test]
    fn union_and_difference_are_those_of_a_tree_set() {
        for one in [1, 3, 64, 100, 129].map(multiples) {
            for other in [2, 64, 150].map(multiples) {
                let other_set = PointsToSet::from_sorted(other.clone());
                let mut set = PointsToSet::from_sorted(one.clone());
                assert!(set.filtered_difference(&other_set, |word| word.bits).iter().eq(&one - &other));
                set.add_all(&other_set);
                assert!(set.iter().eq(&one | &other));
                assert_eq!(set, PointsToSet::from_sorted(&one | &other));
            }
        }
    }
}
