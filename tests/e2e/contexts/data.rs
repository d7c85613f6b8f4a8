//! Context scope's data, when runs are joined and classes change.

use super::{CONTEXT, Contexts, measure, measured_office, office};
use crate::support::Sandbox;

const THROUGH_ARCHIVE: &str = "text file-put file-put-<init> fetch-take";

fn has_fetched(sandbox: &Sandbox) -> bool {
    Contexts::of(sandbox, &["report"]).covered().contains(THROUGH_ARCHIVE)
}

#[test]
fn appended_and_merged_runs_add_their_tuples() {
    let sandbox = measured_office();
    assert!(!has_fetched(&sandbox));
    measure(&sandbox, &["--data", "other"], &["office.Morning", "fetch"]).succeeds();
    sandbox.ducat(&["merge", "other"]).succeeds();
    assert!(has_fetched(&sandbox));
    measure(&sandbox, &["--append"], &["office.Morning"]).succeeds();
    assert!(has_fetched(&sandbox));
}

#[test]
fn a_chain_through_a_class_that_was_compiled_anew_is_dropped() {
    let sandbox = office();
    measure(&sandbox, &[], &["office.Morning", "fetch"]).succeeds();
    let path = "src/main/office/Archive.java";
    sandbox.write(path, [b"\n", &sandbox.read(path)[..]].concat()).compile(&[]);
    measure(&sandbox, &["--append", "--exclude", "*Morning"], &["office.Morning"]).succeeds();
    assert!(!has_fetched(&sandbox));
}

#[test]
fn data_without_the_scope_says_so() {
    let sandbox = office();
    let plainly = |options: &[&str]| {
        sandbox
            .run_java(
                &[&["--classes", "classes"], options].concat(),
                &["-cp", "classes:tests", "office.Morning"],
            )
            .succeeds()
    };
    plainly(&[]);
    sandbox.ducat(&["report", CONTEXT[0], CONTEXT[1]]).exits(2).says("ducat run --scope context");
    measure(&sandbox, &["--append"], &["office.Morning"]).succeeds();
    sandbox
        .ducat(&["report", CONTEXT[0], CONTEXT[1]])
        .succeeds()
        .says("some runs were made without --scope context");
}

#[test]
fn classes_that_were_instrumented_ahead_of_time_get_the_probes_as_they_load() {
    let sandbox = office();
    sandbox
        .ducat(&["instrument", "classes", "-o", "out", CONTEXT[0], CONTEXT[1]])
        .succeeds()
        .says("added as classes load");
    sandbox
        .run_java(
            &["--classes", "classes", CONTEXT[0], CONTEXT[1]],
            &["-cp", "out:tests", "office.Morning", "fetch"],
        )
        .succeeds();
    assert!(has_fetched(&sandbox));
}
