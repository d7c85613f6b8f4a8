//! What is missing or too large gets a message.

use super::*;

#[test]
fn a_missing_library_is_named_and_may_return_what_it_was_given() {
    let sandbox = program(&[
        "class Box { Object held; void put(Object it) { held = it; } Object get() { return held; } }",
        "class Gift { void open() {} }",
        "class Sock extends Gift {}",
        "class Main { public static void main(String[] a) {
            Box box = new Box(); box.put(new Sock()); new Gift(); ((Gift) box.get()).open(); } }",
    ]);
    sandbox.write("library/Box.class", sandbox.read("classes/Box.class"));
    std::fs::remove_file(sandbox.path("classes/Box.class")).unwrap();
    sandbox
        .ducat(&["relations", "classes"])
        .succeeds()
        .says("not on the class path: Box. Such a class is assumed");
    assert_eq!(used_by(&ask(&sandbox, "relations"), "Main"), "Sock");
    let complete = ask(&sandbox, "relations --class-path library");
    assert_eq!([used_by(&complete, "Main"), joined(&complete["warnings"])], ["Sock", ""]);
}

#[test]
fn past_its_budget_the_object_analysis_gives_way_to_andersen() {
    let sandbox = project("setter");
    for (flag, limit) in [("--budget-seconds", "0 s"), ("--budget-megabytes", "0 MB")] {
        let result = ask(&sandbox, &format!("relations --extended {flag} 0"));
        assert_eq!(result["analysis"], "andersen");
        assert_eq!(ends(&result, |edge| edge["site"]["member"] == "look"), "Photo Picture");
        assert!(joined(&result["warnings"]).contains(&format!("passed its budget of {limit}")));
    }
}

#[test]
fn a_method_with_more_calls_than_contexts_is_counted_and_loses_no_edge() {
    let body = "next.next.next = next.next;".repeat(200);
    let calls = "new Node().link(new Node());".repeat(40);
    let sandbox = program(&[
        &format!(
            "class Node {{ Node next; void link(Node other) {{ next = other; other.touch(); {body} }} void touch() {{}} }}"
        ),
        "class Last extends Node {}",
        &format!(
            "class Main {{ public static void main(String[] a) {{ {calls} new Node().link(new Last()); }} }}"
        ),
    ]);
    let result = ask(&sandbox, "relations --extended");
    assert_eq!(result["crowded_methods"], 1);
    assert_eq!(ends(&result, |edge| edge["site"]["member"] == "touch"), "Last Node");
    sandbox.ducat(&["relations", "classes"]).succeeds().prints("could not keep all calls of 1 method apart");
}

#[test]
fn an_unknown_class_is_named() {
    let sandbox = project("wiring");
    let refused =
        |arguments: &[&str], message| assert_eq!(sandbox.ducat(arguments).exits(2).says(message).stdout, "");
    refused(&["relations", "classes", "--main", "Wirring"], "there is no class Wirring for --main");
    refused(&["firewall", "classes", "--changed", "Bel"], "there is no class Bel for --changed");
    refused(&["order", "classes", "--changed", "x.*"], "there is no class x.* for --changed");
    refused(&["firewall", "classes"], "say what has changed");
    refused(&["relations", "src"], "found no class to analyse");
}
