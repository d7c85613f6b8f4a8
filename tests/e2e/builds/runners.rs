//! Test runners and mocks, on `tests/projects/scales`.

use std::path::PathBuf;

use crate::support::{Run, Sandbox, maven, path_list};

/// The main class is in `target/classes`, and one test class in `tests`. Also gives the class path.
fn scales(test: &str, libraries: &[PathBuf]) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/scales", "");
    let class_path = path_list(&[&["target/classes".into(), "tests".into()], libraries].concat());
    for (source, output) in
        [("main/java/scales/Scale", "target/classes"), (&format!("test/java/scales/{test}"), "tests")]
    {
        let mut javac = sandbox.javac();
        javac.args(["-g", "-Xlint:all,-options,-path", "-Werror", "-cp", &class_path, "-d", output]);
        javac.arg(format!("src/{source}.java")).run().succeeds();
    }
    (sandbox, class_path)
}

#[track_caller]
pub fn assert_covered(sandbox: &Sandbox, lines_that_set_the_fee: &[u32]) {
    let report = sandbox.report();
    assert_eq!(report.class_names(), ["scales.Scale"]);
    assert!(report.warnings.is_empty() && !report.classes[0].mismatch, "{:?}", report.warnings);
    let fees = report.method("scales.Scale", "fee").pairs.iter().filter(|pair| pair.variable == "fee");
    let lines: Vec<_> = fees.filter(|pair| pair.is_covered()).map(|pair| pair.def.line).collect();
    assert_eq!(lines, lines_that_set_the_fee);
    assert_eq!(report.total("all-uses"), (5, 7));
}

#[test]
fn the_junit_console_launcher_with_its_own_class_loader_and_mockitos_inline_mocks() {
    let console = maven::jar(maven::JUNIT_CONSOLE);
    let mockito = maven::with_dependencies(&["org.mockito:mockito-core:5.20.0"]);
    let (sandbox, class_path) = scales("MockedScaleTest", &[vec![console.clone()], mockito].concat());
    let launcher = ["-jar", console.to_str().unwrap(), "execute", "-cp", &class_path];
    let run = sandbox.run_java(&[], &[&launcher[..], &["-c", "scales.MockedScaleTest"]].concat());
    run.succeeds().prints("1 tests successful");
    // The spy ran the real method for a heavy parcel. The stubbed call for a bulky one ran nothing.
    assert_covered(&sandbox, &[6, 8]);
}

#[test]
fn testng_with_parallel_methods() {
    let (sandbox, class_path) =
        scales("ScaleSuite", &maven::with_dependencies(&["org.testng:testng:7.11.0"]));
    let testng = ["-cp", &class_path, "org.testng.TestNG", "-parallel", "methods"];
    let run = sandbox.run_java(&[], &[&testng[..], &["-testclass", "scales.ScaleSuite"]].concat());
    run.succeeds().prints("Total tests run: 2, Passes: 2");
    assert_covered(&sandbox, &[6, 11]);
}
