//! `--include`, `--exclude` and `--ignore` with paths, and globs that match nothing.

use super::measured_till;
use crate::support::till;

#[test]
fn a_glob_may_be_a_path_as_in_jacoco() {
    let sandbox = measured_till();
    for glob in ["**/Refund.class", "shop/Ref*.*", "**/shop/R*"] {
        let report = sandbox.report_with(&["--exclude", glob]);
        assert_eq!((report.class_names(), report.warnings.len()), (vec!["shop.Till"], 0), "{glob}");
        assert_eq!(sandbox.report_with(&["--ignore", glob]).totals, report.totals, "{glob}");
    }
}

#[test]
fn a_glob_that_matches_nothing_is_named_once() {
    let sandbox = till();
    sandbox.write("ducat.toml", "exclude = ['**/Refund*', 'Refund.java']");
    let run = sandbox.measure(&["shop.Till", "1"]).succeeds().says("exclude `Refund.java` matches no class");
    assert!(!run.stderr.contains("**/Refund*"), "{}", run.stderr);
    assert_eq!(sandbox.report().warnings.len(), 1);
    let check = ["check", "--min", "line=1", "--include", "shop.*", "--include", "**/mail/**"];
    sandbox.ducat(&check).succeeds().says("include `**/mail/**` matches no class");
}
