//! The ways in which bytecode coverage tools go wrong, each with the right behaviour.

mod archives;
mod behaviour;
mod class_files;
mod data;
mod large_methods;
mod loaders;
mod loops;

use crate::support::{Outcome, Report, Run, Sandbox};

/// A sandbox with one compiled source file, whose main class is `A`.
fn program(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("src/A.java", source).compile(&[]);
    sandbox
}

/// Runs `java -cp classes ARGUMENTS` without and with ducat, and checks that it ends and prints alike.
#[track_caller]
fn unchanged(sandbox: &Sandbox, arguments: &[&str]) -> (Outcome, Report) {
    let plain = sandbox.tool("java").args(["-cp", "classes"]).args(arguments).run().succeeds();
    let measured = sandbox.measure(arguments).succeeds();
    assert_eq!(measured.stdout, plain.stdout);
    (measured, sandbox.report())
}

/// A method's covered and total pairs.
#[track_caller]
fn pairs_of(report: &Report, class: &str, method: &str) -> (u64, u64) {
    let count = &report.method(class, method).totals["all-uses"];
    (count.covered, count.total)
}
