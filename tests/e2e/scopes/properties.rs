//! What must hold of any method, tried on those of `random`. `DUCAT_METHODS=3000` tries more.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::random::{Covered, Pair, Program, Turns};
use super::{count, items, json, measure, method};
use crate::support::{Sandbox, number_from_environment};

const BATCH: usize = 300;

/// Rapps and Weyuker's order: the first of each includes the second.
const INCLUSIONS: [(&str, &str); 8] = [
    ("all-du-paths", "all-uses"),
    ("all-uses", "all-c-uses-some-p-uses"),
    ("all-uses", "all-p-uses-some-c-uses"),
    ("all-c-uses-some-p-uses", "all-defs"),
    ("all-p-uses-some-c-uses", "all-defs"),
    ("all-p-uses-some-c-uses", "all-p-uses"),
    ("all-p-uses", "all-edges"),
    ("all-edges", "all-nodes"),
];

fn programs(has_exceptions: bool) -> impl Iterator<Item = (Program, Sandbox)> {
    (0..number_from_environment("DUCAT_METHODS", BATCH).div_ceil(BATCH)).map(move |seed| {
        let program = Program::new(seed as u64, BATCH, has_exceptions);
        let sandbox = Sandbox::new();
        sandbox.write("src/R.java", &program.source).compile(&[]);
        (program, sandbox)
    })
}

fn key(pair: &Value) -> Pair {
    let line = |end: &str| if pair[end]["entry"] == true { 0 } else { pair[end]["line"].as_u64().unwrap() };
    (
        pair["variable"].as_str().unwrap().into(),
        line("def"),
        line("use"),
        pair["outcome"].as_str().map(|outcome| outcome == "true"),
    )
}

fn turns(path: &Value) -> Turns {
    items(&path["branches"])
        .map(|branch| (branch["decision"]["line"].as_u64().unwrap(), branch["outcome"] == "true"))
        .collect()
}

fn covered(list: &Value) -> impl Iterator<Item = &Value> {
    items(list).filter(|item| item["status"] == "covered")
}

fn union<T: Ord + Clone>(calls: &[Covered], part: fn(&Covered) -> &BTreeSet<T>) -> BTreeSet<T> {
    calls.iter().flat_map(part).cloned().collect()
}

#[test]
fn every_scope_covers_what_an_interpreter_does() {
    for (program, sandbox) in programs(false).chain(programs(true)) {
        measure(&sandbox, &["--scope", "state,path"], &["T"]).succeeds();
        let report = json(&sandbox, &["report"]);
        let state = json(&sandbox, &["report", "--scope", "state"]);
        for (number, calls) in program.calls.iter().enumerate() {
            let name = format!("m{number}");
            let plain = method(&report, &name);
            let state = method(&state, &name);
            assert_eq!(
                BTreeSet::from_iter(covered(&plain["pairs"]).map(key)),
                union(calls, |call| &call.pairs),
                "{}",
                program.method(number)
            );
            assert_eq!(
                BTreeSet::from_iter(covered(&state["pairs"]).map(key)),
                union(calls, |call| &call.state_pairs),
                "{}",
                program.method(number)
            );
            if plain["capped"] != true {
                let pairs = items(&plain["pairs"]).filter(|pair| pair["exceptional"] != true);
                let paths =
                    pairs.flat_map(|pair| covered(&pair["paths"]).map(|path| (key(pair), turns(path))));
                assert_eq!(
                    BTreeSet::from_iter(paths),
                    union(calls, |call| &call.paths),
                    "{}",
                    program.method(number)
                );
            }
        }
    }
}

#[test]
fn each_criterion_includes_the_weaker_ones() {
    let mut seen = BTreeSet::new();
    for (program, sandbox) in programs(false) {
        measure(&sandbox, &["--scope", "path"], &["T"]).succeeds();
        let report = json(&sandbox, &["report"]);
        let methods = (0..program.calls.len()).map(|number| method(&report, &format!("m{number}")));
        for method in methods.filter(|method| method["capped"] != true) {
            let is_met = |criterion| count(method, criterion).0 == count(method, criterion).1;
            for (stronger, weaker) in INCLUSIONS {
                assert!(
                    is_met(weaker) || !is_met(stronger),
                    "{} meets {stronger}, not {weaker}",
                    method["name"]
                );
                seen.insert((stronger, weaker, is_met(stronger), is_met(weaker)));
            }
        }
    }
    // Each has been met with its weaker one and missed with it, and most have been missed alone.
    assert!(seen.len() >= 3 * INCLUSIONS.len() - 1, "{seen:?}");
}

#[test]
fn a_call_that_covers_a_leading_pair_covers_its_followers() {
    let mut checked = 0;
    for (program, sandbox) in programs(false) {
        let report = json(&sandbox, &["pairs", "classes"]);
        for (number, calls) in program.calls.iter().enumerate() {
            let pairs = items(&method(&report, &format!("m{number}"))["pairs"]);
            let by_id: BTreeMap<_, _> =
                pairs.clone().map(|pair| (pair["id"].as_str().unwrap(), key(pair))).collect();
            for (follower, leader) in
                pairs.filter_map(|pair| Some((key(pair), &by_id[pair["implied_by"].as_str()?])))
            {
                for call in calls.iter().filter(|call| call.pairs.contains(leader)) {
                    assert!(
                        call.pairs.contains(&follower),
                        "{leader:?} without {follower:?} in {}",
                        program.method(number)
                    );
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 10_000, "{checked}");
}
