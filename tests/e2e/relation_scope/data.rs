//! Relation scope with `--append`, `merge` and `agent`, and in data that lacks it or was cut short.

use std::fs;

use super::{RELATION, class_path, edges, json, met, studio, visit};
use crate::support::{Run, Sandbox, jar_of, path_list};

#[test]
fn merged_and_appended_runs_add_up_and_need_no_classes() {
    let sandbox = studio();
    visit(&sandbox, &RELATION, &["circle"]).succeeds();
    visit(&sandbox, &["--scope", "relation", "--append"], &["star"]).succeeds();
    let appended = edges(&sandbox, &[]);
    assert_eq!(met(&appended, "measure"), ["Circle", "Star"]);

    visit(&sandbox, &["--scope", "relation", "--data", "one"], &["circle"]).succeeds();
    visit(&sandbox, &["--scope", "relation", "--data", "two"], &["star"]).succeeds();
    fs::remove_dir_all(sandbox.path("classes")).unwrap();
    let merge = sandbox.ducat(&["merge", "two", "one", "two", "--data", "both"]).succeeds();
    assert!(!merge.stderr.contains("made without"));
    assert_eq!(edges(&sandbox, &["--data", "both"]), appended);
}

#[test]
#[cfg(unix)]
fn a_killed_jvm_keeps_what_it_met() {
    let sandbox = studio();
    visit(&sandbox, &RELATION, &["circle", "star", "die", "square"]).exits(137);
    assert_eq!(met(&edges(&sandbox, &[]), "measure"), ["Circle", "Star"]);
}

#[test]
fn data_without_the_scope_is_refused_or_warned_of() {
    let sandbox = studio();
    visit(&sandbox, &[], &["circle"]).succeeds();
    sandbox.ducat(&["report", "--scope", "relation"]).exits(2).says("ducat run --scope relation");
    sandbox.ducat(&["check", "--min", "all-relations=1"]).exits(2).says("ducat run --scope relation");
    visit(&sandbox, &["--scope", "relation", "--append"], &["star"]).succeeds();
    let report = sandbox.ducat(&["report", "--scope", "relation"]);
    report.succeeds().says("some runs were made without --scope relation");
    assert_eq!(met(&edges(&sandbox, &[]), "measure"), ["Star"]);
}

#[test]
fn the_agent_option_records_it_also_for_classes_that_were_instrumented_ahead() {
    let sandbox = studio();
    sandbox.ducat(&["instrument", "classes", "--output", "out"]).succeeds();
    let option = sandbox.ducat(&["agent", "--classes", "classes", "--scope", "relation"]).succeeds().stdout;
    for (class_path, kind) in [(class_path(), "circle"), (path_list(&["out".into(), "tests".into()]), "star")]
    {
        sandbox.tool("java").args([option.trim(), "-cp", &class_path, "art.Visit", kind]).run().succeeds();
    }
    assert_eq!(met(&edges(&sandbox, &[]), "measure"), ["Circle", "Star"]);
}

/// Surefire and Gradle name the libraries in a jar of their own, which they delete.
#[test]
fn any_run_records_its_class_path_for_the_analysis() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "src/lib/Box.java",
        "package lib; public class Box { public static Object same(Object it) { return it; } }",
    );
    sandbox.write(
        "src/A.java",
        "public class A { public static void main(String[] a) { lib.Box.same(new A()).hashCode(); } }",
    );
    sandbox
        .compile(&[])
        .write("box.jar", jar_of(&[("lib/Box.class", &sandbox.read("classes/lib/Box.class"))]));
    fs::remove_dir_all(sandbox.path("classes/lib")).unwrap();
    let warnings = || json(&sandbox, &["pairs", "classes"])["warnings"].to_string();
    assert!(warnings().contains("lib.Box"), "{}", warnings());

    let manifest = b"Main-Class: A\nClass-Path: classes/ box.jar\n";
    sandbox.write("booter.jar", jar_of(&[("META-INF/MANIFEST.MF", manifest)]));
    sandbox.run_java(&["--classes", "classes"], &["-jar", "booter.jar"]).succeeds();
    fs::remove_file(sandbox.path("booter.jar")).unwrap();
    assert_eq!(warnings(), "[]");
}
