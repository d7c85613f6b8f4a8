//! Puts pairs, their paths and branches into the terms of the source.

use std::collections::{BTreeMap, BTreeSet};

use ducat_method::alignment::{Test, TestKind};
use ducat_method::items::{DefinitionKind, Outcome, Position, Route, Turn};
use ducat_method::members::Level;
use ducat_method::values::Maker;
use ducat_text::ordinal;

use crate::scopes::flow::NAMELESS;
use crate::wording::{Mood, Phrase, call_of, line_or_offset};
use crate::{ClassReport, DefinitionIndex, MethodReport, Pair, PathReport, Requirement};

/// A longer condition would bury the sentence around it.
const LONGEST_CONDITION: usize = 60;

/// What a line may have several of, which then need telling apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mention<'r> {
    Write { variable: &'r str, class: &'r str, is_origin: bool },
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
    /// How many outcomes of each line have a condition with each text.
    conditions: BTreeMap<(u16, &'r str), usize>,
}

impl<'r> Phrases<'r> {
    pub fn new(class: &'r ClassReport, method: &'r MethodReport) -> Self {
        let mut phrases =
            Self { class, method: method.index, offsets: BTreeMap::new(), conditions: BTreeMap::new() };
        let unchanged = method.unchanged.pairs.iter().filter_map(Requirement::as_pair);
        for pair in method.pairs().chain(unchanged) {
            phrases.add_write(pair.definition);
            if pair.turn.is_none() {
                let variable = &class.definitions[pair.definition].variable;
                phrases.add(Mention::Read { variable }, class.alignment().written(method.index, pair.at));
            }
        }
        for &definition in &method.unused {
            phrases.add_write(definition);
        }
        for turn in method.branches.iter().map(|(turn, _)| turn).chain(&method.unchanged.turns) {
            phrases.add(Mention::Decision, turn.decision);
            if let Some(text) = phrases.test(*turn).and_then(Test::text) {
                *phrases.conditions.entry((turn.decision.line, text)).or_default() += 1;
            }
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
        let site = class.site_of(definition);
        let maker = site.and_then(|site| site.maker.as_ref());
        Mention::Write {
            variable: maker.and_then(Maker::text).unwrap_or(&class.definitions[definition].variable),
            class: site.map_or(&class.name, |site| &site.class),
            is_origin: maker.is_some(),
        }
    }

    /// A whole pair, as in "rate: set at 16, never read at 19 when `member` is false".
    pub fn pair(&self, pair: Pair, mood: Mood) -> Phrase {
        self.reading_after(self.definition(pair.definition).text(", "), pair, mood)
    }

    /// The use of a pair, as in "never read at 19 when `member` is false".
    pub fn reading(&self, pair: Pair, mood: Mood) -> String {
        self.reading_after(Phrase::default(), pair, mood).to_string()
    }

    fn reading_after(&self, start: Phrase, pair: Pair, mood: Mood) -> Phrase {
        let variable = &self.class.definitions[pair.definition].variable;
        let at = self.class.alignment().written(self.method, pair.at);
        let start = start.text(&mood.verb("read")).text(" at ");
        let mut phrase = match pair.turn {
            Some(turn) => self.turn_after(start.text(&line_or_offset(at)).text(" when "), turn),
            None => start.text(&self.place(Mention::Read { variable }, at)),
        };
        if self.is_read_in_later_call(pair) {
            phrase = phrase.text(" in a later call");
        }
        if pair.route == Route::Exceptional {
            phrase = phrase.text(", after an exception");
        }
        phrase
    }

    /// Whether the method reads what an earlier call of itself wrote.
    fn is_read_in_later_call(&self, pair: Pair) -> bool {
        pair.level > Some(Level::IntraMethod)
            && self.other_method(pair.definition).is_none()
            && self.class.site_of(pair.definition).is_some_and(|site| !site.is_at_declaration())
    }

    /// A du-path, as in "rate: set at 8, never read at 14, by way of 9 false, 13 true".
    pub fn path(&self, pair: Pair, path: &PathReport, mood: Mood) -> String {
        let step = |turn: &Turn| {
            let place = self.place(Mention::Decision, turn.decision);
            match turn.outcome {
                _ if let Some(test) = self.test(*turn) => format!("{place} {}", test.holds(*turn)),
                Outcome::Default => format!("{place} default"),
                Outcome::Case => format!("{place} to {}", line_or_offset(turn.target)),
                Outcome::True | Outcome::False => format!("{place} to {}", turn.destination()),
            }
        };
        let steps: Vec<_> = path.turns.iter().map(step).collect();
        if steps.is_empty() {
            format!("{}, with no branch between", self.pair(pair, mood))
        } else {
            format!("{}, by way of {}", self.pair(pair, mood), steps.join(", "))
        }
    }

    /// A branch that no test took, as in "branch at 19: no run in which `member` is false".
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
        if let Some(framework) = site.and_then(|site| site.framework) {
            return start.text("filled by ").text(framework.name());
        }
        let verb = if definition.kind == DefinitionKind::Change { "changed" } else { "set" };
        let phrase = match site.map(|site| (site, &site.maker)) {
            Some((_, Some(Maker::Constant(text) | Maker::Expression(text)))) => start.code(text),
            Some((site, _)) if site.field.is_some() || site.variable == definition.variable => {
                start.text(verb)
            }
            Some((site, Some(Maker::Operation))) if site.variable == NAMELESS => start.text("computed"),
            Some((site, _)) => start.text(verb).text(" as ").name(&site.variable),
            None => start.text(verb),
        };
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

    /// The outcome of a decision, as in "`member` is false". Where the source does not tell which outcome is true, it
    /// goes by where it leads, as in "the 2nd test leads to 19".
    pub fn turn(&self, turn: Turn) -> Phrase {
        self.turn_after(Phrase::default(), turn)
    }

    fn turn_after(&self, start: Phrase, turn: Turn) -> Phrase {
        let which = self.rank_on_line(turn).map_or(String::new(), |rank| rank + " ");
        let words = match (self.test(turn), turn.outcome) {
            (Some(test), _) if let Some(text) = self.short_condition(turn) => {
                return start.code(text).text(&format!(" is {}{}", test.holds(turn), test.proviso()));
            }
            (Some(test), _) if test.kind == TestKind::Loop && which.is_empty() => {
                if test.holds(turn) {
                    "the loop goes on".into()
                } else {
                    "the loop ends".into()
                }
            }
            (Some(test), _) => format!("the {which}test is {}", test.holds(turn)),
            (None, Outcome::True | Outcome::False) => {
                format!("the {which}test leads to {}", turn.destination())
            }
            (None, Outcome::Case) => format!("the switch goes to {}", line_or_offset(turn.target)),
            (None, Outcome::Default) => "the switch takes its default".into(),
        };
        start.text(&words)
    }

    /// What the source says of the decision of a turn.
    pub fn test(&self, turn: Turn) -> Option<&'r Test> {
        self.class.alignment().test(self.method, turn)
    }

    /// The text of a turn's condition, if it is short and no other on its line has it.
    pub fn short_condition(&self, turn: Turn) -> Option<&'r str> {
        let text = self.test(turn)?.text()?;
        let is_unique =
            self.conditions.get(&(turn.decision.line, text)).is_none_or(|&outcomes| outcomes <= 2);
        Some(text).filter(|_| is_unique && text.chars().count() <= LONGEST_CONDITION)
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
