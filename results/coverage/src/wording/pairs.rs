//! Puts pairs and methods into the terms of the source.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::{descriptor, without_package};
use ducat_method::Depth;
use ducat_method::members::Level;
use ducat_method::requirements::{DefinitionKind, Outcome, Position, Route, Turn};
use ducat_text::{first_of, ordinal};

use crate::{ClassReport, Gap, MethodReport, PairReport, PathReport, Status};

/// Longer parameter lists are cut short.
const MAX_PARAMETERS_WIDTH: usize = 32;

/// What a line may have several of, which then need telling apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Thing<'r> {
    /// With the class that it is in.
    Write(&'r str, &'r str),
    Read(&'r str),
    Test,
}

pub struct Phrases<'r> {
    class: &'r ClassReport,
    /// Its position in the class file.
    method: usize,
    offsets: BTreeMap<(Thing<'r>, u16), BTreeSet<u16>>,
}

impl<'r> Phrases<'r> {
    pub fn new(class: &'r ClassReport, method: &'r MethodReport) -> Self {
        let mut offsets = BTreeMap::<_, BTreeSet<_>>::new();
        let mut add = |thing, at: Position| offsets.entry((thing, at.line)).or_default().insert(at.offset);
        let pairs = || method.pairs.iter().chain(&method.unchanged.pairs);
        for definition in pairs().map(|pair| pair.definition).chain(method.unused.iter().copied()) {
            class.definitions[definition].at.map(|at| add(write(class, definition), at));
        }
        for pair in pairs().filter(|pair| pair.turn.is_none()) {
            add(Thing::Read(&class.definitions[pair.definition].variable), pair.read);
        }
        for turn in method.branches.iter().map(|(turn, _)| turn).chain(&method.unchanged.turns) {
            add(Thing::Test, turn.decision);
        }
        Self { class, method: method.index, offsets }
    }

    /// As in "rate: set at 16, never read at 19 when the test is false".
    pub fn pair(&self, pair: &PairReport, verb: &str) -> String {
        let variable = &self.class.definitions[pair.definition].variable;
        let read = match pair.turn {
            Some(turn) => format!("{} when {}", line(pair.read), self.turn(turn)),
            None => self.place(Thing::Read(variable), pair.read),
        };
        let route = if pair.route == Route::Exceptional { ", after an exception" } else { "" };
        let is_later = self.elsewhere(pair.definition).is_none() && pair.level > Some(Level::IntraMethod);
        let is_later = is_later && self.class.origin_of(pair.definition).is_some_and(|it| !it.is_default);
        let later = if is_later { " in a later call" } else { "" };
        format!("{}, {verb} at {read}{later}{route}", self.definition(pair.definition))
    }

    /// With the verb that its status calls for.
    pub fn told(&self, pair: &PairReport) -> String {
        let verb = match pair.status {
            Status::Missed => "never read",
            Status::Infeasible => "cannot be read",
            Status::Covered | Status::Ignored => "read",
        };
        self.pair(pair, verb)
    }

    /// Its leading pair, and how many come with that.
    pub fn gap(&self, Gap { lead, followers }: &Gap) -> String {
        let more = if followers.is_empty() {
            String::new()
        } else {
            format!(" (and {} more with it)", followers.len())
        };
        self.pair(lead, "never read") + &more
    }

    /// As in "rate: set at 8, never read at 14 by way of 9 false, 13 true".
    pub fn path(&self, pair: &PairReport, path: &PathReport, verb: &str) -> String {
        let step = |turn: &Turn| {
            let place = self.place(Thing::Test, turn.decision);
            match turn.outcome {
                Outcome::True => format!("{place} true"),
                Outcome::False => format!("{place} false"),
                Outcome::Case => format!("{place} to {}", line(turn.target)),
                Outcome::Default => format!("{place} default"),
            }
        };
        match path.turns.iter().map(step).collect::<Vec<_>>().as_slice() {
            [] => format!("{}, with no branch between", self.pair(pair, verb)),
            steps => format!("{}, by way of {}", self.pair(pair, verb), steps.join(", ")),
        }
    }

    /// As in "branch at 19: no run in which the test is false".
    pub fn missed_branch(&self, turn: Turn) -> String {
        format!("branch at {}: no run in which {}", line(turn.decision), self.turn(turn))
    }

    pub fn unused(&self, definition: usize) -> String {
        format!("unused    {}", self.definition(definition))
    }

    /// As in "rate: set at 16", or "this.total: set at 9 in clear()".
    pub fn definition(&self, index: usize) -> String {
        let definition = &self.class.definitions[index];
        let origin = self.class.origin_of(index);
        let verb = if definition.kind == DefinitionKind::Change { "changed" } else { "set" };
        let alias = origin.filter(|it| it.field.is_none() && it.variable != definition.variable);
        let alias = alias.map_or(String::new(), |origin| format!(" as {}", origin.variable));
        let place = match (definition.at, self.elsewhere(index)) {
            _ if origin.is_some_and(|it| it.is_default) => {
                return format!("{}: the default value", definition.variable);
            }
            (Some(at), None) => format!("at {}", self.place(write(self.class, index), at)),
            (Some(at), Some(method)) => {
                format!("at {} in {method}", self.place(write(self.class, index), at))
            }
            (None, None) => "on entry".into(),
            (None, Some(method)) => format!("on entry to {method}"),
        };
        format!("{}: {verb}{alias} {place}", definition.variable)
    }

    /// The method of a definition, if it is another.
    fn elsewhere(&self, definition: usize) -> Option<String> {
        let origin = self.class.origin_of(definition)?;
        let is_own_class = origin.class_id == self.class.id;
        (!is_own_class || origin.method != Some(self.method))
            .then(|| call_of(&origin.class, &origin.method_name, is_own_class))
    }

    /// As in "the 2nd test is false".
    pub fn turn(&self, turn: Turn) -> String {
        let which = self.ordinal(Thing::Test, turn.decision).map_or(String::new(), |ordinal| ordinal + " ");
        match turn.outcome {
            Outcome::True => format!("the {which}test is true"),
            Outcome::False => format!("the {which}test is false"),
            Outcome::Case => format!("the switch goes to {}", line(turn.target)),
            Outcome::Default => "the switch takes its default".into(),
        }
    }

    fn place(&self, thing: Thing, at: Position) -> String {
        self.ordinal(thing, at).map_or_else(|| line(at), |ordinal| format!("{} ({ordinal})", at.line))
    }

    /// Which of several on its line it is, in the order of the code.
    fn ordinal(&self, thing: Thing, at: Position) -> Option<String> {
        let offsets =
            self.offsets.get(&(thing, at.line)).filter(|offsets| offsets.len() > 1 && at.line != 0)?;
        Some(ordinal(offsets.range(..=at.offset).count()))
    }
}

fn write(class: &ClassReport, definition: usize) -> Thing<'_> {
    Thing::Write(
        &class.definitions[definition].variable,
        class.origin_of(definition).map_or(&class.name, |it| &it.class),
    )
}

/// As in `clear()`, `Cart.clear()` or `new Cart()`.
pub fn call_of(class: &str, method: &str, is_own_class: bool) -> String {
    let simple_name = without_package(class);
    match method {
        "<init>" => format!("new {simple_name}()"),
        "<clinit>" => format!("the static initialiser of {simple_name}"),
        _ if is_own_class => format!("{method}()"),
        _ => format!("{simple_name}.{method}()"),
    }
}

fn line(at: Position) -> String {
    if at.line == 0 { format!("offset {}", at.offset) } else { at.line.to_string() }
}

/// As in `Cart.price(int, Map)`.
pub fn signature(class: &ClassReport, method: &MethodReport) -> String {
    let mut parameters = parameter_types(method);
    while parameters.len() > 1 && parameters.join(", ").len() > MAX_PARAMETERS_WIDTH {
        parameters.retain(|parameter| parameter != "...");
        parameters.pop();
        parameters.push("...".into());
    }
    let simple_name = without_package(&class.name);
    format!("{simple_name}.{}({})", method.name, parameters.join(", "))
}

pub fn parameter_types(method: &MethodReport) -> Vec<String> {
    descriptor::parameter_names(method.descriptor.as_bytes())
}

/// A form that terminals and editors turn into a link.
pub fn location(class: &ClassReport, method: &MethodReport) -> String {
    let file = class.source.as_ref().unwrap_or(&class.origin);
    if method.line == 0 { file.clone() } else { format!("{file}:{}", method.line) }
}

pub fn shortfall(method: &MethodReport, reason: &str) -> String {
    match method.depth {
        Depth::Nothing(_) => format!("not measured: {reason}"),
        _ => format!("pairs not measured, only branches and lines: {reason}"),
    }
}

/// The warning for the classes that state scope did not find.
pub fn missing_classes(names: &[impl AsRef<str>]) -> Option<String> {
    Some(format!(
        "{} is not on the class path, so its methods count as reading only. Add its jar with --class-path.",
        first_of(names)?
    ))
}
