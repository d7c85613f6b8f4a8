//! The firewall decides for the tests that no run has seen.

use super::{ALL, Canteen, PRICES};
use crate::support::{Sandbox, till};

const TRAY: &str = "src/main/java/canteen/Tray.java";

#[test]
fn before_any_run_and_after_one_that_did_not_tell_tests_apart() {
    let canteen = Canteen::new();
    canteen.selects(ALL).says("there is no run to compare with");
    assert_eq!(canteen.select(&["--format", "maven"]).stdout, "");

    canteen.run(&[], &["--scan-classpath=target/test-classes"]).succeeds();
    canteen.selects("").says("ducat run --per-test");
    let tray = |canteen: &Canteen| canteen.change(TRAY, "return deposit", "return -deposit");
    // `TeaTest` uses another method of the class that makes trays.
    canteen.after(tray, "EarlyTest LateTest TeaTest", "in the firewall of canteen.Tray");
    let test = |canteen: &Canteen| canteen.change("src/test/java/canteen/SeatsTest.java", "40", "41");
    canteen.after(test, "SeatsTest", "canteen.SeatsTest");
    canteen.after(
        |canteen| _ = canteen.sandbox.write("src/test/orders/monday.txt", "soup"),
        ALL,
        "monday.txt",
    );
    canteen.after(|canteen| std::fs::remove_file(canteen.sandbox.path("pom.xml")).unwrap(), ALL, "pom.xml");
}

#[test]
fn after_a_run_of_only_some_tests() {
    let canteen = Canteen::new();
    canteen.run(&["--per-test"], &["-c", "canteen.TeaTest", "-m", "canteen.SoupTest#small"]).succeeds();
    canteen.selects("");
    // `TeaTest` is in the firewall too, but is known not to need this method. Half of `SoupTest` is not.
    canteen.change(PRICES, "900", "901");
    canteen
        .selects("EarlyTest LateTest SoupTest")
        .says("tests without data are in the firewall of canteen.Prices");
}

#[test]
fn in_a_fresh_checkout_every_test_is_selected() {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/canteen/src", "src");
    sandbox.ducat(&["select"]).succeeds().prints("canteen.TeaTest");
    assert_eq!(sandbox.ducat(&["select", "--format", "maven"]).succeeds().stdout, "");
}

#[test]
fn data_without_a_list_of_files_selects_every_test() {
    let canteen = Canteen::new();
    canteen.sandbox.copy("tests/formats/1/select", ".ducat");
    canteen.selects(ALL).says("as with an older ducat");
}

#[test]
fn a_project_without_tests_is_an_error() {
    for sandbox in [Sandbox::new(), till()] {
        let outcome =
            sandbox.ducat(&["select", "--format", "maven"]).exits(2).says("there are no test classes");
        assert_eq!(outcome.stdout, "");
    }
}
