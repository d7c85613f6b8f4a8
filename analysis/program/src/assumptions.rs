//! What an analysis of the whole program had to assume.

use ducat_classfile::dotted;

use crate::points_to::{MethodId, Program};

const NAMED_IN_WARNINGS: usize = 3;

pub(crate) const NO_ENTRY: &str = "the project has no entry point: no main method, no test and no public class. \
    Every method is taken for one. Name the real ones with --main.";

pub(crate) fn over_budget(limit: &str, results: &str) -> String {
    format!(
        "the object analysis passed its budget of {limit}, so this is the result of andersen, which may have more \
         {results}. Raise --budget-seconds or --budget-megabytes, or name fewer entry points with --main."
    )
}

pub(crate) fn gaps(program: &Program, guessers: &[MethodId]) -> Vec<String> {
    let mut warnings = Vec::new();
    let missing = listed(program.missing.iter().map(|&class| dotted(program.types[class].name)));
    warnings.extend(missing.map(|classes| {
            format!(
                "not on the class path: {classes}. Such a class is assumed to keep all that it is given, to call any \
                 public method of that, and to return any of it. Add its jar with --class-path."
            )
        }));
    let guessers = listed(guessers.iter().filter_map(|&method| program.describe(method)));
    warnings.extend(guessers.map(|methods| {
            format!(
                "reflection on a name that is no constant, in {methods}. It is assumed to create any class that fits \
                 the cast after it, and to call only public methods."
            )
        }));
    let unreadable = listed(program.unreadable.iter().filter_map(|&method| program.describe(method)));
    warnings.extend(
        unreadable.map(|methods| format!("damaged code, which is assumed to do nothing: {methods}.")),
    );
    warnings
}

fn listed(names: impl Iterator<Item = String>) -> Option<String> {
    let names = Vec::from_iter(std::collections::BTreeSet::from_iter(names));
    let (first, rest) = names.split_at(names.len().min(NAMED_IN_WARNINGS));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    (!first.is_empty()).then(|| first.join(", ") + &more)
}
