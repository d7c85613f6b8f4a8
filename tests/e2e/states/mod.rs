//! State machines and generated tests, on the classes of `tests/projects/machines`.

mod conditions;
mod endings;
mod explored;
mod gaps;
mod generated;
mod privacy;
mod recorded;
mod values;
mod views;

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::support::{Outcome, Sandbox, path_list};

/// With the default, a busy machine could cut the work short. It ends long before, once it finds nothing new.
pub const AMPLE_TIME: [&str; 2] = ["--seconds", "600"];
const FOUR_VALUES: [&str; 2] = ["--values", "int=1,2,3,4"];

#[derive(Debug, Deserialize)]
pub struct Machine {
    concrete_states: usize,
    states: Vec<State>,
    transitions: Vec<Transition>,
    cut_off: Vec<CutOff>,
    warnings: Vec<String>,
}

#[derive(Debug, Deserialize)]
struct State {
    id: String,
    concrete_states: usize,
    #[serde(default)]
    traits: Vec<String>,
    fields: BTreeMap<String, String>,
    branches: Vec<Behaviour>,
}

#[derive(Debug, Deserialize)]
struct Behaviour {
    method: String,
    conditions: Vec<String>,
}

#[derive(Debug, Deserialize)]
struct Transition {
    from: String,
    to: String,
    method: String,
    call: Option<String>,
    throws: Option<String>,
    tested: Option<bool>,
    #[serde(default)]
    sequence: Vec<String>,
}

#[derive(Debug, Deserialize)]
struct CutOff {
    reason: String,
    sequence: Vec<String>,
}

impl Machine {
    pub fn of(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let outcome =
            sandbox.ducat(&[&["states", "--format", "json"], arguments, &AMPLE_TIME].concat()).succeeds();
        serde_json::from_str(&outcome.stdout).unwrap()
    }

    fn explored(sandbox: &Sandbox, class: &str, more: &[&str]) -> Self {
        Self::of(sandbox, &[&[class, "--explore"], more].concat())
    }

    /// As in `S1 push S2`, in order.
    pub fn arrows(&self) -> Vec<String> {
        let mut arrows = Vec::from_iter(self.transitions.iter().map(Transition::arrow));
        arrows.sort();
        arrows
    }

    /// All that any call of a method passes, in any state.
    fn conditions_of(&self, method: &str) -> BTreeSet<&str> {
        let behaviours = self
            .states
            .iter()
            .flat_map(|state| &state.branches)
            .filter(|behaviour| behaviour.method == method);
        behaviours.flat_map(|behaviour| &behaviour.conditions).map(String::as_str).collect()
    }

    /// Those that a concrete machine makes of a method.
    fn calls_of(&self, method: &str) -> BTreeSet<&str> {
        self.transitions
            .iter()
            .filter(|transition| transition.method == method)
            .filter_map(|transition| transition.call.as_deref())
            .collect()
    }

    #[track_caller]
    fn warns(&self, text: &str) {
        assert!(self.warnings.iter().any(|warning| warning.contains(text)), "{:?}", self.warnings);
    }
}

impl Transition {
    fn arrow(&self) -> String {
        let thrown = self
            .throws
            .as_ref()
            .map_or(String::new(), |class| format!(" {}", class.rsplit('.').next().unwrap()));
        format!("{} {} {}{thrown}", self.from, self.method, self.to)
    }
}

/// Its tests' classes are in `tests`.
pub fn desk() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/machines", "src").compile(&[]);
    for class in ["Day", "DeadLine"].map(|name| format!("desk/{name}.class")) {
        sandbox.write(format!("tests/{class}"), sandbox.read(&format!("classes/{class}")));
        std::fs::remove_file(sandbox.path(&format!("classes/{class}"))).unwrap();
    }
    sandbox.write("ducat.toml", "classes = 'classes'\nclass-path = 'tests'\n");
    sandbox
}

fn of_source(name: &str, source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write(format!("src/{name}.java"), source)
        .compile(&[])
        .write("ducat.toml", "classes = 'classes'\n");
    sandbox
}

fn run_day(sandbox: &Sandbox, options: &[&str]) -> Outcome {
    sandbox
        .run_java(options, &["-cp", &path_list(&["classes".into(), "tests".into()]), "desk.Day"])
        .succeeds()
}
