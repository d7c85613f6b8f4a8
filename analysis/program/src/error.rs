//! Why an analysis of the whole program has no result.

use crate::budget::Limit;

#[derive(Debug, thiserror::Error)]
pub enum AnalysisError {
    #[error(
        "there is no class {0} for --main. Correct the name, or add the folder of a test with --class-path."
    )]
    UnknownEntry(String),
    #[error(
        "the analysis {0}. Analyse fewer classes, name the entry points with --main, or raise {flag}.",
        flag = .0.setting()
    )]
    OverBudget(Limit),
}

impl From<Limit> for AnalysisError {
    fn from(limit: Limit) -> Self {
        Self::OverBudget(limit)
    }
}
