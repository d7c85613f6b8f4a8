//! Warnings about what an analysis of the whole program had to assume.

use std::collections::BTreeSet;

use crate::budget::Limit;
use crate::points_to::{MethodId, Program};

/// How many classes or methods a warning names before it counts the rest.
const MAX_NAMES: usize = 3;

pub(crate) const NO_ENTRY: &str = "the project has no entry point: no main method, no test and no public class. \
    Every method is taken for one. Name the real ones with --main.";

/// `results` says what the less precise analysis may have more of, such as "edges".
pub(crate) fn over_budget(limit: Limit, results: &str) -> String {
    format!(
        "the object analysis {limit}, so this is the result of andersen, which may have more \
         {results}. Raise {}, or name fewer entry points with --main.",
        limit.setting()
    )
}

/// Warns of missing classes, of damaged code, and of the methods that reflect on names which are not known.
pub(crate) fn unseen_code(program: &Program, unresolved_reflection: &BTreeSet<MethodId>) -> Vec<String> {
    let names_of = |methods: &BTreeSet<MethodId>| {
        methods.iter().filter_map(|&method| program.project_method_name(method)).collect()
    };
    let missing = program.missing.iter().map(|&class| program.types[class].name.dotted()).collect();

    let mut warnings = Vec::new();
    if let Some(classes) = listed(missing) {
        warnings.push(format!(
            "not on the class path: {classes}. Such a class is assumed to keep all that it is given, to call any \
             public method of that, and to return any of it. Add its jar with --class-path."
        ));
    }
    if let Some(methods) = listed(names_of(unresolved_reflection)) {
        warnings.push(format!(
            "reflection on a name that is no constant, in {methods}. It is assumed to create any class that fits \
             the cast after it, and to call only public methods."
        ));
    }
    if let Some(methods) = listed(names_of(&program.damaged)) {
        warnings.push(format!("damaged code, which is assumed to do nothing: {methods}."));
    }
    warnings
}

/// As in "A, B, C and 2 more". `None` if there are no names.
fn listed(names: BTreeSet<String>) -> Option<String> {
    let first: Vec<_> = names.iter().take(MAX_NAMES).map(String::as_str).collect();
    match names.len() {
        0 => None,
        1..=MAX_NAMES => Some(first.join(", ")),
        count => Some(format!("{} and {} more", first.join(", "), count - MAX_NAMES)),
    }
}
