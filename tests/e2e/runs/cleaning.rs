//! A data folder in a build's output, and a command that deletes that output.

use super::*;
use crate::support::Run;

const DATA: [&str; 2] = ["--data", "build/ducat"];

#[test]
fn what_ran_before_and_after_a_clean_is_kept() {
    for data in ["build/ducat", "target", "generated/reports/ducat"] {
        let sandbox = steps();
        let script = format!("{STEPS_JVM} first; rm -rf build target generated; {STEPS_JVM} second");
        run_script(&sandbox, &["--data", data], &script).succeeds();
        assert_eq!(state(&sandbox.report_with(&["--data", data])), (true, vec!["first", "second"]));
        assert_eq!(sandbox.read(&format!("{data}/.gitignore")), b"*\n");
    }
}

#[test]
fn earlier_data_outlives_a_clean_in_the_command_but_no_other() {
    let sandbox = steps();
    let option = sandbox.ducat(&["agent", DATA[0], DATA[1], "--classes", "classes"]).succeeds().stdout;
    run_script(&sandbox, &DATA, &format!("{STEPS_JVM} first")).succeeds();
    run_script(&sandbox, &[DATA[0], DATA[1], "--append"], &format!("rm -rf build; {STEPS_JVM} second"))
        .succeeds();
    let both = (true, vec!["first", "second"]);
    assert_eq!(state(&sandbox.report_with(&DATA)), both);

    run_script(&sandbox, &DATA, "rm -rf build; false").exits(1);
    assert_eq!(state(&sandbox.report_with(&DATA)), both);
    for _ in 0..2 {
        run_script(&sandbox, &DATA, &format!("rm -rf build; {STEPS_JVM} first; exit 130")).exits(130);
        assert_eq!(state(&sandbox.report_with(&["--data", "build/ducat/previous"])), both);
    }
    assert!(sandbox.path("build/ducat/agent/settings.bin").exists() && option.contains("build/ducat/agent"));

    std::fs::remove_dir_all(sandbox.path("build")).unwrap();
    sandbox.ducat(&["report", DATA[0], DATA[1]]).exits(2).says("there is no coverage data");
}

#[test]
fn a_run_that_is_killed_after_a_clean_loses_nothing() {
    let sandbox = steps();
    run_script(&sandbox, &DATA, &format!("{STEPS_JVM} first second")).succeeds();
    run_script(&sandbox, &DATA, &format!("rm -rf build; {STEPS_JVM} first; kill -KILL $PPID")).exits(137);
    assert_eq!(state(&sandbox.report_with(&DATA)), (false, vec!["first"]));
    assert_eq!(
        state(&sandbox.report_with(&["--data", "build/ducat/previous"])),
        (true, vec!["first", "second"])
    );
    run_script(&sandbox, &DATA, &format!("{STEPS_JVM} second")).succeeds();
    assert_eq!(state(&sandbox.report_with(&DATA)), (true, vec!["second"]));
}

#[test]
fn the_deletion_of_any_other_data_folder_is_named() {
    let sandbox = steps();
    let mut command = script_command(&sandbox, &[], &format!("rm -rf .ducat; {STEPS_JVM} first"));
    command
        .run()
        .exits(4)
        .prints("first ran")
        .says(".ducat/runs/")
        .says("were deleted while the command ran");
}
