//! The rows of the tables, as `assets/table.js` reads them.

use ducat_coverage::wording::signature;
use ducat_coverage::{ClassReport, Criterion, MethodReport, Status, Totals};
use ducat_method::Depth;
use ducat_text::{plural, printable};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Row {
    pub name: String,
    /// What is special about it, such as being ignored.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub href: String,
    /// Covered and total, for each of the table's criteria.
    pub counts: Vec<[u64; 2]>,
}

impl Row {
    pub fn new(name: &str, totals: Totals, criteria: &[Criterion]) -> Self {
        let counts = criteria.iter().map(|&it| [totals[it].covered, totals[it].total]).collect();
        Self { name: printable(name), note: String::new(), href: String::new(), counts }
    }

    pub fn of_class(class: &ClassReport, criteria: &[Criterion], href: String) -> Self {
        let note = match ignored(&class.methods) {
            None if class.mismatch => "ran with other bytes".into(),
            None if !class.loaded => "never loaded".into(),
            note => note.unwrap_or_default(),
        };
        Self { note, href, ..Self::new(crate::simple_name(class), class.totals, criteria) }
    }

    pub fn of_method(
        class: &ClassReport,
        method: &MethodReport,
        criteria: &[Criterion],
        href: String,
    ) -> Self {
        let note = match &method.depth {
            Depth::Pairs => ignored(std::slice::from_ref(method)).unwrap_or_default(),
            Depth::Branches(_) => "pairs not measured".into(),
            Depth::Nothing(_) => "not measured".into(),
        };
        Self { note, href, ..Self::new(&signature(class, method), method.totals, criteria) }
    }
}

fn ignored(methods: &[MethodReport]) -> Option<String> {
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
