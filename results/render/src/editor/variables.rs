//! Lists, for each mention of a variable, the pairs that start or end there.

use std::collections::BTreeMap;

use ducat_coverage::wording::{Wording, signature};
use ducat_coverage::{ClassReport, MethodReport, Pair, Report, Status};
use ducat_data::ExecutionData;
use rustc_hash::FxHashMap;

use super::Span;
use crate::exports::markdown::code;
use crate::mark_of;
use crate::source::{Anchors, SourceText};
use crate::witness::flow_of;

const MOST_PAIRS: usize = 20;
const MOST_TESTS: usize = 3;

/// `classes` are those of the source.
pub(super) fn describe(
    report: &Report,
    data: &ExecutionData,
    classes: &[&ClassReport],
    source: &SourceText,
) -> Vec<(Span, String)> {
    let mut by_token = BTreeMap::<usize, Vec<(Status, String)>>::new();
    let mut add = |token: Option<usize>, pair: Pair, item: String| {
        if let Some(token) = token {
            by_token.entry(token).or_default().push((pair.status, item));
        }
    };
    let mut followed = FxHashMap::default();
    // A value that is set here may be used anywhere.
    for class in &report.classes {
        let is_here = classes.iter().any(|here| here.id == class.id);
        let parsed = if is_here { class.parse(data.bytes_of(class.id)) } else { None };
        for method in &class.methods {
            let flow = parsed.as_ref().and_then(|parsed| flow_of(parsed, method));
            let anchors = flow.as_ref().map(|flow| Anchors::new(source, flow, class, method));
            let mut wording = None;
            for pair in method.pairs() {
                let definition = &class.definitions[pair.definition];
                let start = match class.site_of(pair.definition) {
                    None => anchors.as_ref().and_then(|anchors| anchors.definition(definition)),
                    Some(site) => classes.iter().find(|here| here.id == site.class_id).and_then(|&owner| {
                        let find = || source.followed_definition(data, Some(owner), site, definition.at);
                        *followed.entry(site.key).or_insert_with(find)
                    }),
                };
                let end = anchors.as_ref().and_then(|anchors| anchors.read(&definition.variable, pair.at));
                if start.is_none() && end.is_none() {
                    continue;
                }
                let wording = wording.get_or_insert_with(|| Wording::new(report, class, method));
                let item = list_item(report, wording, (class, method), pair, is_here);
                add(start.filter(|_| start != end), pair, item.clone());
                add(end, pair, item);
            }
        }
    }
    let lists =
        by_token.into_iter().map(|(token, items)| Some((Span::of_token(token, source)?, list(items))));
    lists.flatten().collect()
}

fn list_item(
    report: &Report,
    wording: &Wording,
    (class, method): (&ClassReport, &MethodReport),
    pair: Pair,
    is_here: bool,
) -> String {
    let mut item = format!("- {} {}", mark_of(pair.status), wording.finding(&pair).quoted(code));
    if !is_here {
        item += &format!(", in {}", code(&signature(class, method)));
    }
    if pair.status == Status::Ignored {
        item += " (ignored)";
    }
    let tests = Vec::from_iter(report.tests_in(&pair.tests));
    for test in tests.iter().take(MOST_TESTS) {
        item += &format!("\n  - {}", code(&test.name));
    }
    if tests.len() > MOST_TESTS {
        item += &format!("\n  - and {} more", tests.len() - MOST_TESTS);
    }
    item
}

/// The missed pairs come first, and then the covered ones.
fn list(mut items: Vec<(Status, String)>) -> String {
    items.sort_by_key(|&(status, _)| (status != Status::Missed, status != Status::Covered));
    let mut rows = Vec::from_iter(items.iter().take(MOST_PAIRS).map(|(_, item)| item.clone()));
    if items.len() > MOST_PAIRS {
        rows.push(format!("- and {} more", items.len() - MOST_PAIRS));
    }
    rows.join("\n")
}
