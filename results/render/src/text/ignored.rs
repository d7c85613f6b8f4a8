//! Lists what the user has left out of the totals.

use std::slice;

use ducat_coverage::wording::{Mood, Wording, place, signature};
use ducat_coverage::{MethodReport, Report, Status};
use ducat_text::plural;

use super::Layout;
use super::methods::SHOWN_REMARKS;
use super::table::Table;

pub(super) fn add(table: &mut Table, report: &Report, layout: Layout) {
    add_ignored(table, report, layout);
    add_accepted(table, report, layout);
}

fn add_accepted(table: &mut Table, report: &Report, layout: Layout) {
    let mut accepted = Vec::new();
    for (class, method) in report.methods() {
        let requirements = method.requirements.iter();
        accepted.extend(
            requirements
                .filter_map(|requirement| Some((class, method, requirement, requirement.acceptance()?))),
        );
    }
    if accepted.is_empty() {
        return;
    }
    table.blank();
    table.text("Accepted, and outside the totals");
    let rows = accepted.into_iter().map(|(class, method, requirement, acceptance)| {
        let sentence = Wording::new(report, class, method).sentence(requirement, Mood::Never);
        format!(
            "{}  {sentence}: {}",
            place(class, method, class.line_of_use(method, requirement)),
            acceptance.reason
        )
    });
    table.list("  ", rows, layout.limit(SHOWN_REMARKS), "accepted gap");
}

fn add_ignored(table: &mut Table, report: &Report, layout: Layout) {
    let noun = report.rules().noun;
    let mut rows = Vec::new();
    for class in &report.classes {
        if class.methods.iter().all(|method| method.ignored) {
            rows.push(format!(
                "{}: the whole class, {}",
                class.name_in_source(),
                plural(count(&class.methods), noun)
            ));
            continue;
        }
        for method in &class.methods {
            if let Some(parts) = ignored_parts(method, noun) {
                rows.push(format!("{}: {parts}", signature(class, method)));
            }
        }
    }
    if rows.is_empty() {
        return;
    }
    table.blank();
    table.text("Ignored, and outside the totals");
    let (shown, others) = layout.split(&rows, SHOWN_REMARKS);
    for row in shown {
        table.text(&format!("  {row}"));
    }
    if !others.is_empty() {
        table.text(&format!("  and {} more. Add --all to see them.", others.len()));
    }
}

fn count(methods: &[MethodReport]) -> usize {
    let requirements = methods.iter().flat_map(MethodReport::own_requirements);
    requirements
        .filter(|requirement| requirement.status == Status::Ignored && requirement.acceptance().is_none())
        .count()
}

/// What is ignored of a method, as in "3 pairs, lines 12-14, 20". `None` if nothing is.
fn ignored_parts(method: &MethodReport, noun: &str) -> Option<String> {
    let count = count(slice::from_ref(method));
    let requirements = plural(count, noun);
    if method.ignored {
        return Some(format!("the whole method, {requirements}"));
    }
    let lines = method.lines.iter().filter(|(_, line)| line.status == Status::Ignored);
    let lines: Vec<_> = lines.map(|(&number, _)| number).collect();
    if lines.is_empty() {
        return if count > 0 { Some(requirements) } else { None };
    }
    let ranges = lines.chunk_by(|one, next| one + 1 == *next).map(|range| match range {
        [first, .., last] => format!("{first}-{last}"),
        _ => range[0].to_string(),
    });
    let label = if lines.len() == 1 { "line" } else { "lines" };
    Some(format!("{requirements}, {label} {}", ranges.collect::<Vec<_>>().join(", ")))
}
