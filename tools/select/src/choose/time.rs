//! How much of the suite's time a selection has.

use std::collections::BTreeSet;
use std::time::Duration;

use ducat_data::Footprints;

use super::choice::Choice;

/// The time of a selection and of all tests, if each class takes as long as it did when it last ran.
pub struct TimeShare {
    pub selected: Duration,
    /// Never zero.
    pub total: Duration,
    /// The selected classes that have not run yet, and so are in neither time.
    pub untimed: usize,
}

impl TimeShare {
    pub fn of(choice: &Choice, footprints: &Footprints) -> Option<Self> {
        let mut selected = BTreeSet::new();
        let mut untimed = 0;
        for (class, _) in choice.selected() {
            match footprints.runs.get(class) {
                Some(run) => selected.extend(run.members.iter().map(String::as_str).chain([class])),
                None => untimed += 1,
            }
        }
        let members: BTreeSet<_> = footprints.runs.values().flat_map(|run| &run.members).collect();
        let mut share = Self { selected: Duration::ZERO, total: Duration::ZERO, untimed };
        for (class, run) in &footprints.runs {
            if choice.tests.contains_key(class) || members.contains(class) {
                share.total = share.total.saturating_add(run.time);
            }
            if selected.contains(class.as_str()) {
                share.selected = share.selected.saturating_add(run.time);
            }
        }
        (!share.total.is_zero()).then_some(share)
    }
}
