//! Which gaps lead a report.

use serde_json::json;

use super::{items, json, method};
use crate::support::Sandbox;

const SOURCE: &str = "class Gaps {
    static int price(boolean member, boolean express) {
        int rate = 4;
        if (member) rate = 0;
        return express ? rate : 1;
    }
    static int unrun(int count, int step) {
        int total = count * step;
        if (count > 0) total += step;
        return total;
    }
    static int wasteful(int count) {
        int half = count / 2;
        half = count / 3; // ducat:ignore
        half = count / 4;
        try { return 1 / half; } catch (ArithmeticException unread) { return 0; }
    }
    static int untested(boolean flag) {
        int value = 1;
        if (flag) value = 2;
        return value;
    }
    public static void main(String[] words) {
        price(true, false);
        price(false, true);
        untested(true);
    }
}";

fn measured() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    let summary = sandbox.write("src/Gaps.java", SOURCE).compile(&[]).measure(&["Gaps"]).succeeds().stderr;
    (sandbox, summary)
}

#[test]
fn only_a_gap_with_all_its_branches_covered_is_marked_and_it_comes_first() {
    let (sandbox, summary) = measured();
    let report = json(&sandbox, &["report"]);
    let marked =
        |name| items(&method(&report, name)["pairs"]).filter(|pair| pair["beyond_branches"] == true).count();
    assert_eq!(["price", "unrun", "untested"].map(marked), [1, 0, 0]);
    let gap = "src/Gaps.java:5  no test uses `rate = 0` (line 4) in `return express ? rate : 1` (line 5)";
    let first = summary.lines().find(|line| line.starts_with("ducat: ")).unwrap();
    assert_eq!(first, "ducat: 1 gap may be worth a test, at src/Gaps.java:5. To see it: ducat gaps");
    let text = sandbox.ducat(&["report"]).succeeds().stdout;
    assert!(text.contains(&format!("Gaps most worth a test\n  {gap}\n")), "{text}");
}

#[test]
fn missed_pairs_stand_under_the_few_that_imply_them() {
    let (sandbox, _) = measured();
    let text = sandbox.ducat(&["report", "--all"]).succeeds().stdout;
    let listed = text.lines().skip_while(|line| !line.ends_with("Gaps.java:8 never ran")).skip(1).take(8);
    let leaders: Vec<_> = listed.filter(|line| !line.starts_with("      with it, ")).collect();
    assert_eq!(
        leaders,
        [
            "    no test uses `total += step` (line 9) in `return total` (line 10)",
            "    no test uses `total = count * step` (line 8) in `return total` (line 10)"
        ]
    );
    sandbox
        .ducat(&["report", "--format", "markdown"])
        .succeeds()
        .prints("`return value` (line 21) (and 1 more with it)");
    sandbox.ducat(&["report", "--format", "sarif"]).succeeds().prints("impliedBy");
    sandbox
        .ducat(&["explain", "Gaps.unrun"])
        .succeeds()
        .prints("a test for this also covers 5 more missed pairs");
}

#[test]
fn an_assignment_that_nothing_reads_is_an_anomaly() {
    let (sandbox, _) = measured();
    let listed =
        "Anomalies: values that nothing can read\n  src/Gaps.java:13  `half = count / 2` (line 13)\n\n";
    sandbox.ducat(&["report"]).succeeds().prints(listed);
    let report = json(&sandbox, &["report"]);
    let unused = items(&method(&report, "wasteful")["unused"])
        .map(|unused| json!([unused["def"]["line"], unused["anomaly"]]));
    assert_eq!(Vec::from_iter(unused), [json!([13, true]), json!([14, null]), json!([16, null])]);
}
