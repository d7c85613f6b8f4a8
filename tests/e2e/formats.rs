//! Data of every format version still opens, whole. Never change a sample: add one.
//!
//! Each is of `tests/projects/till`. `data` has a run that priced 1, and under `agent` a JVM that priced 9
//! and was killed, so that its events are only in its ring. `instrumented` is made from `classes`.
//! `deep` is of `snack-bar` and `fees`, with `--scope state,path --per-test`.
//! `class` is of the account in `fields`, with `--scope class`: a run that read the balance after a deposit,
//! and under `agent` a JVM that read it after a reset and was killed.
//! `relation` is of `studio`, with `--scope relation`: a run that measured a circle, and under `agent` a JVM that
//! measured a star and was killed.
//! `context` is of `contexts/office`, with `--scope context`: a run that took no note from the archive, and under
//! `agent` a JVM that took one.
//! `scopes` has a run with `--scope path,class,relation` and an appended one with `--scope path`, which both priced 1,
//! and under `agent` a JVM with `--scope path,relation` that priced 9. `partial` has the same in the older records,
//! of which each scope had its own.
//! `flow` is of the spellings in `fares`: `returned` ran for a child by day, and for an adult by night.
//! `calls` is of `machines`, with `--states Recent`.
//! `select` is of `canteen`, with `--per-test`.
//! `build-model` is of a module `../till` in ISO-8859-1, whose `Refund` was generated, with `--exclude mail.*`.
//! `idioms` is of Scala's `word == "x"` and Groovy's `word ? 1 : 2`, where `word` has two definitions, with
//! `--scope path`. Its probes took the compilers' tests for `null` as the decisions.
//! `latin` is of one class, whose source has a byte that is not UTF-8.
//! `checked-in` has the baselines of `deep`, and of `flow` in flow scope. Its accepted gap is `Refund`'s in `data`.

use crate::classes::writers_of_the_balance;
use crate::contexts::Contexts;
use crate::relation_scope::{edges, met};
use crate::states::{Machine, desk};
use crate::support::{Report, Sandbox};

const VERSIONS: [u32; 1] = [1];

fn sample(version: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&format!("tests/formats/{version}"), "");
    sandbox
}

/// The lines on which the covered pairs of `rate` start and end.
fn covered(report: &Report) -> Vec<(u32, u32)> {
    let pairs = report.method("shop.Till", "price").pairs.iter();
    pairs
        .filter(|pair| pair.variable == "rate" && pair.is_covered())
        .map(|pair| (pair.def.line, pair.r#use.line))
        .collect()
}

#[test]
fn a_stored_run_with_a_journal_and_a_ring_opens() {
    for sandbox in VERSIONS.map(sample) {
        let both = sandbox.report_with(&["--data", "data"]);
        assert_eq!(covered(&both), [(10, 14), (12, 14), (10, 17), (12, 17)]);
        assert_eq!((both.complete, both.total("line")), (false, (10, 12)));

        std::fs::remove_dir_all(sandbox.path("data/agent")).unwrap();
        let run = sandbox.report_with(&["--data", "data"]);
        assert_eq!(covered(&run), [(10, 14), (10, 17)]);
        assert_eq!((run.complete, run.class_names()), (true, vec!["shop.Refund", "shop.Till"]));
    }
}

#[test]
fn classes_that_were_instrumented_ahead_of_time_run() {
    for sandbox in VERSIONS.map(sample) {
        sandbox.run_java(&["--classes", "classes"], &["-cp", "instrumented", "shop.Till", "9"]).succeeds();
        assert_eq!(covered(&sandbox.report()), [(12, 14), (12, 17)]);
    }
}

#[test]
fn a_stored_run_with_deeper_scopes_and_tests_opens() {
    for sandbox in VERSIONS.map(sample) {
        let total =
            |scope, criterion| sandbox.report_with(&["--data", "deep", "--scope", scope]).total(criterion).0;
        assert_eq!([total("path", "all-du-paths"), total("state", "all-defs")], [60, 44]);
        sandbox.ducat(&["suspects", "--data", "deep"]).succeeds().prints("1 test failed and 2 passed.");
    }
}

#[test]
fn a_stored_run_in_class_scope_opens() {
    for sandbox in VERSIONS.map(sample) {
        let report = || sandbox.report_with(&["--data", "class", "--scope", "class"]);
        assert_eq!(writers_of_the_balance(&report()), ["deposit", "reset"]);

        std::fs::remove_dir_all(sandbox.path("class/agent")).unwrap();
        let run = report();
        assert_eq!((writers_of_the_balance(&run), run.total("all-uses").0), (vec!["deposit"], 5));
    }
}

#[test]
fn a_stored_run_in_flow_scope_opens() {
    for sandbox in VERSIONS.map(sample) {
        let report = sandbox.report_with(&["--data", "flow", "--scope", "flow"]);
        let pairs = report.method("fares.Spellings", "returned").pairs.iter();
        let mut found = Vec::from_iter(pairs.map(|pair| (pair.def.line, pair.r#use.line, pair.is_covered())));
        found.sort_unstable();
        assert_eq!(found, [(6, 31, true), (6, 33, false), (8, 31, true), (8, 33, true)]);
    }
}

#[test]
fn a_stored_run_in_relation_scope_opens() {
    for sandbox in VERSIONS.map(sample) {
        assert_eq!(met(&edges(&sandbox, &["--data", "relation"]), "measure"), ["Circle", "Star"]);

        std::fs::remove_dir_all(sandbox.path("relation/agent")).unwrap();
        let run = edges(&sandbox, &["--data", "relation"]);
        assert_eq!((met(&run, "measure"), run.len()), (vec!["Circle"], 32));
    }
}

#[test]
fn a_stored_run_in_context_scope_opens() {
    for sandbox in VERSIONS.map(sample) {
        let covered = || Contexts::of(&sandbox, &["report", "--data", "context"]).covered();
        let both = covered();
        std::fs::remove_dir_all(sandbox.path("context/agent")).unwrap();
        assert_eq!([covered().len(), both.len()], [6, 10]);
        assert!(both.contains("text file-put file-put-<init> fetch-take"));
    }
}

#[test]
fn stored_runs_with_different_scopes_open() {
    for sandbox in VERSIONS.map(sample) {
        for data in ["scopes", "partial"] {
            let paths = sandbox.report_with(&["--data", data, "--scope", "path"]);
            assert_eq!(covered(&paths), [(10, 14), (12, 14), (10, 17), (12, 17)]);
            assert!(!paths.warnings.iter().any(|warning| warning.contains("some runs")));
            let classes = sandbox.ducat(&["report", "--data", data, "--scope", "class"]);
            classes.succeeds().says("some runs were made without --scope class");
        }
    }
}

#[test]
fn a_stored_run_with_calls_opens_and_its_states_are_found_again() {
    for version in VERSIONS {
        let sandbox = desk();
        let machine =
            Machine::of(sandbox.copy(&format!("tests/formats/{version}/calls"), ".ducat"), &["Recent"]);
        assert_eq!(machine.arrows(), ["S1 push S2", "S2 push S3", "S3 pop S2", "init <init> S1"]);
    }
}

#[test]
fn a_stored_run_with_the_model_of_its_build_opens() {
    for sandbox in VERSIONS.map(sample) {
        let report = sandbox.report_with(&["--data", "build-model"]);
        assert_eq!((report.class_names(), report.generated), (vec!["shop.Till"], 1));
        assert_eq!((&*report.classes[0].module, covered(&report)), ("../till", vec![(10, 14), (10, 17)]));
        assert!(report.warnings[0].starts_with("exclude `mail.*` matches no class"));
    }
}

#[test]
fn pairs_that_an_earlier_release_did_not_record_stay_in_the_totals() {
    let report = sample(1).report_with(&["--data", "idioms", "--scope", "path"]);
    // Each of the two methods reads `given` once, and tests `other` and both definitions of `word` both ways.
    assert_eq!([report.total("all-uses"), report.total("all-du-paths")], [(6, 14); 2]);
    assert_eq!(report.total("branch"), (8, 8));
    assert!(report.warnings.iter().any(|warning| warning.contains("an earlier ducat did not record")));
}

#[test]
fn checked_in_files_still_name_their_gaps() {
    for sandbox in VERSIONS.map(sample) {
        for (data, scope) in [("deep", "method"), ("flow", "flow")] {
            let baseline = format!("checked-in/{data}.txt");
            let verdict =
                sandbox.ducat(&["check", "--data", data, "--scope", scope, "--baseline", &baseline]);
            assert!(!verdict.succeeds().prints("still missed").stdout.contains("gone"));
        }
        sandbox.write("ducat-accepted.txt", sandbox.read("checked-in/ducat-accepted.txt"));
        assert_eq!(sandbox.report_with(&["--data", "data"]).class("shop.Refund").totals["all-uses"].total, 0);
    }
}

#[test]
fn an_incomplete_run_is_no_baseline() {
    let sandbox = sample(1);
    sandbox.ducat(&["baseline", "--data", "data"]).exits(2).says("--allow-incomplete");
    sandbox.copy("tests/formats/1/data", "whole");
    std::fs::remove_dir_all(sandbox.path("whole/agent")).unwrap();
    sandbox
        .ducat(&["check", "--data", "whole", "--baseline", "data"])
        .exits(3)
        .prints("FAILED  in the baseline data");
}

#[test]
fn a_source_that_is_not_utf8_still_matches_its_stored_hash() {
    for version in VERSIONS {
        let sandbox = Sandbox::new();
        sandbox.copy(&format!("tests/formats/{version}/latin"), ".ducat");
        sandbox
            .write("src/Sign.java", b"class Sign { public static void main(String[] a) { } } // caf\xe9\n");
        let report = sandbox.report_with(&["--encoding", "ISO-8859-1"]);
        assert_eq!((report.classes[0].source.as_deref(), report.warnings.len()), (Some("src/Sign.java"), 0));
    }
}
