//! Leaving code out of the totals.

use super::{TILL, edit, json_of, measured_till};
use crate::support::{Report, Sandbox};

const NESTED: &str = "package shop;
import java.util.function.IntSupplier;
@interface Skip {}
class Cart {
    int size; // FIELD
    @Skip int add(int n) {
        IntSupplier outer = () -> { IntSupplier inner = () -> n; return inner.getAsInt(); };
        return new IntSupplier() { public int getAsInt() { return outer.getAsInt(); } }.getAsInt();
    }
    int add(long n) {
        IntSupplier kept = () -> (int) n + size;
        return kept.getAsInt();
    }
    void resize(int size) { // PARAMETER
        this.size += size;
    }
    @Skip static class Item { class Part { int of(int n) { return n; } } }
}";

fn pairs_of(source: &str, options: &[&str]) -> Report {
    let sandbox = Sandbox::new();
    sandbox.write("src/shop/Cart.java", source).compile(&[]);
    Report::parse(
        &sandbox.ducat(&[&["pairs", "classes", "--format", "json"], options].concat()).succeeds().stdout,
    )
}

/// The ignored pairs, each as `variable def-use`, once for both outcomes of a test.
fn ignored(report: &Report) -> Vec<String> {
    let pairs =
        report.methods().flat_map(|(_, method)| &method.pairs).filter(|pair| pair.status == "ignored");
    let mut pairs: Vec<_> =
        pairs.map(|pair| format!("{} {}-{}", pair.variable, pair.def.line, pair.r#use.line)).collect();
    pairs.sort();
    pairs.dedup();
    pairs
}

fn counted_lines(report: &Report) -> Vec<u32> {
    let mut lines: Vec<_> = report.methods().flat_map(|(_, method)| method.lines.missed.clone()).collect();
    lines.sort();
    lines
}

#[test]
fn annotations_and_patterns_take_lambdas_and_nested_classes_along() {
    let annotated = pairs_of(NESTED, &["--ignore-annotation", "@Skip"]);
    assert_eq!(counted_lines(&annotated), [4, 11, 11, 12, 15, 16]);
    assert!(ignored(&annotated).contains(&"n 17-17".into()));
    assert_eq!(pairs_of(NESTED, &["--ignore", "Cart.add(int)", "--ignore", "*$Item"]), annotated);
}

#[test]
fn an_ignored_class_counts_as_an_excluded_one_and_stays_in_sight() {
    let sandbox = measured_till();
    let excluded = sandbox.report_with(&["--exclude", "*Refund"]);
    sandbox.write("ducat.toml", "ignore = 'Refund'");
    assert_eq!(sandbox.report().totals, excluded.totals);
    assert_eq!(ignored(&sandbox.report()), ["paid 6-6"]);
    sandbox.ducat(&["report"]).succeeds().prints("  shop.Refund: the whole class, 1 pair");
    let idle = sandbox.ducat(&["report", "--ignore", "Refnd", "--ignore-annotation", "Skip"]).succeeds();
    idle.says("Refnd, matches nothing").says("Skip. It needs CLASS or RUNTIME retention");
}

#[test]
fn a_comment_leaves_out_a_line_a_region_or_a_variable_without_a_new_run() {
    let sandbox = measured_till();
    let original = sandbox.read(TILL);
    edit(&sandbox, TILL, "rate = 8;", "rate = 8; // ducat:ignore -- never on sale");
    assert_eq!(ignored(&sandbox.report()), ["rate 12-14", "rate 12-17"]);
    let price = |criterion| sandbox.report().method("shop.Till", "price").totals[criterion].total;
    assert_eq!(["all-uses", "all-defs", "line", "all-nodes", "all-edges"].map(price), [5, 2, 5, 4, 5]);
    sandbox.ducat(&["report"]).succeeds().prints("  Till.price(int): 3 pairs, line 12");

    edit(sandbox.write(TILL, &original), TILL, "9) {", "9) { /* ducat:ignore-start */");
    edit(&sandbox, TILL, "\"discount\");", "\"discount\"); //ducat:ignore-end");
    assert_eq!(ignored(&sandbox.report()), ["rate 10-14", "rate 12-14"]);
    let json = json_of(&sandbox.ducat(&["report", "Till", "--format", "json"]).succeeds().stdout);
    let method = &json["classes"][0]["methods"][0];
    assert_eq!(method["lines"]["ignored"], serde_json::json!([14, 15]));
    assert_eq!(method["branches"][3]["status"], "ignored");

    edit(sandbox.write(TILL, &original), TILL, "int rate = 10;", "int rate = 10; // ducat:ignore count");
    assert_eq!(ignored(&sandbox.report()), ["count 10-11", "count 10-17"]);
}

#[test]
fn a_field_and_a_parameter_of_one_name_are_told_apart() {
    let with_comment_at = |place| ignored(&pairs_of(&NESTED.replace(place, "ducat:ignore size"), &[]));
    assert_eq!(with_comment_at("FIELD"), ["this.size 11-11", "this.size 15-15"]);
    assert_eq!(with_comment_at("PARAMETER"), ["size 15-15"]);
}

#[test]
fn a_comment_without_effect_gets_a_warning_with_its_place() {
    let sandbox = measured_till();
    let totals = sandbox.report().totals;
    edit(&sandbox, TILL, "(int count) {", "(int count) { // ducat:ignore");
    edit(&sandbox, TILL, "rate = 10;", "rate = 10; // ducat:ignore-end");
    edit(&sandbox, TILL, "rate = 8;", "rate = 8; // ducat:ignore rat");
    edit(&sandbox, TILL, "9) {", "9) { // ducat:ignore-start");
    edit(&sandbox, TILL, "* rate;", "* rate; // ducat:ignore-all");
    let report = sandbox.report();
    assert_eq!((report.totals, report.warnings.len()), (totals, 5));
    let expected = [
        (9, "no measured code"),
        (10, "no ducat:ignore-start"),
        (12, "`rat`"),
        (14, "closes"),
        (17, "unknown"),
    ];
    for (warning, (line, problem)) in report.warnings.iter().zip(expected) {
        assert!(warning.starts_with(&format!("{TILL}:{line}: ")) && warning.contains(problem), "{warning}");
    }
}

#[test]
fn the_comments_of_the_run_hold_when_the_source_is_gone() {
    let sandbox = measured_till();
    edit(&sandbox, TILL, "rate = 8;", "// ducat:ignore\nrate = 8;")
        .compile(&[])
        .measure(&["shop.Till"])
        .succeeds();
    std::fs::remove_dir_all(sandbox.path("src")).unwrap();
    assert_eq!(ignored(&sandbox.report()), ["rate 13-15", "rate 13-18"]);
}
