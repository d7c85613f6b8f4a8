//! `relations`, `firewall` and `order`.

mod assumptions;
mod changes;
mod entries;
mod figures;
mod models;
mod order;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::Sandbox;

const ANALYSES: [&str; 4] = ["cha", "rta", "andersen", "object"];

fn project(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&format!("tests/projects/relations/{name}"), "src").compile(&[]);
    sandbox
}

/// Each type is a file of its own.
fn program(types: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for text in types {
        let mut words =
            text.split([' ', '<']).skip_while(|word| !["class", "interface", "enum"].contains(word));
        sandbox.write(format!("src/{}.java", words.nth(1).unwrap()), text);
    }
    sandbox.compile(&[]);
    sandbox
}

/// `command` is the command and its flags, with spaces between them.
fn ask(sandbox: &Sandbox, command: &str) -> Value {
    let mut words: Vec<_> = command.split(' ').collect();
    words.splice(1..1, ["classes", "--format", "json"]);
    let result: Value = serde_json::from_str(&sandbox.ducat(&words).succeeds().stdout).unwrap();
    assert_eq!(result["schema"], 1);
    result
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn joined(names: &Value) -> String {
    items(names).map(text).collect::<Vec<_>>().join(" ")
}

/// The ends of the edges that `is_wanted` picks, in order.
fn ends(result: &Value, is_wanted: impl Fn(&Value) -> bool) -> String {
    let ends: BTreeSet<_> =
        items(&result["edges"]).filter(|edge| is_wanted(edge)).map(|edge| text(&edge["to"])).collect();
    Vec::from_iter(ends).join(" ")
}

fn used_by(result: &Value, class: &str) -> String {
    ends(result, |edge| edge["from"] == class && edge["kind"] == "association")
}

/// As in "Cart>Item Item>Tax".
fn stubs(order: &Value) -> String {
    Vec::from_iter(
        items(&order["stubs"]).map(|stub| format!("{}>{}", text(&stub["for"]), text(&stub["stub"]))),
    )
    .join(" ")
}
