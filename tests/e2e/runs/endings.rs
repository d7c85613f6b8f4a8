//! Signals, JVMs that outlive the command, and data that goes missing.

use std::io::Write;
use std::process::{Child, Command};

use super::*;
use crate::support::{Jdk, Run};

fn signal(child: &Child, name: &str) {
    Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).run().succeeds();
}

#[test]
fn a_hangup_makes_the_run_incomplete() {
    let sandbox = with_whole_run();
    // The tests themselves may run under `nohup`.
    let mut command = sandbox.command("env");
    command.args(["--default-signal=HUP", env!("CARGO_BIN_EXE_ducat"), "run", "--classes", "classes", "--"]);
    let mut run = start_waiting(command.args(STEPS_JVM.split(' ')).args(["first", "wait", "second"]));
    let _input = run.stdin.take();
    signal(&run, "HUP");
    assert_eq!(run.wait().unwrap().code(), Some(129));
    assert_incomplete(&sandbox, "it was interrupted");
}

#[test]
fn a_signal_that_ends_nothing_leaves_the_run_complete() {
    let sandbox = steps();
    let mut command = sandbox.command("nohup");
    command.args([env!("CARGO_BIN_EXE_ducat"), "run", "--classes", "classes", "--"]);
    let mut run = start_waiting(command.args(STEPS_JVM.split(' ')).args(["first", "wait", "second"]));
    signal(&run, "HUP");
    signal(&run, "QUIT");
    run.stdin.take().unwrap().write_all(b"\n").unwrap();
    assert!(run.wait_with_output().unwrap().status.success());
    assert_eq!(state(&sandbox.report()), (true, vec!["first", "second"]));
}

#[test]
fn a_command_that_is_ended_between_its_jvms_is_incomplete() {
    let sandbox = with_whole_run();
    for (ending, code, reason) in [
        ("kill -USR1 $$", 138, "signal 10 ended the command"),
        ("sh -c 'kill -TERM $$'; exit $?", 143, "signal 15 ended the command"),
        ("timeout 0.01 sleep 600", 124, "the command timed out"),
    ] {
        run_script(&sandbox, &[], &format!("{STEPS_JVM} first; {ending}")).exits(code);
        assert_incomplete(&sandbox, reason);
    }
}

#[test]
fn a_command_that_fails_by_itself_is_complete() {
    let sandbox = steps();
    for code in [1, 255] {
        run_script(&sandbox, &[], &format!("{STEPS_JVM} first; exit {code}")).exits(code);
        assert_eq!(state(&sandbox.report()), (true, vec!["first"]));
    }
}

#[test]
fn a_jvm_that_a_watchdog_ends_is_incomplete_although_the_script_goes_on() {
    let sandbox = with_whole_run();
    // `timeout` takes this signal for the end of its time.
    let script =
        format!("timeout 600 {STEPS_JVM} first ready second & {AWAIT_READY}; kill -ALRM $!; wait; true");
    run_script(&sandbox, &[], &script).succeeds();
    assert_incomplete(&sandbox, "a signal ended a JVM early");
}

#[test]
fn a_test_runner_that_a_signal_ends_is_incomplete_however_it_was_started() {
    let sandbox = with_whole_run();
    sandbox.tool("jar").args(["cfe", "surefirebooter-1.jar", "Steps", "-C", "classes", "."]).run().succeeds();
    let script = format!("java -jar surefirebooter-1.jar first ready & {AWAIT_READY}; kill $!; wait; true");
    run_script(&sandbox, &[], &script).succeeds();
    assert_incomplete(&sandbox, "a signal ended a JVM early");
}

#[test]
fn a_signal_to_a_jvm_under_any_other_program_is_incomplete_if_the_command_fails() {
    let sandbox = with_whole_run();
    // This stands for Python or Node.js.
    sandbox.command("cp").args(["/bin/sh", "runner"]).run().succeeds();
    sandbox.write("jvm.sh", format!("echo $$ > id; exec {STEPS_JVM} first ready"));
    let script = format!("({AWAIT_READY}; kill $(cat id)) & sh jvm.sh || exit 1");
    sandbox.ducat(&["run", "--classes", "classes", "--", "./runner", "-c", &script]).exits(1);
    assert_incomplete(&sandbox, "a signal ended a JVM early");
}

#[test]
fn a_script_may_stop_its_server() {
    let sandbox = steps();
    run_script(&sandbox, &[], &format!("{STEPS_JVM} first ready & {AWAIT_READY}; kill $!; wait")).succeeds();
    assert_eq!(state(&sandbox.report()), (true, vec!["first"]));
}

fn destroy_children(jdk: &Jdk) {
    let sandbox = steps().on(jdk);
    let parent = "public class Parent { public static void main(String[] words) throws Exception {
        String java = System.getProperty(\"java.home\") + \"/bin/java\";
        for (String step : new String[] {\"first\", \"second\"}) {
            Process child = new ProcessBuilder(java, \"-cp\", \"classes\", \"Steps\", step, step + \".ready\").start();
            while (!new java.io.File(step + \".ready\").exists()) Thread.sleep(20);
            if (step.equals(\"first\")) child.destroyForcibly(); else child.destroy();
        }
    } }";
    sandbox.write("Parent.java", parent).javac().arg("Parent.java").run().succeeds();
    sandbox.run_java(&["--classes", "classes"], &["-cp", ".", "Parent"]).succeeds();
    assert_eq!(state(&sandbox.report()), (true, vec!["first", "second"]));
}

#[test]
fn a_test_may_destroy_its_children_and_need_not_wait_for_them() {
    destroy_children(&Jdk::default());
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn a_test_may_destroy_its_children_on_the_oldest_and_the_newest_java() {
    destroy_children(&Jdk::version(8));
    destroy_children(&Jdk::version(25));
}

#[test]
fn a_jvm_that_outlives_the_command_makes_the_run_incomplete() {
    let sandbox = with_whole_run();
    let script = format!("{STEPS_JVM} first ready second >/dev/null 2>&1 & echo $! >pid; {AWAIT_READY}");
    let run = run_script(&sandbox, &[], &script);
    sandbox.command("sh").args(["-c", "kill -KILL $(cat pid)"]).run().succeeds();
    run.succeeds();
    assert_incomplete(&sandbox, "still running when the command ended");
}

#[test]
fn a_build_tools_server_may_outlive_the_command() {
    let sandbox = steps();
    let server = "java -cp tool:classes xsbt.boot.Boot first ready --detach-stdio";
    let source =
        "package xsbt.boot; public class Boot { public static void main(String[] words) throws Exception {
        Class.forName(\"Steps\").getMethod(\"main\", String[].class).invoke(null, (Object) words); } }";
    sandbox.write("Boot.java", source).javac().args(["-d", "tool", "Boot.java"]).run().succeeds();
    let run = run_script(&sandbox, &[], &format!("{server} >/dev/null 2>&1 & echo $! >pid; {AWAIT_READY}"));
    sandbox.command("sh").args(["-c", "kill -KILL $(cat pid)"]).run().succeeds();
    run.succeeds();
    assert_eq!(state(&sandbox.report()), (true, vec!["first"]));
}

#[test]
fn a_lost_journal_makes_the_run_incomplete_and_costs_no_other_jvm_anything() {
    let sandbox = with_whole_run();
    for lost in ["*.journal", "*.journal .ducat/runs/*/*.ring"] {
        let script = format!("{STEPS_JVM} second; rm .ducat/runs/*/{lost}; {STEPS_JVM} first");
        run_script(&sandbox, &[], &script).succeeds();
        assert_incomplete(&sandbox, "were deleted while the command ran");
    }
    let script = format!("{STEPS_JVM} first; mkdir $(echo .ducat/runs/*)/00000000000000000001-1.journal");
    run_script(&sandbox, &[], &script).succeeds();
    assert_incomplete(&sandbox, "the data of a JVM cannot be read");
}

#[test]
fn a_jvm_that_cannot_record_makes_the_run_incomplete() {
    let sandbox = with_whole_run();
    let script = format!("{STEPS_JVM} first; ulimit -f 1; java -XX:-UsePerfData -cp classes Steps second");
    run_script(&sandbox, &[], &script).succeeds().prints("second ran");
    assert_incomplete(&sandbox, "a JVM could not record");
}

#[test]
fn a_signal_stops_the_storing_of_a_run() {
    let sandbox = with_whole_run();
    // ducat reads this file once the command has ended, and waits there for as long as it has no writer.
    let script = format!("{STEPS_JVM} first; mkfifo held; ln -f held $(echo .ducat/runs/*)/shared.bin");
    let mut run = script_command(&sandbox, &[], &script).stdout(Stdio::null()).spawn().unwrap();
    let opener = format!(
        "until [ -p held ]; do sleep 0.05; done; exec 3>held; kill {0}; tail --pid={0} -f /dev/null",
        run.id()
    );
    let mut writer = sandbox.command("sh").args(["-c", &opener]).spawn().unwrap();
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&run.wait().unwrap()), Some(15));
    writer.wait().unwrap();
    sandbox.command("sh").args(["-c", "rm .ducat/runs/*/shared.bin"]).run().succeeds();
    assert_incomplete(&sandbox, "ducat was stopped");
}
