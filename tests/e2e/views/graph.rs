//! `ducat graph`

use std::collections::BTreeSet;

use super::{json, list, routes};
use crate::support::Sandbox;

#[test]
fn the_default_is_dot_with_the_uses_on_nodes_and_edges() {
    let dot = routes().ducat(&["graph", "Routes.fare(int, boolean)"]).succeeds();
    let dot = dot.prints("digraph \"Routes.fare(int, boolean)\" {");
    dot.prints(r"use fare ← 14 ✗ 16 ✓\l")
        .prints(r#"n1 -> n2 [label="true\luse flat ← entry ✓\l"];"#)
        .prints("n5 -> n4 [");
}

#[test]
fn the_graph_has_every_pair_of_its_method_and_no_other() {
    let sandbox = routes();
    let report = json(&sandbox, &["report"]);
    for method in list(&report["classes"][0]["methods"]) {
        let name =
            format!("Routes.{}{}", method["name"].as_str().unwrap(), method["descriptor"].as_str().unwrap());
        let graph = json(&sandbox, &["graph", &name]);
        let uses =
            list(&graph["nodes"]).iter().chain(list(&graph["edges"])).flat_map(|part| list(&part["uses"]));
        let key = |pair: &serde_json::Value| format!("{} {} {}", pair["id"], pair["def"], pair["status"]);
        let drawn: BTreeSet<_> = uses.flat_map(|read| list(&read["pairs"])).map(key).collect();
        assert_eq!(drawn, list(&method["pairs"]).iter().map(key).collect(), "{name}");
    }
}

#[test]
fn generated_blocks_are_left_out_and_exceptions_are_edges() {
    let sandbox = routes();
    let edges = |method| -> Vec<_> {
        let graph = json(&sandbox, &["graph", method]);
        let line = |node: &serde_json::Value| &graph["nodes"][node.as_u64().unwrap() as usize]["lines"][0];
        let edges = list(&graph["edges"]).iter().filter(|edge| edge["kind"] != "next");
        edges
            .map(|edge| {
                format!("{} {} {}", edge["label"], line(&edge["to"]), edge["status"]).replace('"', "")
            })
            .collect()
    };
    assert_eq!(edges("Routes.fare(String)"), ["case 29 covered", "case 32 missed", "default 34 missed"]);
    assert_eq!(
        edges("Routes.parse"),
        ["throws NumberFormatException 46 null", "throws ArithmeticException 48 null"]
    );
}

#[test]
fn svg_goes_to_a_file() {
    let sandbox = routes();
    sandbox.ducat(&["graph", "Routes.parse", "--format", "svg", "--output", "parse.svg"]).succeeds();
    let picture = String::from_utf8(sandbox.read("parse.svg")).unwrap();
    assert!(picture.starts_with("<svg ") && picture.contains(">lines 46–47, never ran</text>"), "{picture}");
}

#[test]
fn an_overloaded_name_gets_the_choices() {
    let refused = routes().ducat(&["graph", "Routes.fare"]).exits(2);
    refused.says("Name one of 'trip.Routes.fare(int, boolean)', 'trip.Routes.fare(String)'.");
}

#[test]
fn a_huge_method_has_dot_but_no_picture() {
    let tests = "if (n == 7) { System.out.println(); }\n".repeat(600);
    let source = format!(
        "class Huge {{ public static void main(String[] words) {{ int n = words.length;\n{tests}}} }}"
    );
    let sandbox = Sandbox::new();
    sandbox.write("src/Huge.java", source).compile(&[]).measure(&["Huge"]).succeeds();
    sandbox.ducat(&["graph", "Huge.main"]).succeeds().prints("n1200 -> n1201");
    sandbox.ducat(&["graph", "Huge.main", "--format", "svg"]).exits(2).says("lays out at most 1000");
    sandbox.ducat(&["report", "--format", "html"]).succeeds();
}
