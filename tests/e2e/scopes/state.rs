//! `--scope state`, on `tests/projects/snack-bar`.

use serde_json::json;

use super::{count, items, json, measure, method, project};
use crate::support::{Run, Sandbox};

const STATE: [&str; 2] = ["--scope", "state"];

fn all_defs(sandbox: &Sandbox, options: &[&str]) -> (u64, u64) {
    count(
        method(&json(sandbox, &[&["report", "--p-use", "every-edge"], options].concat()), "serve"),
        "all-defs",
    )
}

#[test]
fn the_figures_of_the_paper_come_out_with_no_marking() {
    let sandbox = project("snack-bar");
    let figures = ["1", "2", "3", "4", "5", "6"].map(|cases| {
        measure(&sandbox, &STATE, &["kiosk.Kiosk", cases]).succeeds();
        (all_defs(&sandbox, &[]), all_defs(&sandbox, &STATE))
    });
    assert_eq!(figures.map(|(method, _)| method), [7, 9, 10, 11, 11, 11].map(|covered| (covered, 11)));
    assert_eq!(figures.map(|(_, state)| state), [9, 11, 12, 13, 14, 16].map(|covered| (covered, 16)));
}

#[test]
fn the_gap_behind_the_mistake_is_shown_in_every_view() {
    let sandbox = project("snack-bar");
    measure(&sandbox, &STATE, &["kiosk.Kiosk", "4"])
        .succeeds()
        .says("in state scope, all-defs")
        .says("ducat report --scope state");
    let with_state = |arguments: &[&str]| sandbox.ducat(&[arguments, &STATE].concat());
    with_state(&["report", "Kiosk"])
        .succeeds()
        .prints("no test uses `tab` after `tab.charge(levy)` (line 29) in `tab.refund(rebate)` (line 33)");
    with_state(&["explain", "Kiosk.java:33"])
        .succeeds()
        .prints("--- tab is changed here")
        .prints("change tab at 29");
    with_state(&["graph", "Kiosk.serve"]).succeeds().prints("use tab ← 19 ✗ 23 ✓ 29 ✗");
    with_state(&["report", "--format", "sarif"])
        .succeeds()
        .prints("no test uses `tab` after `tab.charge(levy)` (line 29) in `tab.refund(rebate)` (line 33)");
    with_state(&["report", "--format", "html"]).succeeds();
    with_state(&["check", "--min", "method:all-defs=100"]).exits(3).prints("Kiosk.serve(Guest)");

    let report = json(&sandbox, &["report", "--scope", "state"]);
    let unused = items(&method(&report, "serve")["unused"])
        .map(|unused| json!([unused["variable"], unused["def"]["line"], unused["anomaly"]]));
    assert_eq!(
        (&report["scope"], unused.collect()),
        (&json!("state"), json!([["tab", 33, null], ["guest", 39, null]]))
    );
}

#[test]
fn method_scope_is_the_same_with_and_without_the_others() {
    let sandbox = project("snack-bar");
    sandbox.measure(&["kiosk.Kiosk", "3"]).succeeds();
    let plain = sandbox.report();
    measure(&sandbox, &STATE, &["kiosk.Kiosk", "3"]).succeeds();
    assert_eq!(sandbox.report(), plain);
}

#[test]
fn a_scope_that_was_not_recorded_is_refused_or_warned_of() {
    let sandbox = project("snack-bar");
    sandbox.measure(&["kiosk.Kiosk", "6"]).succeeds();
    sandbox.ducat(&["report", "--scope", "state"]).exits(2).says("ducat run --scope state");
    sandbox.ducat(&["check", "--min", "all-du-paths=50"]).exits(2).says("ducat run --scope path");
    measure(&sandbox, &["--append", "--scope", "state"], &["kiosk.Kiosk", "1"]).succeeds();
    sandbox
        .ducat(&["report", "--scope", "state"])
        .succeeds()
        .says("some runs were made without --scope state");
}

#[test]
fn shards_merge_and_a_report_needs_no_classes() {
    let sandbox = project("snack-bar");
    for (data, cases) in [("one", "2"), ("two", "6")] {
        measure(&sandbox, &["--scope", "state", "--data", data], &["kiosk.Kiosk", cases]).succeeds();
    }
    std::fs::remove_dir_all(sandbox.path("classes")).unwrap();
    sandbox.ducat(&["merge", "one", "two"]).succeeds();
    assert_eq!(all_defs(&sandbox, &STATE), (16, 16));
    assert_eq!(json(&sandbox, &["report", "--scope", "state"])["warnings"], json!([]));
}

#[test]
fn shards_that_disagree_about_an_effect_are_not_mixed() {
    let sandbox = project("snack-bar");
    measure(&sandbox, &["--scope", "state", "--data", "one"], &["kiosk.Kiosk", "1"]).succeeds();
    sandbox.write("ducat.toml", "[effects]\n'Tab.seal' = 'reads'");
    measure(&sandbox, &["--scope", "state", "--data", "two"], &["kiosk.Kiosk", "1"]).succeeds();
    let all_uses = |data| count(&json(&sandbox, &["report", "--scope", "state", "--data", data]), "all-uses");
    let alone = ["one", "two"].map(all_uses);
    sandbox.ducat(&["merge", "one", "two"]).succeeds();
    sandbox.ducat(&["report", "--scope", "state"]).succeeds().says("kiosk.Kiosk had other effects");
    assert!(alone[0] != alone[1] && alone.contains(&all_uses(".ducat")));
}

#[test]
fn classes_can_be_rewritten_ahead_of_time_or_listed_without_a_run() {
    let sandbox = project("snack-bar");
    assert_eq!(
        count(method(&json(&sandbox, &["pairs", "classes", "--scope", "state"]), "serve"), "all-defs"),
        (0, 16)
    );
    let run = |scopes: &str| {
        sandbox.ducat(&["instrument", "classes", "--output", "out", "--scope", scopes]).succeeds();
        sandbox
            .run_java(&["--classes", "classes", "--scope", "state"], &["-cp", "out", "kiosk.Kiosk", "5"])
            .succeeds();
    };
    run("state");
    assert_eq!(all_defs(&sandbox, &STATE), (14, 16));
    // Flow scope has the agent start again from the originals, so they get every probe.
    run("method");
    assert_eq!(all_defs(&sandbox, &STATE), (14, 16));
}

#[test]
fn a_missing_library_reads_only_and_gives_one_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("src/Jar.java", "class Jar { int coins; void drop() { coins++; } }");
    sandbox.write("src/Lid.java", "class Lid { int turns; void turn() { turns++; } }");
    let save = "static Jar save(Jar jar, Lid lid) {\n jar.drop();\n lid.turn();\n return jar; }";
    sandbox.write(
        "src/Bank.java",
        format!("class Bank {{ {save} public static void main(String[] words) {{}} }}"),
    );
    sandbox.compile(&[]);
    for class in ["Jar.class", "Lid.class"] {
        sandbox.write(format!("library/{class}"), sandbox.read(&format!("classes/{class}")));
        std::fs::remove_file(sandbox.path(&format!("classes/{class}"))).unwrap();
    }
    let stderr = measure(&sandbox, &STATE, &["Bank"])
        .succeeds()
        .says("Jar (and 1 more) is not on the class path")
        .stderr;
    assert_eq!(stderr.matches("warning").count(), 1, "{stderr}");
    sandbox
        .ducat(&["report", "--scope", "state", "--all"])
        .succeeds()
        .prints("no test uses the argument `jar` in `return jar` (line 4)");
    assert_eq!(count(method(&json(&sandbox, &["report", "--scope", "state"]), "save"), "all-defs"), (0, 2));

    measure(&sandbox, &["--scope", "state", "--class-path", "library"], &["Bank"]).succeeds();
    let report = json(&sandbox, &["report", "--scope", "state"]);
    assert_eq!((count(method(&report, "save"), "all-defs"), &report["warnings"]), ((0, 3), &json!([])));

    // A later JVM takes the first one's result, and so misses nothing.
    let both = "java -cp classes:library Bank && java -cp classes Bank";
    sandbox.ducat(&["run", "--classes", "classes", "--scope", "state", "--", "sh", "-c", both]).succeeds();
    assert_eq!(json(&sandbox, &["report", "--scope", "state"]), report);
}

#[test]
fn a_jvm_that_ducat_does_not_start_records_it_too() {
    let sandbox = project("snack-bar");
    let option = sandbox.ducat(&["agent", "--classes", "classes", "--scope", "state"]).succeeds().stdout;
    sandbox.tool("java").args([option.trim(), "-cp", "classes", "kiosk.Kiosk", "5"]).run().succeeds();
    assert_eq!(all_defs(&sandbox, &STATE), (14, 16));
}
