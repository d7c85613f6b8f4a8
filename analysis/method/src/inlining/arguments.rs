//! A copy may read a variable of its caller directly: one that a `crossinline` lambda captures, and before Kotlin 2
//! an argument. The first such load is the caller's use.

use ducat_classfile::LocalVariable;
use rustc_hash::{FxHashMap, FxHashSet};

use super::owners::{Inlined, Owner, Provenance};
use crate::{Method, idioms};

pub(super) fn reclaim_arguments(method: &Method, inlined: &mut Inlined) {
    let mut of_copies = FxHashSet::default();
    let mut of_library = FxHashSet::default();
    let mut last_lines = FxHashMap::default();
    for label in method.labels() {
        let instruction = &method.instructions()[label];
        let Provenance { owner, line } = inlined.instructions[label];
        match owner {
            // A lambda's code interrupts a copy. The library's copies are not told apart.
            Owner::Method => of_library.clear(),
            Owner::Copy(copy) => drop(last_lines.insert(copy, line)),
            Owner::Woven | Owner::Nobody => {}
        }
        let Some(slot) = instruction.slot().filter(|_| instruction.is_load() && owner != Owner::Method)
        else {
            continue;
        };
        let Some(caller) =
            method.variable_at(slot, label).and_then(|variable| declarer(method, inlined, variable))
        else {
            continue;
        };
        let line = match (caller, owner) {
            // An inline function's own lambdas and variables come after those of its caller.
            (Owner::Copy(outer), Owner::Copy(inner)) if outer >= inner => continue,
            (Owner::Copy(outer), _) => last_lines.get(&outer).copied().unwrap_or(0),
            _ => 0,
        };
        let is_first = match owner {
            Owner::Copy(copy) => of_copies.insert((copy, slot)),
            _ => of_library.insert(slot),
        };
        if is_first {
            inlined.instructions[label] = Provenance { owner: caller, line };
        }
    }
}

/// The method or the copy whose source declares a variable.
fn declarer(method: &Method, inlined: &Inlined, variable: &LocalVariable) -> Option<Owner> {
    if variable.name == b"this" || variable.name.starts_with(b"$") {
        return None;
    }
    if !idioms::is_inlined(variable.name) {
        return (!variable.name.contains(&b'$')).then_some(Owner::Method);
    }
    // A parameter is stored ahead of its marker, and ends with it.
    let is_its_marker = |marker: &&LocalVariable| {
        marker.name.starts_with(b"$i$")
            && marker.range.end == variable.range.end
            && marker.range.start >= variable.range.start
    };
    let start = match method.names.iter().filter(is_its_marker).map(|marker| marker.range.start).min() {
        Some(start) => start,
        None => variable.range.start.checked_sub(1)?,
    };
    Some(inlined.owner(start)).filter(|owner| matches!(owner, Owner::Copy(_)))
}
