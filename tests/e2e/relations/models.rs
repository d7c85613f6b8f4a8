//! Objects on their way through the JDK. `Zoo.java` explains the comments that say what each call meets.

use super::*;
use crate::support::files_under;

fn zoo() -> Sandbox {
    let sandbox = project("zoo");
    let services = "# Those that are open.\r\n  zoo.Reflection$Cattery  # since May\r\n\r\n";
    sandbox.write("classes/META-INF/services/zoo.Reflection$Breeder", services);
    sandbox
}

/// The lines whose edges are not those of their comments.
fn differences(sandbox: &Sandbox, result: &Value, is_andersen: bool) -> Vec<String> {
    let mut differences = Vec::new();
    let mut calls = 0;
    for file in files_under(&sandbox.path("src"), "java") {
        let class = format!("zoo.{}", file.file_stem().unwrap().display());
        for (line, code) in (1..).zip(std::fs::read_to_string(&file).unwrap().lines()) {
            let Some((_, comment)) = code.split_once("// meets") else { continue };
            let (met, more) = comment.split_once("; andersen also").unwrap_or((comment, ""));
            let names = met.split_whitespace().chain(more.split_whitespace().filter(|_| is_andersen));
            let expected =
                Vec::from_iter(BTreeSet::from_iter(names.map(|name| format!("zoo.{name}")))).join(" ");
            let is_here = |it: &Value| text(&it["from"]).starts_with(&class) && it["site"]["line"] == line;
            let found =
                ends(result, |it| is_here(it) && it["site"]["member"] == "speak" && it["status"] != "missed");
            differences.extend(
                (found != expected).then(|| format!("{class}:{line} meets `{found}`: {}", code.trim())),
            );
            calls += 1;
        }
    }
    assert!(calls > 50, "only {calls} comments");
    differences
}

#[test]
fn the_points_to_analyses_find_what_each_call_meets() {
    let sandbox = zoo();
    for analysis in ["object", "andersen"] {
        let result = ask(&sandbox, &format!("relations --extended --main Zoo --analysis {analysis}"));
        assert_eq!(differences(&sandbox, &result, analysis == "andersen"), [""; 0], "{analysis}");
        assert_eq!(joined(&result["warnings"]), "");
    }
}

#[test]
fn a_run_meets_what_the_comments_say_and_nothing_unpredicted() {
    let sandbox = zoo();
    sandbox
        .run_java(&["--classes", "classes", "--scope", "relation"], &["-cp", "classes", "zoo.Zoo"])
        .succeeds();
    let report = sandbox.ducat(&["report", "--scope", "relation", "--main", "Zoo", "--format", "json"]);
    let report: Value = serde_json::from_str(&report.succeeds().stdout).unwrap();
    assert_eq!(differences(&sandbox, &report, false), [""; 0]);
    assert_eq!(ends(&report, |edge| edge["predicted"] == false), "");
}

#[test]
fn each_analysis_has_only_edges_of_the_one_before_it_and_fewer() {
    let sandbox = zoo();
    let edges = ANALYSES.map(|analysis| {
        let result = ask(&sandbox, &format!("relations --extended --main Zoo --analysis {analysis}"));
        BTreeSet::from_iter(items(&result["edges"]).map(Value::to_string))
    });
    for pair in edges.windows(2) {
        assert_eq!(Vec::from_iter(pair[1].difference(&pair[0])), [""; 0]);
        assert!(pair[1].len() < pair[0].len());
    }
}

#[test]
fn static_members_constants_lambdas_and_references_make_edges_to_their_declarers() {
    let sandbox = program(&[
        "class Base { static int count; static void reset() {} }",
        "class Derived extends Base { void work() {} }",
        "class Limits { static final int MAX = 9; }",
        "interface Task { void run(); }",
        "class Counting { static void go() { Derived.count++; Derived.reset(); } }",
        "class Limiting { static int go() { return Limits.MAX; } }",
        "class Making { static Task go() { return () -> {}; } }",
        "class Running { static void go(Task task) { task.run(); } }",
        "class Passing { static void go() { java.util.List.of(new Derived()).forEach(Derived::work); } }",
        "class Main { public static void main(String[] a) {
            Counting.go(); Limiting.go(); Running.go(Making.go()); Passing.go(); } }",
    ]);
    let result = ask(&sandbox, "relations");
    let uses = ["Counting", "Limiting", "Making", "Running", "Passing"].map(|class| used_by(&result, class));
    assert_eq!(uses, ["Base", "Limits", "Task", "Making", "Derived"]);
}
