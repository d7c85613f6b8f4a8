//! Selects the test classes whose footprints have an input that has changed.

use std::collections::BTreeSet;

use ducat_data::{Footprint, Footprints, Input};
use roaring::RoaringBitmap;

use super::choice::Choice;
use super::firewall::{ChangedClasses, Undecided};
use super::pending::PendingChanges;
use super::reason::Reason;
use crate::changed_inputs::{changed_inputs, is_gone};
use crate::checkout::Checkout;
use crate::checkout::sources::{ProjectSource, Sources};

/// `read_files` are the changed files that tests read. Gives the classes that have tests which no run has seen.
pub fn add_reasons<'c>(
    footprints: &'c Footprints,
    read_files: &[String],
    checkout: &'c Checkout,
    sources: &Sources<'c>,
    choice: &mut Choice,
) -> Undecided<'c> {
    let changed = changed_inputs(footprints, checkout);
    let is_edited = |file: &ProjectSource| footprints.sources.get(&file.shown) != Some(&file.hash());
    let mut pending = PendingChanges::find(checkout, sources, footprints, is_edited);
    pending.add_constants(&changed, sources);
    pending.add_generated(read_files, sources);
    let changes = Changes { footprints, checkout, changed, pending };

    for (class, reasons) in &mut choice.tests {
        if !footprints.classes.contains_key(class) {
            reasons.push(Reason::New);
        }
    }
    let mut undecided = Undecided::new();
    let mut reasons_for_all = Vec::new();
    for (class, footprint) in &footprints.classes {
        let is_test_class = footprint.tests.is_some() || choice.tests.contains_key(class);
        if !is_test_class || is_gone(class, footprints, checkout) {
            continue;
        }
        let found = changes.reasons_in(footprint);
        if checkout.named(class).is_none() {
            if !found.is_empty() {
                reasons_for_all.push(Reason::Classless(class.clone()));
            }
            // It has a framework's name, and not that of a library's class.
            if class.starts_with('(') {
                continue;
            }
        }
        let reasons = choice.tests.entry(class.clone()).or_default();
        reasons.extend(found);
        if !checkout.has_run_whole(class, footprint) {
            undecided.entry(changes.among_unseen(footprint, reasons)).or_default().push(class.clone());
        }
    }
    choice.add_uncompiled_tests(&changes.pending.uncompiled_tests);
    for reason in reasons_for_all.into_iter().chain(new_inputs(footprints, checkout).map(Reason::Inherited)) {
        choice.select_all(&reason);
    }
    undecided
}

struct Changes<'c> {
    footprints: &'c Footprints,
    checkout: &'c Checkout,
    /// The numbers of the inputs that have changed.
    changed: RoaringBitmap,
    pending: PendingChanges<'c>,
}

impl<'c> Changes<'c> {
    /// The changed inputs of a set. Constants are left out, since they only count through their copies.
    fn changed_among(&self, set: &RoaringBitmap) -> impl Iterator<Item = &'c Input> {
        let inputs = (set & &self.changed).into_iter().map(|number| {
            let (input, _) = &self.footprints.inputs[number as usize];
            input
        });
        inputs.filter(|input| !matches!(input, Input::Constant { .. }))
    }

    fn reasons_in(&self, footprint: &Footprint) -> Vec<Reason> {
        let mut reasons = Vec::new();
        if footprint.has_failed {
            reasons.push(if footprint.tests.is_some() { Reason::Failed } else { Reason::RunFailed });
        }
        let unmasker = &self.checkout.unmasker;
        reasons.extend(self.changed_among(&footprint.used).map(|input| match input {
            Input::Reused => Reason::Reused,
            _ => Reason::Used(unmasker.input(input)),
        }));
        reasons.extend(self.changed_among(&footprint.inherited).map(|input| match input {
            Input::Unread(file) => Reason::Unread(file.clone()),
            _ => Reason::Inherited(unmasker.input(input)),
        }));
        let inputs = &footprint.used | &footprint.inherited;
        for change in self.pending.for_inputs(&inputs) {
            if !change.inputs.is_disjoint(&inputs) {
                reasons.push(change.reason.clone());
            }
        }
        reasons
    }

    /// The classes that have changed for the unseen tests of a footprint. Any other change is a reason by itself, and
    /// is added to `reasons`.
    fn among_unseen(&self, footprint: &Footprint, reasons: &mut Vec<Reason>) -> ChangedClasses<'c> {
        let mut classes = ChangedClasses::new();
        for change in self.pending.for_inputs(&footprint.unseen) {
            change.add_to(&mut classes);
        }
        for input in self.changed_among(&footprint.unseen) {
            if let Input::Class(class) = input {
                classes.insert(class, None);
            } else {
                reasons.push(Reason::Unseen(input.clone()));
            }
        }
        classes
    }
}

/// The build files, and the libraries of `--class-path`, that no run has met.
fn new_inputs(footprints: &Footprints, checkout: &Checkout) -> impl Iterator<Item = Input> {
    let layout = &checkout.layout;
    let known: BTreeSet<_> = footprints.inputs.iter().map(|(input, _)| input).collect();
    let build_files =
        layout.build_files().into_iter().map(|file| Input::BuildFile(layout.project.describe(&file)));
    let libraries = layout.libraries.iter().map(|jar| Input::Library(layout.project.describe(jar)));
    build_files.chain(libraries).filter(move |input| !known.contains(input))
}
