//! The settings of an analysis of the whole program.

use std::time::Duration;

use ducat_coverage::scopes;
use ducat_data::Scope;
use ducat_program::relations::{Analysis, Budget};
use ducat_run::whole_program::WholeProgram;

use super::file::SettingsFile;
use crate::arguments::AnalysisFlags;

#[derive(Clone)]
pub struct AnalysisSettings {
    /// `None` leaves it to the scope.
    analysis: Option<Analysis>,
    /// Globs of the classes that are entry points.
    pub main: Vec<String>,
    budget: Budget,
    /// Whether the command line has `--analysis` or `--main`.
    pub is_flagged: bool,
}

impl AnalysisSettings {
    pub fn resolve(flags: &AnalysisFlags, file: &SettingsFile) -> Self {
        let mut budget = Budget::default();
        if let Some(seconds) = flags.budget_seconds.or(file.budget_seconds) {
            budget.time = Duration::from_secs(seconds.into());
        }
        if let Some(megabytes) = flags.budget_megabytes.or(file.budget_megabytes) {
            budget.bytes = (megabytes as usize).saturating_mul(1 << 20);
        }
        Self {
            analysis: flags.analysis.or(file.analysis).map(Analysis::from),
            main: file.main.unless(&flags.main),
            budget,
            is_flagged: flags.analysis.is_some() || !flags.main.is_empty(),
        }
    }

    /// The analysis for a result in this scope.
    pub fn in_scope(&self, scope: Scope) -> WholeProgram {
        let analysis = self.analysis.or(scopes::rules(scope).analysis).unwrap_or_default();
        WholeProgram { analysis, main: self.main.clone(), budget: self.budget }
    }
}
