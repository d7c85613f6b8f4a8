//! `ducat explain`, `ducat graph` and the HTML report.

mod advice;
mod amended;
#[cfg(unix)]
mod browser;
mod class_scope;
mod explain;
mod gaps;
mod graph;
mod hostile;
mod paths;
mod relations;
mod site;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Sandbox, files_under};

/// `tests/projects/routes`, compiled with these options and measured.
fn routes_with(options: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/routes", "src").compile(options).measure(&["trip.Routes"]).succeeds();
    sandbox
}

fn routes() -> Sandbox {
    routes_with(&[])
}

/// `tests/projects/baskets`, measured in class scope.
pub fn baskets() -> Sandbox {
    let sandbox = Sandbox::new();
    measure_baskets(sandbox.copy("tests/projects/baskets", "src"));
    sandbox
}

pub fn measure_baskets(sandbox: &Sandbox) {
    sandbox
        .compile(&[])
        .run_java(&["--scope", "class", "--classes", "classes"], &["-cp", "classes", "market.Basket"])
        .succeeds();
}

fn json(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    serde_json::from_str(&sandbox.ducat(&[arguments, &["--format", "json"]].concat()).succeeds().stdout)
        .unwrap()
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

/// The pages of a site, less the front page of each scope.
fn pages(site: &Path) -> Vec<PathBuf> {
    let mut pages = files_under(&site.join("ducat"), "html");
    pages.retain(|page| !page.file_name().unwrap().to_string_lossy().starts_with("scope-"));
    pages
}
