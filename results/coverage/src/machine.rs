//! The state machine of a class. These types are also the JSON of `ducat states`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ducat_classfile::descriptor::parameter_names;
use ducat_classfile::innermost_name;
use ducat_text::plural;
use serde::{Deserialize, Serialize};

/// Where constructors and factories start from.
pub const INIT: &str = "init";
/// Stands for all the states that tests passed through and the explorer could not rebuild.
pub const UNCLASSIFIED: &str = "unclassified";

/// Of those that share a line of conditions.
const NAMED_METHODS: usize = 3;

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Machine {
    pub schema: u32,
    pub class: String,
    /// Whether each state is one concrete state.
    pub concrete: bool,
    pub explored: bool,
    /// Whether the calls of a test run are part of it.
    pub recorded: bool,
    pub concrete_states: usize,
    /// The nearest to [`INIT`] first.
    pub states: Vec<State>,
    pub transitions: Vec<Transition>,
    pub cut_off: Vec<CutOff>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct State {
    pub id: String,
    pub concrete_states: usize,
    /// The values that all its concrete states have.
    pub fields: BTreeMap<String, String>,
    /// Each different way in which a call on it can go. One that passes no branch is left out.
    pub branches: Vec<Arc<Behaviour>>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Behaviour {
    pub method: String,
    pub descriptor: String,
    /// A loop's condition is there both ways.
    pub conditions: Vec<Arc<str>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Transition {
    pub from: String,
    pub to: String,
    pub method: String,
    pub descriptor: String,
    /// In a concrete machine, the call with its arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub throws: Option<String>,
    /// Present if a test run was recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tested: Option<bool>,
    /// The fewest calls that take it, of which it is the last. Empty unless the explorer took it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sequence: Vec<String>,
}

/// A call that the explorer had to stop.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CutOff {
    pub method: String,
    /// As in "hangs".
    pub reason: String,
    pub sequence: Vec<String>,
}

/// The transitions from one state to another that tests either take or do not.
pub struct Bundle<'m> {
    pub from: &'m str,
    pub to: &'m str,
    pub is_untested: bool,
    /// As in `pop` or `pop throws EmptyStackException`, each once.
    pub labels: Vec<String>,
}

impl Machine {
    /// As in "4 states and 11 transitions, from 41 concrete states".
    pub fn summary(&self) -> String {
        let states = plural(self.classified().count(), "state");
        let mut summary = format!("{states} and {}", plural(self.transitions.len(), "transition"));
        if !self.concrete {
            summary += &format!(", from {}", plural(self.concrete_states, "concrete state"));
        }
        if self.recorded && self.explored {
            summary += &format!(
                ". Tests take {} of the transitions",
                self.transitions.len() - self.untested().count()
            );
        }
        summary
    }

    /// As in `push`, or `new Stack`.
    pub fn name_of(&self, method: &str) -> String {
        if method == "<init>" { format!("new {}", innermost_name(&self.class)) } else { method.into() }
    }

    /// As in `push(int)`.
    pub fn signature(&self, transition: &Transition) -> String {
        let parameters = || parameter_names(transition.descriptor.as_bytes()).join(", ");
        let call = transition
            .call
            .clone()
            .unwrap_or_else(|| format!("{}({})", self.name_of(&transition.method), parameters()));
        transition.with_exception(call)
    }

    pub fn classified(&self) -> impl Iterator<Item = &State> {
        self.states.iter().filter(|state| state.id != UNCLASSIFIED)
    }

    pub fn untested(&self) -> impl Iterator<Item = &Transition> {
        self.transitions.iter().filter(|transition| transition.tested == Some(false))
    }

    /// In the order of the transitions.
    pub fn bundles(&self) -> Vec<Bundle<'_>> {
        let mut bundles = Vec::<Bundle>::new();
        let mut positions = BTreeMap::new();
        for transition in &self.transitions {
            let from = &*transition.from;
            let to = &*transition.to;
            let is_untested = transition.tested == Some(false);
            let position = *positions.entry((from, to, is_untested)).or_insert(bundles.len());
            bundles.extend((position == bundles.len()).then(|| Bundle {
                from,
                to,
                is_untested,
                labels: Vec::new(),
            }));
            let name = transition.call.clone().unwrap_or_else(|| self.name_of(&transition.method));
            let label = transition.with_exception(name);
            let labels = &mut bundles[position].labels;
            labels.extend((!labels.contains(&label)).then_some(label));
        }
        bundles
    }

    /// For each state, its behaviours as in `peek, pop: count > 0`, less those of the methods that go the same ways in
    /// every state. Those that all states have come last, and short ones first.
    pub fn telling_behaviours(&self) -> Vec<Vec<String>> {
        let mut counts = BTreeMap::<&Behaviour, usize>::new();
        for it in self.classified().flat_map(|state| &state.branches) {
            *counts.entry(it).or_default() += 1;
        }
        let total = self.classified().count();
        let varying: BTreeSet<_> =
            counts.iter().filter(|it| *it.1 < total).map(|(it, _)| &it.method).collect();
        let of_state = |state: &State| {
            let telling = state.branches.iter().filter(|it| total == 1 || varying.contains(&it.method));
            let mut telling: Vec<_> = telling.collect();
            telling.sort_by_key(|it| (counts[&***it] == total, it.conditions.len()));
            let mut lines = Vec::<(BTreeSet<&str>, _)>::new();
            let mut positions = BTreeMap::new();
            for Behaviour { method, conditions, .. } in telling.into_iter().map(AsRef::as_ref) {
                let position = *positions.entry(conditions).or_insert(lines.len());
                lines.extend((position == lines.len()).then(|| (BTreeSet::new(), conditions)));
                lines[position].0.insert(method);
            }
            let line = |(methods, conditions): (BTreeSet<_>, &Vec<_>)| {
                let more = if methods.len() > NAMED_METHODS { ", …" } else { "" };
                format!(
                    "{}{more}: {}",
                    Vec::from_iter(methods.into_iter().take(NAMED_METHODS)).join(", "),
                    conditions.join(", ")
                )
            };
            lines.into_iter().map(line).collect()
        };
        self.states.iter().map(of_state).collect()
    }
}

impl State {
    /// As in `count = 0`.
    pub fn field_lines(&self) -> impl Iterator<Item = String> {
        self.fields.iter().map(|(name, value)| format!("{name} = {value}"))
    }
}

impl Transition {
    fn with_exception(&self, call: String) -> String {
        self.throws.as_ref().map_or(call.clone(), |class| format!("{call} throws {}", innermost_name(class)))
    }
}
