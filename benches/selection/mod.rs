//! Seeds faults into real projects, and checks what `ducat select` chooses against the test classes that fail.

mod faults;
mod referee;

use std::collections::BTreeSet;

use crate::Options;
use crate::suites::Suite;
use crate::support::{Jdk, number_from_environment};
use faults::{Fault, Kind};
use referee::Referee;

const PROJECTS: [&str; 4] = ["cli", "csv", "codec", "collections"];

#[derive(Default)]
struct Tally {
    /// For each fault, the shares of the test classes and of their time that were selected, and that of the classes
    /// that failed.
    shares: Vec<[f64; 3]>,
    missed: usize,
    harmless: usize,
    cut_short: usize,
}

/// A suite whose run ducat has recorded.
struct Trial<'s> {
    suite: &'s Suite,
    referee: Referee<'s>,
    classes: usize,
    /// The arguments of `ducat select`.
    select: Vec<String>,
}

pub fn run(options: &Options, jdk: &Jdk) {
    let wanted = |name: &&str| options.wants("select", &format!("select:{name}"));
    let projects = Vec::from_iter(PROJECTS.into_iter().filter(wanted));
    if projects.is_empty() {
        return;
    }
    println!(
        "\n| Kind | Fault in | Failed classes | Selected | Failed and left out |\n|---|---|--:|--:|---|"
    );
    let mut by_project = Vec::new();
    for name in projects {
        let suite = Suite::named(name, jdk);
        let mut trial = Trial::new(&suite);
        by_project.push((
            format!("{name}, {} test classes", trial.classes),
            Kind::ALL.map(|kind| trial.seed(kind)),
        ));
    }
    println!(
        "\n| Of | Faults | Left out a failure | Selected | Their time | Failed | Harmless | Cut short |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (name, tallies) in &by_project {
        Tally::sum(tallies).print(name);
    }
    for (position, kind) in Kind::ALL.iter().enumerate() {
        Tally::sum(by_project.iter().map(|project| &project.1[position])).print(&format!("{kind:?}"));
    }
    Tally::sum(by_project.iter().flat_map(|project| &project.1)).print("All");
}

impl Tally {
    fn sum<'t>(tallies: impl IntoIterator<Item = &'t Self>) -> Self {
        let mut sum = Self::default();
        for tally in tallies {
            sum.shares.extend(&tally.shares);
            sum.missed += tally.missed;
            sum.harmless += tally.harmless;
            sum.cut_short += tally.cut_short;
        }
        sum
    }

    fn print(&self, name: &str) {
        let Self { shares, missed, harmless, cut_short } = self;
        let faults = shares.len();
        let [selected, time, failed] =
            [0, 1, 2].map(|at| 100.0 * shares.iter().map(|share| share[at]).sum::<f64>() / faults as f64);
        println!(
            "| {name} | {faults} | {missed} | {selected:.1}% | {time:.1}% | {failed:.1}% | {harmless} | {cut_short} |"
        );
    }
}

impl<'s> Trial<'s> {
    fn new(suite: &'s Suite) -> Self {
        let sandbox = &suite.sandbox;
        faults::add_sources_of_resources(suite);
        let mut referee = Referee::new(suite);
        let mut ducat = sandbox.ducat_command(&["run", "--per-test", "--"]);
        let recorded =
            referee::once(referee::add_arguments(ducat.arg(sandbox.jdk.path_of("java")), suite, true));
        for verdicts in [&recorded, &referee.judge()] {
            assert!(
                verdicts.is_whole && verdicts.failed.is_empty(),
                "the suite fails without a fault: {:?}",
                verdicts.failed
            );
        }
        let select = ["select", "--format", "json"].map(String::from).into();
        let mut trial = Self { suite, referee, classes: recorded.met.len(), select };
        let listed = trial.select();
        assert_eq!(listed["tests"], serde_json::json!([]), "something is selected without a change");
        // As a build's excludes would be named.
        for class in listed["skipped"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()) {
            if !recorded.met.contains(class) {
                trial.select.extend(["--skip".into(), class.into()]);
            }
        }
        trial
    }

    fn select(&self) -> serde_json::Value {
        let arguments: Vec<_> = self.select.iter().map(String::as_str).collect();
        serde_json::from_str(&self.suite.sandbox.ducat(&arguments).succeeds().stdout).unwrap()
    }

    /// Only the faults that fail a test count. A project may have too few resources for as many as are wanted.
    fn seed(&mut self, kind: Kind) -> Tally {
        let mut tally = Tally::default();
        for fault in kind.faults(self.suite) {
            if tally.shares.len() == number_from_environment("DUCAT_FAULTS", 25) {
                break;
            }
            self.judge(kind, &fault, &mut tally);
        }
        tally
    }

    fn judge(&mut self, kind: Kind, fault: &Fault, tally: &mut Tally) {
        let mut undoing = vec![fault.edit.apply(self.suite)];
        let choice = self.select();
        let tests = choice["tests"].as_array().unwrap().iter();
        let selected: BTreeSet<_> = tests.map(|test| test["class"].as_str().unwrap().to_owned()).collect();
        undoing.extend(fault.built.as_ref().map(|built| built.apply(self.suite)));
        let mut verdicts = self.referee.judge();
        if !verdicts.failed.is_subset(&selected) {
            verdicts = self.referee.judge_afresh();
        }
        for edit in undoing {
            edit.apply(self.suite);
        }
        tally.cut_short += usize::from(!verdicts.is_whole);
        if verdicts.failed.is_empty() {
            tally.harmless += usize::from(verdicts.is_whole);
            return;
        }
        let left_out: Vec<_> = verdicts.failed.difference(&selected).map(String::as_str).collect();
        let failed = verdicts.failed.len();
        println!("| {kind:?} | {} | {failed} | {} | {} |", fault.place, selected.len(), left_out.join(" "));
        tally.missed += usize::from(!left_out.is_empty());
        if verdicts.is_whole {
            let [time, total] = ["selected", "total"].map(|key| choice["time"][key].as_f64().unwrap());
            let classes = self.classes as f64;
            tally.shares.push([selected.len() as f64 / classes, time / total, failed as f64 / classes]);
        }
    }
}
