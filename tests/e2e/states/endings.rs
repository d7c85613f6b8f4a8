//! What the explorer leaves behind, however it ends.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Lines};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use super::of_source;
use crate::support::{Run, Sandbox};

/// Its methods start a process that holds a pipe open, and then `end`.
fn siren(methods: usize, end: &str) -> Sandbox {
    let methods = String::from_iter(
        (0..methods).map(|number| format!("public void wail{number}() throws Exception {{ wail(); }}")),
    );
    let source = format!(
        r#"public class Siren {{
            {methods}
            private void wail() throws Exception {{
                String script = "exec 3<>\"$PIPE\"; echo started >&3; echo; sleep 120; echo survived >&3";
                new ProcessBuilder("sh", "-c", script).start().getInputStream().read();
                {end}
            }}
        }}"#
    );
    let sandbox = of_source("Siren", &source);
    sandbox.command("mkfifo").arg("pipe").run().succeeds();
    fs::create_dir(sandbox.path("temporary")).unwrap();
    sandbox
}

/// Returns once the class has started a process. The lines end when no such process is left.
fn start(sandbox: &Sandbox, command: &[&str]) -> (Child, Lines<BufReader<File>>) {
    // Under `nohup`, the tests would pass their own deafness to SIGHUP on.
    let mut ducat = sandbox.command("env");
    ducat.args(["--default-signal=HUP", env!("CARGO_BIN_EXE_ducat")]).args(command);
    ducat.args(["Siren", "--seconds", "300"]).stdout(Stdio::null());
    ducat.env("PIPE", sandbox.path("pipe")).env("TMPDIR", sandbox.path("temporary"));
    // As its stdin, ducat holds the pipe open for as long as it runs.
    let held = File::options().read(true).write(true).open(sandbox.path("pipe")).unwrap();
    let mut lines = BufReader::new(File::open(sandbox.path("pipe")).unwrap()).lines();
    let running = ducat.stdin(held).spawn().unwrap();
    drop(ducat);
    assert_eq!(lines.next().unwrap().unwrap(), "started");
    (running, lines)
}

#[track_caller]
fn assert_nothing_is_left(sandbox: &Sandbox, lines: Lines<BufReader<File>>) {
    assert!(lines.map(Result::unwrap).all(|line| line == "started"));
    assert_eq!(fs::read_dir(sandbox.path("temporary")).unwrap().count(), 0);
}

#[test]
fn a_process_that_the_class_starts_ends_with_the_explorer() {
    for end in ["", "System.exit(1);"] {
        let sandbox = siren(1, end);
        let (mut ducat, lines) = start(&sandbox, &["states", "--explore"]);
        assert!(ducat.wait().unwrap().success());
        assert_nothing_is_left(&sandbox, lines);
    }
}

#[test]
fn a_signal_leaves_no_process_no_scratch_folder_and_no_tests() {
    // Cutting all these off would take minutes.
    let sandbox = siren(100, "Thread.sleep(Long.MAX_VALUE);");
    let states = &["states", "--explore"][..];
    let generate = &["generate"][..];
    for (command, signal) in [(states, 1), (states, 2), (generate, 3), (generate, 15)] {
        let (mut ducat, lines) = start(&sandbox, command);
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", ducat.id())]).run().succeeds();
        assert_eq!(ducat.wait().unwrap().signal(), Some(signal));
        assert_nothing_is_left(&sandbox, lines);
    }
    assert!(!sandbox.path("src/test").exists());
}
