//! `ducat check`.

use serde_json::json;

use super::{json_of, measured_till};
use crate::support::Sandbox;

#[test]
fn a_gate_says_what_failed_and_how_much_it_needs() {
    let sandbox = measured_till();
    let check = |gates: &[&str]| sandbox.ducat(&[&["check", "--min"], gates].concat());
    check(&["line=66.66", "branch=0"]).succeeds().prints("passed  line >= 66.66%: 66% (8/12)");
    check(&["line=66.67"]).exits(3).prints("FAILED  line >= 66.67%: 66% (8/12), needs 1 more line");
    check(&["class:line=50"]).exits(3).prints("1 of 2 classes below").prints("shop.Refund: 0% (0/2)");
    check(&["method:all-uses=80"])
        .exits(3)
        .prints("Till.price(int): 57% (4/7), needs 2 more pairs  src/shop/Till.java:10");

    let result = json_of(&check(&["line=10,class:line=50", "--format", "json"]).exits(3).stdout);
    assert_eq!((&result["passed"], &result["gates"][0]["passed"]), (&json!(false), &json!(true)));
    assert_eq!(
        result["gates"][1]["failures"],
        json!([{"name": "shop.Refund", "place": "src/shop/Refund.java", "covered": 0, "total": 2, "needs": 1}])
    );
}

#[test]
fn each_module_is_judged_by_itself() {
    let sandbox = measured_till();
    for (module, class) in [("app", "Till"), ("libs/core", "Refund")] {
        let bytes = sandbox.read(&format!("classes/shop/{class}.class"));
        sandbox.write(format!("{module}/target/classes/shop/{class}.class"), bytes);
    }
    sandbox.run_java(&[], &["-cp", "app/target/classes", "shop.Till", "1"]).succeeds();
    let failed = sandbox.ducat(&["check", "--min", "module:line=50"]).exits(3);
    failed.prints("1 of 2 modules below").prints("libs/core: 0% (0/2), needs 1 more line");
}

#[test]
fn a_gate_that_cannot_be_meant_is_refused() {
    let sandbox = measured_till();
    sandbox.ducat(&["check"]).exits(2).says("--min all-uses=80");
    for (gate, message) in [
        ("80", "expected CRITERION=PERCENT"),
        ("line=101", "not a percentage"),
        ("line=NaN", "not a percentage"),
        ("line=0.8", "Write 80 for the percentage"),
        ("package:line=80", "unknown unit `package`"),
    ] {
        sandbox.ducat(&["check", "--min", gate]).exits(2).says(message);
    }
}

#[test]
fn no_gate_passes_on_empty_data() {
    Sandbox::new().ducat(&["check", "--min", "line=0"]).exits(2).says("Measure first");
    let sandbox = measured_till();
    sandbox.ducat(&["check", "--min", "line=0", "--exclude", "*"]).exits(2).says("leave no class");
    sandbox.ducat(&["check", "--min", "class:line=0", "--ignore", "*"]).exits(3).prints("no line to count");
}

#[test]
fn a_gate_passes_on_an_incomplete_run_only_when_allowed_to() {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/formats/1", "");
    let check = ["check", "--data", "data", "--min", "line=1"];
    sandbox.ducat(&check).exits(3).prints("FAILED  the run is incomplete: a JVM was killed");
    sandbox.ducat(&[&check[..], &["--allow-incomplete"]].concat()).succeeds().says("the run is incomplete");
}
