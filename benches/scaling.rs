//! Whether time and memory grow faster than the number of pairs.

use std::fmt::Write;
use std::fs;

use crate::Options;
use crate::race::Race;
use crate::support::{Sandbox, till};
use crate::tools::library_classes;

/// So that the analysis, and not the start of the process, is what is timed.
const COPIES: usize = 50;

pub fn run(options: &Options) {
    if !options.wants("tools", "scaling") {
        return;
    }
    let classes = library_classes();
    race(
        options,
        "classes",
        [10, 1].map(|step| {
            let sandbox = till();
            for (place, file) in classes.iter().step_by(step) {
                sandbox.write(sandbox.path("classes").join(place), fs::read(file).unwrap());
            }
            sandbox
        }),
    );
    race(options, "method length", [150, 1500].map(long_methods));
}

/// Each step has a test, a variable of its own and another definition of the one that all steps share.
fn long_methods(steps: usize) -> Sandbox {
    let mut body = String::new();
    for step in 0..steps {
        writeln!(body, "{{ int v = n; if (n > {}) v = 1; n += v; }}", step % 100).unwrap();
    }
    let sandbox = till();
    for copy in 0..COPIES {
        sandbox.write(
            format!("src/L{copy}.java"),
            format!("class L{copy} {{ static int f(int n) {{\n{body}return n; }} }}"),
        );
    }
    sandbox.compile(&[]);
    sandbox
}

fn race(options: &Options, name: &str, sandboxes: [Sandbox; 2]) {
    let labels = sandboxes.each_ref().map(|sandbox| {
        sandbox.measure(&["shop.Till", "1"]).succeeds();
        // A child's peak memory starts at that of this process, so no large report may be read here.
        let verdict = sandbox.ducat(&["check", "--min", "line=0", "--format", "json"]).succeeds().stdout;
        format!(
            "{} pairs",
            serde_json::from_str::<serde_json::Value>(&verdict).unwrap()["totals"]["all-uses"]["total"]
        )
    });
    for arguments in [&["instrument", "classes", "--output", "out"][..], &["report"]] {
        let contenders = labels
            .iter()
            .zip(&sandboxes)
            .map(|(label, sandbox)| (label.as_str(), sandbox.ducat_command(arguments)));
        let outputs = sandboxes.iter().map(|sandbox| sandbox.path("out")).collect();
        options.run(Race::new(&format!("{name}: {}", arguments[0]), contenders.collect()).clearing(outputs));
    }
}
