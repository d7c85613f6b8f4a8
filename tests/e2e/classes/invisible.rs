//! The program cannot tell that its fields are followed.

use super::{CLASS, Fields, writers_of_the_balance};
use crate::support::Jdk;

fn check_reflection(jdk: &Jdk) {
    let fields = Fields::on(jdk);
    fields.measure(&["bank.Mirror"]).prints("bank.Account.isClosed").prints("equal: true true");
    assert_eq!(writers_of_the_balance(&fields.report()), ["<init>", "reset"]);
}

fn check_frameworks(jdk: &Jdk) {
    let fields = Fields::with_libraries(jdk);
    let printed = fields.measure(&["-XX:TieredStopAtLevel=1", "bank.Frameworks"]);
    printed.prints("equal: true").prints("\"isClosed\":false").prints("mock: 7").prints("spy: 3 3");
    assert_eq!(writers_of_the_balance(&fields.report()), ["deposit"]);
}

#[test]
fn reflection_and_serialisation_see_the_class_as_it_was_compiled() {
    check_reflection(&Jdk::default());
}

#[test]
fn jackson_mockito_and_reflective_equals_work_and_credit_no_write() {
    check_frameworks(&Jdk::default());
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn both_hold_on_the_oldest_and_newest_jdk() {
    for version in [8, 25] {
        check_reflection(&Jdk::version(version));
    }
    // This Mockito needs Java 11.
    check_frameworks(&Jdk::version(25));
}

#[test]
fn no_object_is_kept_alive() {
    let fields = Fields::new();
    fields.measure(&["-Xmx16m", "bank.Garbage"]).prints("collected: true true").prints("sum: 2000000");
    assert_eq!(writers_of_the_balance(&fields.report()), ["deposit"]);
}

#[test]
fn objects_grow_only_in_a_run_with_this_scope() {
    let fields = Fields::new();
    let plain: u32 = fields.plain(&["bank.Footprint"]).stdout.parse().unwrap();
    let size = |scope| fields.run(scope, &["bank.Footprint"]).succeeds().stdout.parse::<u32>().unwrap();
    assert_eq!([size(&[]), size(&["--scope", "state,path"])], [plain; 2]);
    assert!(size(&CLASS) > plain);
}
