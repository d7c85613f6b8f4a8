//! The ways in which bytecode coverage tools go wrong, each with the right behaviour.

mod archives;
mod behaviour;
mod checked_jni;
mod class_files;
mod data;
mod large_methods;
mod loaders;
mod loops;
mod outputs;
mod redefinition;
mod shortages;
#[cfg(target_os = "linux")]
mod stacks;

use crate::support::{Jdk, Outcome, Report, Run, Sandbox, path_list};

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

/// The options of `ducat run` for its cheapest probes, and for all of them at once. The class under study is `A`.
const FEWEST_AND_MOST_PROBES: [&[&str]; 2] = [
    &["--classes", "classes"],
    &["--classes", "classes", "--scope", "state,path,class,relation,context", "--per-test", "--states", "A"],
];

/// A sandbox with `A` in `classes`, and `Main`, which is not the project's, in `tests`.
fn with_main(class: &str, main: &str) -> Sandbox {
    with_main_on(&Jdk::default(), class, main)
}

fn with_main_on(jdk: &Jdk, class: &str, main: &str) -> Sandbox {
    let sandbox = Sandbox::new().on(jdk);
    sandbox.write("src/A.java", class).write("src/Main.java", main).compile(&[]);
    sandbox.write("tests/Main.class", sandbox.read("classes/Main.class"));
    std::fs::remove_file(sandbox.path("classes/Main.class")).unwrap();
    sandbox
}

fn with_tests() -> String {
    path_list(&["classes".into(), "tests".into()])
}
