//! How the reports show a value's way.

use serde_json::{Value, json};

use super::{FLOW, Fares};
use crate::support::Sandbox;

fn json(fares: &Fares, arguments: &[&str]) -> Value {
    serde_json::from_str(&fares.sandbox.ducat(arguments).succeeds().stdout).unwrap()
}

/// The missed pair whose value `Tariff.perZone` returns.
fn returned_pair(fares: &Fares) -> Value {
    let report = json(fares, &["report", "fares.Spellings", "--scope", "flow", "--format", "json"]);
    let methods = report["classes"][0]["methods"].as_array().unwrap();
    let pairs =
        methods.iter().find(|method| method["name"] == "returned").unwrap()["pairs"].as_array().unwrap();
    pairs.iter().find(|pair| pair["status"] == "missed").unwrap().clone()
}

#[test]
fn every_result_has_the_whole_way() {
    let fares = Fares::new();
    fares.run(&[], &[], &[]).says("gaps may be worth a test");
    let sandbox = &fares.sandbox;

    let text = sandbox.ducat(&["report", "fares.Spellings", "fares.Till"]).succeeds().stdout;
    let section = text.lines().skip(1).take_while(|line| !line.is_empty());
    let mut leading: Vec<_> = section.filter_map(|line| line.strip_prefix("  src/fares/")).collect();
    leading.sort_unstable();
    // Method scope has the first too, which is listed once.
    let printed = "in `System.out.println(perZone)`";
    assert_eq!(
        leading,
        [
            format!("Spellings.java:15  no test uses `perZone = 0` (line 11) {printed} (line 15)"),
            format!("Spellings.java:24  no test uses `0` (line 21) {printed} (line 24)"),
            format!("Spellings.java:33  no test uses `0` (line 6 in Tariff.perZone()) {printed} (line 33)"),
            format!("Spellings.java:50  no test uses `orElse()` (line 47 in captured()) {printed} (line 50)"),
            "Till.java:6  no test uses `perZone = 0` (line 41 in Spellings.passed()) in `return night ? fare + perZone : fare` (line 6)".into(),
        ]
    );
    let classical = sandbox.ducat(&["report", "fares.Spellings", "--scope", "method"]).succeeds().stdout;
    assert!(!classical.contains("`0` (line"), "{classical}");

    let pair = returned_pair(&fares);
    assert_eq!(pair["def"]["class"], "fares.Tariff");
    assert_eq!((&pair["def"]["method"], &pair["def"]["line"]), (&json!("perZone"), &json!(6)));
    assert_eq!(
        pair["through"],
        json!([
            {"kind": "return", "class": "fares.Tariff", "method": "perZone", "line": 6},
            {"kind": "result", "class": "fares.Spellings", "method": "returned", "line": 30, "name": "perZone()"},
            {"kind": "assignment", "class": "fares.Spellings", "method": "returned", "line": 30, "name": "perZone"},
        ])
    );

    let id = pair["id"].as_str().unwrap();
    for place in [id, "Tariff.java:6", "Spellings.java:33"] {
        let explained = sandbox.ducat(&["explain", place]).succeeds().prints(&format!("missed[{id}]"));
        explained
            .prints("src/fares/Tariff.java:6")
            .prints("the value starts here")
            .prints("make `night` true at 32");
    }

    let sarif = json(&fares, &["report", "--scope", "flow", "--format", "sarif"]);
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let result = results.iter().find(|result| result["properties"]["pair"] == id).unwrap();
    let steps =
        result["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap().iter().map(|step| {
            let place = &step["location"]["physicalLocation"];
            format!("{}:{}", place["artifactLocation"]["uri"].as_str().unwrap(), place["region"]["startLine"])
        });
    let expected = [
        "Tariff.java:6",
        "Tariff.java:6",
        "Spellings.java:30",
        "Spellings.java:30",
        "Spellings.java:32",
        "Spellings.java:33",
    ];
    assert_eq!(Vec::from_iter(steps), expected.map(|place| format!("src/fares/{place}")));

    // Five of the twenty pairs of the two classes are missed.
    let gate = |minimum| {
        [&["check", "--include", "fares.Spellings", "--include", "fares.Till", "--min", minimum], &FLOW[..]]
            .concat()
    };
    sandbox.ducat(&gate("all-uses=75")).succeeds();
    sandbox.ducat(&gate("all-uses=76")).exits(3);
}

#[test]
fn explain_still_finds_a_gap_of_the_default_report_once_it_is_closed() {
    let fares = Fares::new();
    fares.run(&[], &[], &["at night"]);
    let report = fares.report();
    let pairs = &report.method("fares.Spellings", "returned").pairs;
    let id = &pairs.iter().find(|pair| pair.def.line == 6).unwrap().id;
    fares.sandbox.ducat(&["explain", id]).succeeds().prints(&format!("covered[{id}]"));
    fares.sandbox.ducat(&["explain", id, "--scope", "method"]).exits(2).says("no pair has the id");
}

#[test]
fn a_parameter_is_no_gap_of_its_own_once_a_value_with_an_earlier_origin_has_passed_it() {
    let source = "public class Relay {
        static int near(boolean isOwn, int given) { return 1 + (isOwn ? 7 : given); }
        static int far(boolean isOwn, int given) { return 1 + (isOwn ? 7 : given); }
        static int second(int given) { return far(false, given); }
        static int first(int given) { return second(given); }
        public static void main(String[] args) {
            near(true, args.length);
            far(true, args.length);
            near(false, args.length == 0 ? 2 : 3);
            first(args.length == 0 ? 2 : 3);
            // A shorter way, which never runs, makes `second` hand origins on.
            if (args.length > 0) second(args.length == 1 ? 4 : 5);
        }
    }";
    let sandbox = Sandbox::new();
    sandbox.write("src/Relay.java", source).compile(&[]).measure(&["Relay"]).succeeds();
    let report = sandbox.ducat(&["report", "--scope", "flow", "--format", "json"]).succeeds().stdout;
    let report: Value = serde_json::from_str(&report).unwrap();
    let methods = report["classes"][0]["methods"].as_array().unwrap();
    for name in ["near", "far"] {
        let pairs =
            methods.iter().find(|method| method["name"] == name).unwrap()["pairs"].as_array().unwrap();
        let pair = pairs.iter().find(|pair| pair["def"]["text"] == "given").unwrap();
        assert_eq!(pair["status"], "missed", "{pair}");
        assert_ne!(pair["beyond_branches"], true, "{pair}");
    }
}
