//! Random programs: the covered tuples against the stack traces of the reference tracer, and each level against the next.
//!
//! `DUCAT_PROGRAMS=500` runs more programs, and `DUCAT_FIRST_SEED` others.

use std::collections::BTreeSet;
use std::fs;

use super::{Contexts, Site, Tuple, measure};
use crate::generated::{programs, set_tests_apart};
use crate::support::{Jdk, Run, Sandbox, files_under, number_from_environment, path_list, tracer};

const BATCH: usize = 25;

type Bare = (String, [Vec<Site>; 3]);

fn is_recursive(site: &Site) -> bool {
    ["ping", "pong"].contains(&site.method.as_str())
}

/// The levels as the manual defines them.
fn project((field, chains): &Bare, level: u8) -> Bare {
    let keep = |chain: &Vec<Site>| {
        let is_kept = |&at: &usize| match level {
            _ if at + 1 == chain.len() => true,
            0 => false,
            1 => at == 0,
            2 => at == 0 || is_recursive(&chain[at]) || is_recursive(&chain[at + 1]),
            _ => true,
        };
        (0..chain.len()).filter(is_kept).map(|at| chain[at].clone()).collect()
    };
    (field.clone(), chains.each_ref().map(keep))
}

fn bare(tuple: &Tuple) -> Bare {
    (tuple.field.clone(), tuple.chains().map(Vec::from))
}

fn traced_tuple(record: &str) -> Option<Bare> {
    let ["context", field, creation, write, read] = record.split('\t').collect::<Vec<_>>()[..] else {
        return None;
    };
    let mut chains = [creation, write, read].map(|stack| {
        let site = |frame: &str| {
            let (method, line) = frame.rsplit_once(':').unwrap();
            let (class, method) = method.rsplit_once('.').unwrap();
            Site { class: class.into(), method: method.into(), line: line.parse().unwrap() }
        };
        let mut chain: Vec<_> = stack.split_whitespace().rev().map(site).collect();
        chain.dedup_by(|outer, inner| is_recursive(outer) && is_recursive(inner));
        chain.reverse();
        chain
    });
    while chains.iter().all(|chain| chain.len() > 1 && chain[0] == chains[0][0]) {
        for chain in chains.iter_mut() {
            chain.remove(0);
        }
    }
    Some((field.into(), chains))
}

/// Runs the programs plainly, under ducat and under the tracer, and gives what that saw.
fn run(sandbox: &Sandbox) -> BTreeSet<Bare> {
    set_tests_apart(sandbox);
    let arguments = ["-cp", &path_list(&["classes".into(), "tests".into()]), "gen.Main"];
    let plain = sandbox.tool("java").args(arguments).run().succeeds().stdout;
    assert!(measure(sandbox, &[], &["gen.Main"]).succeeds().stdout == plain);
    assert!(tracer::java(sandbox, "context", "traces").args(arguments).run().succeeds().stdout == plain);
    let traces =
        files_under(&sandbox.path("traces"), "tsv").into_iter().map(|file| fs::read_to_string(file).unwrap());
    traces.flat_map(|trace| Vec::from_iter(trace.lines().filter_map(traced_tuple))).collect()
}

#[track_caller]
fn assert_same(found: &BTreeSet<Bare>, expected: &BTreeSet<Bare>, what: &str) {
    let [extra, lacking] = [found.difference(expected).next(), expected.difference(found).next()];
    assert!(
        extra.is_none() && lacking.is_none(),
        "{what}\nonly ducat: {extra:#?}\nonly expected: {lacking:#?}"
    );
}

fn covered(found: &Contexts) -> BTreeSet<Bare> {
    found.tuples.iter().filter(|tuple| tuple.is_covered()).map(bare).collect()
}

fn check_layers(first_seed: usize, count: usize, jdk: &Jdk) {
    let sandbox = programs("context", first_seed, count, jdk);
    let traced = run(&sandbox);
    let levels = ["0", "1", "2", "3"].map(|level| Contexts::of(&sandbox, &["report", "--level", level]));
    // The tuples of a root that steps down are checked at the levels that it has.
    for (level, found) in (0..).zip(&levels) {
        let lowered: BTreeSet<_> =
            found.tuples.iter().filter(|tuple| tuple.level < level).map(|tuple| &tuple.field).collect();
        let whole = |tuples: BTreeSet<Bare>| {
            tuples.into_iter().filter(|(field, ..)| !lowered.contains(field)).collect()
        };
        let expected = whole(traced.iter().map(|tuple| project(tuple, level)).collect());
        let what = format!("seed {first_seed}, level {level}");
        assert_same(&whole(covered(found)), &expected, &what);
        assert!(expected.len() > 5 * count, "{what}: only {} tuples can be compared", expected.len());
        let unpredicted = found.tuples.iter().filter(|tuple| tuple.predicted.is_some()).count();
        println!(
            "{what}: {} tuples, {} compared, {unpredicted} not predicted",
            found.tuples.len(),
            expected.len()
        );
        assert!(unpredicted * 20 < covered(found).len(), "{what}");
    }
    for (level, [lower, higher]) in (0..).zip(levels.array_windows()) {
        let projected = higher.tuples.iter().map(|tuple| project(&bare(tuple), level)).collect();
        assert_same(
            &lower.tuples.iter().map(bare).collect(),
            &projected,
            &format!("level {level} against the next"),
        );
    }
}

#[test]
fn each_level_covers_what_the_tracer_saw_and_refines_the_one_below() {
    let first = number_from_environment("DUCAT_FIRST_SEED", 0);
    let end = first + number_from_environment("DUCAT_PROGRAMS", 8);
    for seed in (first..end).step_by(BATCH) {
        check_layers(seed, BATCH.min(end - seed), &Jdk::default());
    }
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn the_same_holds_on_the_oldest_and_newest_jdk() {
    for version in [8, 25] {
        check_layers(1_000_000, 3, &Jdk::version(version));
    }
}

#[test]
fn clones_reflection_deserialisation_and_writes_from_tests_end_a_definition() {
    let sandbox = programs("class", 0, 3, &Jdk::default());
    let traced = run(&sandbox).iter().map(|tuple| project(tuple, 0)).collect();
    assert_same(&covered(&Contexts::of(&sandbox, &["report", "--level", "0"])), &traced, "level 0");
    assert!(traced.len() > 100);
}
