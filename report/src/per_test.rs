//! Which tests covered what.

use std::sync::Arc;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TestReport {
    /// As in `shop.CartTest#adds[2]`. No two tests of a report have the same.
    pub name: String,
    pub outcome: TestOutcome,
    /// Whether another test ran at the same time, so that either may have covered what both are given.
    pub overlapped: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TestOutcome {
    Passed,
    Failed,
    /// An assumption did not hold.
    Aborted,
    /// Its JVM ended before it did.
    Unfinished,
}

impl TestOutcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Aborted => "aborted",
            Self::Unfinished => "unfinished",
        }
    }
}

/// Ascending indexes into [`Report::tests`](crate::Report::tests). Many requirements share one set.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TestSet(Option<Arc<Vec<u32>>>);

impl TestSet {
    pub fn new(indexes: Vec<u32>) -> Self {
        Self((!indexes.is_empty()).then(|| Arc::new(indexes)))
    }

    pub fn indexes(&self) -> &[u32] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }
}
