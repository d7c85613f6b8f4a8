//! Holds each class analysis against the edges that real test suites run.

use serde_json::Value;

use super::{ANALYSES, json_of};
use crate::Options;
use crate::suites::{Suite, names_of_suites};
use crate::support::Jdk;

pub fn run(options: &Options, jdk: &Jdk) {
    let wanted = names_of_suites().filter(|name| options.wants("soundness", &format!("soundness:{name}")));
    for (position, name) in wanted.enumerate() {
        if position == 0 {
            println!("\n| Suite | Analysis | Edges that ran | Not predicted | The first of those |");
            println!("|---|---|--:|--:|---|");
        }
        let Suite { sandbox, arguments, .. } = Suite::named(name, jdk);
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        // One test of Commons Math fails with or without ducat.
        sandbox.run_java(&["--scope", "relation", "--classes", "target/classes"], &arguments);
        for analysis in ANALYSES {
            let report = json_of(&mut sandbox.ducat_command(&[
                "report",
                "--scope",
                "relation",
                "--analysis",
                analysis,
            ]));
            let edges = report["edges"].as_array().unwrap();
            let ran = edges.iter().filter(|edge| edge["status"] == "covered").count();
            let unpredicted: Vec<_> = edges.iter().filter(|edge| edge["predicted"] == false).collect();
            let example = unpredicted.first().map(|edge| describe(edge)).unwrap_or_default();
            let used = report["analysis"].as_str().unwrap();
            println!("| {name} | {used} | {ran} | {} | {example} |", unpredicted.len());
        }
    }
}

fn describe(edge: &Value) -> String {
    let class = |end: &str| edge[end].as_str().unwrap().rsplit('.').next().unwrap();
    format!("`{}:{}` met `{}`", class("from"), edge["site"]["line"], class("to"))
}
