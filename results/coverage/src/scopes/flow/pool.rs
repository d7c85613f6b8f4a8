//! Keeps one of each value that many pairs have.

use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

/// It has a part for each class of the project, so that threads seldom wait.
pub(super) struct Pool<Key, Value>(Vec<Mutex<FxHashMap<Key, Arc<Value>>>>);

impl<Key: Eq + Hash, Value> Pool<Key, Value> {
    pub fn new(classes: usize) -> Self {
        Self((0..classes).map(|_| Mutex::default()).collect())
    }

    pub fn get(&self, class: u32, key: Key, make: impl FnOnce() -> Value) -> Arc<Value> {
        let mut part = self.0[class as usize].lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(part.entry(key).or_insert_with(|| make().into()))
    }
}
