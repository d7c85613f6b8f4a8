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
fn with_no_entry_point_every_method_is_one() {
    let sandbox = program(&[
        "class Lamp { void light() {} }",
        "class Room { void enter(Lamp lamp) { lamp.light(); } }",
    ]);
    sandbox
        .ducat(&["relations", "classes"])
        .succeeds()
        .says("has no entry point")
        .says("Every method is taken for one");
    assert_eq!(used_by(&ask(&sandbox, "relations"), "Room"), "Lamp");
}

#[test]
fn reflection_on_an_unknown_name_makes_whatever_fits_the_cast() {
    let sandbox = program(&[
        "interface Plugin { void start(); }",
        "class One implements Plugin { public void start() {} }",
        "class Two implements Plugin { public void start() {} }",
        "class Other { public void start() {} }",
        "class Main { public static void main(String[] a) throws Exception {
            ((Plugin) Class.forName(a[0]).getDeclaredConstructor().newInstance()).start(); } }",
    ]);
    let result = ask(&sandbox, "relations --main Main");
    assert_eq!(used_by(&result, "Main"), "One Two");
    assert!(
        joined(&result["warnings"]).starts_with("reflection on a name that is no constant, in Main.main.")
    );
}

#[test]
fn past_its_budget_the_object_analysis_gives_way_to_andersen() {
    let sandbox = project("setter");
    for (flag, limit) in [("--budget-seconds", "0 s"), ("--budget-megabytes", "0 MB")] {
        let result = ask(&sandbox, &format!("relations --extended {flag} 0"));
        assert_eq!(result["analysis"], "andersen");
        assert_eq!(ends(&result, |it| it["site"]["member"] == "look"), "Photo Picture");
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
    assert_eq!(ends(&result, |it| it["site"]["member"] == "touch"), "Last Node");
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
