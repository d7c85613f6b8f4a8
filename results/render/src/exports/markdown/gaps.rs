//! A method's missed requirements, branches and lines, as the items of a list.

use ducat_coverage::wording::{Mood, Wording};
use ducat_coverage::{MethodReport, Report, Status};

use super::span::code;
use crate::target::Member;

/// At most `limit` of each kind.
pub(super) fn of(report: &Report, (class, method): Member, limit: usize) -> Vec<String> {
    let wording = Wording::new(report, class, method);
    let phrases = &wording.pairs;
    let gaps = method.gaps().into_iter().map(|gap| {
        let remark = if gap.lead.beyond_branches { ". Branch coverage cannot show this." } else { "" };
        wording.gap(&gap).quoted(code) + remark
    });
    let pairs = method.own_requirements().filter_map(|requirement| requirement.as_pair());
    let paths = pairs.flat_map(|pair| pair.requirement.missed_paths().map(move |path| (pair, path)));
    let paths = paths
        .map(|(pair, path)| format!("Path never taken: {}", code(&phrases.path(pair, path, Mood::Happens))));
    let branches = method.branches.iter().filter(|(_, status)| *status == Status::Missed);
    let branches =
        branches.map(|&(turn, _)| format!("Branch: {}", phrases.outcome(turn, Mood::Never).quoted(code)));
    let mut items = [shortened(gaps, limit), shortened(paths, limit), shortened(branches, limit)].concat();
    let ranges = shortened(missed_lines(report, method).into_iter(), limit);
    if !ranges.is_empty() {
        items.push(format!("Lines that never ran: {}", ranges.join(", ")));
    }
    items
}

fn missed_lines(report: &Report, method: &MethodReport) -> Vec<String> {
    let lines: Vec<_> = method.lines.iter().map(|(&number, line)| (number, line.status)).collect();
    // Between two changed lines there may be others, which ran.
    let are_adjacent = |one: u16, next: u16| report.diff.is_none() || next - one == 1;
    let runs = lines
        .chunk_by(|&(one, status), &(next, next_status)| status == next_status && are_adjacent(one, next));
    let ranges = runs.filter_map(|run| match run {
        [(first, Status::Missed), .., (last, _)] => Some(format!("{first} to {last}")),
        [(only, Status::Missed)] => Some(only.to_string()),
        _ => None,
    });
    ranges.collect()
}

fn shortened(mut items: impl Iterator<Item = String>, limit: usize) -> Vec<String> {
    let mut shown: Vec<_> = items.by_ref().take(limit).collect();
    let others = items.count();
    if others > 0 {
        shown.push(format!("and {others} more"));
    }
    shown
}
