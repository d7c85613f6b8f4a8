//! A test goes by its declared name, and its arguments reach no file.

use std::fs;

use walkdir::WalkDir;

use super::{CONSOLE, Fees};
use crate::support::{Run, maven};

const PASSWORD: &str = "hunter2x";

impl Fees {
    /// Keeps a copy of the JVM's journal, as a run that is killed would.
    fn run_with_password(&self, arguments: &[&str]) {
        let script = "\"$@\"; cp -R .ducat/runs/. .ducat/kept";
        let mut ducat =
            self.sandbox.ducat_command(&["run", "--per-test", "--append", "--classes", "classes", "--"]);
        ducat
            .env("PASSWORD", PASSWORD)
            .args(["sh", "-c", script, "sh"])
            .arg(self.sandbox.jdk.path_of("java"));
        ducat.args(["-XX:TieredStopAtLevel=1", "-cp", &self.class_path]).args(arguments).run().succeeds();
    }

    #[track_caller]
    fn assert_tests_without_password(&self, expected: &[&str]) {
        let report = self.json(&["report"]);
        let tests = report["tests"].as_array().unwrap().iter();
        let mut names: Vec<_> = tests.map(|test| test["name"].as_str().unwrap()).collect();
        names.sort_unstable();
        assert_eq!(names, expected);
        for entry in WalkDir::new(self.sandbox.path(".ducat")).into_iter().map(Result::unwrap) {
            let bytes = if entry.file_type().is_file() { fs::read(entry.path()).unwrap() } else { continue };
            assert!(!String::from_utf8_lossy(&bytes).contains(PASSWORD), "{} has it", entry.path().display());
        }
    }
}

#[test]
fn junit_and_testng_store_no_argument_message_or_lookup() {
    let mut libraries = vec![maven::jar(maven::JUNIT_CONSOLE)];
    libraries.extend(maven::with_dependencies(&["org.testng:testng:7.11.0"]));
    let fees = Fees::new("secrets", &libraries);
    fees.run_with_password(&[
        CONSOLE[0],
        CONSOLE[1],
        "-c",
        "fees.Secrets$Junit4",
        "-c",
        "fees.Secrets$Jupiter",
    ]);
    fees.run_with_password(&["org.testng.TestNG", "-testclass", "fees.Secrets$TestNg"]);
    fees.assert_tests_without_password(&[
        "fees.Secrets$Junit4#logsIn[0]",
        "fees.Secrets$Junit4#logsIn[1]",
        "fees.Secrets$Jupiter#dynamic[1]",
        "fees.Secrets$Jupiter#looksUp(java.lang.String)[1]",
        "fees.Secrets$TestNg#logsIn[1]",
        "fees.Secrets$TestNg#logsIn[2]",
    ]);
}

#[test]
fn a_spock_test_goes_by_its_declared_name() {
    let mut libraries = vec![maven::jar(maven::JUNIT_CONSOLE)];
    libraries.extend(maven::with_dependencies(&["org.spockframework:spock-core:2.3-groovy-4.0"]));
    let fees = Fees::uncompiled("spock", &libraries);
    let mut groovyc = fees.sandbox.java_for_tool();
    groovyc.args(["-cp", &fees.class_path, "org.codehaus.groovy.tools.FileSystemCompiler"]);
    groovyc.args(["-d", "tests", "test-src/fees/FeeSpec.groovy"]).run().succeeds();
    fees.run_with_password(&[CONSOLE[0], CONSOLE[1], "-c", "fees.FeeSpec"]);
    fees.assert_tests_without_password(&[
        "fees.FeeSpec#a light parcel costs ten",
        "fees.FeeSpec#logs in with #password[0]",
        "fees.FeeSpec#logs in with #password[1]",
    ]);
}
