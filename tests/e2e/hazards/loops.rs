//! Simple loops go on in a copy without probes, which must act and count as the original does.

use super::{program, unchanged};
use crate::support::tracer::{self, Observed};
use crate::support::{Run, Sandbox, maven, repository};

const SOURCE: &str = "tests/projects/harmless/Circuits.java";

fn check_circuits(sandbox: &Sandbox) {
    let (outcome, report) = unchanged(sandbox, &["Circuits"]);
    outcome.prints("because \"row\" is null").prints("Circuits.partlyGuarded(Circuits.java:34)");
    tracer::java(sandbox, "method", "traces").args(["-cp", "classes", "Circuits"]).run().succeeds();
    assert_eq!(tracer::disagreements(&report, &Observed::by_tracer(&sandbox.path("traces"))), [""; 0]);
}

#[test]
fn javacs_loops_throw_and_cover_the_same_in_their_copies() {
    let sandbox = Sandbox::new();
    check_circuits(
        sandbox.write("src/Circuits.java", std::fs::read(repository(SOURCE)).unwrap()).compile(&[]),
    );
}

#[test]
fn so_do_loops_that_test_at_the_bottom_with_and_without_frames() {
    for release in ["-1.5", "-1.8"] {
        let sandbox = Sandbox::new();
        let mut ecj = sandbox.tool("java");
        ecj.arg("-jar").arg(maven::jar("org.eclipse.jdt:ecj:3.33.0"));
        ecj.args([release, "-g", "-d", "classes"]).arg(repository(SOURCE)).run().succeeds();
        check_circuits(&sandbox);
    }
}

#[test]
fn the_copy_has_no_probe() {
    let sandbox = program(
        "class A { static void f(int[] a, int n) { for (int i = 0; i < n; i++) a[i] ^= a[i + 1]; } }",
    );
    sandbox.ducat(&["instrument", "classes", "--output", "out"]).succeeds();
    let listing = sandbox.tool("javap").args(["-c", "out/A.class"]).run().succeeds().stdout;
    let bodies = listing.split(": goto").filter(|stretch| stretch.contains("ixor"));
    assert_eq!(bodies.map(|body| body.contains("invokestatic")).collect::<Vec<_>>(), [false, true]);
}
