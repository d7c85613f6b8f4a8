//! Decides which earlier footprints a later run replaces.

use std::collections::BTreeSet;

use ducat_data::{ExecutionData, Footprint, Footprints, Input};

use crate::changed_files::ChangedFiles;
use crate::changed_inputs::{changed_inputs, is_gone};
use crate::checkout::sources::Sources;
use crate::checkout::{Checkout, UNKNOWN};

/// Leaves the footprints of two runs ready to be added. A class that did not run stays as due as it was.
pub fn renew_footprints(earlier: &mut ExecutionData, later: &mut Footprints, checkout: &Checkout) {
    let sources = Sources::read(checkout);
    note_unread_files(earlier, later, checkout, &sources);
    forget_unbuilt_sources(&earlier.footprints, later, checkout, &sources);
    let superseded = superseded(&earlier.footprints, later, checkout, &sources);
    if !earlier.footprints.classes.is_empty() {
        later.classes.retain(|_, footprint| footprint.tests.is_some());
    }
    drop_superseded(&mut earlier.footprints, later, &superseded);
}

/// Whether a class has run all its tests, or all that the build let it run before.
pub(super) fn has_caught_up(class: &str, new: &Footprint, earlier: &Footprints, checkout: &Checkout) -> bool {
    let Some(ran_now) = &new.tests else { return false };
    let ran_before = earlier.classes.get(class).and_then(|old| old.tests.as_ref());
    ran_before.is_none_or(|ran_before| ran_before.is_subset(ran_now)) || checkout.has_run_whole(class, new)
}

/// The test classes whose earlier data no longer counts: they are gone, or have run again since something changed.
pub(super) fn superseded(
    earlier: &Footprints,
    later: &Footprints,
    checkout: &Checkout,
    sources: &Sources,
) -> BTreeSet<String> {
    let changed = changed_inputs(earlier, checkout);
    let mut superseded = BTreeSet::new();
    for (class, old) in &earlier.classes {
        let has_run_again =
            later.classes.get(class).is_some_and(|new| has_caught_up(class, new, earlier, checkout));
        let is_superseded = if has_run_again {
            old.has_failed || old.has_any(&changed)
        } else {
            // A build may have cleaned a module, and stopped before it compiled that again.
            is_gone(class, earlier, checkout) && !sources.awaits_compiling(class)
        };
        if is_superseded {
            superseded.insert(class.clone());
        }
    }
    superseded
}

/// The later run replaces the list of files. So each class is left with a note of the changes that it has not seen.
pub(super) fn note_unread_files(
    earlier: &mut ExecutionData,
    later: &Footprints,
    checkout: &Checkout,
    sources: &Sources,
) {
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

/// A build of some modules leaves the edits in the others uncompiled. Without its hash, such a source stays edited.
pub(super) fn forget_unbuilt_sources(
    earlier: &Footprints,
    later: &mut Footprints,
    checkout: &Checkout,
    sources: &Sources,
) {
    let Some(files) = earlier.files.as_ref().filter(|_| !earlier.sources.is_empty()) else { return };
    let modules = &checkout.layout.project.build.modules;
    for file in &sources.files {
        let is_unbuilt = match file.compiled {
            Some(compiled) => compiled < files.listed && file.is_newer_than_classes(),
            // A source for another platform never gets a class.
            None => file.looks_like_test() && modules.iter().any(|module| module.is_for_tests(&file.shown)),
        };
        if is_unbuilt && earlier.sources.get(&file.shown) != later.sources.get(&file.shown) {
            later.sources.remove(&file.shown);
        }
    }
}

/// Takes from `earlier` the footprints of these classes, and its lists of files, for which `later` has new ones.
pub(super) fn drop_superseded(
    earlier: &mut Footprints,
    later: &mut Footprints,
    superseded: &BTreeSet<String>,
) {
    earlier.classes.retain(|class, _| !superseded.contains(class));
    earlier.runs.retain(|class, _| earlier.classes.contains_key(class));
    earlier.sources.clear();
    if let (Some(old), Some(new)) = (earlier.files.take(), &mut later.files) {
        new.written.extend(old.written.into_iter().filter(|path| new.hashes.contains_key(path)));
    }
    earlier.tidy();
    later.tidy();
}
