//! What is missing or too large gets a message.

use std::collections::BTreeSet;

use super::*;
use crate::support::Run;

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
fn a_large_library_is_modelled_and_loses_no_edge() {
    // Each part names the next, so that the program leads to them all.
    let parts = (0..1001)
        .map(|part| format!("static class P{part} {{ Object next() {{ return new P{}(); }} }}", part + 1));
    let sandbox = Sandbox::new();
    let library = format!(
        "package lib; public class Tools {{ {} static class P1001 {{}}
            public static class Box<T> {{ T held; public void put(T it) {{ held = it; }} public T get() {{ return held; }} }}
            public static class Batch<T> implements java.util.function.Supplier<java.util.List<T>> {{
                T one; public Batch(T it) {{ one = it; }} public java.util.List<T> get() {{ return java.util.Arrays.asList(one); }} }}
            public static <R> R run(java.util.function.Supplier<R> work) {{ return work.get(); }}
            public static class Mapper<T> {{}}
            public static <T> Mapper<T> mapper(Class<T> type) {{ return null; }}
            public static <T> T first(Mapper<T> mapper) {{ return null; }}
            public interface Store {{ <T> T find(Class<T> type); }}
            public interface Listener {{ void hear(Object event); }}
            static Object kept = new P0();
            public static void post(Object event) {{ kept = event; }}
            public static void listen(Listener listener) {{ listener.hear(kept); }}
            public static String write(Object bean) throws Exception {{
                return String.valueOf(bean.getClass().getMethod(String.valueOf(kept)).invoke(bean)); }} }}",
        String::from_iter(parts)
    );
    sandbox
        .write("src/lib/Tools.java", library)
        .write("src/Bean.java", "public class Bean { public Object part() { return new Part(); } }");
    sandbox.write(
        "src/Main.java",
        "import lib.Tools;
        class Part {} class Gift { void open() {} } class Sock extends Gift {} class Tie extends Gift {} class Bell { void ring() {} }
        class Ear implements Tools.Listener { public void hear(Object event) { ((Bell) event).ring(); } }
        class Row { void read() {} }
        class Clerk { void load() { for (Row row : Tools.run(new Tools.Batch<>(new Row()))) row.read(); } }
        class Child { void unwrap(Tools.Box<Gift> box) { box.get().open(); } }
        class Main { public static void main(String[] a) throws Exception {
            Tools.Box<Gift> box = new Tools.Box<>(); box.put(new Sock()); new Tie(); new Child().unwrap(box);
            Tools.post(new Bell()); Tools.listen(new Ear()); Tools.write(new Bean()); new Clerk().load(); } }",
    );
    sandbox.write(
        "src/Pets.java",
        "class Pet { int age; public void setAge(int age) { this.age = age; } }
        public class Pets { public int total(lib.Tools.Store injected) {
            lib.Tools.Mapper<Pet> mapper = lib.Tools.mapper(Pet.class);
            Pet mapped = lib.Tools.first(mapper);
            Pet found = injected.find(Pet.class);
            return mapped.age + found.age; } }",
    );
    sandbox.compile(&[]);
    sandbox.tool("jar").args(["c0f", "lib.jar", "-C", "classes", "lib"]).run().succeeds();
    std::fs::remove_dir_all(sandbox.path("classes/lib")).unwrap();

    let result = ask(&sandbox, "relations --main Main --class-path lib.jar");
    assert_eq!((&result["modelled_libraries"], joined(&result["warnings"])), (&true.into(), String::new()));
    assert_eq!(used_by(&result, "Child"), "Sock");
    // It may hear all that the library has had as an `Object` or in a batch, but not what is in the box.
    assert_eq!(used_by(&result, "Ear"), "Bean Bell Part Row");
    assert_eq!(used_by(&result, "Clerk"), "Row");
    assert_eq!(ends(&result, |edge| edge["from"] == "Bean"), "Part");

    // The library makes and fills an object at the call that uses a mapper, and not at the one that makes the mapper.
    let tuples = ask(&sandbox, "pairs --scope context --main Pets --class-path lib.jar");
    let ages = items(&tuples["tuples"]).filter(|tuple| tuple["field"] == "Pet.age");
    let creations = BTreeSet::from_iter(ages.filter_map(|tuple| tuple["creation"][0]["line"].as_u64()));
    assert_eq!(creations, BTreeSet::from([4, 5]));
}

#[test]
fn results_that_would_pass_the_budget_are_refused() {
    // Each of the 70 creations meets each of the 70 stores and each of the 70 loads.
    let lines = |statement: &str| format!("if (on) {statement};\n").repeat(70);
    let sandbox = program(&[&format!(
        "class Cell {{ static boolean on; int n; public static void main(String[] a) {{ Cell cell = null;\n{}{}{} }} }}",
        lines("cell = new Cell()"),
        lines("cell.n = 1"),
        lines("System.out.println(cell.n)")
    )]);
    sandbox
        .ducat(&["pairs", "classes", "--scope", "context", "--budget-megabytes", "100"])
        .exits(2)
        .says("the analysis passed its budget of 100 MB")
        .says("raise --budget-megabytes");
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
