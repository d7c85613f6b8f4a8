//! Proofs of infeasibility, on `tests/projects/dead-ends`.

use serde_json::json;

use super::{comments, count, items, json, method, methods, project};
use crate::support::Sandbox;

#[test]
fn just_the_commented_pairs_are_proved_and_they_leave_the_totals() {
    let sandbox = project("dead-ends");
    sandbox.measure(&["ends.Ends"]).succeeds();
    let report = json(&sandbox, &["report"]);
    let pairs = methods(&report)
        .flat_map(|method| items(&method["pairs"]))
        .filter(|pair| pair["status"] == "infeasible");
    let mut found: Vec<_> = pairs
        .map(|pair| {
            (
                pair["use"]["line"].as_u64().unwrap(),
                pair["reason"].as_str().unwrap().split_once(", ").unwrap().1,
            )
        })
        .collect();
    let comments = comments(&sandbox, "src/ends/Ends.java", "//!");
    let mut expected: Vec<_> = comments
        .iter()
        .flat_map(|(line, _, comment)| comment.split(" | ").map(|reason| (*line, reason)))
        .collect();
    found.sort_unstable();
    expected.sort_unstable();
    assert_eq!((found, &report["warnings"]), (expected, &json!([])));
    assert_eq!(count(method(&report, "constant"), "all-uses"), (5, 5));

    sandbox.ducat(&["report"]).succeeds().prints("No test can cover 11 infeasible pairs");
    let explained = sandbox.ducat(&["explain", "Ends.java:20"]).succeeds();
    explained.prints("infeasible[").prints("= note: at 20, i is 0, so the test is never false");
}

#[test]
fn a_proof_that_a_race_refutes_counts_as_covered_with_a_warning() {
    let source = "class Race {
        boolean flag;
        boolean changed() { flag = false; return flag ? true : false; }
        public static void main(String[] words) {
            Race race = new Race();
            Thread other = new Thread(() -> { while (true) race.flag = true; });
            other.setDaemon(true);
            other.start();
            while (!race.changed()) {}
        }
    }";
    let sandbox = Sandbox::new();
    sandbox.write("src/Race.java", source).compile(&[]);
    let run = sandbox.measure(&["-Xint", "Race"]).succeeds();
    run.says("Race.changed() covered a pair that was proved infeasible");
    let report = json(&sandbox, &["report"]);
    assert!(
        items(&method(&report, "changed")["pairs"])
            .any(|pair| pair["outcome"] == "true" && pair["status"] == "covered")
    );
}
