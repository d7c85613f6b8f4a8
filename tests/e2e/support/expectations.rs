//! Holds a report against the comments of a fixture. A comment starts with `//?` and lists, with commas:
//!
//! | Item | Meaning |
//! |---|---|
//! | `[a]` | Names this line. |
//! | `x@a` | A covered c-use of `x` here, defined on line `a`, or at `entry`, or `here`. |
//! | `x@a true`, `false`, `default`, `case:b` | A covered p-use with that outcome. `both` is true and false. |
//! | ... `missed`, `exceptional`, `unpredicted` | In this order, after either of those. |
//! | `branches 1/2` | How many of this line's branches are covered. |
//! | `not run` | The line has code that did not run. |
//! | `no code` | The report does not have this line. |
//!
//! Every pair, branch and missed line of the report must be listed.
//!
//! A fixture about conditions has comments that start with `//=` instead. Each lists, with bars, all that the conditions
//! of its line have been in the run, as in `x > 0: true | !done: false`.

use std::collections::{BTreeMap, BTreeSet};

use super::{Pair, Report};

/// What differs between a fixture's source and the report of the classes from the file `name`.
pub fn differences(name: &str, source: &str, report: &Report) -> Vec<String> {
    if source.contains("//= ") {
        return differences_in_conditions(name, source, report);
    }
    let comments =
        (1..).zip(source.lines()).filter_map(|(line, text)| Some((line, text.split_once("//?")?.1)));
    let items = comments.flat_map(|(line, list)| list.split(',').map(move |item| (line, item.trim())));
    let mut labels = BTreeMap::new();
    let mut expected = Vec::new();
    for (line, item) in items {
        if let Some(label) = item.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            labels.insert(line, label);
        } else if item.contains(" both") {
            expected.extend([" true", " false"].map(|outcome| (line, item.replace(" both", outcome))));
        } else {
            expected.push((line, item.to_owned()));
        }
    }
    assert!(!expected.is_empty(), "{name} expects nothing");
    let (actual, lines) = items_of(name, report, &labels);
    expected.retain(|(line, item)| item != "no code" || lines.contains(line));
    mismatches(name, expected, actual)
}

fn differences_in_conditions(name: &str, source: &str, report: &Report) -> Vec<String> {
    let mut expected = Vec::new();
    for (line, text) in (1..).zip(source.lines()) {
        let items = text.split_once("//= ").into_iter().flat_map(|(_, list)| list.split(" | "));
        expected.extend(items.map(|item| (line, item.to_owned())));
    }
    let is_own = |source: &String| source.rsplit('/').next() == Some(name);
    let methods = report.methods().filter(|(class, _)| class.source.as_ref().is_some_and(is_own));
    let taken = methods.flat_map(|(_, method)| &method.branches).filter(|branch| branch.status == "covered");
    // A compiler may test one condition twice.
    let actual: BTreeSet<_> = taken
        .filter_map(|branch| {
            Some((branch.decision.line, format!("{}: {}", branch.condition.as_ref()?, branch.outcome)))
        })
        .collect();
    mismatches(name, expected, actual.into_iter().collect())
}

/// What only one of the two lists has. Each item stands with its line in the file of this name.
pub fn mismatches(name: &str, expected: Vec<(u32, String)>, mut actual: Vec<(u32, String)>) -> Vec<String> {
    let mut found = Vec::new();
    for wanted in expected {
        match actual.iter().position(|item| *item == wanted) {
            Some(index) => drop(actual.remove(index)),
            None => found.push(format!("{name}:{}: expected `{}`", wanted.0, wanted.1)),
        }
    }
    found.extend(actual.iter().map(|(line, item)| format!("{name}:{line}: did not expect `{item}`")));
    found
}

/// The report's items by line, and all its lines.
fn items_of(
    name: &str,
    report: &Report,
    labels: &BTreeMap<u32, &str>,
) -> (Vec<(u32, String)>, BTreeSet<u32>) {
    let is_own = |source: &String| source.rsplit('/').next() == Some(name);
    let methods: Vec<_> =
        report.methods().filter(|(class, _)| class.source.as_ref().is_some_and(is_own)).collect();
    let mut items = Vec::new();
    let mut branches = BTreeMap::<_, (u32, u32)>::new();
    let mut lines = BTreeMap::new();
    for (_, method) in methods {
        items.extend(method.reason.iter().map(|reason| (method.line, format!("not measured: {reason}"))));
        items.extend(method.pairs.iter().map(|pair| (pair.r#use.line, describe(pair, labels))));
        for branch in &method.branches {
            let (covered, total) = branches.entry(branch.decision.line).or_default();
            *covered += u32::from(branch.status == "covered");
            *total += 1;
        }
        lines.extend(method.lines.covered.iter().map(|&line| (line, true)));
        for &line in &method.lines.missed {
            lines.entry(line).or_insert(false);
        }
    }
    items.extend(
        branches.iter().map(|(&line, (covered, total))| (line, format!("branches {covered}/{total}"))),
    );
    items.extend(lines.iter().filter(|(_, ran)| !**ran).map(|(&line, _)| (line, "not run".into())));
    (items, lines.into_keys().collect())
}

fn describe(pair: &Pair, labels: &BTreeMap<u32, &str>) -> String {
    let label = |line: u32| labels.get(&line).map_or(format!("line {line}"), ToString::to_string);
    let def = match pair.def.line {
        _ if pair.def.entry => "entry".into(),
        line if line == pair.r#use.line => "here".into(),
        line => label(line),
    };
    let outcome = pair.outcome.clone().map(|outcome| match outcome.as_str() {
        "case" => format!("case:{}", label(pair.target.as_ref().unwrap().line)),
        _ => outcome,
    });
    let flags = [
        (!pair.is_covered(), "missed"),
        (pair.exceptional, "exceptional"),
        (pair.predicted.is_some(), "unpredicted"),
    ];
    let flags = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, word)| word.to_owned());
    [format!("{}@{def}", pair.variable)].into_iter().chain(outcome).chain(flags).collect::<Vec<_>>().join(" ")
}
