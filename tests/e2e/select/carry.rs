//! A run of a selection leaves the data that a run of all tests would.

use std::fs;

use serde_json::Value;

use super::{Canteen, PRICES};

fn names_of_tests(report: &Value) -> Vec<&str> {
    let mut names: Vec<_> =
        report["tests"].as_array().unwrap().iter().map(|test| test["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    names
}

#[test]
fn the_skipped_tests_keep_their_coverage_and_a_failed_one_stays_selected() {
    let canteen = Canteen::new();
    canteen.run_all().succeeds();
    let run_soup = || canteen.run(&["--per-test"], &["-c", "canteen.SoupTest"]);

    canteen.change(PRICES, "+= 100", "+= 101");
    canteen.selects("SoupTest");
    run_soup().exits(1).says("the coverage of 5 skipped test classes is carried forward");
    canteen.selects("SoupTest").says("failed or did not finish");

    // The branch is no longer taken, a method moves, and the only test of another goes.
    canteen.edit(PRICES, "+= 101", "+= 1_000_000");
    canteen.change(PRICES, "int cents = 300", "\n\nint cents = 300");
    canteen.change(
        "src/test/java/canteen/SoupTest.java",
        "400, Prices.soup(true)",
        "300, Prices.soup(false)",
    );
    for file in ["src/test/java/canteen/TeaTest.java", "target/test-classes/canteen/TeaTest.class"] {
        fs::remove_file(canteen.sandbox.path(file)).unwrap();
    }
    canteen.selects("SoupTest");
    run_soup().succeeds();
    let carried = canteen.json("report");

    // What the skipped tests depend on is still known.
    canteen.after(|canteen| canteen.change(PRICES, "900", "901"), "EarlyTest LateTest", "Prices.rent()");
    canteen.selects("");
    assert!(!canteen.run_all().succeeds().stderr.contains("carried forward"));
    let whole = canteen.json("report");
    assert_eq!((&carried["totals"], names_of_tests(&carried)), (&whole["totals"], names_of_tests(&whole)));
    assert_eq!(carried["classes"], whole["classes"]);
}

#[test]
fn a_selected_class_stays_selected_until_all_its_tests_have_run() {
    let canteen = Canteen::new();
    canteen.run_all().succeeds();
    canteen.change(PRICES, "static int tip", "protected static int tip");
    canteen.selects("EarlyTest LateTest SoupTest TeaTest");
    let run = canteen.run(&["--per-test"], &["-c", "canteen.TeaTest", "-m", "canteen.SoupTest#small"]);
    run.succeeds().says("canteen.EarlyTest (and 2 more) was selected and did not run");
    canteen.selects("EarlyTest LateTest SoupTest");
}
