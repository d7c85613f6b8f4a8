//! What a report is to have.

use std::path::{Path, PathBuf};

use ducat_data::Libraries;
use ducat_data::Project;
use ducat_program::contexts::ContextLevel;
use ducat_program::relations::{Analysis, Budget};
use ducat_project::Selection;

use crate::baseline::{Accepted, Baseline};
use crate::{PUseRule, Scope};

/// Start from [`Options::new`], and set what differs.
#[derive(Clone, Copy)]
pub struct Options<'o> {
    pub scope: Scope,
    pub p_use: PUseRule,
    /// The project in the folder in which its sources are now.
    pub project: &'o Project,
    /// More folders to look for sources in.
    pub source_folders: &'o [PathBuf],
    pub source_check: SourceCheck,
    /// The user's globs of the classes under test. Classes outside them are analysed, but not asked for.
    pub include: &'o [String],
    pub exclude: &'o [String],
    /// Chooses the classes of the report by their binary names.
    pub shows: &'o (dyn Fn(&str) -> bool + Sync),
    /// Whether classes count whose sources the build generated.
    pub shows_generated: bool,
    /// Whether method scope also lists the gaps that only flow scope shows, if that was recorded. They count in no total.
    pub shows_flow_gaps: bool,
    /// Patterns of the classes and methods to leave out of the totals.
    pub ignore: &'o [String],
    /// The annotations that leave a class or a method out of the totals.
    pub ignore_annotations: &'o [String],
    /// Whether what only a failing `assert` reaches is left out of the totals.
    pub ignore_assert_failures: bool,
    /// The gaps to leave out of the totals.
    pub accepted: Option<&'o Accepted>,
    /// What to compare the report with. It must be of the same scope.
    pub baseline: Option<&'o Baseline>,
    /// The git revision since which a change must be for its code to count.
    pub diff: Option<&'o str>,
    /// Whether each requirement keeps the facts that would cover it, for a search that is to find them.
    pub keeps_proofs: bool,
    /// Whether each requirement must know its tests, even in a scope in which that takes extra work.
    pub needs_tests: bool,
    pub whole_program: WholeProgram<'o>,
    /// A file in which to keep the analysis of each class for the next report of the same data.
    pub cache: Option<&'o Path>,
    /// Called once for each class of the data, as it is done.
    pub on_class: &'o (dyn Fn() + Sync),
}

/// Whether a source file may have changed since its classes were measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SourceCheck {
    /// Compare each file with what the data remembers of it.
    Verify,
    /// The classes have just been read, so the files are theirs.
    Trust,
}

/// For the scopes that analyse the whole program.
#[derive(Clone, Copy)]
pub struct WholeProgram<'o> {
    pub analysis: Analysis,
    /// Globs of the classes that are entry points. With none, all that can be.
    pub main: &'o [String],
    pub budget: Budget,
    pub level: ContextLevel,
    /// Called only if the scope needs libraries, since finding the JDK may start a JVM.
    pub libraries: &'o (dyn Fn() -> Libraries + Sync),
}

impl<'o> Options<'o> {
    /// For a report of every class that the build did not generate, with nothing ignored.
    pub fn new(project: &'o Project, scope: Scope) -> Self {
        Self {
            scope,
            p_use: PUseRule::default(),
            project,
            source_folders: &[],
            source_check: SourceCheck::Verify,
            include: &[],
            exclude: &[],
            shows: &|_| true,
            shows_generated: false,
            shows_flow_gaps: false,
            ignore: &[],
            ignore_annotations: &[],
            ignore_assert_failures: false,
            accepted: None,
            baseline: None,
            diff: None,
            keeps_proofs: false,
            needs_tests: false,
            whole_program: WholeProgram {
                analysis: crate::scopes::rules(scope).analysis.unwrap_or_default(),
                main: &[],
                budget: Budget::default(),
                level: ContextLevel::default(),
                libraries: &Libraries::default,
            },
            cache: None,
            on_class: &|| {},
        }
    }

    pub(crate) fn selection(&self) -> Selection {
        Selection::new(self.include, self.exclude)
    }
}
