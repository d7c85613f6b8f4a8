//! The deeper scopes on `tests/projects/clinic`, whose fields a container, JPA and Jackson would fill.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::{Run, Sandbox, files_under, maven, path_list};

/// One run serves all the checks, since Mockito is slow to start.
#[test]
fn filled_fields_mocks_and_needless_parameters_are_reported() {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/clinic/main", "src").copy("tests/projects/clinic/test", "test");
    let libraries = maven::with_dependencies(&[
        "com.fasterxml.jackson.core:jackson-databind:2.18.2",
        "jakarta.inject:jakarta.inject-api:2.0.1",
        "jakarta.persistence:jakarta.persistence-api:3.1.0",
        "org.mockito:mockito-core:5.20.0",
    ]);
    let class_path = path_list(&[vec!["classes".into(), "tests".into()], libraries].concat());
    for (sources, output) in [("src", "classes"), ("test", "tests")] {
        let mut javac = sandbox.javac();
        javac.args(["-g", "-cp", &class_path, "-d", output]);
        javac.args(files_under(&sandbox.path(sources), "java")).run().succeeds();
    }
    let options = ["--classes", "classes", "--scope", "class,relation"];
    sandbox.run_java(&options, &["-XX:TieredStopAtLevel=1", "-cp", &class_path, "clinic.Day"]).succeeds();

    check_definitions(&sandbox);
    check_mocks(&sandbox);
    check_parameters(&sandbox);
}

fn json(sandbox: &Sandbox, options: &[&str]) -> Value {
    let arguments = [&["report", "--format", "json"], options].concat();
    serde_json::from_str(&sandbox.ducat(&arguments).succeeds().stdout).unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

/// A pair in the notation of the comments. An infeasible one has none.
fn notation(pair: &Value) -> Option<String> {
    let definition = &pair["def"];
    let name = match definition["filled_by"].as_str() {
        Some(framework) => framework,
        None if definition["default"] == true => "default",
        None => definition["method"].as_str()?,
    };
    match pair["status"].as_str()? {
        "covered" => Some(format!("+{name}")),
        "missed" => Some(format!("-{name}")),
        _ => None,
    }
}

fn check_definitions(sandbox: &Sandbox) {
    let report = json(sandbox, &["--scope", "class"]);
    for file in ["Desk", "Limits", "Pet", "Request"].map(|name| format!("src/clinic/{name}.java")) {
        let classes = items(&report["classes"]).filter(|class| class["source"] == *file);
        let methods = classes.flat_map(|class| items(&class["methods"]));
        let pairs: Vec<_> = methods.flat_map(|method| items(&method["pairs"])).collect();
        for (number, line) in (1..).zip(fs::read_to_string(sandbox.path(&file)).unwrap().lines()) {
            let here = pairs.iter().filter(|pair| pair["field"].is_string() && pair["use"]["line"] == number);
            let found: BTreeSet<_> = here.filter_map(|pair| notation(pair)).collect();
            let expected = line.split_once("//? ").map_or("", |(_, comment)| comment);
            assert_eq!(Vec::from_iter(found).join(" "), expected, "{file}:{number}");
        }
    }
    let explained = sandbox.ducat(&["explain", "--scope", "class", "Pet.age"]).succeeds();
    explained
        .prints("no test uses the `this.age` that JPA fills in")
        .prints("get an instance of Pet, filled by JPA; age()");
}

fn check_mocks(sandbox: &Sandbox) {
    let options = ["--scope", "relation", "--analysis", "cha"];
    let report = json(sandbox, &options);
    let edges = items(&report["edges"]).filter(|edge| edge["from"] == "clinic.Desk").map(|edge| {
        let parts = [&edge["site"]["member"], &edge["to"], &edge["status"], &edge["only_mock"]];
        parts.iter().filter_map(|part| part.as_str()).collect::<Vec<_>>().join(" ").replace("clinic.", "")
    });
    // `toString` is that of `Object`.
    let expected = [
        "count PaperRecords missed Records",
        "count PaperRecords missed Records",
        "of Prices missed Prices",
        "hour Clock covered",
    ];
    assert_eq!(Vec::from_iter(edges), expected);
    let text = sandbox.ducat(&[&["report"], &options[..]].concat()).succeeds().prints(
        "  Desk has only ever met a mock of Prices (1 edge)\n  \
         Desk has only ever met a mock of Records, never PaperRecords (2 edges)\n",
    );
    assert!(!text.stdout.contains("call of count()"), "{}", text.stdout);
}

fn check_parameters(sandbox: &Sandbox) {
    let report = json(sandbox, &[]);
    let methods = items(&report["classes"]).flat_map(|class| items(&class["methods"]));
    let anomalies =
        methods.flat_map(|method| items(&method["unused"])).filter(|unused| unused["anomaly"] == true);
    let names: Vec<_> = anomalies.map(|unused| unused["variable"].as_str().unwrap()).collect();
    assert_eq!(names, ["needlessClock", "needlessWeight", "needlessStart"]);
    sandbox
        .ducat(&["report"])
        .succeeds()
        .prints("Fees.java:15  the parameter `needlessWeight` of Fees.flat(int, int)\n");
}

/// Checks `Filled.kt` among the compiled Kotlin fixtures.
pub fn check_kotlin_properties(sandbox: &Sandbox) {
    let arguments = ["pairs", "classes", "--scope", "class", "--include", "Filled", "--format", "json"];
    let listing: Value = serde_json::from_str(&sandbox.ducat(&arguments).succeeds().stdout).unwrap();
    let pairs = items(&listing["classes"][0]["methods"]).flat_map(|method| items(&method["pairs"]));
    let found = pairs.filter_map(|pair| Some(format!("{} {}", pair["field"].as_str()?, notation(pair)?)));
    let expected = ["Filled.byField -injection", "Filled.bySetter -injection", "Filled.late -start"];
    assert_eq!(Vec::from_iter(found), expected);
}
