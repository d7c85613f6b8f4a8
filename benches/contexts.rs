//! Context scope on real programs: what listing the tuples costs, how many there are, and how many of those that
//! the suites cover were predicted.

use std::io::BufReader;
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::Options;
use crate::race::Race;
use crate::relations::PROGRAMS;
use crate::suites::{Suite, coordinates_of, names_of_suites};
use crate::support::{Jdk, Sandbox, maven};

#[derive(Deserialize)]
struct Listing {
    roots: usize,
    stepped_down: Vec<IgnoredAny>,
    tuples: Vec<Tuple>,
}

#[derive(Deserialize)]
struct Tuple {
    status: Status,
    level: u8,
    predicted: Option<bool>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Status {
    Covered,
    Missed,
    Ignored,
}

impl Listing {
    /// It can have gigabytes, so it is read as it comes.
    fn of(mut ducat: Command, level: &str) -> Self {
        ducat.args(["--level", level, "--format", "json"]).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = ducat.spawn().unwrap();
        let listing = serde_json::from_reader(BufReader::new(child.stdout.take().unwrap()));
        assert!(child.wait().unwrap().success());
        listing.unwrap()
    }
}

pub fn run(options: &Options, jdk: &Jdk) {
    let wants = |group: &str, name: &str| options.wants(group, &format!("{group}:{name}"));
    let others = names_of_suites().filter(|&name| PROGRAMS.iter().all(|program| program.0 != name));
    let programs = PROGRAMS.map(|(name, jars, main)| (name, jars.to_vec(), main)).into_iter();
    let programs = programs.chain(others.map(|name| (name, vec![coordinates_of(name)], None)));
    let mut rows = Vec::new();
    for (name, jars, main) in programs.filter(|program| wants("tuples", program.0)) {
        let sandbox = Sandbox::new().on(jdk);
        let jars = maven::jars(&jars);
        let pairs = || {
            let mut ducat = sandbox.ducat_command(&["pairs", "--scope", "context"]);
            ducat.arg(&jars[0]).args(main.iter().flat_map(|&main| ["--main", main]));
            for jar in &jars[1..] {
                ducat.arg("--class-path").arg(jar);
            }
            ducat
        };
        let mut timed = pairs();
        timed.args(["--output", "tuples.txt"]);
        Race::new(name, vec![("cdu-3", timed)]).run(options.rounds);
        let levels = ["0", "1", "2", "3"].map(|level| Listing::of(pairs(), level));
        let counts = levels.each_ref().map(|listing| listing.tuples.len().to_string()).join(" | ");
        let Listing { roots, stepped_down, .. } = &levels[3];
        rows.push(format!("| {name} | {counts} | {} of {roots} |", roots - stepped_down.len()));
    }
    print_table("| Program | cdu-0 | cdu-1 | cdu-2 | cdu-3 | Roots at cdu-3 |", &rows);
    let rows: Vec<_> =
        names_of_suites().filter(|name| wants("predicted", name)).map(|name| predicted(name, jdk)).collect();
    print_table("| Suite | Tuples at cdu-1 | Covered | Of those, stepped down | Not predicted |", &rows);
}

fn predicted(name: &str, jdk: &Jdk) -> String {
    let Suite { sandbox, arguments, .. } = Suite::named(name, jdk);
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    // One test of Commons Math fails with or without ducat.
    sandbox.run_java(&["--scope", "context", "--classes", "target/classes"], &arguments);
    let tuples = Listing::of(sandbox.ducat_command(&["report", "--scope", "context"]), "1").tuples;
    let covered = || tuples.iter().filter(|tuple| tuple.status == Status::Covered);
    let lowered = covered().filter(|tuple| tuple.level == 0).count();
    let unpredicted = covered().filter(|tuple| tuple.predicted.is_some()).count();
    format!("| {name} | {} | {} | {lowered} | {unpredicted} |", tuples.len(), covered().count())
}

fn print_table(heading: &str, rows: &[String]) {
    if !rows.is_empty() {
        println!(
            "\n{heading}\n|---|{}\n{}",
            "--:|".repeat(heading.matches('|').count() - 2),
            rows.join("\n")
        );
    }
}
