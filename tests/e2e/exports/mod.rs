//! The formats that CI tools read, checked with their real consumers.

mod beside_jacoco;
mod class_scope;
mod consumers;
mod figures;
mod findings;
#[cfg(unix)]
mod hostile_names;
mod jacoco_xml;
mod narrowed;
mod readers;
mod recipes;

pub use figures::check_lines_and_branches;

use crate::support::{Run, Sandbox};

const PARCEL: &str = "src/post/Parcel.java";

/// A run of `tests/projects/parcels`.
fn parcels() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/parcels", "src").compile(&[]).measure(&["post.Parcel"]).succeeds();
    sandbox
}

fn export(sandbox: &Sandbox, format: &str, options: &[&str]) -> String {
    sandbox.ducat(&[&["report", "--format", format], options].concat()).succeeds().stdout
}

pub fn git(sandbox: &Sandbox, arguments: &[&str]) {
    let mut git = std::process::Command::new("git");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
    git.args(arguments).current_dir(&sandbox.folder).run().succeeds();
}
