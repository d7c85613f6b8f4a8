//! Runs an analysis of the whole program.

use anyhow::Result;
use ducat_data::Libraries;
use ducat_program::relations::{Analysis, Budget, Request};
use ducat_program::{AnalysisError, ClassPath};
use ducat_project::Selection;

/// How to analyse the whole program.
#[derive(Debug, Clone)]
pub struct WholeProgram {
    pub analysis: Analysis,
    /// Globs of the classes that are entry points. With none, all that can be.
    pub main: Vec<String>,
    pub budget: Budget,
}

impl WholeProgram {
    /// Does `work` on the program whose own classes are `classes`. All are analysed, and some are `shown`.
    pub fn analyse<T>(
        &self,
        classes: &[&[u8]],
        libraries: &Libraries,
        shown: &Selection,
        work: impl FnOnce(&ClassPath, &Request) -> Result<T, AnalysisError>,
    ) -> Result<T> {
        let request = Request { analysis: self.analysis, main: &self.main, budget: self.budget, shown };
        Ok(work(&ClassPath::new(classes, &[], libraries), &request)?)
    }
}
