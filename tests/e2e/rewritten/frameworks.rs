//! Build steps, PowerMock, and the ways in which agents change methods.

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::{ALL_SCOPES, assert_one_stock, day, enhancers, measure, power_mock, reports_of_all_scopes, shop};
use crate::support::{Run, path_list};

#[test]
fn every_form_of_a_class_covers_what_the_compiled_one_does_in_every_scope() {
    let sandbox = shop();
    let reports_of = |form| {
        assert_eq!(measure(&sandbox, &["--scope", ALL_SCOPES], &[], &day(form, "morning")), "2\n");
        reports_of_all_scopes(&sandbox)
    };
    let compiled = reports_of("classes");
    assert_one_stock(&sandbox.report(), 4);
    for form in ["advised", "moved", "hibernate"] {
        assert_eq!(reports_of(form), compiled, "{form}");
    }
}

#[test]
fn the_forms_of_a_class_add_up_in_one_row() {
    let sandbox = shop();
    measure(&sandbox, &[], &[], &day("advised", "morning"));
    measure(&sandbox, &["--append"], &[], &day("hibernate", "evening"));
    let report = sandbox.report();
    assert_one_stock(&report, 6);
    assert_eq!(report.warnings, [""; 0]);
}

#[test]
fn a_copy_with_more_code_is_stale_if_it_is_older_than_the_class_or_changes_a_value() {
    let sandbox = shop();
    let assert_stale = |form| {
        measure(&sandbox, &[], &[], &day(form, "morning"));
        let report = sandbox.report();
        let stocks = report.classes.iter().filter(|class| class.name == "shop.Stock");
        let ran = stocks.filter(|class| class.totals["line"].covered > 0);
        assert_eq!(Vec::from_iter(ran.map(|class| class.mismatch)), [true], "{form}");
        assert!(report.warnings.iter().any(|warning| warning.contains("ran with other bytes")), "{form}");
    };
    let advised = File::options().write(true).open(sandbox.path("target/advised/shop/Stock.class")).unwrap();
    advised.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    assert_stale("advised");

    let source = String::from_utf8(sandbox.read("main/shop/Stock.java")).unwrap();
    sandbox.write("edited/Stock.java", source.replace("return taken;", "return taken + 1;"));
    let class_path = path_list(&[vec![sandbox.path("target/classes")], enhancers()].concat());
    let options = ["-g", "--release", "11", "-cp", &class_path, "-d", "target/edited"];
    sandbox.javac().args(options).arg("edited/Stock.java").run().succeeds();
    assert_stale("edited");
}

#[test]
fn a_method_that_added_code_skips_has_not_run() {
    let sandbox = shop();
    assert_eq!(measure(&sandbox, &[], &["-Dskip=true"], &day("advised", "morning")), "0\n");
    let report = sandbox.report();
    assert_one_stock(&report, 0);
    assert!(["take", "fill"].iter().all(|name| report.method("shop.Stock", name).lines.covered.is_empty()));
}

#[test]
fn a_replaced_method_stays_in_the_totals_and_the_report_says_why_it_is_missed() {
    let sandbox = shop();
    measure(&sandbox, &[], &[], &day("replaced", "morning"));
    let report = sandbox.report();
    assert_one_stock(&report, 1);
    assert!(report.method("shop.Stock", "take").lines.covered.is_empty());
    let [warning] = &report.warnings[..] else { panic!("{:?}", report.warnings) };
    assert!(warning.starts_with("shop.Stock.take was loaded with other code"), "{warning}");
}

#[test]
fn a_class_that_the_build_has_rewritten_in_place_is_reported_as_it_was_written() {
    let sandbox = shop();
    let pairs_of_take = |scope| {
        let report = sandbox.report_with(&["--scope", scope]);
        assert_one_stock(&report, 4);
        let pairs = report.method("shop.Stock", "take").pairs.iter().filter(|pair| pair.kind == "c-use");
        let of_count = pairs.filter(|pair| pair.variable.ends_with("count") && pair.is_covered());
        let mut lines = Vec::from_iter(of_count.map(|pair| (pair.def.line, pair.r#use.line)));
        lines.sort_unstable();
        lines
    };
    for form in ["kover", "eclipselink", "hibernate"] {
        sandbox.copy(sandbox.path(&format!("target/{form}")).to_str().unwrap(), "target/classes");
        measure(&sandbox, &["--scope", "class"], &[], &day("classes", "morning"));
        // `count` is read on line 14: from the entry, which is line 12, from the round before, and from `fill`.
        assert_eq!(pairs_of_take("method"), [(12, 14), (14, 14)], "{form}");
        assert!(pairs_of_take("class").contains(&(35, 14)), "{form}");
    }

    sandbox.ducat(&["instrument", "target/classes", "--output", "target/probed"]).succeeds();
    measure(&sandbox, &[], &[], &day("probed", "morning"));
    assert_eq!(pairs_of_take("method"), [(12, 14), (14, 14)]);
}

#[test]
fn power_mock_covers_what_really_ran() {
    let sandbox = shop();
    measure(&sandbox, &["--scope", "path"], &[], &day("classes", "morning"));
    let unmocked = sandbox.report_with(&["--scope", "method"]);

    let class_path =
        path_list(&[Vec::from(["target/classes", "tests"].map(PathBuf::from)), power_mock()].concat());
    let junit = ["-cp", &class_path, "org.junit.runner.JUnitCore", "shop.MockedTest"].map(String::from);
    let opens =
        ["--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-opens=java.base/java.util=ALL-UNNAMED"];
    assert!(measure(&sandbox, &["--scope", ALL_SCOPES], &opens, &junit).contains("OK (1 test)"));
    let report = sandbox.report_with(&["--scope", "method"]);
    assert_one_stock(&report, 4);
    assert_eq!(report.warnings, [""; 0]);
    assert_eq!(report.class("shop.Stock"), unmocked.class("shop.Stock"));
    assert_eq!(report.method("shop.Supplier", "usualAmount").lines.missed, [5]);
}
