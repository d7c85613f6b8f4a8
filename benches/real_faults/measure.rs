//! Finds what each chosen test covers that the earlier suite did not.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use serde_json::Value;

use super::choice::ChosenTest;
use super::project::Project;
use super::releases::Releases;
use crate::support::{Jdk, Run};

/// Stands where a scope would, for the lines and branches of method scope.
pub const LINES_AND_BRANCHES: &str = "lines and branches";

/// For each test's name, the requirements that are new, in words.
pub type News = HashMap<String, Vec<String>>;

/// A line, a branch or a pair that a report has as covered.
struct Covered<'r> {
    key: String,
    words: String,
    tests: &'r Value,
}

pub struct Measurer<'a> {
    ducat: &'a Path,
    chosen: &'a [ChosenTest],
    earlier_suite: Project,
    later_suite: Project,
    /// By the recorded scopes and the reported one.
    news: BTreeMap<(&'a str, &'a str), News>,
    recordings: HashSet<&'a str>,
}

impl<'a> Measurer<'a> {
    pub fn new(ducat: &'a Path, releases: &Releases, chosen: &'a [ChosenTest], jdk: &Jdk) -> Self {
        Self {
            ducat,
            chosen,
            earlier_suite: Project::new(releases, releases.earlier, releases.earlier, jdk),
            later_suite: Project::new(releases, releases.earlier, releases.later, jdk),
            news: BTreeMap::new(),
            recordings: HashSet::new(),
        }
    }

    /// What is new in one scope, in runs that record some scopes.
    pub fn news(&mut self, recorded: &'a str, scope: &'a str) -> &News {
        if self.recordings.insert(recorded) {
            self.record(recorded);
        }
        if !self.news.contains_key(&(recorded, scope)) {
            let reported = if scope == LINES_AND_BRANCHES { "method" } else { scope };
            let old = self.report(&self.earlier_suite, recorded, reported);
            let new = self.report(&self.later_suite, recorded, reported);
            self.news.insert((recorded, reported), news_among(pairs(&old), pairs(&new)));
            if reported == "method" {
                let lines = &old["totals"]["line"];
                eprintln!("The earlier suite covers {} of {} lines.", lines["covered"], lines["total"]);
                self.news.insert((recorded, LINES_AND_BRANCHES), new_lines_and_branches(&old, &new));
            }
        }
        &self.news[&(recorded, scope)]
    }

    fn record(&self, scopes: &str) {
        let command = |project: &Project| {
            let mut ducat = project.sandbox.command(self.ducat);
            ducat.args(["run", "--classes", "target/classes", "--scope", scopes, "--data", scopes]);
            ducat
        };
        self.earlier_suite.run_under(command(&self.earlier_suite), &self.earlier_suite.test_classes());
        let mut per_test = command(&self.later_suite);
        per_test.arg("--per-test");
        let unique_ids: Vec<_> = self.chosen.iter().map(|test| test.unique_id.clone()).collect();
        let results = self.later_suite.run_under(per_test, &unique_ids);
        for test in self.chosen {
            let expected = if test.failure.is_some() { "failed" } else { "passed" };
            if !results.iter().any(|result| result.unique_id == test.unique_id && result.outcome == expected)
            {
                eprintln!("{} has not {expected} under --scope {scopes}", test.name);
            }
        }
    }

    fn report(&self, project: &Project, data: &str, scope: &str) -> Value {
        let mut ducat = project.sandbox.command(self.ducat);
        ducat.args(["report", "--format", "json", "--data", data, "--scope", scope]);
        let report: Value = serde_json::from_str(&ducat.run().succeeds().stdout).unwrap();
        assert!(report["complete"] == true, "{}", report["warnings"]);
        if report.get("tests").is_some() {
            let recorded: HashSet<_> = items(&report["tests"]).map(|test| test_name(&test["name"])).collect();
            for test in self.chosen {
                assert!(recorded.contains(test.name.as_str()), "no data for {}", test.name);
            }
        }
        report
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Without the number of an invocation.
fn test_name(name: &Value) -> &str {
    text(name).split(['[', '(']).next().unwrap()
}

/// Each method of a report, after its full name.
fn methods(report: &Value) -> impl Iterator<Item = (String, &Value)> {
    items(&report["classes"]).flat_map(|class| {
        let class_name = text(&class["name"]).trim_start_matches("org.apache.commons.");
        items(&class["methods"])
            .map(move |method| (format!("{class_name}.{}", text(&method["name"])), method))
    })
}

fn pairs(report: &Value) -> Vec<Covered<'_>> {
    let mut covered = Vec::new();
    for (name, method) in methods(report) {
        for pair in items(&method["pairs"]).filter(|pair| pair["status"] == "covered") {
            // By its places, since the id of an unpredicted pair depends on which others ran.
            let (def, read) = (&pair["def"], &pair["use"]);
            let variable = text(&pair["variable"]);
            let key = format!("{name} {} {variable} {def} {read} {}", method["descriptor"], pair["target"]);
            let from = format!("{} {}", text(&def["method"]), def["line"]);
            let words = format!(
                "{variable} from {} in {name} {} {}",
                from.trim(),
                read["line"],
                text(&pair["outcome"])
            );
            covered.push(Covered { key, words, tests: &pair["tests"] });
        }
    }
    covered
}

fn lines(report: &Value) -> Vec<Covered<'_>> {
    let mut covered = Vec::new();
    for (name, method) in methods(report) {
        for line in items(&method["lines"]["covered"]) {
            let key = format!("{name} {} {line}", method["descriptor"]);
            let tests = &method["lines"]["tests"][line.to_string()];
            covered.push(Covered { key, words: format!("{name} {line}"), tests });
        }
    }
    covered
}

fn branches(report: &Value) -> Vec<Covered<'_>> {
    let mut covered = Vec::new();
    for (name, method) in methods(report) {
        for branch in items(&method["branches"]).filter(|branch| branch["status"] == "covered") {
            let key = format!("{name} {} {} {}", method["descriptor"], branch["decision"], branch["target"]);
            let words = format!("{name} {} {}", branch["decision"]["line"], text(&branch["outcome"]));
            covered.push(Covered { key, words, tests: &branch["tests"] });
        }
    }
    covered
}

fn new_lines_and_branches(old: &Value, new: &Value) -> News {
    let both = |report| lines(report).into_iter().chain(branches(report)).collect();
    news_among(both(old), both(new))
}

fn news_among(old: Vec<Covered>, new: Vec<Covered>) -> News {
    let known: HashSet<_> = old.into_iter().map(|covered| covered.key).collect();
    let mut news = News::new();
    for covered in new.iter().filter(|covered| !known.contains(&covered.key)) {
        for test in items(covered.tests) {
            news.entry(test_name(test).into()).or_default().push(covered.words.clone());
        }
    }
    news
}
