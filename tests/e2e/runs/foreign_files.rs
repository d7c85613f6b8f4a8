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
    files.iter().for_each(|file| _ = sandbox.write(file, OWN));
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
    for file in ["coverage.bin", "previous/coverage.bin", "previous", "runs"] {
        let sandbox = steps();
        sandbox.write(format!("shared/{file}"), OWN);
        let run = run_script(&sandbox, &["--data", "shared"], "touch started");
        run.exits(2).says("ducat did not make").says(&format!("shared/{file},"));
        assert!(!sandbox.path("started").exists());
        assert_eq!(sandbox.read(&format!("shared/{file}")), OWN.as_bytes());
    }
    let sandbox = steps();
    sandbox.write("agent/settings.bin", OWN);
    sandbox.ducat(&["agent", "--data", ".", "--classes", "classes"]).exits(2).says("ducat did not make");
    assert_eq!(sandbox.read("agent/settings.bin"), OWN.as_bytes());
}

#[test]
fn a_selection_never_takes_the_place_of_the_users_file() {
    let sandbox = Sandbox::new();
    let store = ducat_collector::Store::at(sandbox.write("selected", "mine").folder.clone());
    assert!(store.selection().is_none() && store.note_selection(Some(&["a.ATest"])).is_err());
    store.note_selection(None).unwrap();
    assert_eq!(sandbox.read("selected"), b"mine");
}

#[test]
fn what_an_earlier_ducat_has_left_is_recognised_and_removed() {
    let sandbox = with_whole_run();
    let start = &sandbox.read(".ducat/coverage.bin")[..40];
    let drafts = [".ducat/.tmpAbC123", ".ducat/.tmp-ducat-draft-AbC123", ".ducat/previous/.tmpAbC123"];
    drafts.iter().for_each(|draft| _ = sandbox.write(draft, start));
    sandbox.write(".ducat/selected", "a.ATest\na.BTest");
    assert_eq!(
        ducat_collector::Store::at(sandbox.path(".ducat")).selection().unwrap(),
        ["a.ATest", "a.BTest"]
    );
    sandbox.measure(&["Steps", "first", "second"]).succeeds();
    for file in drafts.iter().chain(&[".ducat/selected"]) {
        assert!(!sandbox.path(file).exists(), "{file}");
    }
}
