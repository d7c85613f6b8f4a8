//! `ducat select`, on `tests/projects/canteen`.

mod builds;
mod carry;
mod changes;
mod files;
mod frameworks;
mod without_data;

use std::fs::{self, File};
use std::path::PathBuf;

use serde_json::Value;
use walkdir::WalkDir;

use crate::support::{Outcome, Run, Sandbox, files_under, maven, path_list};

const ALL: &str = "EarlyTest LateTest OrdersTest SeatsTest SoupTest TeaTest";
const PRICES: &str = "src/main/java/canteen/Prices.java";
const CONSOLE: [&str; 2] = ["org.junit.platform.console.ConsoleLauncher", "execute"];

/// Laid out and compiled as Maven would.
struct Canteen {
    sandbox: Sandbox,
    class_path: String,
}

impl Canteen {
    fn new() -> Self {
        let canteen = Self::with_tests("src/test/java", &[]);
        fs::copy(maven::jar(maven::JUNIT_CONSOLE), canteen.sandbox.path("lib/junit.jar")).unwrap();
        canteen.compile_tests();
        canteen
    }

    /// The tests are not compiled yet.
    fn with_tests(folder: &str, libraries: &[PathBuf]) -> Self {
        let sandbox = Sandbox::new();
        for (from, to) in [
            ("src/main", "src/main"),
            ("src/main/resources", "target/classes"),
            (folder, "src/test/java"),
            ("src/test/orders", "src/test/orders"),
        ] {
            sandbox.copy(&format!("tests/projects/canteen/{from}"), to);
        }
        sandbox.write("pom.xml", include_str!("../../projects/canteen/pom.xml"));
        fs::create_dir(sandbox.path("lib")).unwrap();
        let own = ["target/test-classes", "target/classes", "lib/*"].map(PathBuf::from);
        let canteen = Self { sandbox, class_path: path_list(&[&own, libraries].concat()) };
        canteen.javac("target/classes", &files_under(&canteen.sandbox.path("src/main"), "java"));
        canteen
    }

    fn javac(&self, output: &str, sources: &[PathBuf]) {
        let mut javac = self.sandbox.javac();
        javac.args(["-g", "--release", "8", "-proc:none", "-Xlint:all,-options,-path,-classfile", "-Werror"]);
        javac.args(["-cp", &self.class_path, "-d", output]).args(sources).run().succeeds();
    }

    fn compile_tests(&self) {
        self.javac("target/test-classes", &files_under(&self.sandbox.path("src/test"), "java"));
    }

    fn compile(&self, source: &str) {
        let output = if source.starts_with("src/main") { "target/classes" } else { "target/test-classes" };
        self.javac(output, &[source.into()]);
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        let text = String::from_utf8(self.sandbox.read(file)).unwrap();
        assert!(text.contains(old), "{file} has no {old}");
        self.sandbox.write(file, text.replace(old, new));
    }

    fn change(&self, source: &str, old: &str, new: &str) {
        self.edit(source, old, new);
        self.compile(source);
    }

    fn java(&self, options: &[&str], arguments: &[&str]) -> Outcome {
        self.sandbox.run_short_lived_java(options, &[&["-cp", &self.class_path], arguments].concat())
    }

    fn run(&self, options: &[&str], selectors: &[&str]) -> Outcome {
        self.java(options, &[&CONSOLE, selectors].concat())
    }

    fn run_all(&self) -> Outcome {
        self.run(&["--per-test"], &["--scan-classpath=target/test-classes"])
    }

    fn select(&self, options: &[&str]) -> Outcome {
        self.sandbox.ducat(&[&["select"], options].concat()).succeeds()
    }

    #[track_caller]
    fn selects(&self, expected: &str) -> Outcome {
        let outcome = self.select(&[]);
        let expected: Vec<_> = expected.split_whitespace().map(|name| format!("canteen.{name}")).collect();
        assert_eq!(Vec::from_iter(outcome.stdout.lines()), expected, "{}", outcome.stderr);
        outcome
    }

    fn json(&self, command: &str) -> Value {
        serde_json::from_str(&self.sandbox.ducat(&[command, "--format", "json"]).succeeds().stdout).unwrap()
    }

    /// Makes a change, checks the selection and one of its reasons, and puts every file back as it was.
    #[track_caller]
    fn after(&self, change: impl FnOnce(&Self), expected: &str, reason: &str) {
        let files = || {
            let entries = WalkDir::new(&self.sandbox.folder).into_iter().map(Result::unwrap);
            entries
                .filter(|entry| entry.file_type().is_file())
                .map(|entry| entry.into_path())
                .collect::<Vec<_>>()
        };
        let save =
            |path: PathBuf| (fs::read(&path).unwrap(), path.metadata().unwrap().modified().unwrap(), path);
        let saved: Vec<_> = files().into_iter().map(save).collect();
        change(self);
        self.selects(expected).says(reason);
        let is_new = |path: &&PathBuf| saved.iter().all(|(_, _, known)| known != *path);
        for path in files().iter().filter(is_new) {
            fs::remove_file(path).unwrap();
        }
        for (bytes, modified, path) in saved {
            self.sandbox.write(&path, bytes);
            File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
        }
    }
}
