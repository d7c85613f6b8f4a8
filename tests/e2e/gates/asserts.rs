//! Leaving out what only a failing `assert` reaches.

use crate::support::{Report, Sandbox};

const SOURCE: &str = r#"class Range {
    int low = 1;
    int width(int high) {
        assert low >= 0 && high >= low;
        assert high < 10 || low > 0 : "too wide: "
            + String.valueOf(high > 99 ? low : high);
        if (high == 7) {
            throw new AssertionError();
        }
        return high - low;
    }
    public static void main(String[] arguments) {
        new Range().width(2);
        new Range().width(20);
    }
}"#;

/// The lines of the branches that have this status.
fn branches(report: &Report, status: &str) -> Vec<u32> {
    let branches = report.method("Range", "width").branches.iter();
    branches.filter(|branch| branch.status == status).map(|branch| branch.decision.line).collect()
}

fn lines_with_missed_pairs(report: &Report) -> Vec<u32> {
    let missed = report.method("Range", "width").pairs.iter().filter(|pair| pair.status == "missed");
    let mut lines: Vec<_> = missed.map(|pair| pair.r#use.line).collect();
    lines.dedup();
    lines
}

#[test]
fn the_failing_arms_of_asserts_count_unless_a_setting_leaves_them_out() {
    let sandbox = Sandbox::new();
    sandbox.write("src/Range.java", SOURCE).compile(&[]);
    sandbox
        .run_java(&["--classes", "classes", "--scope", "class"], &["-ea", "-cp", "classes", "Range"])
        .succeeds();
    let whole = sandbox.report_with(&["--scope", "method"]);
    assert_eq!(whole.total("branch"), (6, 12));
    assert_eq!(whole.method("Range", "width").lines.missed, [6, 8]);

    // Each part of `&&` can fail, but only the last of `||`. A `throw` that is written still counts.
    let report = sandbox.report_with(&["--scope", "method", "--ignore-assert-failures"]);
    assert_eq!(report.total("branch"), (6, 7));
    assert_eq!(branches(&report, "ignored").len(), 5);
    assert_eq!(branches(&report, "missed"), [7]);
    assert_eq!(report.method("Range", "width").lines.missed, [8]);
    assert_eq!(lines_with_missed_pairs(&report), [7]);
    let (covered, blocks) = report.total("all-nodes");
    assert_eq!(blocks - covered, 1);

    sandbox.ducat(&["check", "--min", "branch=85"]).exits(3);
    sandbox
        .write("ducat.toml", "ignore-assert-failures = true")
        .ducat(&["check", "--min", "branch=85"])
        .succeeds();
    assert_eq!(lines_with_missed_pairs(&sandbox.report_with(&["--scope", "class"])), [7]);
}
