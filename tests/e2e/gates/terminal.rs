//! The text report, colours, pipes and completions.

use super::measured_till;
use crate::support::{Run, Sandbox};

#[test]
fn the_report_says_which_branch_was_missed() {
    let report = measured_till().ducat(&["report", "--all"]).succeeds();
    let report = report.prints("    branch: `count > 5` (line 11) is never true\n");
    assert!(!report.stdout.contains("`count > 5` (line 11) is never false"));
}

#[test]
fn colours_add_nothing_and_stay_out_of_pipes_and_files() {
    let sandbox = measured_till();
    let forced = |arguments: &[&str], no_color: &str| {
        let mut command = sandbox.ducat_command(arguments);
        command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).run().succeeds().stdout
    };
    let plain = sandbox.ducat(&["report"]).succeeds();
    assert_eq!((plain.stdout.contains('\x1b'), plain.stderr.as_str()), (false, ""));
    let coloured = forced(&["report"], "");
    assert!(coloured.contains("\x1b[31m"));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain.stdout);
    assert_eq!(forced(&["report"], "1"), plain.stdout);
    forced(&["report", "--output", "report.txt"], "");
    assert_eq!(sandbox.read("report.txt"), plain.stdout.as_bytes());
}

#[test]
fn a_closed_pipe_is_no_error_and_hides_no_failed_gate() {
    let sandbox = measured_till();
    let cases: [(&[&str], i32); 3] =
        [(&["report"], 0), (&["completions", "zsh"], 0), (&["check", "--min", "line=100"], 3)];
    for (arguments, code) in cases {
        let (_, writer) = std::io::pipe().unwrap();
        assert_eq!(sandbox.ducat_command(arguments).stdout(writer).run().exits(code).stderr, "");
    }
}

#[test]
fn bash_completes_commands_and_formats() {
    let sandbox = Sandbox::new();
    let script = sandbox.write("ducat.toml", "broken").ducat(&["completions", "bash"]).succeeds().stdout;
    let ask = "COMP_WORDS=(ducat graph --format s); COMP_CWORD=3; _ducat ducat s --format; echo $COMPREPLY";
    sandbox.write("complete.sh", script + ask);
    let mut bash = std::process::Command::new("bash");
    assert_eq!(bash.arg(sandbox.path("complete.sh")).run().succeeds().stdout, "svg\n");
}
