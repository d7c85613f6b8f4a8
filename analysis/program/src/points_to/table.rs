//! Typed indices, and tables that give each distinct value one.

use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::Index;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub(crate) trait Id: Copy {
    fn at(position: usize) -> Self;
    fn position(self) -> usize;
}

macro_rules! id {
    ($(#[$about:meta])* $name:ident) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $crate::points_to::Id for $name {
            fn at(position: usize) -> Self {
                Self(position as u32)
            }

            fn position(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use id;

#[derive(Debug)]
pub(crate) struct Table<I, T> {
    values: IndexSet<T, FxBuildHasher>,
    id: PhantomData<I>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { values: IndexSet::default(), id: PhantomData }
    }
}

impl<I: Id, T: Eq + Hash> Table<I, T> {
    /// Ids count up from 0.
    pub fn id(&mut self, value: T) -> I {
        I::at(self.values.insert_full(value).0)
    }

    pub fn find(&self, value: &T) -> Option<I> {
        self.values.get_index_of(value).map(I::at)
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.values[id.position()]
    }
}
