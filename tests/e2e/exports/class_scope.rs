//! The places of pairs whose two ends are in different methods or files.

use std::collections::BTreeSet;

use serde_json::Value;

use super::findings::results;
use super::{export, git};
use crate::support::Sandbox;
use crate::views::{baskets, measure_baskets};

const SCOPE: [&str; 2] = ["--scope", "class"];

/// The file and line of a SARIF location, as in `Container.java:10`.
fn place(location: &Value) -> String {
    let physical = &location["physicalLocation"];
    let file = physical["artifactLocation"]["uri"].as_str().unwrap().strip_prefix("src/market/").unwrap();
    format!("{file}:{}", physical["region"]["startLine"])
}

/// Each pair that has one of these statuses, as its variable and the lines of its two ends.
fn pairs(sandbox: &Sandbox, options: &[&str], statuses: &[&str]) -> BTreeSet<String> {
    let report = sandbox.report_with(&[&SCOPE, options].concat());
    assert_eq!(report.warnings, [""; 0]);
    let pairs = report
        .methods()
        .flat_map(|(_, method)| &method.pairs)
        .filter(|pair| statuses.contains(&&*pair.status));
    pairs.map(|pair| format!("{} {}>{}", pair.variable, pair.def.line, pair.r#use.line)).collect()
}

fn edit(sandbox: &Sandbox, file: &str, old: &str, new: &str) {
    let path = format!("src/market/{file}");
    sandbox.write(&path, String::from_utf8(sandbox.read(&path)).unwrap().replace(old, new));
}

#[test]
fn each_end_of_a_pair_stays_in_its_own_file() {
    let sandbox = baskets();
    // The class of the definition is not in this report.
    let results = results(&export(&sandbox, "sarif", &["--scope", "class", "Basket"]));
    let result = results.iter().find(|result| place(&result["locations"][0]) == "Basket.java:60").unwrap();
    assert_eq!(place(&result["relatedLocations"][0]), "Container.java:10");
    let steps = result["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    assert_eq!(
        steps.iter().map(|step| place(&step["location"])).collect::<Vec<_>>(),
        ["Basket.java:59", "Basket.java:59", "Container.java:9", "Container.java:10", "Basket.java:60"]
    );
    let text = result["message"]["text"].as_str().unwrap();
    assert!(text.ends_with("To cover it: new Basket(); weigh() through tare()."), "{text}");
    let comment = export(&sandbox, "markdown", &["--scope", "class", "--all"]);
    assert!(
        comment.contains(
            "no test uses `weight = 2` (line 10 in `Container.tare()`) in `return weight` (line 60)"
        ),
        "{comment}"
    );
    for format in ["lcov", "cobertura", "jacoco"] {
        assert_eq!(export(&sandbox, format, &SCOPE), export(&sandbox, format, &[]), "{format}");
    }

    let set = |pairs: &[&str]| pairs.iter().map(|&pair| pair.to_owned()).collect::<BTreeSet<_>>();
    let ignored = pairs(&sandbox, &["--ignore", "*.fill"], &["ignored"]);
    assert_eq!(ignored, set(&["this.label 71>21"]));

    git(&sandbox, &["init", "--quiet"]);
    git(&sandbox, &["add", "src"]);
    git(&sandbox, &["commit", "--quiet", "--message", "Start"]);
    edit(&sandbox, "Container.java", "weight = 2;", "weight = 3;");
    measure_baskets(&sandbox);
    assert_eq!(pairs(&sandbox, &["--diff", "HEAD"], &["covered", "missed"]), set(&["this.weight 10>60"]));

    edit(&sandbox, "Container.java", "weight = 1;", "weight = 1; // ducat:ignore");
    edit(&sandbox, "Basket.java", "void fill() {", "void fill() { // ducat:ignore label");
    edit(&sandbox, "Basket.java", "int total() {", "int total() { // ducat:ignore total");
    measure_baskets(&sandbox);
    assert_eq!(
        pairs(&sandbox, &[], &["ignored"]),
        set(&[
            "this.weight 13>60",
            "this.label 71>21",
            "this.total 8>23",
            "this.total 14>23",
            "this.total 19>23"
        ])
    );
}
