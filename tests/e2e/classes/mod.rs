//! Class scope, mostly on `tests/projects/fields`. Its `main` is measured, and its `test` and `libraries` are not.

mod data;
mod invisible;
mod limits;
mod newer_java;
mod notation;
mod pairs;
mod traced;

use std::fs;
use std::path::PathBuf;

use crate::support::{Jdk, Outcome, Report, Run, Sandbox, cached, files_under, maven, path_list, repository};

const CLASS: [&str; 2] = ["--scope", "class"];

/// The project with its `src`, `classes` and `tests`.
struct Fields {
    sandbox: Sandbox,
    class_path: String,
}

impl Fields {
    fn new() -> Self {
        Self::on(&Jdk::default())
    }

    fn on(jdk: &Jdk) -> Self {
        Self::with(jdk, "test", Vec::new())
    }

    fn with_libraries(jdk: &Jdk) -> Self {
        let libraries = [
            "com.fasterxml.jackson.core:jackson-databind:2.18.2",
            "junit:junit:4.13.2",
            "org.apache.commons:commons-lang3:3.20.0",
            "org.mockito:mockito-core:5.20.0",
        ];
        Self::with(jdk, "libraries", maven::with_dependencies(&libraries))
    }

    fn with(jdk: &Jdk, tests: &str, libraries: Vec<PathBuf>) -> Self {
        let class_path = path_list(&[vec!["classes".into(), "tests".into()], libraries].concat());
        let sources = |part: &str| files_under(&repository("tests/projects/fields").join(part), "java");
        let texts =
            ["main", tests].map(sources).concat().into_iter().map(|file| fs::read_to_string(file).unwrap());
        let compiled = cached(&format!("{jdk:?} {}", texts.collect::<String>()), |folder| {
            for (part, output) in [("main", "classes"), (tests, "tests")] {
                fs::create_dir(folder.join(output)).unwrap();
                let mut javac = jdk.javac();
                javac.args(["-g", "-cp", &class_path, "-d", output]);
                javac.args(sources(part)).current_dir(folder).run().succeeds();
            }
        });
        let sandbox = Sandbox::new().on(jdk);
        sandbox.copy("tests/projects/fields/main", "src").copy(compiled.to_str().unwrap(), "");
        Self { sandbox, class_path }
    }

    fn plain(&self, arguments: &[&str]) -> Outcome {
        self.sandbox.tool("java").args(["-cp", &self.class_path]).args(arguments).run().succeeds()
    }

    /// `ducat run OPTIONS -- java ARGUMENTS`
    fn run(&self, options: &[&str], arguments: &[&str]) -> Outcome {
        let options = [&["--classes", "classes"], options].concat();
        self.sandbox.run_java(&options, &[&["-cp", &self.class_path], arguments].concat())
    }

    /// Runs in class scope, which must change nothing that the program prints.
    #[track_caller]
    fn measure(&self, arguments: &[&str]) -> Outcome {
        let measured = self.run(&CLASS, arguments).succeeds();
        assert_eq!(measured.stdout, self.plain(arguments).stdout, "on {:?}", self.sandbox.jdk);
        measured
    }

    fn report(&self) -> Report {
        self.sandbox.report_with(&CLASS)
    }
}

/// The methods whose writes `Account.balance()` has read.
pub fn writers_of_the_balance(report: &Report) -> Vec<&str> {
    let covered = report.method("bank.Account", "balance").pairs.iter().filter(|pair| pair.is_covered());
    let mut writers: Vec<_> = covered.map(|pair| pair.def.method.as_deref().unwrap()).collect();
    writers.sort();
    writers
}
