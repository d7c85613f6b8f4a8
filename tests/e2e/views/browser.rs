//! Writes several sites, and runs the checks in `browser/` on them in headless Chromium.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ducat_coverage::Criterion;
use ducat_render::html::Website;

use super::{amended, baskets, hostile, relations, routes, routes_with};
use crate::flows::Fares;
use crate::support::{Run, Sandbox, cached, files_under, repository};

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

/// `Routes` with tests and ignored code, and `Till` in a module of its own.
fn write_amended(folder: &Path) {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/routes", "src").copy("tests/projects/till", "src").compile(&[]);
    sandbox.measure(&["trip.Routes"]).succeeds();
    let (data, mut report) = amended::load(&sandbox);
    amended::amend(&mut report);
    for class in report.classes.iter_mut().filter(|class| class.name.starts_with("shop.")) {
        class.module = "a & b".into();
    }
    Website { report: &report, data: &data, title: "trip", criterion: Criterion::AllUses }
        .write(&[], folder, || {})
        .unwrap();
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
    node.args([
        "--test",
        "--test-reporter=tap",
        "--test-concurrency=1",
        "tables.test.mjs",
        "source.test.mjs",
        "relations.test.mjs",
    ]);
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
