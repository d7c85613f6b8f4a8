//! Joins a run of some tests with the earlier data of the others.

use std::collections::BTreeSet;

use ducat_classfile::access;
use ducat_collector::{Coverage, Footprint, Footprints, Input};
use rayon::prelude::*;
use roaring::RoaringBitmap;

use crate::checkout::{ABSENT, Checkout};

/// The test classes that a run of a selection has left out.
pub struct Carried {
    pub skipped: usize,
    /// Those of them that were selected.
    pub still_due: Vec<String>,
}

/// The numbers of the inputs whose hashes are no longer the stored ones.
pub(crate) fn changed_inputs(footprints: &Footprints, checkout: &Checkout) -> RoaringBitmap {
    let inputs = footprints.inputs.par_iter().enumerate();
    let changed = inputs.filter(|(_, (input, hash))| checkout.hash_of(input) != *hash);
    changed.map(|it| it.0 as u32).collect::<Vec<_>>().into_iter().collect()
}

/// A test class from a library was never among the project's classes, and so cannot leave them.
pub(crate) fn is_gone(class: &str, footprints: &Footprints, checkout: &Checkout) -> bool {
    let was_there = |wanted: Input| {
        let first = footprints.inputs.partition_point(|it| it.0 < wanted);
        footprints.inputs[first..].iter().take_while(|it| it.0 == wanted).any(|it| it.1 != ABSENT)
    };
    match checkout.named(class) {
        Some(class) => class.is(access::ABSTRACT),
        None => was_there(Input::Declarations(class.into())) || was_there(Input::Class(class.into())),
    }
}

fn classes_that_ran(footprints: &Footprints) -> impl Iterator<Item = &String> {
    footprints.classes.iter().filter(|it| it.1.tests.is_some()).map(|it| it.0)
}

/// Whether a run has kept to these test classes, and to the classes nested in them.
pub fn is_run_of(selection: &[String], run: &Footprints) -> bool {
    let is_in = |class: &str, outer: &String| {
        class.strip_prefix(outer).is_some_and(|it| it.is_empty() || it.starts_with('$'))
    };
    classes_that_ran(run).all(|class| selection.iter().any(|outer| is_in(class, outer)))
}

/// Whether a class has run all its tests, or all that the build let it run before.
fn has_caught_up(class: &str, new: &Footprint, earlier: &Footprints, checkout: &Checkout) -> bool {
    let before = earlier.classes.get(class).and_then(|it| it.tests.as_ref());
    let has_repeated = |now| before.is_none_or(|before| before.is_subset(now));
    new.tests.as_ref().is_some_and(has_repeated) || checkout.has_run_whole(class, new)
}

/// The test classes whose earlier data no longer counts: they are gone, or have run again since something changed.
fn superseded(earlier: &Footprints, later: &Footprints, checkout: &Checkout) -> BTreeSet<String> {
    let changed = changed_inputs(earlier, checkout);
    let is_superseded = |(class, old): &(&String, &Footprint)| {
        let has_run =
            later.classes.get(*class).is_some_and(|new| has_caught_up(class, new, earlier, checkout));
        let is_outdated = [&old.used, &old.inherited, &old.unseen].iter().any(|it| !it.is_disjoint(&changed));
        if has_run { is_outdated || old.has_failed } else { is_gone(class, earlier, checkout) }
    };
    earlier.classes.iter().filter(is_superseded).map(|it| it.0.clone()).collect()
}

/// Leaves the footprints of two runs ready to be added. A class that did not run stays as due as it was.
pub fn renew_footprints(earlier: &mut Footprints, later: &mut Footprints, checkout: &Checkout) {
    let superseded = superseded(earlier, later, checkout);
    renew(earlier, later, &superseded);
}

fn renew(earlier: &mut Footprints, later: &mut Footprints, superseded: &BTreeSet<String>) {
    if !earlier.classes.is_empty() {
        later.classes.retain(|_, footprint| footprint.tests.is_some());
    }
    earlier.classes.retain(|class, _| !superseded.contains(class));
    earlier.sources.clear();
    earlier.tidy();
    later.tidy();
}

/// Prepares `earlier` to be appended to `later`, which is a run of `selection`.
pub fn carry_forward(
    earlier: &mut Coverage,
    later: &mut Coverage,
    selection: &[String],
    checkout: &Checkout,
) -> Carried {
    let is_done =
        |(class, it): &(&String, &Footprint)| has_caught_up(class, it, &earlier.footprints, checkout);
    let has_run: BTreeSet<_> =
        later.footprints.classes.iter().filter(is_done).map(|it| it.0.clone()).collect();
    let (known, has_failed) =
        (BTreeSet::from_iter(checkout.test_classes()), later.times.is_none_or(|it| it.has_failed));
    // If the build has found no test in a class either, its tests were removed.
    let (still_due, emptied): (Vec<_>, Vec<_>) =
        (selection.iter().filter(|it| !has_run.contains(*it)).cloned())
            .partition(|class| has_failed || known.contains(class.as_str()) || class.contains('$'));
    let mut superseded = superseded(&earlier.footprints, &later.footprints, checkout);
    superseded.extend(emptied);
    earlier.retract(&superseded.iter().map(String::as_str).collect());
    earlier.follow_recompiles(later);
    later.footprints.classes.retain(|class, it| it.tests.is_some() || !still_due.contains(class));
    renew(&mut earlier.footprints, &mut later.footprints, &superseded);
    let skipped = known.iter().filter(|&&class| !has_run.contains(class)).count();
    Carried { skipped, still_due }
}
