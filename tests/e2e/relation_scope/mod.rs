//! Relation scope, mostly on `tests/projects/studio`. Its `main` is measured, and its `test` is not.

mod data;
mod edges;
mod hazards;
mod results;
mod stand_ins;

use std::collections::BTreeSet;
use std::fs;

use serde::Deserialize;

use crate::support::{Jdk, Outcome, Run, Sandbox, cached, files_under, path_list, repository};

const RELATION: [&str; 2] = ["--scope", "relation"];

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Edge {
    from: String,
    to: String,
    kind: String,
    site: Site,
    status: String,
    predicted: Option<bool>,
    only_mock: Option<String>,
    #[serde(default)]
    tests: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
struct Site {
    method: String,
    line: usize,
    offset: u16,
    access: String,
}

impl Edge {
    fn is_covered(&self) -> bool {
        self.status == "covered"
    }

    fn target(&self) -> &str {
        self.to.rsplit('.').next().unwrap()
    }
}

/// A sandbox with the `src`, `classes` and `tests` of the studio.
pub fn studio_on(jdk: &Jdk) -> Sandbox {
    let sources = |part: &str| files_under(&repository("tests/projects/studio").join(part), "java");
    let texts =
        ["main", "test"].map(sources).concat().into_iter().map(|file| fs::read_to_string(file).unwrap());
    let compiled = cached(&format!("{jdk:?} {}", texts.collect::<String>()), |folder| {
        for (part, output) in [("main", "classes"), ("test", "tests")] {
            fs::create_dir(folder.join(output)).unwrap();
            let mut javac = jdk.javac();
            javac
                .args(["-g", "-cp", "classes", "-d", output])
                .args(sources(part))
                .current_dir(folder)
                .run()
                .succeeds();
        }
    });
    let sandbox = Sandbox::new().on(jdk);
    sandbox.copy("tests/projects/studio/main", "src").copy(compiled.to_str().unwrap(), "");
    sandbox
}

pub fn studio() -> Sandbox {
    studio_on(&Jdk::default())
}

fn class_path() -> String {
    path_list(&["classes".into(), "tests".into()])
}

pub fn visit(sandbox: &Sandbox, options: &[&str], words: &[&str]) -> Outcome {
    let options = [&["--classes", "classes"], options].concat();
    sandbox.run_java(&options, &[&["-cp", &class_path(), "art.Visit"], words].concat())
}

/// Runs `classes` in relation scope, which must change nothing that they print.
#[track_caller]
fn measure(sandbox: &Sandbox, arguments: &[&str]) -> Outcome {
    let class_path = class_path();
    let arguments = [&["-cp", &class_path], arguments].concat();
    let measured = sandbox.run_java(&["--classes", "classes", "--scope", "relation"], &arguments).succeeds();
    assert_eq!(measured.stdout, sandbox.tool("java").args(arguments).run().succeeds().stdout);
    measured
}

fn json(sandbox: &Sandbox, words: &[&str]) -> serde_json::Value {
    let printed = sandbox.ducat(&[words, &RELATION, &["--format", "json"]].concat()).succeeds().stdout;
    serde_json::from_str(&printed).unwrap()
}

fn edges_of(mut result: serde_json::Value) -> Vec<Edge> {
    serde_json::from_value(result["edges"].take()).unwrap()
}

/// The edges that the report has under `--analysis cha`.
pub fn edges(sandbox: &Sandbox, options: &[&str]) -> Vec<Edge> {
    edges_of(json(sandbox, &[&["report", "--analysis", "cha"], options].concat()))
}

/// The classes that the statements of a method have met.
pub fn met<'e>(edges: &'e [Edge], method: &str) -> Vec<&'e str> {
    let covered = edges.iter().filter(|edge| edge.site.method == method && edge.is_covered());
    covered.map(Edge::target).collect::<BTreeSet<_>>().into_iter().collect()
}
