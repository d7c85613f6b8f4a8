//! A table that numbers distinct values.

use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::Index;

use index_vec::Idx;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// Gives each distinct `T` an index `I`. Indices count up from 0, in the order in which values were first seen.
#[derive(Debug)]
pub(crate) struct Interner<I, T> {
    values: IndexSet<T, FxBuildHasher>,
    index: PhantomData<I>,
}

impl<I, T> Default for Interner<I, T> {
    fn default() -> Self {
        Self { values: IndexSet::default(), index: PhantomData }
    }
}

impl<I: Idx, T: Eq + Hash> Interner<I, T> {
    /// The index of a value, which is added if it is new.
    pub fn intern(&mut self, value: T) -> I {
        let (index, _) = self.values.insert_full(value);
        I::from_usize(index)
    }

    pub fn find(&self, value: &T) -> Option<I> {
        self.values.get_index_of(value).map(I::from_usize)
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }
}

impl<I: Idx, T> Index<I> for Interner<I, T> {
    type Output = T;

    fn index(&self, index: I) -> &T {
        &self.values[index.index()]
    }
}
