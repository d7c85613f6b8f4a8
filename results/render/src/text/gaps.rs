//! Lists missed requirements, paths and branches, and the findings that are outside the totals.

use ducat_coverage::wording::{Mood, Phrases, Wording, location, place, quiet_groups, signature};
use ducat_coverage::{Criterion, Gap, Ranking, Report, Status};
use ducat_text::plural;
use rustc_hash::FxHashSet;

use super::Layout;
use super::methods::SHOWN_REMARKS;
use super::table::Table;
use crate::target::Member;

const SHOWN_IN_METHOD: usize = 10;
const SHOWN_GAPS: usize = 10;
const INDENT: &str = "    ";

pub(crate) const BEST_GAPS: &str = "Gaps most worth a test";

fn add_section(table: &mut Table, layout: Layout, title: &str, items: impl ExactSizeIterator<Item = String>) {
    if items.len() > 0 {
        table.blank();
        table.text(title);
        table.list("  ", items, layout.limit(SHOWN_REMARKS), "row");
    }
}

/// The best gaps with their reasons, and then the quiet groups.
pub(super) fn add_ranked(table: &mut Table, report: &Report, ranking: &Ranking, layout: Layout) {
    let (shown, others) =
        layout.split(if layout.everything { &ranking.gaps } else { ranking.best() }, SHOWN_GAPS);
    let classes: FxHashSet<_> = shown.iter().map(|gap| gap.class.id).collect();
    report.align(|class| classes.contains(&class.id));
    for group in shown.chunk_by(|one, other| one.quiet() == other.quiet()) {
        table.blank();
        table.text(
            &group[0].quiet().map_or(BEST_GAPS.into(), |quiet| format!("Quiet gaps: {}", quiet.words())),
        );
        for gap in group {
            table.text(&format!("  {}  {}", place(gap.class, gap.method, gap.line()), gap.message(report)));
            table.text(&format!("{INDENT}  {}", gap.reason()));
        }
    }
    table.more("  ", others.len(), "gap");
    if let Some(groups) = quiet_groups(ranking).filter(|_| !layout.everything) {
        table.blank();
        table.text(&format!("{groups}."));
    }
}

pub(super) fn add_of_method(table: &mut Table, report: &Report, (class, method): Member, layout: Layout) {
    let gaps = method.gaps();
    let never_ran = report.never_ran(method);
    let mut branches = Vec::new();
    // That a method which never ran took no branch goes without saying.
    if !never_ran || gaps.is_empty() {
        branches.extend(
            method.branches.iter().filter(|(_, status)| *status == Status::Missed).map(|&(turn, _)| turn),
        );
    }
    let mut paths = Vec::new();
    if layout.criterion == Criterion::AllDuPaths {
        paths.extend(
            method.pairs().flat_map(|pair| pair.requirement.missed_paths().map(move |path| (pair, path))),
        );
    }
    if gaps.is_empty() && branches.is_empty() && paths.is_empty() {
        return;
    }
    table.text(&format!("  {}{}", location(class, method), if never_ran { " never ran" } else { "" }));
    if never_ran && !layout.everything {
        return;
    }
    let wording = Wording::new(report, class, method);
    let limit = layout.limit(SHOWN_IN_METHOD);
    let (shown, others) = layout.split(&gaps, SHOWN_IN_METHOD);
    let has_room_for_followers = gaps.iter().map(Gap::size).sum::<usize>() <= limit;
    for gap in shown {
        if has_room_for_followers {
            table.text(&format!("{INDENT}{}", wording.finding(gap.lead)));
            for follower in &gap.followers {
                table.text(&format!("{INDENT}  with it, {}", wording.finding(follower)));
            }
        } else {
            table.text(&format!("{INDENT}{}", wording.gap(gap)));
        }
    }
    table.more(INDENT, others.iter().map(Gap::size).sum(), report.rules().noun);
    table.list(
        INDENT,
        paths.iter().map(|&(pair, path)| wording.pairs.path(pair, path, Mood::Never)),
        limit,
        "path",
    );
    table.list(
        INDENT,
        branches.iter().map(|&turn| format!("branch: {}", wording.pairs.outcome(turn, Mood::Never))),
        limit,
        "branch",
    );
}

pub(super) fn add_anomalies(table: &mut Table, report: &Report, layout: Layout) {
    let mut anomalies = Vec::new();
    for (class, method) in report.methods() {
        let unused = method.unused.iter().filter(|&&definition| report.is_anomaly(class, method, definition));
        anomalies.extend(unused.map(|&definition| (class, method, definition)));
    }
    let items = anomalies.iter().map(|&(class, method, definition)| {
        let phrases = Phrases::new(class, method);
        match class.definitions[definition].at {
            Some(at) => format!("{}  {}", place(class, method, at.line), phrases.definition(definition)),
            None => {
                let name = &class.definitions[definition].variable;
                format!(
                    "{}  the parameter `{name}` of {}",
                    place(class, method, method.line),
                    signature(class, method)
                )
            }
        }
    });
    add_section(table, layout, "Anomalies: values that nothing can read", items);
}

pub(super) fn add_infeasible(table: &mut Table, report: &Report, layout: Layout) {
    let count = report.requirements().filter(|requirement| requirement.status == Status::Infeasible).count();
    if count == 0 {
        return;
    }
    let count = plural(count, &format!("infeasible {}", report.rules().noun));
    let advice = if layout.everything { "" } else { " Add --all to see why." };
    table.blank();
    table.text(&format!("No test can cover {count}, which no total counts.{advice}"));
    if !layout.everything {
        return;
    }
    for (class, method) in report.methods() {
        let mut wording = None;
        for requirement in method.own_requirements() {
            let Some(obstacle) = class.obstacle_to(requirement) else { continue };
            let finding =
                wording.get_or_insert_with(|| Wording::new(report, class, method)).finding(requirement);
            table.text(&format!(
                "  {}  {finding}",
                place(class, method, class.line_of_use(method, requirement))
            ));
            table.text(&format!("{INDENT}{obstacle}"));
        }
    }
}
