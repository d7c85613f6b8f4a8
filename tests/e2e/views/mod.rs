//! `ducat explain`, `ducat graph` and the HTML report.

mod amended;
#[cfg(unix)]
mod browser;
mod explain;
mod graph;
mod hostile;
mod paths;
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

fn json(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    serde_json::from_str(&sandbox.ducat(&[arguments, &["--format", "json"]].concat()).succeeds().stdout)
        .unwrap()
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

/// The pages of a site, less its front page.
fn pages(site: &Path) -> Vec<PathBuf> {
    files_under(&site.join("ducat"), "html")
}
