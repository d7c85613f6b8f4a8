//! Gives footprints to the test classes whose results Gradle has reused.
//!
//! Such a class ran in an earlier build, perhaps in another checkout. Gradle vouches only for the inputs that its task
//! declares, so today's hashes may not be those that the class saw. It keeps the footprint that is stored for it while
//! all of that still holds, and is otherwise due until it has really run.

use std::collections::BTreeMap;

use ducat_data::{ExecutionData, Footprint, Footprints, Input, Record, SegmentOwner, Trace};

use crate::changed_files::ChangedFiles;
use crate::changed_inputs::changed_inputs;
use crate::checkout::sources::Sources;
use crate::checkout::{Checkout, UNKNOWN};

/// `traces` are those of the reused results, and `last` is the stored run.
pub fn add_reused(
    run: &mut ExecutionData,
    traces: &[Trace],
    last: Option<&ExecutionData>,
    checkout: &Checkout,
) {
    let mut stored = last.and_then(|last| still_true(last, checkout)).unwrap_or_default();
    let mut reused = Footprints { inputs: stored.inputs, ..Footprints::default() };
    for (class, mut footprint) in results_in(traces) {
        match stored.classes.remove(&class) {
            Some(old) if old.tests == footprint.tests => {
                footprint = Footprint { has_failed: old.has_failed || footprint.has_failed, ..old };
            }
            _ => {
                // The declarations tell later whether the class is gone, and its coverage with it.
                let declarations = Input::Declarations(class.clone());
                let hash = checkout.hash_of(&declarations);
                for input in [(declarations, hash), (Input::Reused, UNKNOWN)] {
                    footprint.used.insert(reused.inputs.len() as u32);
                    reused.inputs.push(input);
                }
            }
        }
        reused.classes.insert(class, footprint);
    }
    reused.tidy();
    run.add(Record::Footprints(reused));
}

/// The footprints of a run in which nothing has changed since. `None` if a change may affect any of them.
fn still_true(run: &ExecutionData, checkout: &Checkout) -> Option<Footprints> {
    let Footprints { inputs, classes, files, .. } = &run.footprints;
    let sources = Sources::read(checkout);
    let files = ChangedFiles::find(files.as_ref()?, run.times?.started, &run.footprints, checkout, &sources);
    if !files.unread.is_empty() {
        return None;
    }
    let changed = changed_inputs(&run.footprints, checkout);
    let mut classes = classes.clone();
    classes.retain(|_, footprint| !footprint.has_any(&changed));
    Some(Footprints { inputs: inputs.clone(), classes, ..Footprints::default() })
}

/// The test classes that ran, each with its tests and without inputs.
fn results_in(traces: &[Trace]) -> BTreeMap<String, Footprint> {
    let mut classes = BTreeMap::<_, Footprint>::new();
    for segment in traces.iter().flat_map(|trace| &trace.parts) {
        if let SegmentOwner::Tests { class, methods, has_failed } = &segment.owner {
            let footprint = classes.entry(class.clone()).or_default();
            footprint.tests.get_or_insert_default().extend(methods.iter().cloned());
            footprint.has_failed |= has_failed;
        }
    }
    classes
}
