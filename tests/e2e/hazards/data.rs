//! Whatever stops a run, the last complete data survives, what is intact is read, and the report says so.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use super::{pairs_of, program};
use crate::support::{Report, Run, Sandbox, till};

/// A sandbox with a complete run in which every branch of `price` is covered.
fn with_complete_run() -> (Sandbox, Report) {
    let sandbox = till();
    sandbox.measure(&["shop.Till", "1", "9"]).succeeds();
    let report = sandbox.report();
    (sandbox, report)
}

/// A run that has priced 9 and waits for input.
fn waiting_run(sandbox: &Sandbox) -> Child {
    let mut run = sandbox.measure_command(&["shop.Till", "9", "-"]);
    let mut run = run.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    assert!(BufReader::new(run.stdout.as_mut().unwrap()).lines().any(|line| line.unwrap() == "72"));
    run
}

#[track_caller]
fn assert_incomplete(sandbox: &Sandbox, reason: &str) {
    sandbox.ducat(&["report"]).succeeds().says("the run is incomplete").says(reason);
    let report = sandbox.report();
    assert_eq!((report.complete, pairs_of(&report, "shop.Till", "price")), (false, (4, 7)));
}

#[test]
fn an_interrupt_keeps_what_ran_and_the_last_complete_run() {
    let (sandbox, complete) = with_complete_run();
    for (signal, code) in [("-TERM", 143), ("-INT", 130)] {
        let mut run = waiting_run(&sandbox);
        let _input = run.stdin.take();
        Command::new("sh").args(["-c", &format!("kill {signal} {}", run.id())]).run().succeeds();
        assert_eq!(run.wait().unwrap().code(), Some(code));
        assert_incomplete(&sandbox, "add --data .ducat/previous");
        assert_eq!(sandbox.report_with(&["--data", ".ducat/previous"]), complete);
    }
    sandbox.measure(&["shop.Till", "1", "9"]).succeeds();
    assert!(sandbox.report().complete && !sandbox.path(".ducat/previous/coverage.bin").exists());
}

#[test]
fn a_run_whose_ducat_was_killed_is_read_from_its_session() {
    let (sandbox, complete) = with_complete_run();
    let mut run = waiting_run(&sandbox);
    let _input = run.stdin.take();
    run.kill().unwrap();
    run.wait().unwrap();
    assert_incomplete(&sandbox, "ducat was stopped");
    assert_eq!(sandbox.report_with(&["--data", ".ducat/previous"]), complete);
}

#[test]
fn a_second_run_in_one_folder_is_refused_and_harms_nothing() {
    let (sandbox, complete) = with_complete_run();
    let mut first = waiting_run(&sandbox);
    sandbox.measure(&["shop.Till", "1"]).exits(2).says("another ducat run is using").says("--data");
    assert_eq!(sandbox.report(), complete);
    std::io::Write::write_all(&mut first.stdin.take().unwrap(), b"9\n").unwrap();
    assert!(first.wait().unwrap().success());
    assert_eq!(pairs_of(&sandbox.report(), "shop.Till", "price"), (4, 7));
}

#[test]
fn a_jvm_that_ends_without_notice_loses_nothing() {
    let sandbox = program(
        "class A { public static void main(String[] a) {\nlong[] all = new long[1 << 28 + a.length];\n} }",
    );
    sandbox
        .measure(&["-Xmx16m", "-XX:+ExitOnOutOfMemoryError", "A"])
        .exits(3)
        .says("a JVM was killed or crashed");
    assert_eq!(sandbox.report().method("A", "main").lines.missed, [3]);
    assert_eq!(pairs_of(&sandbox.report(), "A", "main"), (1, 1));
}

/// `ulimit -f` makes writes fail as a full disk does. The JVM ignores the signal that comes with it.
fn run_with_room_for(sandbox: &Sandbox, blocks: u32, main: &str) -> crate::support::Outcome {
    let script = format!("ulimit -f {blocks}; java -XX:-UsePerfData -cp classes {main}");
    sandbox.ducat(&["run", "--classes", "classes", "--", "sh", "-c", &script])
}

#[test]
fn a_disk_that_is_full_from_the_start_leaves_the_program_and_the_old_data_alone() {
    let (sandbox, complete) = with_complete_run();
    run_with_room_for(&sandbox, 1, "shop.Till 9").exits(4).prints("72").says("cannot record into");
    assert_eq!(sandbox.report(), complete);
}

#[test]
fn a_disk_that_fills_up_keeps_what_was_written() {
    let (sandbox, complete) = with_complete_run();
    let constants: String =
        (0..9).map(|n| format!("String s{n} = \"{}\";", n.to_string().repeat(60_000))).collect();
    let source = format!("class Large {{ {constants} }}
        class A {{ public static void main(String[] a) {{ shop.Till.main(a); new Large(); System.out.println(\"end\"); }} }}");
    sandbox.write("src/A.java", source).compile(&[]);
    run_with_room_for(&sandbox, 400, "A 9").succeeds().prints("end");
    assert_incomplete(&sandbox, "Is the disk full?");
    assert_eq!(sandbox.report_with(&["--data", ".ducat/previous"]), complete);
}

#[test]
fn a_cut_or_damaged_file_gives_what_is_intact() {
    let sandbox = till();
    sandbox.measure(&["shop.Till", "9"]).succeeds();
    let intact = sandbox.read(".ducat/coverage.bin");
    let mut damaged = intact.clone();
    damaged[intact.windows(11).position(|bytes| bytes == b"shop/Refund").unwrap()] ^= 1;
    for bytes in [&intact[..intact.len() - 3], &damaged] {
        assert_incomplete(sandbox.write(".ducat/coverage.bin", bytes), "cut short or damaged");
    }
    sandbox
        .write(".ducat/coverage.bin", "")
        .ducat(&["report"])
        .exits(2)
        .says("cut short or damaged")
        .says("Measure again");
    sandbox
        .write(".ducat/coverage.bin", b"ducat\0\x63\0")
        .ducat(&["report"])
        .exits(2)
        .says("needs a newer ducat");
}
