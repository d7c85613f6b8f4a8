//! `run --per-test` and `suspects`, on `tests/projects/fees`.

mod names;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Outcome, Run, SHORT_LIVED, Sandbox, files_under, maven, path_list, till};

const JUNIT_4: &str = "junit:junit:4.13.2";
const JUNIT_6: &str = "org.junit.platform:junit-platform-console-standalone:6.0.1";
const CONSOLE: [&str; 2] = ["org.junit.platform.console.ConsoleLauncher", "execute"];

struct Fees {
    sandbox: Sandbox,
    class_path: String,
}

impl Fees {
    fn uncompiled(tests: &str, libraries: &[PathBuf]) -> Self {
        let sandbox = Sandbox::new();
        sandbox.copy("tests/projects/fees/main", "src").compile(&[]);
        sandbox.copy(&format!("tests/projects/fees/{tests}"), "test-src");
        let class_path = path_list(&[&["classes".into(), "tests".into()], libraries].concat());
        Self { sandbox, class_path }
    }

    fn new(tests: &str, libraries: &[PathBuf]) -> Self {
        let Self { sandbox, class_path } = Self::uncompiled(tests, libraries);
        let mut javac = sandbox.javac();
        javac.args(["-Xlint:all,-options,-path,-classfile", "-Werror", "-cp", &class_path, "-d", "tests"]);
        javac.args(files_under(&sandbox.path("test-src"), "java")).run().succeeds();
        Self { sandbox, class_path }
    }

    fn jupiter() -> Self {
        Self::new("jupiter", &[maven::jar(maven::JUNIT_CONSOLE)])
    }

    fn run(&self, options: &[&str], arguments: &[&str]) -> Outcome {
        let options = [&["--per-test", "--classes", "classes"], options].concat();
        self.sandbox.run_java(&options, &[&["-cp", &self.class_path], arguments].concat())
    }

    fn launch(&self, options: &[&str], arguments: &[&str]) -> Outcome {
        let cheap = Vec::from_iter(SHORT_LIVED.split(' '));
        self.run(options, &[&cheap[..], &CONSOLE, arguments].concat())
    }

    fn json(&self, arguments: &[&str]) -> Value {
        let printed = self.sandbox.ducat(&[arguments, &["--format", "json"]].concat()).succeeds().stdout;
        serde_json::from_str(&printed.replace("fees.FeeTest#", "").replace("fees.OddTests$", "")).unwrap()
    }

    /// The tests of the report, and those of each pair of `fee` by its two lines.
    fn attribution(&self) -> (Value, Value) {
        let report = self.json(&["report"]);
        let methods = report["classes"][0]["methods"].as_array().unwrap();
        let pairs = methods.iter().flat_map(|method| method["pairs"].as_array().unwrap());
        let entry = |pair: &Value| {
            (format!("{}-{}", pair["def"]["line"], pair["use"]["line"]), pair["tests"].clone())
        };
        let tests = report["tests"].as_array().unwrap().iter().map(|test| {
            let mark = if test["overlapped"] == true { " overlapped" } else { "" };
            format!("{} {}{mark}", test["name"].as_str().unwrap(), test["outcome"].as_str().unwrap())
        });
        (tests.collect(), pairs.filter(|pair| pair["variable"] == "fee").map(entry).collect())
    }

    #[track_caller]
    fn assert_each_test_has_its_own_pair(&self) {
        let tests = json!(["assumes aborted", "both failed", "heavy passed", "light passed"]);
        let pairs = json!({"8-13": ["light"], "10-13": ["both"], "8-15": ["assumes"], "10-15": ["heavy"]});
        assert_eq!(self.attribution(), (tests, pairs));
    }
}

#[test]
fn junit_4_alone_and_under_the_vintage_engine() {
    let fees = Fees::new("junit4", &maven::with_dependencies(&[JUNIT_4]));
    fees.run(&[], &["org.junit.runner.JUnitCore", "fees.FeeTest"]).prints("Tests run: 4,  Failures: 1");
    fees.assert_each_test_has_its_own_pair();

    let fees = Fees::new("junit4", &[maven::jar(maven::JUNIT_CONSOLE)]);
    fees.launch(&[], &["-c", "fees.FeeTest"]).prints("2 tests successful");
    fees.assert_each_test_has_its_own_pair();
}

#[test]
fn junit_5_and_6() {
    for console in [maven::JUNIT_CONSOLE, JUNIT_6] {
        let fees = Fees::new("jupiter", &[maven::jar(console)]);
        fees.launch(&[], &["-c", "fees.FeeTest"]).prints("2 tests successful");
        fees.assert_each_test_has_its_own_pair();

        // In order of name, `heavy` is the third test. It alone takes the fee from line 10 to line 15.
        let compact = fees.json(&["report", "--compact"]);
        let methods = compact["classes"][0]["methods"].as_array().unwrap();
        let mut pairs = methods.iter().flat_map(|method| method["pairs"].as_array().unwrap());
        let pair = pairs.find(|pair| pair["def"]["line"] == 10 && pair["use"]["line"] == 15).unwrap();
        assert_eq!(compact["test_sets"][pair["tests"].as_u64().unwrap() as usize], json!([[2, 2]]));
    }
}

#[test]
fn testng_6_and_7() {
    for release in ["org.testng:testng:6.14.3", "org.testng:testng:7.11.0"] {
        let fees = Fees::new("testng", &maven::with_dependencies(&[release]));
        fees.run(&[], &["org.testng.TestNG", "-testclass", "fees.FeeTest"]).prints("Total tests run: 4");
        fees.assert_each_test_has_its_own_pair();
    }
}

#[test]
fn tests_that_overlap_are_marked_and_share_what_ran() {
    let fees = Fees::jupiter();
    let parallel = ["enabled=true", "config.strategy=fixed", "config.fixed.parallelism=4"]
        .map(|setting| format!("--config=junit.jupiter.execution.parallel.{setting}"));
    let run = fees.launch(&[], &[&parallel[0], &parallel[1], &parallel[2], "-c", "fees.OddTests$Together"]);
    assert!(run.succeeds().stderr.contains("ran at the same time as another"));
    let (tests, pairs) = fees.attribution();
    assert_eq!(tests, json!(["Together#meet[1] passed overlapped", "Together#meet[2] passed overlapped"]));
    assert_eq!(pairs["8-15"], json!(["Together#meet[1]", "Together#meet[2]"]));
}

#[test]
fn compiled_code_reports_to_every_test() {
    let fees = Fees::jupiter();
    fees.run(&[], &[&["-Xbatch"], &CONSOLE[..], &["-c", "fees.OddTests$Hot"]].concat()).succeeds();
    let (_, pairs) = fees.attribution();
    assert_eq!(pairs["10-15"], json!(["Hot#spins[1]", "Hot#spins[2]", "Hot#spins[3]"]));
}

#[test]
fn a_test_that_runs_tests_or_ends_its_jvm_keeps_what_it_covered() {
    let fees = Fees::jupiter();
    fees.launch(&[], &["-c", "fees.OddTests$Launches"]).succeeds();
    let (tests, pairs) = fees.attribution();
    assert_eq!((tests, &pairs["10-13"]), (json!(["Launches#others passed"]), &json!(["Launches#others"])));

    fees.launch(&[], &["-c", "fees.OddTests$Exits"]).succeeds();
    let (tests, pairs) = fees.attribution();
    assert_eq!((tests, &pairs["8-15"]), (json!(["Exits#early unfinished"]), &json!(["Exits#early"])));
}

#[test]
fn shards_and_appended_runs_keep_their_tests() {
    let fees = Fees::jupiter();
    fees.launch(&["--data", "one"], &["-m", "fees.FeeTest#light", "-m", "fees.FeeTest#both"]);
    fees.launch(&["--data", "two"], &["-m", "fees.FeeTest#heavy", "-m", "fees.FeeTest#light"]);
    fees.sandbox.ducat(&["merge", "two", "one", "two"]).succeeds();
    fees.launch(&["--append"], &["-m", "fees.FeeTest#assumes", "-m", "fees.FeeTest#heavy"]);
    fees.assert_each_test_has_its_own_pair();
}

#[test]
fn the_pair_that_only_the_failed_test_covered_is_the_first_suspect() {
    let fees = Fees::jupiter();
    fees.launch(&[], &["-c", "fees.FeeTest"]);
    let result = fees.json(&["suspects"]);
    let suspects = result["suspects"].as_array().unwrap();
    let figures: Vec<_> = suspects
        .iter()
        .map(|suspect| json!([suspect["rank"], suspect["score"], suspect["passed"]]))
        .collect();
    let half = 0.5_f64.sqrt();
    assert_eq!(figures, [json!([1, 1.0, 0]), json!([2, half, 1]), json!([2, half, 1])]);
    fees.sandbox
        .ducat(&["suspects"])
        .succeeds()
        .prints("Fee.java:13")
        .prints("`fee = 25` (line 10) is used in `return fee % 20 / 2` (line 13)");

    // Both tests run the definition, but only the second runs the use.
    fees.launch(&[], &["-m", "fees.FeeTest#light", "-m", "fees.FeeTest#heavy"]);
    assert_eq!(fees.json(&["gaps", "Fee.java:8"])["gaps"][0]["nearest_tests"], json!(["heavy", "light"]));

    fees.launch(&[], &["-m", "fees.FeeTest#light"]).succeeds();
    fees.sandbox.ducat(&["suspects"]).succeeds().prints("No test failed");
}

#[test]
fn a_run_without_a_test_framework_says_so_and_keeps_its_coverage() {
    let sandbox = till();
    let run =
        sandbox.run_java(&["--per-test", "--classes", "classes"], &["-cp", "classes", "shop.Till", "1"]);
    assert!(run.succeeds().stderr.contains("does not tell tests apart"));
    assert!(sandbox.report().total("all-uses").0 > 0);
    assert!(sandbox.ducat(&["suspects"]).stderr.contains("ducat run --per-test"));
}
