//! The state machine of a class. These types are also the JSON of `ducat states`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ducat_classfile::descriptor::parameter_names;
use ducat_classfile::innermost_name;
use ducat_text::{first_few, plural};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// Where constructors and factories start from.
pub const INIT: &str = "init";
/// Stands for all the states that tests passed through and the explorer could not rebuild.
pub const UNCLASSIFIED: &str = "unclassified";

/// How many of the methods that share a line of conditions are named.
const NAMED_METHODS: usize = 3;

/// How many of the fields and methods that a slice leaves out are named.
const NAMED_FACETS: usize = 6;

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
    /// Present if its states are told apart by only some fields and methods.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slice: Option<Slice>,
    /// The nearest to [`INIT`] first.
    pub states: Vec<State>,
    pub transitions: Vec<Transition>,
    pub cut_off: Vec<CutOff>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Slice {
    /// The fields and methods that tell its states apart, as in `count` and `isEmpty()`.
    pub by: Vec<String>,
    /// The others that could, those that decide most first.
    pub others: Vec<String>,
    /// How many states the whole machine has.
    pub whole_states: usize,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct State {
    pub id: String,
    pub concrete_states: usize,
    /// In a slice, what sets it apart, as in `items is empty` and `pop() throws`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub traits: Vec<String>,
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
    /// Why it was stopped, such as "hangs".
    pub reason: String,
    pub sequence: Vec<String>,
}

/// The transitions from one state to another that tests either take or do not.
pub struct Bundle<'m> {
    pub from: &'m str,
    pub to: &'m str,
    pub is_untested: bool,
    /// Each call once, such as `pop` or `pop throws EmptyStackException`.
    pub labels: Vec<String>,
}

impl Machine {
    /// Its size, as in "4 states and 11 transitions, from 41 concrete states".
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

    /// For a slice, what it is a slice of, and how to get another.
    pub fn slice_note(&self) -> Option<String> {
        let Slice { by, others, whole_states } = self.slice.as_ref()?;
        let whole = plural(*whole_states, "state");
        let mut note = format!("Sliced by {}. --all shows the whole machine, with {whole}.", by.join(", "));
        if !others.is_empty() {
            note += &format!(" --by chooses others: {}.", first_few(others, NAMED_FACETS));
        }
        Some(note)
    }

    /// What to call a method: `push`, or for a constructor `new Stack`.
    pub fn name_of(&self, method: &str) -> String {
        if method == "<init>" { format!("new {}", innermost_name(&self.class)) } else { method.into() }
    }

    /// A transition's method with its parameter types, such as `push(int)`.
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

    /// The transitions, with those between the same two states joined.
    pub fn bundles(&self) -> Vec<Bundle<'_>> {
        let mut bundles = Vec::<Bundle>::new();
        let mut positions = BTreeMap::new();
        for transition in &self.transitions {
            let from = &*transition.from;
            let to = &*transition.to;
            let is_untested = transition.tested == Some(false);
            let position = *positions.entry((from, to, is_untested)).or_insert_with(|| {
                bundles.push(Bundle { from, to, is_untested, labels: Vec::new() });
                bundles.len() - 1
            });
            let name = transition.call.clone().unwrap_or_else(|| self.name_of(&transition.method));
            let label = transition.with_exception(name);
            if !bundles[position].labels.contains(&label) {
                bundles[position].labels.push(label);
            }
        }
        bundles
    }

    /// For each state, its behaviours as in `peek, pop: count > 0`, less those of the methods that go the same ways in
    /// every state. Those that all states have come last, and short ones first.
    pub fn telling_behaviours(&self) -> Vec<Vec<String>> {
        let mut counts = BTreeMap::<&Behaviour, usize>::new();
        for behaviour in self.classified().flat_map(|state| &state.branches) {
            *counts.entry(behaviour).or_default() += 1;
        }
        let total = self.classified().count();
        let varying: BTreeSet<_> = counts
            .iter()
            .filter(|&(_, &count)| count < total)
            .map(|(behaviour, _)| &behaviour.method)
            .collect();
        let of_state = |state: &State| {
            let mut telling: Vec<&Behaviour> = state.branches.iter().map(Arc::as_ref).collect();
            telling.retain(|behaviour| total == 1 || varying.contains(&behaviour.method));
            telling.sort_by_key(|&behaviour| (counts[behaviour] == total, behaviour.conditions.len()));
            lines_by_conditions(&telling)
        };
        self.states.iter().map(of_state).collect()
    }
}

/// One line for the methods that share their conditions, in the order in which those first come.
fn lines_by_conditions(behaviours: &[&Behaviour]) -> Vec<String> {
    let mut methods = IndexMap::<_, BTreeSet<&str>>::new();
    for behaviour in behaviours {
        methods.entry(&behaviour.conditions).or_default().insert(&behaviour.method);
    }
    let line = |(conditions, methods): (&Vec<Arc<str>>, BTreeSet<&str>)| {
        let more = if methods.len() > NAMED_METHODS { ", …" } else { "" };
        let named: Vec<_> = methods.into_iter().take(NAMED_METHODS).collect();
        format!("{}{more}: {}", named.join(", "), conditions.join(", "))
    };
    methods.into_iter().map(line).collect()
}

impl State {
    /// Each field with its value, such as `count = 0`.
    pub fn field_lines(&self) -> impl Iterator<Item = String> {
        self.fields.iter().map(|(name, value)| format!("{name} = {value}"))
    }
}

impl Transition {
    fn with_exception(&self, call: String) -> String {
        self.throws.as_ref().map_or(call.clone(), |class| format!("{call} throws {}", innermost_name(class)))
    }
}
