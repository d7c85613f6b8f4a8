//! Runs PIT on real projects, and counts how often its mutants sit at a missed pair. Only lines on which branch
//! coverage has nothing to say are counted: they ran, and so did all their branches.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::Options;
use crate::suites::Suite;
use crate::support::{Jdk, Run, maven, path_list};

const PROJECTS: [&str; 2] = ["cli", "csv"];
const PIT: [&str; 2] = ["org.pitest:pitest-command-line:1.20.3", "org.pitest:pitest-junit5-plugin:1.2.3"];

/// The outermost class, and a line.
type Place = (String, u64);

#[derive(Default)]
struct Lines {
    covered: BTreeSet<Place>,
    with_missed_branch: BTreeSet<Place>,
    /// Those that define or use the variable of a missed pair, and of one that branch coverage cannot show.
    at_gaps: [BTreeSet<Place>; 2],
}

pub fn run(options: &Options, jdk: &Jdk) {
    if !options.wants("mutants", "mutants") {
        return;
    }
    println!(
        "\n| Project | Scope | Mutants | Count | At a missed pair | At one beyond branches |\n|---|---|---|--:|--:|--:|"
    );
    for name in PROJECTS {
        let suite = Suite::named(name, jdk);
        let mutants = mutate(&suite, name);
        let mut ducat =
            suite.sandbox.ducat_command(&["run", "--scope", "state", "--classes", "target/classes", "--"]);
        ducat.arg(jdk.path_of("java")).args(&suite.arguments).run().succeeds();
        for scope in ["method", "state"] {
            let printed =
                suite.sandbox.ducat(&["report", "--format", "json", "--scope", scope]).succeeds().stdout;
            let lines = Lines::of(&serde_json::from_str(&printed).unwrap());
            for (fate, is_killed) in [("survived", false), ("killed", true)] {
                let places =
                    mutants.iter().filter(|(_, was_killed)| *was_killed == is_killed).map(|(place, _)| place);
                let places: Vec<_> = places
                    .filter(|place| {
                        lines.covered.contains(place) && !lines.with_missed_branch.contains(place)
                    })
                    .collect();
                let [missed, beyond] = lines.at_gaps.each_ref().map(|gaps| {
                    let count = places.iter().filter(|place| gaps.contains(place)).count();
                    format!("{count} ({:.1}%)", 100.0 * count as f64 / places.len() as f64)
                });
                println!("| {name} | {scope} | {fate} | {} | {missed} | {beyond} |", places.len());
            }
        }
    }
}

/// Each mutant that a test ran, with whether one failed or timed out.
fn mutate(suite: &Suite, name: &str) -> Vec<(Place, bool)> {
    let mut java = suite.sandbox.tool("java");
    let package = format!("org.apache.commons.{name}");
    let mut tool = maven::with_dependencies(&PIT);
    tool.retain(|jar| !jar.file_name().unwrap().to_string_lossy().starts_with("junit-"));
    tool.extend(std::env::split_paths(&suite.class_path));
    java.arg("-cp").arg(path_list(&tool));
    java.args([
        "org.pitest.mutationtest.commandline.MutationCoverageReport",
        "--reportDir=pit",
        "--sourceDirs=.",
    ]);
    java.args([
        "--outputFormats=CSV",
        "--threads=2",
        "--jvmArgs=-Xmx2g",
        "--excludedTestClasses=*PerformanceTest",
    ]);
    java.arg(format!("--mutableCodePaths={}", suite.sandbox.path("target/classes").display()));
    java.args([format!("--targetClasses={package}.*"), format!("--targetTests={package}.*")])
        .run()
        .succeeds();
    let table = String::from_utf8(suite.sandbox.read("pit/mutations.csv")).unwrap();
    let mutants = table.lines().filter_map(|row| match row.split(',').collect::<Vec<_>>()[..] {
        [_, class, _, _, line, fate, ..] if fate != "NO_COVERAGE" => {
            Some((place(class, line.parse().unwrap()), fate != "SURVIVED"))
        }
        _ => None,
    });
    mutants.collect()
}

fn place(class: &str, line: u64) -> Place {
    (class.split('$').next().unwrap().into(), line)
}

impl Lines {
    fn of(report: &Value) -> Self {
        let mut lines = Self::default();
        let items = |list: &Value| list.as_array().unwrap().clone();
        for class in items(&report["classes"]) {
            let at = |line: &Value| place(class["name"].as_str().unwrap(), line.as_u64().unwrap());
            for method in items(&class["methods"]) {
                let missed =
                    |list: &str| items(&method[list]).into_iter().filter(|item| item["status"] == "missed");
                lines.covered.extend(items(&method["lines"]["covered"]).iter().map(at));
                lines
                    .with_missed_branch
                    .extend(missed("branches").map(|branch| at(&branch["decision"]["line"])));
                for pair in missed("pairs") {
                    let ends = [&pair["def"], &pair["use"]].into_iter().filter(|end| end["entry"] != true);
                    for gaps in &mut lines.at_gaps[..1 + usize::from(pair["beyond_branches"] == true)] {
                        gaps.extend(ends.clone().map(|end| at(&end["line"])));
                    }
                }
            }
        }
        lines
    }
}
