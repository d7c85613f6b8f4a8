//! What the source adds to a report, and what the report says without it.

use super::edit;
use crate::support::{Report, Sandbox};

const FARE: &str = "class Fare {
    static int of(Object zone, int base, int extra) {
        if (!(zone instanceof String name)) {
            return 0;
        }
        return name.length() +
            base *
            extra;
    }

    public static void main(String[] arguments) {
        of(1, 2, 3);
    }
}
";

fn ids(report: &Report) -> Vec<&str> {
    report.methods().flat_map(|(_, method)| &method.pairs).map(|pair| pair.id.as_str()).collect()
}

fn missed_outcomes(report: &Report) -> Vec<(&str, Option<&str>)> {
    let missed = report.method("Fare", "of").branches.iter().filter(|branch| branch.status == "missed");
    missed.map(|branch| (branch.outcome.as_str(), branch.condition.as_deref())).collect()
}

#[test]
fn the_source_gives_words_and_places_and_changes_no_total() {
    let sandbox = Sandbox::new();
    sandbox.write("src/Fare.java", FARE).compile(&[]).measure(&["Fare"]).succeeds();
    let with_source = sandbox.report();
    assert_eq!(missed_outcomes(&with_source), [("false", Some("!(zone instanceof String name)"))]);
    let extra = with_source.method("Fare", "of").pairs.iter().find(|pair| pair.variable == "extra");
    let read = &extra.unwrap().r#use;
    assert_eq!((read.line, read.column, read.compiled_line), (8, Some(13), Some(6)));
    sandbox
        .ducat(&["report", "--all"])
        .prints("branch: `!(zone instanceof String name)` (line 3) is never false");
    sandbox
        .ducat(&["explain", "Fare.java:8"])
        .succeeds()
        .prints("no test uses the argument `extra` in `return name.length() + base * extra` (line 8)");

    edit(&sandbox, "src/Fare.java", "extra;", "extra; // ducat:ignore");
    let ignoring = sandbox.report();
    assert_eq!(ignoring.warnings, [""; 0]);
    assert_eq!(ignoring.total("all-uses").1, with_source.total("all-uses").1 - 1);

    std::fs::remove_file(sandbox.path("src/Fare.java")).unwrap();
    let without = sandbox.report();
    assert_eq!((&without.totals, ids(&without)), (&with_source.totals, ids(&with_source)));
    assert_eq!(missed_outcomes(&without), [("false", None)]);
    sandbox.ducat(&["report", "--all"]).prints("branch: the condition at line 3 never leads to line 3");
}
