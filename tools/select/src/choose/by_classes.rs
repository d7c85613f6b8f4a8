//! Finds the changed classes after a run that did not tell tests apart.
//!
//! Such a run has stored the measured classes, which can be compared. For the others, such as tests, only the times of
//! their files tell.

use std::collections::BTreeMap;

use ducat_classfile::ClassFile;
use ducat_data::{ExecutionData, Input, RunTimes};

use super::choice::Choice;
use super::firewall::{ChangedClasses, Undecided};
use super::pending::PendingChanges;
use super::reason::Reason;
use crate::checkout::class::Class;
use crate::checkout::sources::{ProjectSource, Sources};
use crate::checkout::{Checkout, modified};

/// Leaves every test class to the firewall.
pub fn add_reasons<'c>(
    run: &'c ExecutionData,
    times: RunTimes,
    checkout: &'c Checkout,
    sources: &Sources<'c>,
    choice: &mut Choice,
) -> Undecided<'c> {
    let is_edited = |file: &ProjectSource| file.modified > Some(times.started);
    let pending = PendingChanges::find(checkout, sources, &run.footprints, is_edited);
    choice.add_uncompiled_tests(&pending.uncompiled_tests);
    if times.has_failed {
        choice.select_all(&Reason::RunFailed);
    }
    let layout = &checkout.layout;
    for jar in layout.libraries.iter().filter(|jar| modified(jar) > Some(times.started)) {
        choice.select_all(&Reason::Unseen(Input::Library(layout.project.describe(jar))));
    }

    let mut changed = ChangedClasses::new();
    for change in &pending.of_sources {
        change.add_to(&mut changed);
    }
    let stored = stored_classes(run);
    let mut has_edited_source = BTreeMap::<_, bool>::new();
    for file in &sources.files {
        for &class in &file.classes {
            *has_edited_source.entry(class).or_default() |= is_edited(file);
        }
    }
    for (index, class) in checkout.classes.iter_enumerated() {
        let old = stored.get(class.name.as_str());
        let has_changed = match (old, has_edited_source.get(&index)) {
            (Some(old), _) => old.hash() != class.hash(),
            (None, Some(&is_edited)) => is_edited,
            (None, None) => class.modified > Some(times.ended),
        };
        if !has_changed {
            continue;
        }
        changed.insert(&class.name, None);
        for field in changed_constants(class, old) {
            let reason = Reason::Constant(format!("{}.{field}", class.name));
            for copier in sources.copiers(vec![field]) {
                changed.entry(&checkout.class(copier).name).or_insert(Some(reason.clone()));
            }
        }
    }
    Undecided::from([(changed, choice.tests.keys().cloned().collect())])
}

/// The project's classes as the run has stored them, by name.
fn stored_classes(run: &ExecutionData) -> BTreeMap<&str, Class> {
    let mut stored = BTreeMap::<_, Class>::new();
    let files = run.classes.values().filter_map(|class| class.file.as_ref());
    for file in files.filter(|file| file.inlined_from.is_empty()) {
        if let Ok(parsed) = ClassFile::parse(&file.bytes) {
            // One that is damaged gets another hash than any that is not.
            let _ = stored.entry(file.name.as_str()).or_default().add(&parsed);
        }
    }
    stored
}

/// Without the `old` class, all its constants may have changed.
fn changed_constants<'c>(class: &'c Class, old: Option<&Class>) -> impl Iterator<Item = &'c str> {
    let has_changed =
        move |field: &&str| old.is_none_or(|old| old.constants.get(*field) != class.constants.get(*field));
    class.constant_names().filter(has_changed)
}
