//! `ducat baseline`, `--baseline` and `ducat accept`. The quick tests have which gaps are the same.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::json_of;
use crate::support::{Sandbox, till};

const FILE: &str = "ducat-baseline.txt";

/// The baseline, as a file and as the folder `main`, is of a run that priced 1 and 9. The last run priced only 1.
fn after_a_deleted_test() -> Sandbox {
    let sandbox = till();
    sandbox.measure(&["shop.Till", "1", "9"]).succeeds();
    // `argument` is never "-", and `Refund` never runs.
    sandbox.ducat(&["baseline", "--output", FILE]).succeeds().says("2 missed pairs of method scope");
    sandbox.ducat(&["check", "--baseline", FILE]).succeeds().prints("no new gap");
    std::fs::rename(sandbox.path(".ducat"), sandbox.path("main")).unwrap();
    sandbox.measure(&["shop.Till", "1"]).succeeds();
    sandbox
}

/// The gap on the last line comes first.
fn ids_of_new_pairs(comparison: &Value) -> Vec<String> {
    let mut gaps = Vec::from_iter(comparison["new"].as_array().unwrap());
    gaps.sort_by_key(|gap| Reverse(gap["line"].as_u64()));
    let ids =
        gaps.into_iter().flat_map(|gap| [&gap["id"]].into_iter().chain(gap["others"].as_array().unwrap()));
    ids.map(|id| id.as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_deleted_test_fails_the_gate_until_its_gaps_are_accepted() {
    let sandbox = after_a_deleted_test();
    let mut ids = Vec::new();
    for baseline in [FILE, "main"] {
        let verdict = sandbox.ducat(&["check", "--baseline", baseline, "--format", "json"]).exits(3);
        let comparison = &json_of(&verdict.stdout)["baseline"];
        // `count > 5` is never true, and `rate = 8` gets to neither of its uses.
        ids = ids_of_new_pairs(comparison);
        assert_eq!((ids.len(), &comparison["unchanged"], &comparison["closed"]), (3, &json!(2), &json!([])));
        let lines = json!({"before": {"covered": 10, "total": 12}, "now": {"covered": 8, "total": 12}});
        assert_eq!(comparison["totals"]["line"], lines);
    }
    every_format_has_the_changes(&sandbox);
    what_is_no_baseline_is_refused(&sandbox);

    let accept =
        |id: &str, more: &[&str]| sandbox.ducat(&[&["accept", id, "--reason", "no bulk"], more].concat());
    let (covered, total) = sandbox.report().total("all-uses");
    accept(&ids[0], &[]).succeeds().says("accepted src/shop/Till.java:14");
    assert_eq!(sandbox.report().total("all-uses"), (covered, total - 1));
    accept(&ids[0], &[]).exits(2).says("accepted already");
    accept("00000000", &[]).exits(2).says("no gap has the id 00000000");
    sandbox.ducat(&["check", "--baseline", FILE]).exits(3);
    accept(&ids[1], &["--all"]).succeeds();
    sandbox.write("ducat.toml", format!("baseline = '{FILE}'"));
    sandbox.ducat(&["check"]).succeeds();
    sandbox.ducat(&["report"]).succeeds().prints("Accepted, and outside the totals").prints(": no bulk");

    // In the run that priced 9 the same pairs are covered.
    let earlier = sandbox.report_with(&["--data", "main"]);
    assert_eq!(earlier.total("all-uses"), (covered + 3, total));
    assert_eq!(earlier.warnings.iter().filter(|warning| warning.contains("a test covers it")).count(), 3);
    accept(&ids[2], &["--data", "main"]).exits(2).says("a test covers");

    a_class_is_gone_only_with_its_source(&sandbox);
}

fn a_class_is_gone_only_with_its_source(sandbox: &Sandbox) {
    let text = String::from_utf8(sandbox.read(FILE)).unwrap();
    sandbox
        .write(FILE, format!("{text}{}\n", text.lines().last().unwrap().replace("shop.Till", "shop.Safe")));
    sandbox.ducat(&["check"]).succeeds();
    sandbox.write("src/shop/Safe.java", "package shop; class Safe {}");
    sandbox.ducat(&["check"]).exits(3).says("src/shop/Safe.java is in the baseline and is still there");
    sandbox.ducat(&["check", "--exclude", "shop.Safe"]).succeeds();
}

fn every_format_has_the_changes(sandbox: &Sandbox) {
    let report = |options: &[&str]| sandbox.ducat(&[&["report", "--baseline"], options].concat()).succeeds();
    report(&[FILE]).prints("-16.67").prints("2 new gaps, with 3 missed pairs");
    let comment =
        report(&[FILE, "--format", "markdown"]).prints("| line | 83% (10/12) | 66% (8/12) | -16.67 |");
    assert!(!comment.prints("`src/shop/Till.java:11`").stdout.contains("Refund"));
    report(&[FILE, "--format", "html"]);
    assert!(String::from_utf8(sandbox.read(".ducat/html/index.html")).unwrap().contains("2 new gaps"));
    let states = |options: &[&str]| {
        let log = json_of(&report(&[options, &["--format", "sarif"]].concat()).stdout);
        let results = log["runs"][0]["results"].as_array().unwrap();
        ["new", "unchanged", "absent"]
            .map(|state| results.iter().filter(|result| result["baselineState"] == state).count())
    };
    assert_eq!([states(&[FILE]), states(&[".ducat", "--data", "main"])], [[3, 2, 0], [0, 2, 3]]);
    let gaps = json_of(&sandbox.ducat(&["gaps", "--baseline", FILE, "--format", "json"]).succeeds().stdout);
    let mut lines = Vec::from_iter(gaps["gaps"].as_array().unwrap().iter().map(|gap| gap["line"].as_u64()));
    lines.sort();
    assert_eq!(lines, [Some(11), Some(14)]);
    // The classes that a report leaves out have not gone.
    report(&[FILE, "shop.Refund"]).prints("no new gap").prints("1 missed pair: 1 still missed.");
}

fn what_is_no_baseline_is_refused(sandbox: &Sandbox) {
    let text = String::from_utf8(sandbox.read(FILE)).unwrap();
    sandbox.write("empty", "").write("conflict", format!("{text}<<<<<<< HEAD\n=======\n>>>>>>> main\n"));
    sandbox.write("flow", text.replace("method scope", "flow scope"));
    for (baseline, message) in [
        ("absent", "does not exist"),
        ("empty", "is empty"),
        ("conflict", "has a merge conflict at line"),
        ("flow", "is of flow scope, and this result is of method scope"),
        ("src", "there is no coverage data in src"),
        (".ducat", "the data of this very run"),
        ("main/coverage.bin", "is not UTF-8 text"),
    ] {
        sandbox.ducat(&["check", "--baseline", baseline]).exits(2).says(message);
    }
    sandbox.ducat(&["baseline", "--output", super::TILL]).exits(2).says("is no baseline");
    sandbox.write(
        "windows",
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes)),
    );
    sandbox.ducat(&["check", "--baseline", "windows"]).exits(3).prints("2 still missed");
}
