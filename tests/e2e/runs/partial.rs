//! A run of a few tests does not cost the data of the whole suite.

use super::*;

const REPLACED: &str = "replaced the data of a whole suite";

#[test]
fn a_smaller_run_keeps_the_suite_until_that_runs_again() {
    let sandbox = with_whole_run();
    sandbox.measure(&["Steps", "first"]).succeeds().says(REPLACED).says("--data .ducat/previous");
    assert_eq!(state(&sandbox.report()), (true, vec!["first"]));
    assert_whole_run_is_previous(&sandbox);

    assert!(!sandbox.measure(&["Steps", "first"]).succeeds().stderr.contains(REPLACED));
    assert_whole_run_is_previous(&sandbox);

    assert!(!sandbox.measure(&["Steps", "second", "first"]).succeeds().stderr.contains(REPLACED));
    assert!(!sandbox.path(".ducat/previous/coverage.bin").exists());
}

#[test]
fn a_run_that_is_appended_or_whose_classes_were_deleted_replaces_no_suite() {
    let sandbox = steps();
    let other = "public class Other { public static void main(String[] a) { for (String s : a) if (s != null) Steps.first(); } }";
    sandbox.write("src/Other.java", other).compile(&[]);
    run_script(&sandbox, &[], &format!("{STEPS_JVM} first second; java -cp classes Other a")).succeeds();
    let appended = run_script(&sandbox, &["--append"], &format!("{STEPS_JVM} first")).succeeds();
    std::fs::remove_file(sandbox.path("classes/Other.class")).unwrap();
    let smaller = sandbox.measure(&["Steps", "first", "second"]).succeeds();
    assert!(!appended.stderr.contains(REPLACED) && !smaller.stderr.contains(REPLACED));
    assert!(!sandbox.path(".ducat/previous").exists());
}
