//! Typed indices, and tables that give each distinct value one.

use std::hash::Hash;
use std::ops::Index;

use rustc_hash::FxHashMap;

pub(crate) trait Id: Copy {
    fn at(position: usize) -> Self;
    fn position(self) -> usize;
}

macro_rules! id {
    ($(#[$about:meta])* $name:ident) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub u32);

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
    values: Vec<T>,
    ids: FxHashMap<T, I>,
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self { values: Vec::new(), ids: FxHashMap::default() }
    }
}

impl<I: Id, T: Clone + Eq + Hash> Table<I, T> {
    /// Ids count up from 0.
    pub fn id(&mut self, value: T) -> I {
        *self.ids.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            I::at(self.values.len() - 1)
        })
    }

    pub fn find(&self, value: &T) -> Option<I> {
        self.ids.get(value).copied()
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
