//! The tests that covered one thing.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Ascending indexes into [`Report::tests`](crate::Report::tests). Many requirements share one set.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestSet(Option<Arc<Vec<u32>>>);

impl TestSet {
    pub fn new(indexes: Vec<u32>) -> Self {
        if indexes.is_empty() { Self(None) } else { Self(Some(Arc::new(indexes))) }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        if self.0.is_none() || self == other {
            return other;
        }
        let both: BTreeSet<_> = self.indexes().iter().chain(other.indexes()).copied().collect();
        Self::new(both.into_iter().collect())
    }

    pub fn indexes(&self) -> &[u32] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }
}
