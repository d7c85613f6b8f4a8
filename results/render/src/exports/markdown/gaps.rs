//! A method's missed pairs, branches and lines, as the items of a list.

use ducat_coverage::text::{Phrases, call_of};
use ducat_coverage::{ClassReport, MethodReport, Origin, Status};

use super::span::code;

/// At most `limit` of each kind. A method is whole unless a diff has narrowed it.
pub(super) fn of(class: &ClassReport, method: &MethodReport, is_whole: bool, limit: usize) -> Vec<String> {
    let phrases = Phrases::new(class, method);
    let pairs = method.gaps().into_iter().map(|gap| {
        let variable = &class.definitions[gap.lead.definition].variable;
        let phrase = phrases.gap(&gap);
        let remark = if gap.lead.beyond_branches { ". Branch coverage cannot show this." } else { "" };
        let origin = class.origin_of(gap.lead.definition);
        let rest = phrase
            .strip_prefix(variable)
            .map(|rest| origin.map_or_else(|| rest.into(), |origin| with_spans(rest, class, origin)));
        rest.map_or_else(|| code(&phrase), |rest| code(variable) + &rest) + remark
    });
    let paths = method.pairs.iter().flat_map(|pair| pair.missed_paths().map(move |path| (pair, path)));
    let paths =
        paths.map(|(pair, path)| format!("Path never taken: {}", code(&phrases.path(pair, path, "read"))));
    let branches = method.branches.iter().filter(|(_, status)| *status == Status::Missed);
    let branches = branches.map(|&(turn, _)| match turn.decision.line {
        0 => format!("Branch never taken at offset {}: {}", turn.decision.offset, phrases.turn(turn)),
        line => format!("Branch never taken at {line}: {}", phrases.turn(turn)),
    });
    let lines = Some(missed_lines(method, is_whole, limit)).filter(|ranges| !ranges.is_empty());
    let lines = lines.map(|ranges| format!("Lines that never ran: {}", ranges.join(", ")));
    shortened(pairs, limit)
        .into_iter()
        .chain(shortened(paths, limit))
        .chain(shortened(branches, limit))
        .chain(lines)
        .collect()
}

/// A phrase of class scope may also name the definition's own variable and its method, in that order.
fn with_spans(phrase: &str, class: &ClassReport, origin: &Origin) -> String {
    let method = call_of(&origin.class, &origin.method_name, origin.class_id == class.id);
    let mut done = String::new();
    let mut rest = phrase;
    for (before, name) in [(": set as ", &origin.variable), (" on entry to ", &method), (" in ", &method)] {
        if let Some((start, end)) = rest.split_once(&format!("{before}{name}")) {
            done = done + start + before + &code(name);
            rest = end;
        }
    }
    done + rest
}

fn missed_lines(method: &MethodReport, is_whole: bool, limit: usize) -> Vec<String> {
    let lines: Vec<_> = method.lines.iter().map(|(&number, line)| (number, line.status)).collect();
    // Between two changed lines there may be others, which ran.
    let runs = lines.chunk_by(|one, next| one.1 == next.1 && (is_whole || next.0 - one.0 == 1));
    let ranges = runs.filter(|run| run[0].1 == Status::Missed).map(|run| match run {
        [(first, _), .., (last, _)] => format!("{first} to {last}"),
        _ => run[0].0.to_string(),
    });
    shortened(ranges, limit)
}

fn shortened(mut items: impl Iterator<Item = String>, limit: usize) -> Vec<String> {
    let mut shown: Vec<_> = items.by_ref().take(limit).collect();
    shown.extend(Some(items.count()).filter(|&rest| rest > 0).map(|rest| format!("and {rest} more")));
    shown
}
