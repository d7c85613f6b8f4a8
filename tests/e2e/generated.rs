//! Random programs, run plainly, under ducat and under the reference tracer.
//!
//! `DUCAT_PROGRAMS=10000` runs more of them, and `DUCAT_FIRST_SEED` others.

use std::fs;

use crate::support::tracer::{self, Observed};
use crate::support::{Jdk, Run, Sandbox, compiled_tool, files_under, number_from_environment, traced_flows};

const BATCH: usize = 500;

/// Compiled programs that suit `scope`.
pub fn programs(scope: &str, first_seed: usize, count: usize, jdk: &Jdk) -> Sandbox {
    let sandbox = Sandbox::new().on(jdk);
    let mut generator = sandbox.tool("java");
    generator.arg("-cp").arg(compiled_tool("tests/generator/src", &[])).arg("generator.Main");
    generator.args([first_seed.to_string(), count.to_string(), "src".into(), scope.into()]).run().succeeds();
    sandbox.compile(&["-nowarn"]);
    sandbox
}

/// Moves the programs' tests from `classes` to `tests`.
pub fn set_tests_apart(sandbox: &Sandbox) {
    fs::create_dir_all(sandbox.path("tests/gen")).unwrap();
    for file in files_under(&sandbox.path("classes"), "class") {
        let name = file.file_name().unwrap().to_str().unwrap();
        if name.contains("Test") || name == "Main.class" {
            fs::rename(&file, sandbox.path("tests/gen").join(name)).unwrap();
        }
    }
}

fn check(first_seed: usize, count: usize, jdk: &Jdk) {
    let sandbox = programs("method", first_seed, count, jdk);
    let arguments = ["-cp", "classes", "gen.Main"];
    let plain = sandbox.tool("java").args(arguments).run().succeeds().stdout;
    assert!(
        sandbox.measure(&["gen.Main"]).succeeds().stdout == plain,
        "output differs from seed {first_seed} on"
    );
    assert!(tracer::java(&sandbox, "method,flow", "traces").args(arguments).run().succeeds().stdout == plain);

    let report = sandbox.report();
    assert!(report.methods().all(|(_, method)| method.measured));
    let mut disagreements = tracer::disagreements(&report, &Observed::by_tracer(&sandbox.path("traces")));
    disagreements.retain(|disagreement| !is_only_glue(&sandbox, disagreement));
    assert!(disagreements.is_empty(), "on {jdk:?}:\n{}", disagreements.join("\n"));
    // One would say that a pair which was proved infeasible ran.
    assert_eq!(report.warnings, [""; 0]);
    assert!(traced_flows::check(&sandbox) > 10 * count);
    traced_flows::check_proofs(&sandbox);
    let deep = sandbox.run_java(&["--classes", "classes", "--scope", "state,path,relation"], &arguments);
    assert!(deep.succeeds().stdout == plain);
    assert!(Observed::by_ducat(&sandbox.report()).pairs == Observed::by_ducat(&report).pairs);
    assert_eq!(sandbox.report_with(&["--scope", "state"]).warnings, [""; 0]);
    println!("seeds from {first_seed}: {:?} pairs covered", report.total("all-uses"));
}

/// The tracer counts the code that javac puts at the end of a block, and on the last line of a choice that spans lines.
/// ducat does not, and `logging.rs` shows that it is right.
fn is_only_glue(sandbox: &Sandbox, disagreement: &str) -> bool {
    disagreement.strip_prefix("only the tracer: line gen.").is_some_and(|place| {
        let source = sandbox.read(&format!("src/gen/{}.java", place.split([' ', '$']).next().unwrap()));
        let line: usize = place.rsplit(' ').next().unwrap().parse().unwrap();
        String::from_utf8(source)
            .unwrap()
            .lines()
            .nth(line - 1)
            .unwrap()
            .trim()
            .starts_with(['}', '?', ':', '&', '|'])
    })
}

#[test]
fn output_is_the_same_and_coverage_is_the_tracers() {
    let first = number_from_environment("DUCAT_FIRST_SEED", 0);
    let end = first + number_from_environment("DUCAT_PROGRAMS", 40);
    for seed in (first..end).step_by(BATCH) {
        check(seed, BATCH.min(end - seed), &Jdk::default());
    }
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn the_same_holds_on_the_oldest_and_newest_jdk() {
    for version in [8, 25] {
        check(1_000_000, number_from_environment("DUCAT_PROGRAMS", 8).min(BATCH), &Jdk::version(version));
    }
}
