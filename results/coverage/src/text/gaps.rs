//! Lists missed pairs, paths and branches, and the findings that are outside the totals.

use ducat_method::requirements::DefinitionKind;
use ducat_text::plural;

use super::table::Table;
use super::{Layout, Phrases, location};
use crate::{ClassReport, Criterion, Gap, MethodReport, Report, Scope, Status};

const SHOWN_IN_METHOD: usize = 10;
const SHOWN_IN_SECTION: usize = 10;

pub const BEYOND_BRANCHES: &str = "Gaps that branch coverage cannot show";

/// Adds at most `limit` items, and says how many more there are.
fn add_list(
    table: &mut Table,
    items: impl ExactSizeIterator<Item = String>,
    limit: usize,
    indent: &str,
    noun: &str,
) {
    let hidden = items.len().saturating_sub(limit);
    for item in items.take(limit) {
        table.text(format!("{indent}{item}"));
    }
    if hidden > 0 {
        table.text(format!("{indent}and {}", plural(hidden, noun)));
    }
}

fn add_section(table: &mut Table, layout: Layout, title: &str, items: impl ExactSizeIterator<Item = String>) {
    if items.len() > 0 {
        table.blank();
        table.text(title.into());
        add_list(table, items, layout.limit(SHOWN_IN_SECTION), "  ", "more row");
    }
}

/// As in `src/Cart.java:14`.
pub fn place(class: &ClassReport, method: &MethodReport, line: u16) -> String {
    if line == 0 {
        location(class, method)
    } else {
        format!("{}:{line}", class.source.as_ref().unwrap_or(&class.origin))
    }
}

pub(super) fn add_beyond_branches(table: &mut Table, report: &Report, layout: Layout) {
    let gaps = report.gaps_beyond_branches();
    let items = gaps.iter().map(|(class, method, gap)| {
        format!("{}  {}", place(class, method, gap.lead.read.line), Phrases::new(class, method).gap(gap))
    });
    add_section(table, layout, BEYOND_BRANCHES, items);
}

pub(super) fn add_of_method(
    table: &mut Table,
    class: &ClassReport,
    method: &MethodReport,
    never_ran: bool,
    layout: Layout,
) {
    let gaps = method.gaps();
    let limit = layout.limit(SHOWN_IN_METHOD);
    // That a method which never ran took no branch goes without saying.
    let is_news = |status| status == Status::Missed && (!never_ran || gaps.is_empty());
    let branches: Vec<_> = method.branches.iter().filter(|&&(_, status)| is_news(status)).collect();
    let with_paths = method.pairs.iter().filter(|_| layout.criterion == Criterion::AllDuPaths);
    let paths: Vec<_> =
        with_paths.flat_map(|pair| pair.missed_paths().map(move |path| (pair, path))).collect();
    if gaps.is_empty() && branches.is_empty() && paths.is_empty() {
        return;
    }
    table.text(format!("  {}{}", location(class, method), if never_ran { " never ran" } else { "" }));
    let phrases = Phrases::new(class, method);
    let has_room_for_all = gaps.iter().map(|gap| 1 + gap.followers.len()).sum::<usize>() <= limit;
    for gap @ Gap { lead, followers } in gaps.iter().take(limit) {
        if has_room_for_all {
            table.text(format!("    {}", phrases.pair(lead, "never read")));
            for it in followers.iter() {
                table.text(format!("      with it, {}", phrases.pair(it, "never read")));
            }
        } else {
            table.text(format!("    {}", phrases.gap(gap)));
        }
    }
    let unlisted: usize = gaps.iter().skip(limit).map(|gap| 1 + gap.followers.len()).sum();
    if unlisted > 0 {
        table.text(format!("    and {}", plural(unlisted, "more pair")));
    }
    add_list(
        table,
        paths.iter().map(|(pair, path)| phrases.path(pair, path, "never read")),
        limit,
        "    ",
        "more path",
    );
    add_list(
        table,
        branches.iter().map(|&&(turn, _)| phrases.missed_branch(turn)),
        limit,
        "    ",
        "more branch",
    );
}

pub(super) fn add_anomalies(table: &mut Table, report: &Report, layout: Layout) {
    let anomalies: Vec<_> = report
        .methods()
        .flat_map(|(class, method)| {
            method
                .unused
                .iter()
                .filter(move |&&it| report.is_anomaly(class, method, it))
                .map(move |&it| (class, method, it))
        })
        .collect();
    let items = anomalies.iter().map(|&(class, method, definition)| {
        let line = class.definitions[definition].at.map_or(0, |at| at.line);
        format!("{}  {}", place(class, method, line), Phrases::new(class, method).definition(definition))
    });
    add_section(table, layout, "Anomalies: values that nothing can read", items);
}

pub(super) fn add_infeasible(table: &mut Table, report: &Report, layout: Layout) {
    let count = report.count_pairs(|pair| pair.status == Status::Infeasible);
    if count == 0 {
        return;
    }
    table.blank();
    let advice = if layout.everything { "" } else { " Add --all to see why." };
    table.text(format!(
        "No test can cover {}, which no total counts.{advice}",
        plural(count, "infeasible pair")
    ));
    for (class, method) in report
        .methods()
        .filter(|(_, it)| layout.everything && it.pairs.iter().any(|it| it.obstacle().is_some()))
    {
        let phrases = Phrases::new(class, method);
        for (pair, obstacle) in method.pairs.iter().filter_map(|pair| Some((pair, pair.obstacle()?))) {
            table.text(format!("  {}  {}", place(class, method, pair.read.line), phrases.told(pair)));
            table.text(format!("    {obstacle}"));
        }
    }
}

impl Report {
    /// Whether an unused definition is likely a mistake. An object may well be changed for others to read.
    pub fn is_anomaly(&self, class: &ClassReport, method: &MethodReport, definition: usize) -> bool {
        let definition = &class.definitions[definition];
        let line = definition.at.and_then(|at| method.lines.get(&at.line));
        self.scope != Scope::State
            && definition.kind == DefinitionKind::Local
            && !method.ignored
            && line.is_none_or(|line| line.status != Status::Ignored)
    }
}
