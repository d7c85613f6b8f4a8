//! State scope, path scope, and what sorts out the gaps.

mod builds;
mod effects;
mod gaps;
mod infeasible;
mod paths;
mod properties;
mod random;
mod results;
mod state;

use serde_json::Value;

use crate::support::{Outcome, Sandbox};

/// The compiled sources of a folder in `tests/projects`.
fn project(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&format!("tests/projects/{name}"), "src").compile(&[]);
    sandbox
}

fn measure(sandbox: &Sandbox, options: &[&str], main_and_arguments: &[&str]) -> Outcome {
    sandbox.run_java(
        &[&["--classes", "classes"], options].concat(),
        &[&["-cp", "classes"], main_and_arguments].concat(),
    )
}

fn json(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    serde_json::from_str(&sandbox.ducat(&[arguments, &["--format", "json"]].concat()).succeeds().stdout)
        .unwrap()
}

/// None for a member that is absent.
fn items(list: &Value) -> impl Iterator<Item = &Value> + Clone {
    list.as_array().into_iter().flatten()
}

fn methods(report: &Value) -> impl Iterator<Item = &Value> {
    items(&report["classes"]).flat_map(|class| items(&class["methods"]))
}

fn method<'r>(report: &'r Value, name: &str) -> &'r Value {
    methods(report).find(|method| method["name"] == name).unwrap()
}

/// Covered and total.
fn count(part: &Value, criterion: &str) -> (u64, u64) {
    let count = &part["totals"][criterion];
    (count["covered"].as_u64().unwrap(), count["total"].as_u64().unwrap())
}

/// Each line of a source that has `marker`, with its number and what follows the marker.
fn comments(sandbox: &Sandbox, file: &str, marker: &str) -> Vec<(u64, String, String)> {
    let text = String::from_utf8(sandbox.read(file)).unwrap();
    let marked =
        (1..).zip(text.lines()).filter_map(|(number, line)| Some((number, line.split_once(marker)?)));
    marked.map(|(number, (code, comment))| (number, code.into(), comment.trim().into())).collect()
}
