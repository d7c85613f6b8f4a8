//! Joins a run of some tests with the earlier data of the others.

use std::collections::BTreeSet;

use ducat_classfile::access;
use ducat_collector::{Coverage, Footprint, Footprints, Input};
use ducat_project::RunnerKind;
use rayon::prelude::*;
use roaring::RoaringBitmap;

use crate::changed_files::ChangedFiles;
use crate::checkout::sources::Sources;
use crate::checkout::{ABSENT, Checkout, UNKNOWN};
use crate::{MavenRunners, Takes};

/// The test classes that a run after a selection has left out.
pub struct Carried {
    /// `None` if every class with earlier data has run again, so that none of that data is needed.
    pub skipped: Option<usize>,
    /// Those of them that were selected.
    pub still_due: Vec<String>,
}

/// The numbers of the inputs whose hashes are no longer the stored ones.
pub(crate) fn changed_inputs(footprints: &Footprints, checkout: &Checkout) -> RoaringBitmap {
    let has_changed = |(input, hash): &(Input, u64)| match input {
        Input::Unread(path) => !checkout.layout.is_unread(path),
        _ => checkout.hash_of(input) != *hash,
    };
    let changed = footprints.inputs.par_iter().enumerate().filter(|(_, input)| has_changed(input));
    changed.map(|it| it.0 as u32).collect::<Vec<_>>().into_iter().collect()
}

/// The hashes that an input is stored with, since test classes may have run at different times.
fn stored_hashes(footprints: &Footprints, wanted: Input) -> impl Iterator<Item = u64> {
    let first = footprints.inputs.partition_point(|it| it.0 < wanted);
    footprints.inputs[first..].iter().take_while(move |it| it.0 == wanted).map(|it| it.1)
}

/// A test class from a library was never among the project's classes, and so cannot leave them.
pub(crate) fn is_gone(class: &str, footprints: &Footprints, checkout: &Checkout) -> bool {
    let was_there = |input| stored_hashes(footprints, input).any(|hash| hash != ABSENT);
    match checkout.named(class) {
        Some(class) => class.is(access::ABSTRACT),
        None => was_there(Input::Declarations(class.into())) || was_there(Input::Class(class.into())),
    }
}

/// Whether a class has run all its tests, or all that the build let it run before.
fn has_caught_up(class: &str, new: &Footprint, earlier: &Footprints, checkout: &Checkout) -> bool {
    let before = earlier.classes.get(class).and_then(|it| it.tests.as_ref());
    let has_repeated = |now| before.is_none_or(|before| before.is_subset(now));
    new.tests.as_ref().is_some_and(has_repeated) || checkout.has_run_whole(class, new)
}

/// The test classes whose earlier data no longer counts: they are gone, or have run again since something changed.
fn superseded(
    earlier: &Footprints,
    later: &Footprints,
    checkout: &Checkout,
    sources: &Sources,
) -> BTreeSet<String> {
    let changed = changed_inputs(earlier, checkout);
    let is_superseded = |(class, old): &(&String, &Footprint)| {
        if later.classes.get(*class).is_some_and(|new| has_caught_up(class, new, earlier, checkout)) {
            old.has_failed
                || [&old.used, &old.inherited, &old.unseen].iter().any(|it| !it.is_disjoint(&changed))
        } else {
            // A build may have cleaned a module, and stopped before it compiled that again.
            is_gone(class, earlier, checkout) && !sources.awaits_compiling(class)
        }
    };
    earlier.classes.iter().filter(is_superseded).map(|it| it.0.clone()).collect()
}

/// The later run replaces the list of files. So each class is left with a note of the changes that it has not seen.
fn note_unread_files(earlier: &mut Coverage, later: &Footprints, checkout: &Checkout, sources: &Sources) {
    let (Some(files), Some(times)) = (&earlier.footprints.files, earlier.times) else { return };
    let mut unread = ChangedFiles::find(files, times.started, &earlier.footprints, checkout, sources).unread;
    if let Some(files) = &later.files {
        unread.retain(|path| !files.edited_meanwhile.contains(path) && !files.written.contains(path));
    }
    let footprints = &mut earlier.footprints;
    let first = footprints.inputs.len() as u32;
    footprints.inputs.extend(unread.into_iter().map(|path| (Input::Unread(path), UNKNOWN)));
    for footprint in footprints.classes.values_mut() {
        footprint.inherited.insert_range(first..footprints.inputs.len() as u32);
    }
    footprints.tidy();
}

/// Leaves the footprints of two runs ready to be added. A class that did not run stays as due as it was.
pub fn renew_footprints(earlier: &mut Coverage, later: &mut Footprints, checkout: &Checkout) {
    let sources = Sources::read(checkout);
    note_unread_files(earlier, later, checkout, &sources);
    let superseded = superseded(&earlier.footprints, later, checkout, &sources);
    if !earlier.footprints.classes.is_empty() {
        later.classes.retain(|_, footprint| footprint.tests.is_some());
    }
    renew(&mut earlier.footprints, later, &superseded);
}

fn renew(earlier: &mut Footprints, later: &mut Footprints, superseded: &BTreeSet<String>) {
    earlier.classes.retain(|class, _| !superseded.contains(class));
    earlier.runs.retain(|class, _| earlier.classes.contains_key(class));
    earlier.sources.clear();
    if let Some((old, new)) = earlier.files.take().zip(later.files.as_mut()) {
        new.written.extend(old.written.into_iter().filter(|path| new.hashes.contains_key(path)));
    }
    earlier.tidy();
    later.tidy();
}

/// Whether a build that keeps to a selection may run no test, as `mvn test` does if only Failsafe's are selected.
pub fn may_run_no_test(selection: &[String], earlier: &Footprints, checkout: &Checkout) -> bool {
    let runners = MavenRunners::new(checkout, earlier);
    selection.iter().all(|class| match runners.have_started(class) {
        Some(true) => earlier.classes.get(class).is_some_and(|it| it.tests.is_none()),
        Some(false) => runners.takes(RunnerKind::Surefire, class) == Takes::No,
        None => false,
    })
}

/// Prepares `earlier` to be appended to `later`, which is the first run since `selection` was made.
pub fn carry_forward(
    earlier: &mut Coverage,
    later: &mut Coverage,
    selection: &[String],
    checkout: &Checkout,
) -> Carried {
    let sources = Sources::read(checkout);
    note_unread_files(earlier, &later.footprints, checkout, &sources);
    let old = &earlier.footprints;
    let is_done = |(class, it): &(&String, &Footprint)| has_caught_up(class, it, old, checkout);
    let has_run: BTreeSet<_> =
        later.footprints.classes.iter().filter(is_done).map(|it| it.0.clone()).collect();
    let known = BTreeSet::from_iter(checkout.test_classes());
    let has_failed = later.times.is_none_or(|it| it.has_failed);
    let has_data = |class: &str| old.classes.get(class).is_some_and(|it| it.tests.is_some());
    let has_lost_its_tests = |class: &str| {
        let is_edited = |now| stored_hashes(old, Input::Declarations(class.into())).any(|hash| hash != now);
        !known.contains(class) && checkout.named(class).is_some_and(|it| is_edited(it.declarations))
    };
    let runners = MavenRunners::new(checkout, old);
    let is_whole_suite =
        known.iter().all(|&class| selection.iter().any(|it| it == class) || runners.leave_out(class));
    // It has never run, although the build was free to run it, as when its tag is excluded.
    let is_excluded = |class: &str| match runners.have_started(class) {
        Some(have_started) => have_started && (is_whole_suite || old.classes.contains_key(class)),
        None => is_whole_suite,
    };

    let mut superseded = superseded(old, &later.footprints, checkout, &sources);
    let mut still_due = Vec::new();
    let mut excluded = BTreeSet::new();
    for class in selection.iter().filter(|class| !has_run.contains(*class)) {
        let has_started = later.footprints.classes.get(class).is_some_and(|it| it.tests.is_some());
        if superseded.contains(class) || !has_failed && has_lost_its_tests(class) {
            superseded.insert(class.clone());
        } else if has_failed || has_started || has_data(class) {
            still_due.push(class.clone());
        } else if is_excluded(class) {
            excluded.insert(class.clone());
        } else if known.contains(class.as_str()) || sources.awaits_compiling(class) {
            still_due.push(class.clone());
        }
    }
    let is_complete = if old.classes.is_empty() {
        // The earlier run did not tell its tests apart, so only a run of the selection is taken for a part.
        let is_member =
            |class: &String| later.footprints.runs.values().any(|run| run.members.contains(class));
        let is_selected = |class: &str| {
            selection.iter().any(|it| Some(it.as_str()) == class.split('$').next() || it == class)
        };
        is_whole_suite
            || has_run.iter().any(|it| known.contains(it.as_str()) && !is_selected(it) && !is_member(it))
    } else {
        old.classes.keys().all(|it| !has_data(it) || has_run.contains(it) || superseded.contains(it))
    };
    // A class that has no footprint counts as new.
    later.footprints.classes.retain(|class, it| {
        let is_up_to_date = old.classes.is_empty() || is_complete && old.classes.contains_key(class);
        it.tests.is_some() || excluded.contains(class) || is_up_to_date && !still_due.contains(class)
    });
    if is_complete {
        later.footprints.tidy();
        return Carried { skipped: None, still_due };
    }
    superseded.extend(excluded);
    crate::carry_coverage::retract(earlier, &superseded.iter().map(String::as_str).collect(), &later.tests);
    crate::carry_coverage::follow_recompiles(earlier, later);
    renew(&mut earlier.footprints, &mut later.footprints, &superseded);
    let skipped = known.iter().filter(|&&class| !has_run.contains(class)).count();
    Carried { skipped: Some(skipped), still_due }
}
