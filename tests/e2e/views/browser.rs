//! Writes several sites, and runs the checks in `browser/` on them in headless Chromium.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use ducat_coverage::machine::{INIT, Machine, State, Transition};
use ducat_coverage::{Criterion, Report, Scope, TestSet};
use ducat_data::{Test, TestOutcome};
use ducat_render::html::{Navigation, Site, SiteScope};

use super::{amended, baskets, hostile, relations, routes, routes_with};
use crate::flows::Fares;
use crate::support::{Run, Sandbox, cached, files_under, maven, path_list, repository};

const CHECKS: &str = "tests/e2e/views/browser";

/// A folder with the checks and the packages that they need.
fn checks() -> Sandbox {
    let lock = fs::read_to_string(repository(&format!("{CHECKS}/package-lock.json"))).unwrap();
    let installed = cached(&lock, |folder| {
        for file in ["package.json", "package-lock.json"] {
            fs::copy(repository(CHECKS).join(file), folder.join(file)).unwrap();
        }
        Command::new("npm").args(["ci", "--no-audit", "--no-fund"]).current_dir(folder).run().succeeds();
    });
    let sandbox = Sandbox::new();
    sandbox.copy(CHECKS, "");
    std::os::unix::fs::symlink(installed.join("node_modules"), sandbox.path("node_modules")).unwrap();
    sandbox
}

fn chromium() -> PathBuf {
    let folders = std::env::var_os("PATH").unwrap();
    let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join("chromium"));
    candidates.find(|path| path.is_file()).expect("chromium is not on the PATH: install it")
}

/// 10,000 lines, with a missed pair in each of its 1,000 methods.
fn large() -> Sandbox {
    let method = |number| {
        format!(
            "static int m{number}(int n) {{\n  int rate = 1;\n  if (n > 0) {{\n    rate = 2;\n  }}\n  \
             for (int i = 0; i < n; i++) {{\n    rate += i;\n  }}\n  return rate;\n}}\n"
        )
    };
    let methods: String = (0..1000).map(method).collect();
    let sandbox = Sandbox::new();
    let source =
        format!("class Large {{ {methods} public static void main(String[] words) {{ m999(0); }} }}");
    sandbox.write("src/Large.java", source).compile(&[]).measure(&["Large"]).succeeds();
    sandbox
}

fn fares() -> Sandbox {
    let fares = Fares::new();
    fares.run(&[], &[], &[]);
    fares.sandbox
}

/// `tests/projects/crates`, measured in every scope.
fn depot() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/crates", "src").compile(&[]);
    let options = ["--scope", "state,path,relation,context", "--classes", "classes"];
    sandbox.run_java(&options, &["-cp", "classes", "depot.Depot"]).succeeds();
    sandbox
}

/// The parser of Commons CLI with its source, after one command line.
fn parser() -> Sandbox {
    let sandbox = Sandbox::new();
    let jars = maven::jars(&["commons-cli:commons-cli:1.11.0", "commons-cli:commons-cli:1.11.0:sources"]);
    let main = r#"import org.apache.commons.cli.*;
        class Main { public static void main(String[] words) throws Exception {
            new DefaultParser().parse(new Options().addOption("a", "all", true, "").addOption("b", ""), words);
        } }"#;
    sandbox.write("src/Main.java", main).compile(&["-cp", jars[0].to_str().unwrap()]);
    for (jar, folder) in jars.iter().zip(["library", "src"]) {
        zip::ZipArchive::new(File::open(jar).unwrap()).unwrap().extract(sandbox.path(folder)).unwrap();
    }
    let class_path = path_list(&["classes".into(), "library".into()]);
    let arguments = ["-cp", &class_path, "Main", "--all=1", "-ba2", "-a", "3", "rest"];
    sandbox.run_java(&["--classes", "library", "--include", "*.DefaultParser*"], &arguments).succeeds();
    sandbox
}

/// More runs of the test that failed, and two of a Spock feature. They cover what that test does.
fn add_runs(report: &mut Report) {
    let flat = "trip.RoutesTest#flat(java.lang.String, java.util.List, int)";
    report.tests[1].name = format!("{flat}[2]");
    let feature = "trip.RoutesSpec#a flat fare is #fare";
    for name in [format!("{flat}[1]"), format!("{flat}[3]"), format!("{feature}[0]"), format!("{feature}[1]")]
    {
        report.tests.push(Test { name, outcome: TestOutcome::Passed, overlapped: false });
    }
    let methods = report.classes.iter_mut().flat_map(|class| &mut class.methods);
    for pair in methods.flat_map(|method| &mut method.requirements) {
        if pair.tests.indexes().contains(&1) {
            pair.tests = TestSet::new((0..7).collect());
        }
    }
}

/// A machine of one state that tests create. If it is explored, it has a call that no test makes.
fn machine(class: &str, explored: bool) -> Machine {
    let transition = |from: &str, method: &str, tested, sequence: &[&str]| Transition {
        from: from.into(),
        to: "S1".into(),
        method: method.into(),
        descriptor: "()V".into(),
        call: None,
        throws: None,
        tested: Some(tested),
        sequence: sequence.iter().map(|&call| call.into()).collect(),
    };
    let mut transitions = vec![transition(INIT, "<init>", true, &[])];
    transitions.extend(explored.then(|| transition("S1", "close", false, &["new Routes()", "close()"])));
    let states = vec![State { id: "S1".into(), concrete_states: 1, ..State::default() }];
    Machine {
        class: class.into(),
        explored,
        recorded: true,
        concrete_states: 1,
        states,
        transitions,
        ..Machine::default()
    }
}

/// `Routes` with tests and ignored code, and `Till` in a module of its own.
fn write_amended(folder: &Path) {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/routes", "src").copy("tests/projects/till", "src").compile(&[]);
    sandbox.measure(&["trip.Routes"]).succeeds();
    let (data, mut report) = amended::load(&sandbox);
    amended::amend(&mut report);
    add_runs(&mut report);
    for class in report.classes.iter_mut().filter(|class| class.name.starts_with("shop.")) {
        class.module = "a & b".into();
    }
    let navigation = Navigation { title: "trip", scopes: Scope::Method.into(), opening: Scope::Method };
    let machines = vec![machine("trip.Routes", true), machine("shop.Till", false)];
    let mut site = Site::create(folder, navigation, machines).unwrap();
    site.add(&SiteScope { report: &report, data: &data, criterion: Criterion::AllUses }, || {}).unwrap();
    site.finish().unwrap();
}

#[test]
#[ignore = "needs Chromium and Node.js"]
fn the_site_works_in_chromium() {
    let chromium = chromium();
    let checks = checks();
    let without_source = routes();
    fs::remove_dir_all(without_source.path("src")).unwrap();
    let projects = [
        ("without-source", without_source),
        ("without-lines", routes_with(&["-g:none"])),
        ("hostile", hostile::project()),
        ("large", large()),
        ("fares", fares()),
        ("depot", depot()),
        ("parser", parser()),
    ];
    for (name, project) in projects {
        let folder = checks.path("sites").join(name);
        project.ducat(&["report", "--format", "html", "--output", folder.to_str().unwrap()]).succeeds();
    }
    write_amended(&checks.path("sites/amended"));
    for (name, project, scope) in [("routes", routes(), "method"), ("baskets", baskets(), "class")] {
        let folder = checks.path("sites").join(name);
        project
            .ducat(&["report", "--scope", scope, "--format", "html", "--output", folder.to_str().unwrap()])
            .succeeds();
    }
    relations::write_sites(&checks.path("sites"));
    let mut node = Command::new("node");
    node.args(["--test", "--test-reporter=tap", "all.test.mjs"]);
    node.env("CHROMIUM", chromium).env("MARKUP", hostile::MARKUP).current_dir(&checks.folder);
    node.run().succeeds().prints("# fail 0").prints("# skipped 0");
}

#[test]
#[ignore = "needs Node.js"]
fn the_scripts_pass_the_type_checker() {
    let checks = checks();
    let mut checker = Command::new(checks.path("node_modules/.bin/tsc"));
    checker
        .args(["--allowJs", "--checkJs", "--noEmit", "--strict", "--target", "es2022"])
        .current_dir(&checks.folder);
    checker.args(files_under(&repository("results/render/src/html/assets"), "js")).run().succeeds();
}
