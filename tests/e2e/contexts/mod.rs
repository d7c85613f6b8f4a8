//! Context scope, on the programs of `tests/projects/contexts`.

mod data;
mod hazards;
mod results;
mod traced;
mod tuples;

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::support::{Outcome, Sandbox, path_list};

const CONTEXT: [&str; 2] = ["--scope", "context"];

#[derive(Debug, Deserialize)]
pub struct Contexts {
    pub tuples: Vec<Tuple>,
    feedback: Vec<Feedback>,
    stepped_down: Vec<serde_json::Value>,
    warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Tuple {
    field: String,
    creation: Vec<Site>,
    def: Vec<Site>,
    r#use: Vec<Site>,
    status: String,
    level: u8,
    predicted: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Site {
    class: String,
    method: String,
    line: usize,
}

#[derive(Debug, Deserialize)]
struct Feedback {
    kind: String,
    field: String,
    method: String,
}

impl Tuple {
    fn is_covered(&self) -> bool {
        self.status == "covered"
    }

    fn chains(&self) -> [&[Site]; 3] {
        [&self.creation, &self.def, &self.r#use]
    }

    /// The field's name and the chains, each site as `name` gives it.
    fn written(&self, name: impl Fn(&Site) -> String) -> String {
        let chains = self.chains().map(|chain| Vec::from_iter(chain.iter().map(&name)).join("-"));
        format!("{} {}", self.field.rsplit('.').next().unwrap(), chains.join(" "))
    }
}

impl Contexts {
    pub fn of(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let outcome = sandbox.ducat(&[arguments, &CONTEXT, &["--format", "json"]].concat()).succeeds();
        serde_json::from_str(&outcome.stdout).unwrap()
    }

    /// By the names of their methods.
    pub fn covered(&self) -> BTreeSet<String> {
        let covered = self.tuples.iter().filter(|tuple| tuple.is_covered());
        covered.map(|tuple| tuple.written(|site| site.method.clone())).collect()
    }
}

fn compiled(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&format!("tests/projects/contexts/{folder}"), "src").compile(&[]);
    sandbox
}

fn of_source(name: &str, source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(format!("src/{name}.java"), source).compile(&[]);
    sandbox
}

fn measure(sandbox: &Sandbox, options: &[&str], main: &[&str]) -> Outcome {
    let class_path = path_list(&["classes".into(), "tests".into()]);
    sandbox.run_java(
        &[&["--classes", "classes"][..], &CONTEXT, options].concat(),
        &[&["-cp", &class_path], main].concat(),
    )
}

/// Compiled, with `Morning` among its tests.
pub fn office() -> Sandbox {
    let sandbox = compiled("office");
    sandbox.write("tests/office/Morning.class", sandbox.read("classes/office/Morning.class"));
    std::fs::remove_file(sandbox.path("classes/office/Morning.class")).unwrap();
    sandbox
}

/// After a run of `Morning`.
pub fn measured_office() -> Sandbox {
    let sandbox = office();
    measure(&sandbox, &[], &["office.Morning"]).succeeds();
    sandbox
}
