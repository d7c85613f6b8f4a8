//! Classes that another tool rewrites, in a build step or as they load.

mod coverage_tools;
mod frameworks;
mod libraries;

use std::fs;
use std::path::PathBuf;

use crate::support::{Report, Run, Sandbox, cached, files_under, maven, path_list};

const ALL_SCOPES: &str = "state,path,class,context,relation";

fn enhancers() -> Vec<PathBuf> {
    maven::with_dependencies(&[
        "org.hibernate.orm:hibernate-core:6.6.13.Final",
        "org.eclipse.persistence:org.eclipse.persistence.jpa:4.0.4",
        "org.jetbrains.kotlinx:kover-features-jvm:0.9.1",
    ])
}

fn power_mock() -> Vec<PathBuf> {
    maven::with_dependencies(&[
        "org.powermock:powermock-module-junit4:2.0.9",
        "org.powermock:powermock-api-mockito2:2.0.9",
    ])
}

/// `tests/projects/rewritten`, with its classes in `target/classes`, its tests in `tests` and its other forms beside
/// the classes.
fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/rewritten", ".");
    let sources = |folder: &str| files_under(&sandbox.path(folder), "java");
    let texts: String = sources(".").iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    let built = cached(&texts, |built| {
        let libraries = [vec![built.join("target/classes")], enhancers(), power_mock()].concat();
        let compile = |sources: Vec<PathBuf>, output: &str| {
            let mut javac = sandbox.javac();
            javac.args(["-g", "--release", "11", "-Xlint:all,-options,-path,-classfile", "-Werror", "-cp"]);
            javac.arg(path_list(&libraries)).arg("-d").arg(built.join(output)).args(sources).run().succeeds();
        };
        compile(sources("main"), "target/classes");
        compile([sources("test"), sources("forms")].concat(), "tests");
        let class_path = path_list(&[vec![built.join("tests")], libraries].concat());
        sandbox.short_lived_java().current_dir(built).args(["-cp", &class_path, "Forms"]).run().succeeds();
    });
    sandbox.copy(built.join("tests").to_str().unwrap(), "tests");
    let mut forms = Vec::from_iter(fs::read_dir(built.join("target")).unwrap().map(Result::unwrap));
    // A form that is older than the compiled class would be stale.
    forms.sort_by_key(|form| form.file_name() != "classes");
    for form in forms {
        sandbox.copy(form.path().to_str().unwrap(), &format!("target/{}", form.file_name().display()));
    }
    sandbox
}

/// The arguments of a JVM that runs a part of the day, with `form` in front of the compiled classes.
fn day(form: &str, part: &str) -> [String; 4] {
    let own = [format!("target/{form}"), "target/classes".into(), "tests".into()].map(PathBuf::from);
    ["-cp".into(), path_list(&[&own[..], &enhancers()].concat()), "shop.Day".into(), part.into()]
}

/// Runs a JVM under ducat, and gives what it printed.
fn measure(sandbox: &Sandbox, options: &[&str], java_options: &[&str], program: &[String]) -> String {
    let classes = if options.contains(&"--classes") { &[][..] } else { &["--classes", "target/classes"] };
    let arguments = Vec::from_iter(java_options.iter().copied().chain(program.iter().map(String::as_str)));
    sandbox.run_java(&[classes, &["--sources", "main"], options].concat(), &arguments).succeeds().stdout
}

/// The text of each scope's report, with every requirement.
fn reports_of_all_scopes(sandbox: &Sandbox) -> Vec<String> {
    let report = |scope| {
        let outcome = sandbox.ducat(&["report", "--format", "json", "--scope", scope]).succeeds();
        outcome.stdout + &outcome.stderr
    };
    ALL_SCOPES.split(',').chain(["method"]).map(report).collect()
}

#[track_caller]
fn assert_one_stock(report: &Report, branches: u64) {
    assert_eq!(report.class_names(), ["shop.Stock", "shop.Supplier"]);
    let stock = report.class("shop.Stock");
    assert_eq!(Vec::from_iter(stock.methods.iter().map(|method| &method.name)), ["<init>", "take", "fill"]);
    assert!(report.complete && !stock.mismatch);
    assert_eq!(report.total("branch"), (branches, 7));
}
