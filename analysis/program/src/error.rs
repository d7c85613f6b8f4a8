//! Why an analysis of the whole program has no result.

use crate::budget::Limit;

#[derive(Debug, thiserror::Error)]
pub enum AnalysisError {
    #[error(
        "there is no class {0} for --main. Correct the name, or add the folder of a test with --class-path."
    )]
    UnknownEntry(String),
    #[error(
        "the analysis passed its budget of {0}. Analyse fewer classes, name the entry points with --main, or raise {flag}.",
        flag = flag_for(*.0)
    )]
    OverBudget(Limit),
}

fn flag_for(limit: Limit) -> &'static str {
    match limit {
        Limit::Time(_) => "--budget-seconds",
        Limit::Bytes(_) => "--budget-megabytes",
    }
}

impl From<Limit> for AnalysisError {
    fn from(limit: Limit) -> Self {
        Self::OverBudget(limit)
    }
}
