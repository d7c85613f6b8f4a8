//! Runs each Java fixture plainly, under ducat and under the reference tracer. All three must behave
//! alike, and ducat's report must match both the fixture's comments and the trace.

use crate::support::tracer::{self, Observed};
use crate::support::{Jdk, Run, Sandbox, expectations, files_under};

fn check(folder: &str, jdk: &Jdk) {
    let sandbox = Sandbox::new().on(jdk);
    sandbox.copy(&format!("tests/fixtures/{folder}"), "src").compile(&[]);
    let mut problems = Vec::new();
    for source in files_under(&sandbox.path("src"), "java") {
        let main = source.file_stem().unwrap().to_str().unwrap();
        let arguments = ["-ea", "-cp", "classes", main];
        let plain = sandbox.tool("java").args(arguments).run();
        assert_eq!(plain.stderr, "", "{main} fails by itself");
        let measured =
            sandbox.run_java(&["--classes", "classes", "--include", main], &arguments).exits(plain.code);
        assert_eq!(measured.stdout, plain.stdout, "{main}");
        let report = sandbox.report();
        let text = std::fs::read_to_string(&source).unwrap();
        problems.extend(expectations::differences(&format!("{main}.java"), &text, &report));

        let traces = format!("traces/{main}");
        assert_eq!(
            tracer::java(&sandbox, "method", &traces).args(arguments).run().exits(plain.code).stdout,
            plain.stdout
        );
        problems.extend(tracer::disagreements(&report, &Observed::by_tracer(&sandbox.path(&traces))));
    }
    assert!(problems.is_empty(), "on {jdk:?}:\n{}", problems.join("\n"));
}

#[test]
fn java_8_fixtures() {
    check("java8", &Jdk::default());
}

#[test]
fn java_17_fixtures() {
    check("java17", &Jdk::default());
}

/// The tracer would see these lines run, since it goes by the class file.
#[test]
fn a_line_is_not_covered_by_the_code_that_joins_its_arm_to_another() {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/fixtures/glue", "src").compile(&[]).measure(&["Glue"]).succeeds();
    let source = String::from_utf8(sandbox.read("src/Glue.java")).unwrap();
    let marked = (1..).zip(source.lines()).filter(|(_, text)| text.ends_with("// missed"));
    let report = sandbox.report();
    let missed = report.methods().flat_map(|(_, method)| method.lines.missed.clone());
    assert_eq!(Vec::from_iter(missed), Vec::from_iter(marked.map(|(line, _)| line)));
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn java_8_fixtures_on_every_jdk() {
    for version in [8, 11, 21, 25] {
        check("java8", &Jdk::version(version));
    }
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn newer_fixtures_on_every_jdk_that_has_their_syntax() {
    for jdk in [21, 25].map(Jdk::version) {
        check("java17", &jdk);
        check("java21", &jdk);
    }
    check("java25", &Jdk::version(25));
}
