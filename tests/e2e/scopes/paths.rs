//! `--scope path`.

use super::{count, items, json, measure, method, methods};
use crate::support::{Run, Sandbox, files_under};

fn measured(ifs: usize) -> Sandbox {
    let tests: String =
        (0..ifs).map(|bit| format!("if ((bits & 1 << {bit}) != 0) System.out.print(\"\");\n")).collect();
    let main = "public static void main(String[] words) { pass(0, 0); pass(-1, 0); }";
    let sandbox = Sandbox::new();
    sandbox.write(
        "src/Ways.java",
        format!("class Ways {{ static int pass(int bits, int kept) {{\n{tests}return kept; }} {main} }}"),
    );
    measure(sandbox.compile(&[]), &["--scope", "path"], &["Ways"]).succeeds().says("all-du-paths");
    sandbox
}

#[test]
fn all_pairs_can_be_covered_while_paths_are_missed() {
    let sandbox = measured(2);
    let report = json(&sandbox, &["report"]);
    assert_eq!(["all-uses", "all-du-paths"].map(|criterion| count(&report, criterion)), [(5, 5), (6, 10)]);
    let path = "no test uses the argument `kept` in `return kept` (line 4), by way of 2 true, 3 false";
    sandbox.ducat(&["report", "--scope", "path"]).succeeds().prints("6/10  60%").prints(path);
    sandbox
        .ducat(&["report", "--criterion", "all-du-paths", "--format", "markdown"])
        .succeeds()
        .prints("Path never taken");
    sandbox.ducat(&["report", "--scope", "path", "--format", "sarif"]).succeeds().prints(path);
    sandbox.ducat(&["explain", "Ways.java:4"]).succeeds().prints("missed path: the argument `kept`");
    sandbox.ducat(&["check", "--min", "all-du-paths=80"]).exits(3).prints("needs 2 more paths");
    sandbox.ducat(&["pairs", "classes", "--scope", "path"]).succeeds().prints("with 10 du-paths");
}

#[test]
fn a_method_is_measured_up_to_the_cap_and_reported_past_it() {
    assert_eq!(count(&json(&measured(9), &["report"]), "all-du-paths"), (20, 1534));

    let sandbox = measured(40);
    let report = json(&sandbox, &["report"]);
    assert!(method(&report, "pass")["capped"] == true);
    assert_eq!(["all-uses", "all-du-paths"].map(|criterion| count(&report, criterion)), [(81, 81), (0, 0)]);
    sandbox
        .ducat(&["report", "--scope", "path"])
        .succeeds()
        .says("has no du-paths")
        .prints("it is capped, with more than 2000");
}

/// Switches on strings, `finally` and the like have paths through generated code.
#[test]
fn the_fixtures_behave_alike_and_their_paths_agree_with_their_pairs() {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/fixtures/java8", "src").copy("tests/fixtures/java17", "src").compile(&[]);
    for source in files_under(&sandbox.path("src"), "java") {
        let main = source.file_stem().unwrap().to_str().unwrap();
        let plain = sandbox.tool("java").args(["-ea", "-cp", "classes", main]).run();
        let measured = measure(&sandbox, &["--scope", "state,path", "--include", main], &["-ea", main]);
        assert_eq!(measured.exits(plain.code).stdout, plain.stdout, "{main}");
        for method in methods(&json(&sandbox, &["report"])).filter(|method| method["capped"] != true) {
            for pair in items(&method["pairs"]) {
                let has_covered_path = items(&pair["paths"]).any(|path| path["status"] == "covered");
                assert!(
                    items(&pair["paths"]).count() > 0 && (pair["status"] == "covered" || !has_covered_path),
                    "{main}: {pair}"
                );
            }
        }
    }
}
