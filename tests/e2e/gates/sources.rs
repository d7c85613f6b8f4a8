//! Sources that are missing, or are no longer what was measured.

use super::{TILL, edit, measured_till};
use crate::support::Sandbox;

#[test]
fn one_warning_names_the_changed_and_the_missing_sources() {
    let sandbox = measured_till();
    let totals = sandbox.report().totals;
    edit(edit(&sandbox, TILL, "\n", "\r\n"), TILL, "package", "\u{feff}package");
    assert_eq!(sandbox.report().warnings, [""; 0]);

    edit(&sandbox, TILL, "rate = 8", "rate = 7");
    std::fs::remove_file(sandbox.path("src/shop/Refund.java")).unwrap();
    let outcome = sandbox.ducat(&["report"]).succeeds();
    let outcome =
        outcome.says("changed since the run: src/shop/Till.java").says("not found: shop/Refund.java");
    assert_eq!((outcome.stderr.lines().count(), sandbox.report().totals), (1, totals));
}

#[test]
fn in_data_without_hashes_a_recompile_shows_that_the_source_has_changed() {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/formats/1", "").copy("tests/projects/till", "src");
    std::fs::remove_dir_all(sandbox.path("data/agent")).unwrap();
    assert_eq!(sandbox.report_with(&["--data", "data"]).warnings, [""; 0]);
    edit(&sandbox, TILL, "rate = 8", "rate = 7").compile(&[]);
    sandbox
        .ducat(&["report", "Till", "--data", "data"])
        .succeeds()
        .says("changed since the run: src/shop/Till.java");
}
