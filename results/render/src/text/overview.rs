//! The default report, which fits two screens: the totals of the project's parts, and then the best gaps.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ducat_classfile::package_of;
use ducat_coverage::{ClassReport, MOST_RANKED_CLASSES, Report, Totals};
use ducat_data::ExecutionData;
use ducat_text::plural;

use super::table::Table;
use super::{Layout, gaps, methods};

const SHOWN_PARTS: usize = 15;

pub(super) fn table(report: &Report, data: &ExecutionData, layout: Layout) -> Table {
    let mut table = Table::new(layout.columns());
    let (title, mut rows) = parts(report);
    let noun = title.to_lowercase();
    table.heading(title);
    let others = rows.len().saturating_sub(SHOWN_PARTS);
    if others > 0 {
        rows.sort_by_key(|(_, totals)| Reverse(totals[layout.criterion].missed()));
    }
    for (name, totals) in rows.iter().take(SHOWN_PARTS) {
        table.row(name, *totals);
    }
    if others > 0 {
        table.text(&format!("and {}, with fewer gaps", plural(others, &format!("more {noun}"))));
    }
    table.row("Total", report.totals);
    methods::add_clusters(&mut table, report, layout);
    if layout.ranks_gaps {
        gaps::add_ranked(&mut table, report, &report.ranked_gaps(data), layout);
    } else {
        table.blank();
        table.text(&format!(
            "The gaps of over {MOST_RANKED_CLASSES} classes are ranked only by `ducat gaps`."
        ));
    }
    if layout.lists_methods() {
        methods::add_methods(&mut table, report, layout);
    }
    methods::add_remarks(&mut table, report, layout);
    table.blank();
    table.text(
        "`ducat gaps` says which tests to write. Add --all, or a class name, to list every method and gap.",
    );
    table
}

/// The modules if there are several, or else the classes if they are few, or else the packages, or the files of the only
/// one.
fn parts(report: &Report) -> (&'static str, Vec<(String, Totals)>) {
    let grouped = |name_of: &dyn Fn(&ClassReport) -> &str, nameless: &str| -> Vec<_> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for class in &report.classes {
            groups.entry(name_of(class)).or_default().push(class);
        }
        let named =
            groups.iter().map(|(&name, classes)| (if name.is_empty() { nameless } else { name }, classes));
        named.map(|(name, classes)| (name.to_owned(), Report::totals_of(classes))).collect()
    };
    let modules = grouped(&|class| &class.module, "(top)");
    if modules.len() > 1 {
        return ("Module", modules);
    }
    let packages = grouped(&|class| package_of(&class.name), "(default package)");
    if report.classes.len() > SHOWN_PARTS {
        let files = || ("File", grouped(&|class| crate::file_name(class.path()), ""));
        return if packages.len() > 1 { ("Package", packages) } else { files() };
    }
    ("Class", methods::named_classes(report).map(|(name, class)| (name, class.totals)).collect())
}
