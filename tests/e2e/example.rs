//! The example that the README opens with.

use crate::support::{Sandbox, repository};

#[test]
fn maven_needs_no_flag_and_the_report_is_the_one_in_the_readme() {
    let sandbox = Sandbox::new();
    sandbox.copy("examples/shipping", "");
    let run = sandbox.ducat(&["run", "--", "mvn", "-B", "test"]).succeeds();
    run.prints("Tests run: 2, Failures: 0")
        .says("all-uses 92% (12/13), branch 100% (4/4)")
        .says("ducat report");
    assert_eq!(sandbox.report().class_names(), ["shop.Shipping"]);

    // The data has all that a report needs.
    std::fs::remove_dir_all(sandbox.path("target")).unwrap();
    let report = sandbox
        .ducat(&["report"])
        .succeeds()
        .prints("no test uses `rate = 0` (line 10) in `cost += 2 * kilos * rate` (line 14)")
        .stdout;
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    let gaps = report.split("\n\n").nth(1).unwrap();
    assert!(readme.contains(gaps), "the README should show:\n{gaps}");
}
