//! A report whose model has what no plain run gives: tests of every outcome, ignored code and modules.

use ducat_collector::Store;
use ducat_coverage::{Options, Report, Scope, Status, TestSet};
use ducat_data::{ExecutionData, Test, TestOutcome};
use ducat_render::explain::Explanation;
use ducat_text::Palette;
use serde_json::{Value, json};

use super::hostile::MARKUP;
use super::routes;
use crate::support::Sandbox;

pub fn load(sandbox: &Sandbox) -> (ExecutionData, Report) {
    load_in(sandbox, Scope::Method)
}

pub fn load_in(sandbox: &Sandbox, scope: Scope) -> (ExecutionData, Report) {
    let data = Store::at(sandbox.path(".ducat")).latest().unwrap().unwrap().data;
    let report = Report::build(&data, &Options::new(&data.project, scope)).unwrap();
    (data, report)
}

/// The first test covers all that is covered. The others cover line 20 and the pairs that end there. `parse` is
/// ignored.
pub fn amend(report: &mut Report) {
    let test = |name: &str, outcome, overlapped| Test { name: name.into(), outcome, overlapped };
    report.tests = vec![
        test("trip.RoutesTest#all", TestOutcome::Passed, false),
        test("trip.RoutesTest#flat[2]", TestOutcome::Failed, true),
        test(&format!("{MARKUP}\x1b"), TestOutcome::Unfinished, false),
    ];
    for method in report.classes.iter_mut().flat_map(|class| &mut class.methods) {
        let pairs =
            method.requirements.iter_mut().map(|pair| (pair.at.line, &mut pair.status, &mut pair.tests));
        let lines =
            method.lines.iter_mut().map(|(&number, line)| (number, &mut line.status, &mut line.tests));
        for (line, status, tests) in pairs.chain(lines) {
            if method.name == "parse" {
                *status = Status::Ignored;
            } else if *status == Status::Covered {
                *tests = TestSet::new(if line == 20 { vec![0, 1, 2] } else { vec![0] });
            }
        }
    }
}

/// As text and as JSON.
fn explain(place: &str) -> (String, Value) {
    let sandbox = routes();
    let (data, mut report) = load(&sandbox);
    amend(&mut report);
    let explanation = Explanation::of(
        &mut report,
        &data,
        place,
        ducat_render::text::Layout { everything: true, ranks_gaps: true, criterion: Default::default() },
    )
    .unwrap();
    let mut text = Vec::new();
    let mut json = Vec::new();
    explanation.write_text(Palette::Plain, &mut text).unwrap();
    explanation.write_json(&mut json).unwrap();
    (String::from_utf8(text).unwrap(), serde_json::from_slice(&json).unwrap())
}

#[test]
fn covered_pairs_and_lines_name_their_tests_with_the_failed_ones_first() {
    let (text, json) = explain("Routes.java:20");
    let tests = format!(
        "    by trip.RoutesTest#flat[2] (failed, overlapped)\n    by trip.RoutesTest#all (passed)\n    \
         by {MARKUP}\\u{{1b}} (unfinished)\n"
    );
    assert!(
        text.contains(&format!("`fare = 9` (line 16) is used in `total += fare` (line 20)\n{tests}")),
        "{text}"
    );
    assert!(text.contains(&format!("line 20 is covered\n{tests}")), "{text}");
    let failed = json!({"name": "trip.RoutesTest#flat[2]", "outcome": "failed", "overlapped": true});
    assert_eq!(json["methods"][0]["at_line"]["tests"][1], failed);
    assert_eq!(json["methods"][0]["pairs"][1]["tests"][1], failed);
}

#[test]
fn a_method_has_a_table_of_tests_against_definitions() {
    let (text, json) = explain("Routes.fare(int, boolean)");
    assert!(text.contains("  d4  `fare = 9` (line 16), 1 pair\n"), "{text}");
    assert!(
        text.contains(" d1 d2 d3 d4 d5 d6 d7 d8  test\n  .  .  .  1  1  .  .  1  trip.RoutesTest#flat[2]"),
        "{text}"
    );
    let matrix = &json["methods"][0]["matrix"];
    assert_eq!(
        matrix["definitions"][3],
        json!({"variable": "fare", "def": {"line": 16, "offset": 8}, "pairs": 1})
    );
    assert_eq!(matrix["tests"][1]["pairs"], json!([0, 0, 0, 1, 1, 0, 0, 1]));
}

#[test]
fn ignored_pairs_are_listed_and_not_counted() {
    let (text, _) = explain("Routes.parse");
    assert!(
        text.contains("]: `step = 1` (line 42) is used in `return step` (line 47), after an exception\n")
            && text.contains("\nignored["),
        "{text}"
    );
    assert!(text.contains("0 of 0 pairs covered") && !text.contains("missed["), "{text}");
}
