//! What steps down in a project of over 10,000 classes, and what stays exact.

use crate::support::{Sandbox, files_under};

const HUB: &str = "public class Hub {
    static boolean flag;
    static int pick() { return flag ? 2 : 3; }
    static int own(boolean isHigh) { return 1 + (isHigh ? 5 : 4); }
    public static void main(String[] args) {
        own(false);
        if (args.length > 0) own(true);
    }
}";

#[test]
fn a_large_project_steps_down_says_so_and_keeps_its_analysis_for_one_run() {
    let sandbox = Sandbox::new();
    let callers =
        (0..10_000).map(|number| format!("class C{number} {{ int f() {{ return 2 * Hub.pick(); }} }}\n"));
    sandbox.write("src/Hub.java", HUB).write("src/Callers.java", String::from_iter(callers)).compile(&["-g"]);
    let own_pairs = || {
        let report = sandbox.report_with(&["Hub"]);
        let pairs = &report.method("Hub", "own").pairs;
        (pairs.iter().filter(|pair| pair.is_covered()).count(), pairs.len())
    };
    sandbox.measure(&["Hub"]).succeeds();
    assert!(sandbox.path(".ducat/analysis.cache").exists());
    assert_eq!(own_pairs(), (1, 2));
    sandbox.ducat(&["report"]).succeeds().prints("ranked only by `ducat gaps`");

    // Each constant of `pick` would have a pair in every caller. Those of `own` are all that is left.
    sandbox
        .ducat(&["check", "--scope", "flow", "--min", "all-uses=50"])
        .succeeds()
        .prints("(1/2)")
        .says("from 2 origins that can get to over 1000 places");

    sandbox.ducat(&["report", "--format", "html"]).succeeds();
    let scripts = files_under(&sandbox.path(".ducat/html"), "js");
    assert!(
        !scripts.is_empty() && !scripts.iter().any(|file| file.to_string_lossy().ends_with("-graphs.js"))
    );

    sandbox.measure(&["Hub", "both"]).succeeds();
    assert_eq!(own_pairs(), (2, 2));
}
