//! The rows of the tables, as `assets/table.js` reads them.

use ducat_coverage::{ClassReport, Criterion, MethodReport, Status, Totals};
use ducat_data::Depth;
use ducat_text::{plural, printable};
use serde::Serialize;

use crate::relations::split_package;

/// What one scope says of a package, a class or a method. All scopes share its name.
#[derive(Default, Serialize)]
pub(super) struct Row {
    /// Covered and total, for each of the table's criteria.
    counts: Vec<[u64; 2]>,
    /// What is special about it, such as being ignored.
    #[serde(skip_serializing_if = "String::is_empty")]
    note: String,
}

impl Row {
    pub fn new(totals: Totals, criteria: &[Criterion]) -> Self {
        let counts =
            criteria.iter().map(|&criterion| [totals[criterion].covered, totals[criterion].total]).collect();
        Self { counts, note: String::new() }
    }

    pub fn of_class(class: &ClassReport, criteria: &[Criterion]) -> Self {
        let note = match note_on_ignored(&class.methods) {
            Some(note) => note,
            None if class.mismatch => "ran with other bytes".into(),
            None if !class.loaded => "never loaded".into(),
            None => String::new(),
        };
        Self { note, ..Self::new(class.totals, criteria) }
    }

    pub fn of_method(method: &MethodReport, criteria: &[Criterion]) -> Self {
        let note = match &method.depth {
            Depth::Pairs => note_on_ignored(std::slice::from_ref(method)).unwrap_or_default(),
            Depth::Branches(_) => "pairs not measured".into(),
            Depth::Nothing(_) => "not measured".into(),
        };
        Self { note, ..Self::new(method.totals, criteria) }
    }
}

pub(super) fn module_of(class: &ClassReport) -> String {
    printable(if class.module.is_empty() { "(top module)" } else { &class.module })
}

pub(super) fn package_of(class: &ClassReport) -> String {
    printable(split_package(&class.name).0)
}

/// Says how much of some methods the user has left out, if anything.
fn note_on_ignored(methods: &[MethodReport]) -> Option<String> {
    let lines = || methods.iter().flat_map(|method| method.lines.values()).map(|line| line.status);
    let pairs = || methods.iter().flat_map(|method| &method.requirements).map(|pair| pair.status);
    let is_ignored = |status: &Status| *status == Status::Ignored;
    match (lines().filter(is_ignored).count(), pairs().filter(is_ignored).count()) {
        _ if methods.iter().all(|method| method.ignored) => Some("ignored".into()),
        (0, 0) => None,
        _ if lines().chain(pairs()).all(|status| is_ignored(&status)) => Some("ignored".into()),
        (lines, 0) => Some(format!("{} ignored", plural(lines, "line"))),
        (_, pairs) => Some(format!("{} ignored", plural(pairs, "pair"))),
    }
}
