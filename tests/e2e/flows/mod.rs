//! Flow scope on `tests/projects/fares`. Its `main` is measured, and its `test` is not.

mod large;
pub mod notation;
mod results;
mod traced;

use std::path::PathBuf;

use crate::support::{Jdk, Outcome, Report, Run, Sandbox, files_under, path_list};

pub const FLOW: [&str; 2] = ["--scope", "flow"];

pub struct Fares {
    pub sandbox: Sandbox,
}

impl Fares {
    pub fn new() -> Self {
        Self::on(&Jdk::default())
    }

    fn on(jdk: &Jdk) -> Self {
        let sandbox = Sandbox::new().on(jdk);
        sandbox
            .copy("tests/projects/fares/main", "src")
            .copy("tests/projects/fares/test", "test")
            .compile(&[]);
        sandbox.javac().args(["-cp", "classes", "-d", "tests", "test/fares/Trip.java"]).run().succeeds();
        Self { sandbox }
    }

    /// `ducat run OPTIONS -- java FLAGS fares.Trip ARGUMENTS`
    pub fn run(&self, options: &[&str], flags: &[&str], arguments: &[&str]) -> Outcome {
        let options = [&["--classes", "classes"], options].concat();
        let class_path = path_list(&["classes".into(), "tests".into()]);
        self.sandbox
            .run_java(&options, &[flags, &["-cp", &class_path, "fares.Trip"], arguments].concat())
            .succeeds()
    }

    fn plain(&self) -> Outcome {
        let class_path = path_list(&["classes".into(), "tests".into()]);
        self.sandbox.tool("java").args(["-cp", &class_path, "fares.Trip"]).run().succeeds()
    }

    fn report(&self) -> Report {
        let report = self.sandbox.report_with(&FLOW);
        assert_eq!(report.warnings, [""; 0]);
        report
    }

    fn sources(&self) -> Vec<PathBuf> {
        files_under(&self.sandbox.path("src"), "java")
    }

    /// Only class scope follows the fields of `Booking`.
    fn sources_without_fields(&self) -> Vec<PathBuf> {
        self.sources().into_iter().filter(|source| !source.ends_with("Booking.java")).collect()
    }
}

#[test]
fn the_default_run_has_exactly_the_pairs_of_the_comments_and_changes_nothing() {
    let fares = Fares::new();
    let plain = fares.plain().prints("kept alive: false");
    assert_eq!(fares.run(&[], &[], &[]).stdout, plain.stdout);
    notation::check(&fares.sources_without_fields(), &fares.report(), false);

    fares.run(&[], &[], &["at night"]);
    notation::check(&fares.sources_without_fields(), &fares.report(), true);
}

#[test]
fn with_class_scope_a_field_is_a_copy_beside_all_other_scopes() {
    let fares = Fares::new();
    let plain = fares.plain();
    for scopes in ["class", "state,path,relation,context"] {
        assert_eq!(fares.run(&["--scope", scopes], &[], &[]).stdout, plain.stdout);
        notation::check(&fares.sources(), &fares.report(), false);
    }
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn compiled_code_on_the_newest_java_has_the_same_pairs() {
    let fares = Fares::on(&Jdk::version(25));
    let flags = ["-Xcomp", "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,fares.*::*"];
    fares.run(&["--scope", "class"], &flags, &[]);
    notation::check(&fares.sources(), &fares.report(), false);
}

#[test]
fn method_scope_is_the_same_with_and_without_it() {
    let fares = Fares::new();
    fares.run(&["--scope", "method"], &[], &[]);
    let alone = fares.sandbox.report();
    fares.sandbox.ducat(&["report", "--scope", "flow"]).exits(2).says("the data has no flow scope");

    fares.run(&[], &[], &[]);
    assert_eq!(fares.sandbox.report(), alone);
    let total = |options: &[&str]| {
        let text = fares.sandbox.ducat(&[&["report"], options].concat()).succeeds().stdout;
        text.lines()
            .find(|line| line.starts_with("Total"))
            .unwrap()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(total(&[]), total(&["--scope", "method"]));
}
