//! Puts pairs, their paths and branches into the terms of the source.
//!
//! A sentence quotes the code at both ends of a pair. Where the source is missing or does not tell which code is meant,
//! the variable and the line stand for it.

use std::collections::{BTreeMap, BTreeSet};

use ducat_method::alignment::{Test, TestKind};
use ducat_method::items::{DefinitionKind, Outcome, Position, Route, Turn};
use ducat_method::members::Level;
use ducat_method::values::Maker;
use ducat_syntax::{Access, Quote};
use ducat_text::ordinal;

use crate::scopes::flow::{HandoverKind, NAMELESS};
use crate::wording::{Mood, Phrase, call_of, line_or_offset};
use crate::{ClassReport, DefinitionIndex, MethodReport, Pair, PathReport, Requirement, Rounds};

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
    /// By the offset of a decision: the definitions that reach it.
    tested: BTreeMap<u16, BTreeSet<DefinitionIndex>>,
}

impl<'r> Phrases<'r> {
    pub fn new(class: &'r ClassReport, method: &'r MethodReport) -> Self {
        let mut phrases = Self {
            class,
            method: method.index,
            offsets: BTreeMap::new(),
            conditions: BTreeMap::new(),
            tested: BTreeMap::new(),
        };
        let unchanged = method.unchanged.pairs.iter().filter_map(Requirement::as_pair);
        for pair in method.pairs().chain(unchanged) {
            phrases.add_write(pair.definition);
            match pair.turn {
                Some(_) if pair.is_guest => {}
                Some(turn) => {
                    phrases.tested.entry(turn.decision.offset).or_default().insert(pair.definition);
                }
                None => {
                    let variable = &class.definitions[pair.definition].variable;
                    phrases.add(Mention::Read { variable }, class.alignment().written(method.index, pair.at));
                }
            }
        }
        for &definition in &method.unused {
            phrases.add_write(definition);
        }
        for &(turn, _) in method.branches.iter().chain(&method.unchanged.turns) {
            phrases.add(Mention::Decision, turn.decision);
            if let Some(text) = phrases.test(turn).and_then(Test::text) {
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

    /// A whole pair, as in "no test uses `rate = 0` (line 10) in `cost += rate` (line 14)".
    pub fn pair(&self, pair: Pair, mood: Mood) -> Phrase {
        let start = Phrase::default();
        let is_plain = mood == Mood::Never && pair.route == Route::Normal;
        let mut phrase = match (pair.rounds.filter(|_| is_plain), pair.turn) {
            (Some(Rounds::Skipped), _) => start.text("no test skips the loop at ").text(&line(pair.at)),
            (Some(Rounds::Second), _) => {
                start.text("no test goes round the loop at ").text(&line(pair.at)).text(" twice in one call")
            }
            (Some(Rounds::Repeated { is_only_write: true }), _)
                if let Some(quote) = self.quote_of_write(pair.definition) =>
            {
                start
                    .text("no test runs ")
                    .code(&quote.text)
                    .text(&format!(" ({}) twice in one call", line(pair.at)))
            }
            (Some(Rounds::Repeated { is_only_write: false }), _)
                if let Some(quote) = self.quote_of_write(pair.definition) =>
            {
                let variable = &self.class.definitions[pair.definition].variable;
                let again = format!(" ({}) again before another line assigns ", line(pair.at));
                start.text("no test runs ").code(&quote.text).text(&again).code(variable)
            }
            (_, Some(turn)) => self.tested_value(self.outcome(turn, mood), pair, turn),
            (_, None) => {
                let [before, between] = match mood {
                    Mood::Never => ["no test uses ", ""],
                    Mood::Happens => ["", " is used"],
                    Mood::Cannot => ["", " cannot be used"],
                };
                self.reading(self.value(start.text(before), pair).text(between), pair)
            }
        };
        if self.is_read_in_later_call(pair) {
            phrase = phrase.text(" in a later call");
        }
        if pair.route == Route::Exceptional {
            phrase = phrase.text(", after an exception");
        }
        phrase
    }

    /// Appends where a c-use is, as in " in `cost += rate` (line 14)".
    fn reading(&self, start: Phrase, pair: Pair) -> Phrase {
        let variable = &self.class.definitions[pair.definition].variable;
        let at = self.class.alignment().written(self.method, pair.at);
        let rank = self.rank(Mention::Read { variable }, at);
        match (self.quote_of_read(pair, at.line), rank) {
            (Some(quote), None) => start.text(" in ").code(&quote.text).text(&format!(" ({})", line(at))),
            (Some(quote), Some(rank)) => {
                start.text(" in ").code(&quote.text).text(&format!(" ({}, {rank} read)", line(at)))
            }
            (None, None) => start.text(" at ").text(&line(at)),
            (None, Some(rank)) => start.text(&format!(" at {} ({rank} read)", line(at))),
        }
    }

    fn quote_of_read(&self, pair: Pair, line: u16) -> Option<&'r Quote> {
        let quotes = self.class.quotes_in(self.class.id)?;
        if let Some(place) = self.class.alignment().read(self.method, pair.at) {
            return quotes.of_read(place.line.into(), place.column);
        }
        let variable = &self.class.definitions[pair.definition].variable;
        let fits = |quote: &&Quote| match variable.strip_suffix("()") {
            Some(call) => quote.text.contains(call),
            None => variable == NAMELESS && quote.has_choice,
        };
        match quotes.on_line(line.into()) {
            [only] if variable.ends_with("()") => Some(only),
            several => several.iter().rfind(fits),
        }
    }

    /// Appends which value a p-use is about, unless its decision has no other.
    fn tested_value(&self, start: Phrase, pair: Pair, turn: Turn) -> Phrase {
        let definitions = &self.class.definitions;
        let own = &definitions[pair.definition];
        let tested = self.tested.get(&turn.decision.offset).into_iter().flatten();
        let others: Vec<_> =
            tested.filter(|&&other| other != pair.definition).map(|&other| &definitions[other]).collect();
        let is_local = self.class.site_of(pair.definition).is_none();
        let is_named = self.short_condition(turn).is_some();
        let is_told_by_line = |at: Position| {
            let is_apart = |other: &&ducat_method::items::Definition| {
                other.variable == own.variable && other.at.is_none_or(|other| other.line != at.line)
            };
            at.line != 0 && own.kind != DefinitionKind::Change && others.iter().all(is_apart)
        };
        match own.at {
            None if is_local && is_named && others.is_empty() => start,
            Some(at) if is_local && is_named && is_told_by_line(at) => {
                start.text(" for the value from ").text(&line(at))
            }
            _ => self.value(start.text(" for "), pair),
        }
    }

    /// Whether the method reads what an earlier call of itself wrote.
    fn is_read_in_later_call(&self, pair: Pair) -> bool {
        pair.level > Some(Level::IntraMethod)
            && self.other_method(pair.definition).is_none()
            && self.class.site_of(pair.definition).is_some_and(|site| !site.is_at_declaration())
    }

    /// A du-path, as its pair and ", by way of 9 false, 13 true".
    pub fn path(&self, pair: Pair, path: &PathReport, mood: Mood) -> String {
        let step = |turn: &Turn| {
            let place = match self.rank_on_line(*turn) {
                Some(rank) => format!("{} ({rank})", turn.decision.line),
                None => line_or_offset(turn.decision),
            };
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

    /// Appends the value of a pair. That of an origin may be best told by the statement that hands it on.
    fn value(&self, start: Phrase, pair: Pair) -> Phrase {
        let at = self.class.definitions[pair.definition].at;
        let quotes = self.class.quotes_in(self.class.class_of(pair.definition));
        let maker = self.class.site_of(pair.definition).and_then(|site| site.maker.as_ref());
        // A constant among a call's arguments is a default, and the call's result another origin.
        let tells_value = |quote: &Quote| {
            let is_default = matches!(maker, Some(Maker::Constant(_))) && quote.text.ends_with([')', '…']);
            !quote.has_choice && !is_default
        };
        if let (Some(Maker::Parameter(_)), Some(copy)) = (maker, pair.requirement.through().first())
            && copy.kind == HandoverKind::Return
            && copy.line != 0
        {
            return self
                .definition_after(start, pair.definition)
                .text(&format!(" (returned at line {})", copy.line));
        }
        let copy =
            pair.requirement.through().first().filter(|copy| at.is_some_and(|at| at.line == copy.line));
        let quote = quotes.zip(copy).and_then(|(quotes, copy)| {
            let candidates: Vec<_> = match (copy.kind, &copy.name) {
                (HandoverKind::Assignment, Some(name)) => {
                    quotes.of_name(copy.line.into(), name, Access::Write)
                }
                (HandoverKind::Return, _) => {
                    let on_line = quotes.on_line(copy.line.into());
                    // Kotlin and Scala need no keyword, and a constant is no statement there.
                    let is_sole_call = on_line.len() == 1 && !matches!(maker, Some(Maker::Constant(_)));
                    on_line
                        .iter()
                        .filter(|quote| is_sole_call || quote.text.starts_with("return"))
                        .map(Some)
                        .collect()
                }
                _ => Vec::new(),
            };
            if let [only] = candidates[..] { only.filter(|quote| tells_value(quote)) } else { None }
        });
        match quote.zip(at) {
            Some((quote, at)) => {
                self.placed(start.code(&quote.text).text(" ("), pair.definition, at, None).text(")")
            }
            None => self.definition_after(start, pair.definition),
        }
    }

    /// The value of a definition, as in "`rate = 0` (line 10)" or "the argument `kilos`".
    pub fn definition(&self, index: DefinitionIndex) -> Phrase {
        self.definition_after(Phrase::default(), index)
    }

    fn definition_after(&self, start: Phrase, index: DefinitionIndex) -> Phrase {
        let definition = &self.class.definitions[index];
        let site = self.class.site_of(index);
        let variable =
            site.filter(|site| site.field.is_none()).map_or(&definition.variable, |site| &site.variable);
        if site.is_some_and(|site| site.is_default) {
            return start.text("the default value of ").code(variable);
        }
        if let Some(framework) = site.and_then(|site| site.framework) {
            return start.text("the ").code(variable).text(&format!(" that {} fills in", framework.name()));
        }
        let Some(at) = definition.at else {
            let start = match variable.as_str() {
                "this" => start.code("this"),
                field if field.contains('.') => start.text("the incoming ").code(field),
                parameter => start.text("the argument ").code(parameter),
            };
            return match self.other_method(index) {
                Some(method) => start.text(if variable == "this" { " in " } else { " of " }).name(&method),
                None => start,
            };
        };
        let rank = self.rank(self.write(index), at);
        let quoted = |start: Phrase, code: &str, rank| {
            self.placed(start.code(code).text(" ("), index, at, rank).text(")")
        };
        let start = match (site.and_then(|site| site.maker.as_ref()), self.quote_of_write(index)) {
            (Some(Maker::Constant(text) | Maker::Expression(text)), _) => return quoted(start, text, rank),
            (Some(_), _) if variable == NAMELESS => start.text("the value computed at "),
            (None, Some(quote)) if definition.kind == DefinitionKind::Change => {
                return quoted(start.code(variable).text(" after "), &quote.text, None);
            }
            (None, Some(quote)) => return quoted(start, &quote.text, None),
            _ if definition.kind == DefinitionKind::Change => start.code(variable).text(" as changed at "),
            _ => start.text("the ").code(variable).text(" from "),
        };
        self.placed(start, index, at, rank)
    }

    /// Appends where a definition is, as in "line 9 in add()".
    fn placed(&self, start: Phrase, index: DefinitionIndex, at: Position, rank: Option<String>) -> Phrase {
        let phrase = start.text(&line(at)).text(&rank.map_or(String::new(), |rank| format!(", {rank}")));
        match self.other_method(index) {
            Some(method) => phrase.text(" in ").name(&method),
            None => phrase,
        }
    }

    /// The assignment or the change of a definition, if that tells it from the others on its line.
    fn quote_of_write(&self, index: DefinitionIndex) -> Option<&'r Quote> {
        let definition = &self.class.definitions[index];
        let at = definition.at?;
        let variable = self.class.site_of(index).map_or(&definition.variable, |site| &site.variable);
        let access = if definition.kind == DefinitionKind::Change { Access::Read } else { Access::Write };
        let quotes = self.class.quotes_in(self.class.class_of(index))?;
        let candidates = quotes.of_name(at.line.into(), variable.rsplit('.').next()?, access);
        let offsets = self.offsets.get(&(self.write(index), at.line))?;
        let quote = candidates
            .get(offsets.range(..at.offset).count())
            .filter(|_| offsets.len() == candidates.len())?;
        let namesakes =
            candidates.iter().flatten().filter(|other| quote.is_some_and(|quote| quote.text == other.text));
        if namesakes.count() == 1 { *quote } else { None }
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

    /// The outcome of a decision, as in "`member` (line 9) is never false". Where the source does not tell which
    /// outcome is true, it goes by where it leads, as in "the 2nd condition at line 9 never leads to line 19".
    pub fn outcome(&self, turn: Turn, mood: Mood) -> Phrase {
        let which = self.rank_on_line(turn).map_or(String::new(), |rank| rank + " ");
        let place = line(turn.decision);
        let does = |verb: &str, third_person: &str| match mood {
            Mood::Happens => third_person.to_owned(),
            Mood::Never => format!("never {third_person}"),
            Mood::Cannot => format!("cannot {verb}"),
        };
        let is = match mood {
            Mood::Happens => "is",
            Mood::Never => "is never",
            Mood::Cannot => "cannot be",
        };
        let words = match (self.test(turn), turn.outcome) {
            (Some(test), _) if let Some((text, value)) = self.short_condition(turn) => {
                let (is, value) = if (mood, value) == (Mood::Never, "non-null") {
                    ("is always", "null")
                } else {
                    (is, value)
                };
                let rest = format!(" ({place}) {is} {value}{}", test.proviso());
                return Phrase::default().code(text).text(&rest);
            }
            (Some(test), _) if test.kind == TestKind::Loop && which.is_empty() => {
                match (mood, test.holds(turn)) {
                    (Mood::Never, true) => format!("no test enters the loop at {place}"),
                    (Mood::Never, false) => format!("no test runs the loop at {place} to its end"),
                    (_, true) => format!("the loop at {place} {}", does("go on", "goes on")),
                    (_, false) => format!("the loop at {place} {}", does("end", "ends")),
                }
            }
            (Some(test), _) => format!("the {which}condition at {place} {is} {}", test.holds(turn)),
            (None, Outcome::True | Outcome::False) => {
                let unit = if turn.target.line == 0 { "" } else { "line " };
                format!(
                    "the {which}condition at {place} {} to {unit}{}",
                    does("lead", "leads"),
                    turn.destination()
                )
            }
            (None, Outcome::Case) if let Some(labels) = self.class.alignment().case(self.method, turn) => {
                let start = format!("the switch at {place} {} the case ", does("take", "takes"));
                return Phrase::default().text(&start).code(labels);
            }
            (None, Outcome::Case) => {
                format!("the switch at {place} {} to {}", does("go", "goes"), line(turn.target))
            }
            (None, Outcome::Default) => {
                format!("the switch at {place} {} its default", does("take", "takes"))
            }
        };
        Phrase::default().text(&words)
    }

    /// What the source says of the decision of a turn.
    pub fn test(&self, turn: Turn) -> Option<&'r Test> {
        self.class.alignment().test(self.method, turn)
    }

    /// A turn's [quoted](Test::quoted) condition, if no other on its line has the same text.
    pub fn short_condition(&self, turn: Turn) -> Option<(&'r str, &'static str)> {
        let test = self.test(turn)?;
        let outcomes = self.conditions.get(&(turn.decision.line, test.text()?));
        if outcomes.is_none_or(|&outcomes| outcomes <= 2) { test.quoted(turn) } else { None }
    }

    /// Which of its line's decisions one is, as in "2nd". `None` if it is the only one.
    pub fn rank_on_line(&self, turn: Turn) -> Option<String> {
        self.rank(Mention::Decision, turn.decision)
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

/// As in "line 14", or "offset 3" in a class without line numbers.
fn line(at: Position) -> String {
    if at.line == 0 { line_or_offset(at) } else { format!("line {}", at.line) }
}
