//! The data folder may be one that holds the user's own files.

use super::*;
use crate::support::Run;

const OWN: &str = "the user's own\n";

#[test]
fn no_command_changes_a_file_that_ducat_did_not_make() {
    let sandbox = steps();
    let files = [
        "agent/Agent.java",
        "agent/notes.journal",
        "agent/key.ring",
        "selected",
        "run.lock",
        ".gitignore",
        ".tmpAbC123",
        "runs/ducat-notes/first.txt",
        "runs/1.log",
        "previous/release.txt",
    ];
    for file in files {
        sandbox.write(file, OWN);
    }
    let option = sandbox.ducat(&["agent", "--data", ".", "--classes", "classes"]).succeeds().stdout;
    sandbox.tool("java").args([option.trim(), "-cp", "classes", "Steps", "second"]).run().succeeds();
    assert_eq!(state(&sandbox.report_with(&["--data", "."])), (true, vec!["second"]));

    for (ending, code) in [("", 0), ("; exit 130", 130), ("", 0)] {
        let run = run_script(&sandbox, &["--data", "."], &format!("{STEPS_JVM} first{ending}")).exits(code);
        assert!(!run.stderr.contains("ducat select"), "{}", run.stderr);
    }
    assert_eq!(state(&sandbox.report_with(&["--data", "."])), (true, vec!["first"]));
    for file in files {
        assert_eq!(sandbox.read(file), OWN.as_bytes(), "{file}");
    }
}

#[test]
fn a_file_that_has_one_of_ducats_names_stops_the_run_before_it_starts() {
    let sandbox = steps();
    sandbox.write("shared/coverage.bin", OWN);
    let run = run_script(&sandbox, &["--data", "shared"], "touch started");
    run.exits(2).says("ducat did not make").says("shared/coverage.bin,");
    assert!(!sandbox.path("started").exists());
    assert_eq!(sandbox.read("shared/coverage.bin"), OWN.as_bytes());
}
