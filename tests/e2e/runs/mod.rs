//! A run is complete only if nothing cut it short, it costs the user no file, and every JVM still starts.

mod archives;
mod cleaning;
mod endings;
mod foreign_files;
mod partial;
mod users;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::support::{Outcome, Report, Sandbox};

/// Each argument calls the method of its name, or waits for a line of input.
const STEPS: &str = "public class Steps {
    static void first() { System.out.println(\"first ran\"); }
    static void second() { System.out.println(\"second ran\"); }
    public static void main(String[] words) throws Exception {
        for (String word : words) {
            if (word.equals(\"first\")) first();
            else if (word.equals(\"second\")) second();
            else if (word.equals(\"wait\")) { System.out.println(\"waiting\"); System.in.read(); }
            else { new java.io.File(word).createNewFile(); Thread.sleep(600_000); }
        }
    }
}";

/// For a script: starts `Steps`.
const STEPS_JVM: &str = "java -XX:TieredStopAtLevel=1 -cp classes Steps";

/// For a script: waits until `Steps` has got to the argument `ready`, after which it sleeps.
const AWAIT_READY: &str = "until [ -e ready ]; do sleep 0.05; done";

fn steps() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("src/Steps.java", STEPS).compile(&["--release", "8", "-Xlint:-options"]);
    sandbox
}

/// With a stored run in which both methods ran.
fn with_whole_run() -> Sandbox {
    let sandbox = steps();
    sandbox.measure(&["Steps", "first", "second"]).succeeds();
    sandbox
}

fn script_command(sandbox: &Sandbox, options: &[&str], script: &str) -> Command {
    let mut command = sandbox.ducat_command(&["run", "--classes", "classes"]);
    command.args(options).args(["--", "sh", "-c", script]);
    command
}

fn run_script(sandbox: &Sandbox, options: &[&str], script: &str) -> Outcome {
    crate::support::Run::run(&mut script_command(sandbox, options, script))
}

/// Gives the process once `Steps` waits for input.
fn start_waiting(command: &mut Command) -> Child {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    assert!(BufReader::new(child.stdout.as_mut().unwrap()).lines().any(|line| line.unwrap() == "waiting"));
    child
}

/// Whether the run is complete, and which of the two methods ran.
#[track_caller]
fn state(report: &Report) -> (bool, Vec<&'static str>) {
    let has_run = |name: &&str| report.method("Steps", name).totals["line"].covered > 0;
    (report.complete, ["first", "second"].into_iter().filter(has_run).collect())
}

#[track_caller]
fn assert_whole_run_is_previous(sandbox: &Sandbox) {
    assert_eq!(state(&sandbox.report_with(&["--data", ".ducat/previous"])), (true, vec!["first", "second"]));
}

/// The latest run has only `first`, fails a gate that its figures would pass, and has left the whole run in place.
#[track_caller]
fn assert_incomplete(sandbox: &Sandbox, reason: &str) {
    assert_eq!(state(&sandbox.report()), (false, vec!["first"]));
    sandbox.ducat(&["check", "--min", "line=1"]).exits(3).prints(reason);
    assert_whole_run_is_previous(sandbox);
}
