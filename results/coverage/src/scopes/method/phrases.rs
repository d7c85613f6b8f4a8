//! Puts pairs, their paths and branches into the terms of the source.

use std::collections::{BTreeMap, BTreeSet};

use ducat_method::items::{DefinitionKind, Outcome, Position, Route, Turn};
use ducat_method::members::Level;
use ducat_text::ordinal;

use crate::wording::{Mood, Phrase, call_of, line_or_offset};
use crate::{ClassReport, DefinitionIndex, MethodReport, Pair, PathReport, Requirement};

/// What a line may have several of, which then need telling apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mention<'r> {
    Write { variable: &'r str, class: &'r str },
    Read { variable: &'r str },
    Decision,
}

/// The words for the pairs of one method.
pub struct Phrases<'r> {
    class: &'r ClassReport,
    /// The method's position in the class file.
    method: usize,
    /// The offsets of each kind of mention on each line.
    offsets: BTreeMap<(Mention<'r>, u16), BTreeSet<u16>>,
}

impl<'r> Phrases<'r> {
    pub fn new(class: &'r ClassReport, method: &'r MethodReport) -> Self {
        let mut phrases = Self { class, method: method.index, offsets: BTreeMap::new() };
        let unchanged = method.unchanged.pairs.iter().filter_map(Requirement::as_pair);
        for pair in method.pairs().chain(unchanged) {
            phrases.add_write(pair.definition);
            if pair.turn.is_none() {
                phrases
                    .add(Mention::Read { variable: &class.definitions[pair.definition].variable }, pair.at);
            }
        }
        for &definition in &method.unused {
            phrases.add_write(definition);
        }
        for turn in method.branches.iter().map(|(turn, _)| turn).chain(&method.unchanged.turns) {
            phrases.add(Mention::Decision, turn.decision);
        }
        phrases
    }

    fn add(&mut self, mention: Mention<'r>, at: Position) {
        self.offsets.entry((mention, at.line)).or_default().insert(at.offset);
    }

    fn add_write(&mut self, definition: DefinitionIndex) {
        if let Some(at) = self.class.definitions[definition].at {
            self.add(self.write(definition), at);
        }
    }

    fn write(&self, definition: DefinitionIndex) -> Mention<'r> {
        let class = self.class;
        Mention::Write {
            variable: &class.definitions[definition].variable,
            class: class.site_of(definition).map_or(&class.name, |site| &site.class),
        }
    }

    /// A whole pair, as in "rate: set at 16, never read at 19 when the test is false".
    pub fn pair(&self, pair: Pair, mood: Mood) -> Phrase {
        self.definition(pair.definition).text(", ").text(&self.reading(pair, mood))
    }

    /// The use of a pair, as in "never read at 19 when the test is false".
    pub fn reading(&self, pair: Pair, mood: Mood) -> String {
        let variable = &self.class.definitions[pair.definition].variable;
        let place = match pair.turn {
            Some(turn) => format!("{} when {}", line_or_offset(pair.at), self.turn(turn)),
            None => self.place(Mention::Read { variable }, pair.at),
        };
        let mut words = format!("{} at {place}", mood.verb("read"));
        if self.is_read_in_later_call(pair) {
            words += " in a later call";
        }
        if pair.route == Route::Exceptional {
            words += ", after an exception";
        }
        words
    }

    /// Whether the method reads what an earlier call of itself wrote.
    fn is_read_in_later_call(&self, pair: Pair) -> bool {
        pair.level > Some(Level::IntraMethod)
            && self.other_method(pair.definition).is_none()
            && self.class.site_of(pair.definition).is_some_and(|site| !site.is_default)
    }

    /// A du-path, as in "rate: set at 8, never read at 14, by way of 9 false, 13 true".
    pub fn path(&self, pair: Pair, path: &PathReport, mood: Mood) -> String {
        let step = |turn: &Turn| {
            let place = self.place(Mention::Decision, turn.decision);
            match turn.outcome {
                Outcome::True => format!("{place} true"),
                Outcome::False => format!("{place} false"),
                Outcome::Case => format!("{place} to {}", line_or_offset(turn.target)),
                Outcome::Default => format!("{place} default"),
            }
        };
        let steps: Vec<_> = path.turns.iter().map(step).collect();
        if steps.is_empty() {
            format!("{}, with no branch between", self.pair(pair, mood))
        } else {
            format!("{}, by way of {}", self.pair(pair, mood), steps.join(", "))
        }
    }

    /// A branch that no test took, as in "branch at 19: no run in which the test is false".
    pub fn missed_branch(&self, turn: Turn) -> String {
        format!("branch at {}: no run in which {}", line_or_offset(turn.decision), self.turn(turn))
    }

    /// A definition with its variable, as in "rate: set at 16".
    pub fn definition(&self, index: DefinitionIndex) -> Phrase {
        self.setting_after(Phrase::default().name(&self.class.definitions[index].variable).text(": "), index)
    }

    /// A definition without its variable, as in "set at 16" or "set at 9 in clear()".
    pub fn setting(&self, index: DefinitionIndex) -> Phrase {
        self.setting_after(Phrase::default(), index)
    }

    fn setting_after(&self, start: Phrase, index: DefinitionIndex) -> Phrase {
        let definition = &self.class.definitions[index];
        let site = self.class.site_of(index);
        if site.is_some_and(|site| site.is_default) {
            return start.text("the default value");
        }
        let mut phrase =
            start.text(if definition.kind == DefinitionKind::Change { "changed" } else { "set" });
        if let Some(site) = site
            && site.field.is_none()
            && site.variable != definition.variable
        {
            phrase = phrase.text(" as ").name(&site.variable);
        }
        let (phrase, preposition) = match definition.at {
            Some(at) => (phrase.text(" at ").text(&self.place(self.write(index), at)), " in "),
            None => (phrase.text(" on entry"), " to "),
        };
        match self.other_method(index) {
            Some(method) => phrase.text(preposition).name(&method),
            None => phrase,
        }
    }

    /// The method of a definition, if it is not this one.
    fn other_method(&self, definition: DefinitionIndex) -> Option<String> {
        let site = self.class.site_of(definition)?;
        if site.class_id == self.class.id && site.method == Some(self.method) {
            return None;
        }
        let reader = if site.class_id == self.class.id { Some(site.class.as_str()) } else { None };
        Some(call_of(&site.class, &site.method_name, reader))
    }

    /// The outcome of a decision, as in "the 2nd test is false".
    pub fn turn(&self, turn: Turn) -> String {
        let which = self.rank_on_line(turn).map_or(String::new(), |rank| rank + " ");
        match turn.outcome {
            Outcome::True => format!("the {which}test is true"),
            Outcome::False => format!("the {which}test is false"),
            Outcome::Case => format!("the switch goes to {}", line_or_offset(turn.target)),
            Outcome::Default => "the switch takes its default".into(),
        }
    }

    /// Which of its line's decisions one is, as in "2nd". `None` if it is the only one.
    pub fn rank_on_line(&self, turn: Turn) -> Option<String> {
        self.rank(Mention::Decision, turn.decision)
    }

    /// A line, as in "14" or "14 (2nd)".
    fn place(&self, mention: Mention, at: Position) -> String {
        match self.rank(mention, at) {
            Some(rank) => format!("{} ({rank})", at.line),
            None => line_or_offset(at),
        }
    }

    /// Which of several on its line a mention is, in the order of the code.
    fn rank(&self, mention: Mention, at: Position) -> Option<String> {
        let offsets = self.offsets.get(&(mention, at.line))?;
        if offsets.len() < 2 || at.line == 0 {
            return None;
        }
        Some(ordinal(offsets.range(..=at.offset).count()))
    }
}
