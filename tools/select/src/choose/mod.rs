//! Compares a run with the project as it is now.
//!
//! After a run that told tests apart, a test class is selected [`by_footprints`]. For tests that no such run has
//! seen, only the class [`firewall`] can tell, and [`by_classes`] finds the changed classes that it starts from. Both
//! add the [`pending`] changes, which the next build will bring.

mod by_classes;
mod by_footprints;
mod choice;
mod firewall;
mod pending;
mod reason;
mod time;

pub use choice::Choice;
pub use reason::Reason;
pub use time::TimeShare;

use ducat_data::ExecutionData;
use ducat_program::relations::Diagram;

use crate::changed_files::ChangedFiles;
use crate::checkout::Checkout;
use crate::checkout::sources::Sources;
use firewall::Undecided;

/// Each class gets a reason for no more of the files that select them all.
const MAX_UNREAD_REASONS: usize = 100;

/// A class that `is_skipped` is never selected. `diagram` must have all the classes of the checkout, and is only made
/// if some test needs it.
pub fn choose<E>(
    run: Option<&ExecutionData>,
    checkout: &Checkout,
    is_skipped: impl Fn(&str) -> bool,
    diagram: impl FnOnce() -> Result<Diagram, E>,
) -> Result<Choice, E> {
    let sources = Sources::read(checkout);
    let mut choice = Choice::of_none(checkout);
    let mut undecided = compare(run, checkout, &sources, &mut choice);
    for (class, reasons) in &mut choice.tests {
        if is_skipped(class) {
            reasons.clear();
        }
    }
    undecided.retain(|changed, tests| {
        tests.retain(|test| !is_skipped(test) && choice.tests[test].is_empty());
        !changed.is_empty() && !tests.is_empty()
    });
    if !undecided.is_empty() {
        firewall::decide(undecided, diagram()?, checkout, &mut choice);
    }
    for reasons in choice.tests.values_mut() {
        reasons.sort();
        reasons.dedup();
    }
    choice.add_inner_tests(checkout, &sources);
    Ok(choice)
}

/// Adds to `choice` all the reasons that need no firewall.
fn compare<'c>(
    run: Option<&'c ExecutionData>,
    checkout: &'c Checkout,
    sources: &Sources<'c>,
    choice: &mut Choice,
) -> Undecided<'c> {
    let Some(run @ &ExecutionData { times: Some(times), .. }) = run else {
        return select_all(Reason::NoData, sources, choice);
    };
    let Some(stored_files) = &run.footprints.files else {
        return select_all(Reason::OldData, sources, choice);
    };
    let files = ChangedFiles::find(stored_files, times.started, &run.footprints, checkout, sources);
    let undecided = if run.footprints.classes.is_empty() {
        by_classes::add_reasons(run, times, checkout, sources, choice)
    } else {
        by_footprints::add_reasons(&run.footprints, &files.read, checkout, sources, choice)
    };
    for file in files.unread.iter().take(MAX_UNREAD_REASONS) {
        choice.select_all(&Reason::Unread(file.clone()));
    }
    choice.unread = files.unread;
    undecided
}

/// Selects every test class, also those that are not compiled yet.
fn select_all<'c>(reason: Reason, sources: &Sources, choice: &mut Choice) -> Undecided<'c> {
    let uncompiled = sources.files.iter().filter(|file| file.classes.is_empty() && file.looks_like_test());
    choice.tests.extend(uncompiled.filter_map(|file| Some((file.main_class()?, Vec::new()))));
    choice.select_all(&reason);
    Undecided::new()
}
