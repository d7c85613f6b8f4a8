//! Apache Commons CLI and its own tests, which use Mockito's inline mock maker.

use std::fs::File;

use crate::support::tracer::{self, Observed};
use crate::support::{Outcome, Report, Run, Sandbox, maven, path_list, traced_flows};

fn summary(outcome: &Outcome) -> Vec<&str> {
    outcome.stdout.lines().filter(|line| line.contains(" tests ")).collect()
}

/// A folder with its `classes`, and the arguments of a JVM that runs its tests there.
pub fn commons_cli() -> (Sandbox, [String; 8]) {
    let sandbox = Sandbox::new();
    let jars = maven::jars(&["commons-cli:commons-cli:1.11.0", "commons-cli:commons-cli:1.11.0:tests"]);
    // Some tests open their resources by path.
    for (jar, folder) in jars.iter().zip(["classes", "src/test/resources"]) {
        zip::ZipArchive::new(File::open(jar).unwrap()).unwrap().extract(sandbox.path(folder)).unwrap();
    }
    std::fs::remove_dir_all(sandbox.path("classes/META-INF")).unwrap();
    let libraries = [
        "org.mockito:mockito-core:5.20.0",
        "commons-io:commons-io:2.21.0",
        "org.apache.commons:commons-text:1.14.0",
    ];
    let mut class_path = maven::with_dependencies(&libraries);
    class_path.extend([
        maven::jar("org.junit-pioneer:junit-pioneer:1.9.1"),
        sandbox.path("classes"),
        sandbox.path("src/test/resources"),
    ]);
    let launcher = maven::jar(maven::JUNIT_CONSOLE);
    let class_path = path_list(&class_path);
    let launcher = launcher.to_str().unwrap();
    let tests = "src/test/resources";
    let arguments =
        ["-jar", launcher, "execute", "--details=summary", "-cp", &class_path, "--scan-classpath", tests];
    (sandbox, arguments.map(String::from))
}

#[test]
fn results_are_unchanged_and_coverage_is_the_tracers() {
    let (sandbox, arguments) = commons_cli();
    let arguments = arguments.each_ref().map(String::as_str);
    let traced = tracer::java(&sandbox, "method,flow", "traces").args(arguments).run().succeeds();
    let measured = sandbox.run_java(&["--classes", "classes"], &arguments).succeeds();
    assert_eq!(summary(&measured), summary(&traced));
    let report = sandbox.report();
    assert!(report.total("all-uses").0 > 2000 && report.methods().all(|(_, method)| method.measured));

    let lacks_only_sources =
        |report: &Report| report.warnings.iter().all(|warning| warning.contains("has no source"));
    assert!(lacks_only_sources(&report), "{:?}", report.warnings);
    assert!(traced_flows::check(&sandbox) > 500);
    traced_flows::check_proofs(&sandbox);
    // The launcher has the libraries in a loader of its own.
    let deep = sandbox
        .run_short_lived_java(&["--classes", "classes", "--scope", "state,path"], &arguments)
        .succeeds();
    assert_eq!(summary(&deep), summary(&traced));
    let state = sandbox.report_with(&["--scope", "state"]);
    assert!(lacks_only_sources(&state) && state.total("all-defs").0 > report.total("all-defs").0);

    let disagreements = tracer::disagreements(&report, &Observed::by_tracer(&sandbox.path("traces")));
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
