//! Proofs of infeasibility, on `tests/projects/dead-ends`.

use serde_json::json;

use super::{comments, count, items, json, method, methods, project};
use crate::support::Sandbox;

#[test]
fn just_the_commented_pairs_are_proved_and_they_leave_the_totals() {
    let sandbox = project("dead-ends");
    sandbox.measure(&["ends.Ends"]).succeeds();
    let report = json(&sandbox, &["report"]);
    let pairs = methods(&report)
        .flat_map(|method| items(&method["pairs"]))
        .filter(|pair| pair["status"] == "infeasible");
    let mut found: Vec<_> = pairs
        .map(|pair| {
            (
                pair["use"]["line"].as_u64().unwrap(),
                pair["reason"].as_str().unwrap().split_once(", ").unwrap().1,
            )
        })
        .collect();
    let comments = comments(&sandbox, "src/ends/Ends.java", "//!");
    let mut expected: Vec<_> = comments
        .iter()
        .flat_map(|(line, _, comment)| comment.split(" | ").map(|reason| (*line, reason)))
        .collect();
    found.sort_unstable();
    expected.sort_unstable();
    assert_eq!((found, &report["warnings"]), (expected, &json!([])));
    assert_eq!(count(method(&report, "constant"), "all-uses"), (5, 5));

    sandbox.ducat(&["report"]).succeeds().prints("No test can cover 11 infeasible pairs");
    let explained = sandbox.ducat(&["explain", "Ends.java:20"]).succeeds();
    explained.prints("infeasible[").prints("= note: at line 20, `i` is 0, so the condition is never false");
}

#[test]
fn a_proof_that_a_race_refutes_counts_as_covered_with_a_warning() {
    let source = "class Race {
        boolean flag;
        boolean changed() { flag = false; return flag ? true : false; }
        public static void main(String[] words) {
            Race race = new Race();
            Thread other = new Thread(() -> { while (true) race.flag = true; });
            other.setDaemon(true);
            other.start();
            while (!race.changed()) {}
        }
    }";
    let sandbox = Sandbox::new();
    sandbox.write("src/Race.java", source).compile(&[]);
    let run = sandbox.measure(&["-Xint", "Race"]).succeeds();
    run.says("Race.changed() (and 1 more) covered a pair that was proved infeasible");
    let report = json(&sandbox, &["report"]);
    assert!(
        items(&method(&report, "changed")["pairs"])
            .any(|pair| pair["outcome"] == "true" && pair["status"] == "covered")
    );
}

const ACROSS_METHODS: &str = "import java.util.*;
    class Till {
        private int token;
        private List<String> items;

        private int read(boolean open) {
            if (open) { token = 1; return token; }
            token = 2; return token;
        }
        static String label(String name) {
            if (name == null) return null;
            return name.trim();
        }
        private static int half(int amount) { return amount > 0 ? amount / 2 : 0; }
        int price(boolean open) {
            int seen = read(open);
            return seen == 1 ? half(8) : label(\"till\").length();
        }
        void reset() { items = null; }
        List<String> items() {
            if (items == null) items = new ArrayList<>();
            return items;
        }
        public static void main(String[] words) throws Exception {
            Till till = new Till();
            till.price(true);
            till.price(false);
            till.items();
            till.reset();
            till.items();
            Till.class.getDeclaredMethod(\"half\", int.class).invoke(null, 0);
            countDown(true);
            System.out.println(nested(null, 2).length());
        }
        static int levels(boolean deep) { return deep ? Math.abs(2) : 0; }
        static void countDown(boolean deep) {
            int levels = levels(deep);
            for (int level = levels; level >= 0; level--) System.out.println(level + levels);
        }
        static String nested(String given, int depth) {
            if (depth > 0) return again(depth);
            return given == null ? \"none\" : given.trim();
        }
        static String again(int depth) { return nested(\"given\", depth - 1); }
        static void starts(boolean some) { stage(some ? \"some\" : null, false); }
        static void stage(String name, boolean late) {
            if (late) System.out.println(name); else relay(name);
        }
        static void relay(String name) { forward(name); }
        static void forward(String name) { stage(name, true); }
        static void sends(boolean some) {
            String name = some ? \"some\" : null;
            if (name != null) print(name);
            one(name);
        }
        static void one(String name) { two(name); }
        static void two(String name) { print(name); guarded(name); System.out.println(name); }
        static void print(String name) { System.out.println(name); }
        static void guards(boolean some) {
            String name = some ? \"some\" : null;
            guarded(name);
            one(name);
        }
        static void guarded(String name) { if (name != null) System.out.println(name); }
    }";

/// The status and the reason of each pair from one line to another.
fn verdicts(report: &serde_json::Value, definition: u64, read: u64) -> Vec<(&str, &str)> {
    let pairs = methods(report).flat_map(|method| items(&method["pairs"]));
    let between = pairs.filter(|pair| pair["def"]["line"] == definition && pair["use"]["line"] == read);
    let mut found: Vec<_> = between
        .map(|pair| (pair["status"].as_str().unwrap(), pair["reason"].as_str().unwrap_or("")))
        .collect();
    found.sort_unstable();
    found
}

#[test]
fn proofs_cross_methods_and_one_that_reflection_breaks_counts_as_covered_with_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("src/Till.java", ACROSS_METHODS).compile(&[]);
    let run =
        sandbox.run_java(&["--classes", "classes", "--scope", "flow,context"], &["-cp", "classes", "Till"]);
    run.succeeds().says("Till.half(int) covered a pair that was proved infeasible");
    assert_eq!(count(method(&json(&sandbox, &["report"]), "half"), "all-uses"), (3, 3));

    let flows = json(&sandbox, &["report", "--scope", "flow"]);
    let never_true = "at line 17, `seen` is 2 on this value's way, so the condition is never true";
    assert_eq!(verdicts(&flows, 8, 17), [("covered", ""), ("infeasible", never_true)]);
    let other_argument =
        r#"at line 17, `label()` gives this value only if its argument 1 is null, and that is `"till"`"#;
    assert_eq!(verdicts(&flows, 11, 17), [("infeasible", other_argument)]);

    // Without a run, only the proofs speak. A counter that starts as a copy of a value, and a way that is longer than is
    // followed, must not mislead them.
    let listing = json(&sandbox, &["pairs", "--scope", "flow", "classes"]);
    assert!(!verdicts(&listing, 35, 38).is_empty());
    assert!(verdicts(&listing, 35, 38).iter().all(|&(status, _)| status != "infeasible"));
    assert!(verdicts(&listing, 42, 33).iter().any(|&(status, _)| status != "infeasible"));
    // Only the short ways are barred: by another argument, and by a check of the constant.
    assert_eq!(verdicts(&listing, 45, 47), [("missed", ""); 2]);
    assert_eq!(verdicts(&listing, 52, 58), [("missed", ""); 2]);
    // Each value has one outcome of the check, and `null` never gets past it, whichever way it comes.
    assert_eq!(verdicts(&listing, 60, 64).iter().filter(|&&(status, _)| status == "infeasible").count(), 3);

    let fields = json(&sandbox, &["report", "--scope", "class"]);
    let lazy = "at line 22, `items` is not null, but that value is null";
    assert_eq!(verdicts(&fields, 19, 22), [("infeasible", lazy)]);
    assert_eq!(verdicts(&fields, 21, 22), [("covered", "")]);
}
