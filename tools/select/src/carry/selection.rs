//! Holds the first run after a selection against that selection.

use std::collections::BTreeSet;

use ducat_data::{ExecutionData, Footprints, Input, RunnerKind};

use super::coverage;
use super::footprints::{
    drop_superseded, forget_unbuilt_sources, has_caught_up, note_unread_files, superseded,
};
use crate::changed_inputs::{has_run, stored_hashes};
use crate::checkout::Checkout;
use crate::checkout::sources::Sources;
use crate::maven::{MavenRunners, Takes};

/// The test classes that a run after a selection has left out.
pub struct Carried {
    /// How many classes it left out. `None` if every class with earlier data has run again, so that none of that data is needed.
    pub skipped: Option<usize>,
    /// The classes that were selected, and have not run.
    pub still_due: Vec<String>,
}

/// Whether a build that keeps to a selection may run no test, as `mvn test` does if only Failsafe's are selected.
pub fn may_run_no_test(selection: &[String], earlier: &Footprints, checkout: &Checkout) -> bool {
    let runners = MavenRunners::new(checkout, earlier);
    selection.iter().all(|class| match runners.have_started(class) {
        Some(true) => earlier.classes.contains_key(class) && !has_run(class, earlier),
        Some(false) => runners.takes(RunnerKind::Surefire, class) == Takes::No,
        None => false,
    })
}

/// Prepares `earlier` to be appended to `later`, which is the first run since `selection` was made.
pub fn carry_forward(
    earlier: &mut ExecutionData,
    later: &mut ExecutionData,
    selection: &[String],
    checkout: &Checkout,
) -> Carried {
    let sources = Sources::read(checkout);
    note_unread_files(earlier, &later.footprints, checkout, &sources);
    let old = &earlier.footprints;
    forget_unbuilt_sources(old, &mut later.footprints, checkout, &sources);
    let comparison = Comparison::new(old, later, selection, checkout, &sources);

    let mut superseded = superseded(old, &later.footprints, checkout, &sources);
    let mut still_due = Vec::new();
    let mut excluded = BTreeSet::new();
    for class in selection.iter().filter(|class| !comparison.caught_up.contains(class.as_str())) {
        if superseded.contains(class) {
            continue;
        }
        match comparison.why_missing(class) {
            Missing::StillDue => still_due.push(class.clone()),
            Missing::NoLongerATest => drop(superseded.insert(class.clone())),
            Missing::Excluded => drop(excluded.insert(class.clone())),
            Missing::Unknown => {}
        }
    }
    let is_complete = comparison.is_complete(&superseded);
    let skipped = comparison.test_classes.difference(&comparison.caught_up).count();

    // A class that has no footprint counts as new, and is selected.
    later.footprints.classes.retain(|class, footprint| {
        let is_up_to_date = old.classes.is_empty() || is_complete && old.classes.contains_key(class);
        footprint.tests.is_some() || excluded.contains(class) || is_up_to_date && !still_due.contains(class)
    });
    if is_complete {
        later.footprints.tidy();
        return Carried { skipped: None, still_due };
    }
    superseded.extend(excluded);
    coverage::retract(earlier, &superseded, &later.tests);
    coverage::follow_recompiles(earlier, later);
    drop_superseded(&mut earlier.footprints, &mut later.footprints, &superseded);
    Carried { skipped: Some(skipped), still_due }
}

/// Why a selected class has not run all its tests.
enum Missing {
    /// The run failed or ran only a part of the selection.
    StillDue,
    NoLongerATest,
    /// It has never run, although the build was free to run it, as when its tag is excluded.
    Excluded,
    /// The project has no such test class.
    Unknown,
}

struct Comparison<'c> {
    earlier: &'c Footprints,
    later: &'c Footprints,
    has_later_failed: bool,
    selection: &'c [String],
    checkout: &'c Checkout,
    sources: &'c Sources<'c>,
    runners: MavenRunners<'c>,
    test_classes: BTreeSet<&'c str>,
    /// The classes that the later run has run as fully as before.
    caught_up: BTreeSet<&'c str>,
    /// Whether the selection has every test class that the build starts.
    is_whole_suite: bool,
}

impl<'c> Comparison<'c> {
    fn new(
        earlier: &'c Footprints,
        later: &'c ExecutionData,
        selection: &'c [String],
        checkout: &'c Checkout,
        sources: &'c Sources<'c>,
    ) -> Self {
        let runners = MavenRunners::new(checkout, earlier);
        let test_classes: BTreeSet<_> = checkout.test_classes().collect();
        let is_selected = |class: &str| selection.iter().any(|selected| selected == class);
        let caught_up = later
            .footprints
            .classes
            .iter()
            .filter(|(class, new)| has_caught_up(class, new, earlier, checkout));
        Self {
            earlier,
            later: &later.footprints,
            has_later_failed: later.times.is_none_or(|times| times.has_failed),
            selection,
            checkout,
            sources,
            caught_up: caught_up.map(|(class, _)| class.as_str()).collect(),
            is_whole_suite: test_classes.iter().all(|class| is_selected(class) || runners.leave_out(class)),
            test_classes,
            runners,
        }
    }

    fn why_missing(&self, class: &str) -> Missing {
        if self.has_later_failed {
            Missing::StillDue
        } else if self.has_lost_its_tests(class) {
            Missing::NoLongerATest
        } else if has_run(class, self.later) || has_run(class, self.earlier) {
            Missing::StillDue
        } else if self.was_free_to_run(class) {
            Missing::Excluded
        } else if self.test_classes.contains(class) || self.sources.awaits_compiling(class) {
            Missing::StillDue
        } else {
            Missing::Unknown
        }
    }

    fn has_lost_its_tests(&self, class: &str) -> bool {
        let Some(now) = self.checkout.named(class) else { return false };
        let mut before = stored_hashes(self.earlier, Input::Declarations(class.into()));
        !self.test_classes.contains(class) && before.any(|hash| hash != now.declarations)
    }

    fn was_free_to_run(&self, class: &str) -> bool {
        match self.runners.have_started(class) {
            Some(true) => self.is_whole_suite || self.earlier.classes.contains_key(class),
            Some(false) => false,
            None => self.is_whole_suite,
        }
    }

    /// Whether the later run needs nothing of the earlier one.
    fn is_complete(&self, superseded: &BTreeSet<String>) -> bool {
        if self.earlier.classes.is_empty() {
            // The earlier run did not tell its tests apart, so only a run of the selection is taken for a part.
            // Without a list of files, all tests were selected.
            return self.is_whole_suite
                || self.earlier.files.is_none()
                || self.caught_up.iter().any(|class| self.is_beyond_selection(class));
        }
        let mut with_data = self.earlier.classes.keys().filter(|class| has_run(class, self.earlier));
        with_data.all(|class| self.caught_up.contains(class.as_str()) || superseded.contains(class))
    }

    /// Whether a test class is not selected, and is neither nested in one that is nor a member of a suite.
    fn is_beyond_selection(&self, class: &str) -> bool {
        let outermost = class.split('$').next().unwrap_or(class);
        self.test_classes.contains(class)
            && !self.selection.iter().any(|selected| selected == class || selected == outermost)
            && !self.later.runs.values().any(|run| run.members.contains(class))
    }
}
