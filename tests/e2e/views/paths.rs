//! The paths that `explain` finds.

use serde_json::Value;

use super::{json, list, routes};
use crate::support::{Sandbox, java_base, maven};

/// The steps of each missed pair from a definition on one line to a use on another.
fn paths(sandbox: &Sandbox, variable: &str, written: u64, read: u64) -> Vec<String> {
    let result = json(sandbox, &["explain", &format!("Routes.java:{read}")]);
    let pairs = list(&result["methods"]).iter().flat_map(|method| list(&method["pairs"]));
    let fits = |pair: &&Value| {
        pair["status"] == "missed"
            && pair["variable"] == variable
            && (pair["def"]["line"] == written && pair["use"]["line"] == read)
    };
    let told = |pair: &Value| {
        let steps = list(&pair["approach"]).iter().chain(list(&pair["path"]));
        steps.map(|step| step["text"].as_str().unwrap()).collect::<Vec<_>>().join("; ")
    };
    pairs.filter(fits).map(told).collect()
}

#[test]
fn a_path_goes_round_the_definitions_that_overwrite_its_value() {
    let sandbox = routes();
    assert_eq!(
        paths(&sandbox, "fare", 14, 20),
        ["set fare at 14; take the false branch at 15; enter the loop at 19; read fare at 20"]
    );
    assert_eq!(
        paths(&sandbox, "fare", 26, 32),
        ["set fare at 26; take the case at 32 of the switch at 27; read fare at 32"]
    );
    assert_eq!(
        paths(&sandbox, "fare", 34, 36),
        ["take the default of the switch at 27; set fare at 34; read fare at 36"]
    );
}

#[test]
fn an_exceptional_pair_says_what_must_throw() {
    let sandbox = routes();
    assert_eq!(
        paths(&sandbox, "step", 42, 47),
        ["set step at 42; make Integer.parseInt() at 43 throw NumberFormatException; read step at 47"]
    );
    assert_eq!(
        paths(&sandbox, "step", 44, 49),
        ["set step at 44; make the division at 45 throw ArithmeticException; read step at 49"]
    );
}

#[test]
fn paths_lead_into_the_copies_that_the_compiler_made() {
    let sandbox = routes();
    let tests = "take the true branch of the 1st test at 59; take the true branch of the 2nd test at 59";
    assert_eq!(
        paths(&sandbox, "state", 54, 60),
        [format!("set state at 54; make Runnable.run() at 56 throw; {tests}; read state at 60")]
    );
    assert_eq!(paths(&sandbox, "state", 57, 60), [format!("set state at 57; {tests}; read state at 60")]);
    assert_eq!(paths(&sandbox, "this.visits", 5, 10), ["set this.visits at 5; read this.visits at 10"]);
}

/// The reaching definitions of the analysis are the oracle: the search must find a way for each of their
/// pairs, which a debug build asserts, and one with an exception for exactly the exceptional ones.
#[test]
fn the_search_agrees_with_the_analysis_on_real_libraries() {
    let libraries =
        [java_base().join("java/util/concurrent"), maven::jar("org.jetbrains.kotlin:kotlin-stdlib:2.4.21")];
    for library in libraries {
        let sandbox = routes();
        let library = library.to_str().unwrap();
        sandbox
            .run_java(&["--classes", "classes", "--classes", library], &["-cp", "classes", "trip.Routes"])
            .succeeds();
        let (coverage, report) = super::amended::load(&sandbox);
        let mut count = 0;
        for class in &report.classes {
            let bytes = &coverage.classes[&class.id].file.as_ref().unwrap().bytes;
            for found in ducat_render::witness::find_paths(None, bytes, class, |_| true) {
                let throws =
                    found.path.steps.iter().any(|step| step.kind == ducat_render::paths::StepKind::Throw);
                let is_exceptional = found.pair.route == ducat_method::requirements::Route::Exceptional;
                assert_eq!(throws, is_exceptional, "{}.{}: {:?}", class.name, found.method.name, found.path);
                count += 1;
            }
        }
        assert_eq!(count, report.methods().map(|(_, method)| method.pairs.len()).sum::<usize>());
        assert!(count > 10_000, "{library} has only {count} pairs");
    }
}
