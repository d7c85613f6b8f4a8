//! Random programs and a real suite, under ducat and under the reference tracer.
//!
//! `DUCAT_PROGRAMS=2000` runs more programs, and `DUCAT_FIRST_SEED` others.

use super::CLASS;
use crate::generated::{programs, set_tests_apart};
use crate::real_suite::commons_cli;
use crate::support::tracer::{self, Observed};
use crate::support::{Jdk, Report, Run, Sandbox, number_from_environment, path_list, traced_flows};

const BATCH: usize = 100;

/// Gives what the program printed under ducat, and under the tracer.
fn compare(sandbox: &Sandbox, arguments: &[&str]) -> [String; 2] {
    let traced = tracer::java(sandbox, "class,flow", "traces").args(arguments).run().succeeds();
    assert!(!traced.stderr.contains("tracer: "), "{}", traced.stderr);

    let measured = sandbox.run_java(&["--classes", "classes", "--scope", "class"], arguments).succeeds();
    let report = sandbox.report_with(&CLASS);
    assert!(report.methods().all(|(_, method)| method.measured));
    let found = tracer::disagreements_in_class_scope(&report, &Observed::by_tracer(&sandbox.path("traces")));
    assert!(found.is_empty(), "on {:?}:\n{}", sandbox.jdk, found.join("\n"));
    assert_few_are_unpredicted(&report);
    traced_flows::check(sandbox);
    [measured.stdout, traced.stdout]
}

/// Fewer than 2% of the covered pairs between the methods of one class.
fn assert_few_are_unpredicted(report: &Report) {
    let mut observed = 0;
    let mut unpredicted = Vec::new();
    for (class, method) in report.methods() {
        let is_wide = |level: &String| level != "intra-method";
        for pair in
            method.pairs.iter().filter(|pair| pair.is_covered() && pair.level.as_ref().is_some_and(is_wide))
        {
            if pair.def.class.as_ref() == Some(&class.name) {
                observed += 1;
                let from = pair.def.line;
                let to = pair.r#use.line;
                unpredicted.extend(
                    pair.predicted.map(|_| format!("{} {}: {from} -> {to}", class.name, pair.variable)),
                );
            }
        }
    }
    println!("{} of {observed} pairs are unpredicted", unpredicted.len());
    assert!(observed > 200 && unpredicted.len() * 50 < observed, "{}", unpredicted.join("\n"));
}

fn check_programs(first_seed: usize, count: usize, jdk: &Jdk) {
    let sandbox = programs("class", first_seed, count, jdk);
    set_tests_apart(&sandbox);
    let arguments = ["-cp", &path_list(&["classes".into(), "tests".into()]), "gen.Main"];
    let plain = sandbox.tool("java").args(arguments).run().succeeds().stdout;
    let is_unchanged = compare(&sandbox, &arguments).iter().all(|output| *output == plain);
    assert!(is_unchanged, "output differs from seed {first_seed} on");
}

#[test]
fn random_programs_print_the_same_and_cover_what_the_tracer_saw() {
    let first = number_from_environment("DUCAT_FIRST_SEED", 0);
    let end = first + number_from_environment("DUCAT_PROGRAMS", 10);
    for seed in (first..end).step_by(BATCH) {
        check_programs(seed, BATCH.min(end - seed), &Jdk::default());
    }
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn the_same_holds_on_the_oldest_and_newest_jdk() {
    let first = number_from_environment("DUCAT_FIRST_SEED", 0);
    let count = number_from_environment("DUCAT_PROGRAMS", 3);
    for version in [8, 25] {
        check_programs(first + 1_000_000, count, &Jdk::version(version));
    }
}

#[test]
fn the_suite_of_commons_cli_passes_and_covers_what_the_tracer_saw() {
    let (sandbox, arguments) = commons_cli();
    let [measured, traced] = compare(&sandbox, &arguments.each_ref().map(String::as_str));
    let successes =
        |output: &str| output.lines().find(|line| line.contains("tests successful")).unwrap().to_owned();
    assert_eq!(successes(&measured), successes(&traced));
}
