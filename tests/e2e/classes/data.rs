//! Class scope with `--per-test`, `--append` and `merge`, and in data that lacks it or was cut short.

use super::{CLASS, Fields, writers_of_the_balance};
use crate::support::Jdk;

const AFTER_DEPOSIT: [&str; 3] = ["bank.Teller", "deposit", "balance"];
const AFTER_RESET: [&str; 3] = ["bank.Teller", "reset", "balance"];

#[test]
fn a_pair_belongs_to_the_tests_that_made_its_read() {
    let fields = Fields::with_libraries(&Jdk::default());
    let suite = ["org.junit.runner.JUnitCore", "bank.AccountTest"];
    fields.run(&["--scope", "class", "--per-test"], &suite).succeeds().prints("OK (4 tests)");
    let report = fields.report();
    let tests_of = |writer: &str| {
        let mut pairs = report.method("bank.Account", "balance").pairs.iter();
        let pair = pairs.find(|pair| pair.def.method.as_deref() == Some(writer)).unwrap();
        pair.tests.join(" ").replace("bank.AccountTest#", "")
    };
    let expected = ["deposits depositsAgain", "readsWhatAnEarlierTestWrote", ""];
    assert_eq!(["deposit", "reset", "<init>"].map(tests_of), expected);
}

#[test]
fn merged_and_appended_runs_add_up_and_need_no_classes() {
    let fields = Fields::new();
    fields.run(&CLASS, &AFTER_DEPOSIT).succeeds();
    assert_eq!(writers_of_the_balance(&fields.report()), ["deposit"]);
    fields.run(&["--scope", "class", "--append"], &AFTER_RESET).succeeds();
    let appended = fields.report();
    assert_eq!(writers_of_the_balance(&appended), ["deposit", "reset"]);

    fields.run(&["--scope", "class", "--data", "one"], &AFTER_DEPOSIT).succeeds();
    fields.run(&["--scope", "class", "--data", "two"], &AFTER_RESET).succeeds();
    std::fs::remove_dir_all(fields.sandbox.path("classes")).unwrap();
    fields.sandbox.ducat(&["merge", "two", "one", "two", "--data", "both"]).succeeds();
    assert_eq!(fields.sandbox.report_with(&["--scope", "class", "--data", "both"]), appended);
}

#[test]
#[cfg(unix)]
fn a_killed_jvm_keeps_what_it_covered() {
    let fields = Fields::new();
    fields.run(&CLASS, &["bank.Teller", "deposit", "balance", "reset", "die", "balance"]).exits(137);
    assert_eq!(writers_of_the_balance(&fields.report()), ["deposit"]);
}

#[test]
fn data_without_the_scope_is_refused_or_warned_of() {
    let fields = Fields::new();
    fields.run(&[], &AFTER_DEPOSIT).succeeds();
    fields.sandbox.ducat(&["report", "--scope", "class"]).exits(2).says("ducat run --scope class");
    fields.run(&["--scope", "class", "--append"], &AFTER_RESET).succeeds();
    let report = fields.sandbox.ducat(&["report", "--scope", "class"]);
    report.succeeds().says("some runs were made without --scope class");
    assert_eq!(writers_of_the_balance(&fields.report()), ["reset"]);
}
