//! `ducat states` and `ducat generate` on stateful classes of real projects. The coverage of what was generated comes
//! from a run of its own, under JUnit.

use std::time::Instant;

use serde_json::Value;

use crate::Options;
use crate::suites::Suite;
use crate::support::{Jdk, Run, files_under, path_list};

/// By project.
const CLASSES: [(&str, &[&str]); 4] = [
    ("cli", &["Options", "DefaultParser"]),
    ("csv", &["CSVPrinter", "CSVFormat.Builder"]),
    ("codec", &["MurmurHash3.IncrementalHash32x86"]),
    ("collections", &["CircularFifoQueue", "TreeList", "LRUMap", "Flat3Map", "TreeBidiMap"]),
];

pub fn run(options: &Options, jdk: &Jdk) {
    let mut percents = Vec::new();
    for (project, classes) in
        CLASSES.into_iter().filter(|(name, ..)| options.wants("generate", &format!("generate:{name}")))
    {
        if percents.is_empty() {
            println!(
                "\n| Class | States | Drawn in | Pairs | Guided | Its tests | Its time | Random | Own suite | With `generate` |"
            );
            println!("|---|{}", "--:|".repeat(9));
        }
        let suite = Suite::named(project, jdk);
        let recording = ["--classes", "target/classes", "--scope", "class", "--states", &classes.join(",")];
        suite
            .sandbox
            .run_java(&recording, &Vec::from_iter(suite.arguments.iter().map(String::as_str)))
            .succeeds();
        percents.extend(classes.iter().map(|class| measure(&suite, class)));
    }
    if !percents.is_empty() {
        let [guided, random, own, both] =
            [0, 1, 2, 3].map(|at| percents.iter().map(|row| row[at]).sum::<f64>() / percents.len() as f64);
        println!(
            "| Mean | | | | {}% | | | {}% | {}% | {}% |",
            guided.floor(),
            random.floor(),
            own.floor(),
            both.floor()
        );
    }
}

/// Prints its row, and gives its four percentages.
fn measure(suite: &Suite, class: &str) -> [f64; 4] {
    let (machine, drawn_in) = timed(suite, &["states", class, "--explore", "--all", "--data", "no-tests"]);
    let generate = |more: &[&str]| {
        let _ = std::fs::remove_dir_all(suite.sandbox.path("generated"));
        timed(suite, &[&["generate", class, "--output", "generated", "--limit", "10000"], more].concat())
    };
    let (guided, seconds) = generate(&["--data", "no-tests"]);
    let (by_guided, pairs) = coverage_of_generated(suite, &guided);
    let (by_random, _) =
        coverage_of_generated(suite, &generate(&["--data", "no-tests", "--search", "random"]).0);
    let (added, _) = generate(&[]);
    let percents = [by_guided, by_random, percent(&added["before"]), percent(&added["after"])];
    let [states, tests] = [&machine["states"], &guided["tests"]].map(|list| list.as_array().unwrap().len());
    let [guided, random, own, both] = percents.map(f64::floor);
    println!(
        "| `{class}` | {states} | {drawn_in:.0} s | {pairs} | {guided}% | {tests} | {seconds:.0} s | {random}% | {own}% | {both}% |"
    );
    percents
}

fn timed(suite: &Suite, arguments: &[&str]) -> (Value, f64) {
    let started = Instant::now();
    let common = ["--classes", "target/classes", "--class-path", &suite.class_path, "--format", "json"];
    let printed = suite.sandbox.ducat(&[arguments, &common].concat()).succeeds().stdout;
    let seconds = started.elapsed().as_secs_f64();
    (serde_json::from_str(&printed).unwrap(), seconds)
}

fn percent(count: &Value) -> f64 {
    100.0 * count["covered"].as_f64().unwrap() / count["total"].as_f64().unwrap()
}

/// With the number of pairs. Every test must pass.
fn coverage_of_generated(Suite { sandbox, class_path, .. }: &Suite, summary: &Value) -> (f64, u64) {
    let mut javac = sandbox.tool("javac");
    javac
        .args(["-cp", class_path, "-d", "generated"])
        .args(files_under(&sandbox.path("generated"), "java"))
        .run()
        .succeeds();
    let class_path =
        path_list(&Vec::from_iter(std::env::split_paths(class_path).chain(["generated".into()])));
    let launcher = [
        "-cp",
        &class_path,
        "org.junit.platform.console.ConsoleLauncher",
        "execute",
        "--scan-classpath=generated",
    ];
    sandbox
        .run_java(&["--classes", "target/classes", "--scope", "class", "--data", "of-generated"], &launcher)
        .succeeds();
    let class = summary["class"].as_str().unwrap();
    let report = sandbox
        .ducat(&["report", class, "--scope", "class", "--data", "of-generated", "--format", "json"])
        .succeeds();
    let count = &serde_json::from_str::<Value>(&report.stdout).unwrap()["totals"]["all-uses"];
    (percent(count), count["total"].as_u64().unwrap())
}
