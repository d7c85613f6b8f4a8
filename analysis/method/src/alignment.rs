//! What the source says of the instructions of a class, as far as the two could be matched with certainty.
//!
//! It only changes words and places. The items of a class, and so its totals and ids, never depend on it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::items::{Outcome, Position, Turn};
use crate::statements::InstructionId;

/// A longer condition would bury the sentence around it.
const LONGEST_CONDITION: usize = 120;

/// The default is that of a class without a source.
#[derive(Debug, Default)]
pub struct Alignment {
    reads: BTreeMap<InstructionId, Place>,
    tests: FxHashMap<InstructionId, Test>,
    /// By a switch and the offset of a target: the labels that lead there.
    cases: FxHashMap<(InstructionId, u16), String>,
}

/// Where a name starts. Both count from 1, the column in characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub line: u16,
    pub column: u32,
}

/// A decision with two outcomes, of which it is known which is true.
#[derive(Debug)]
pub struct Test {
    pub kind: TestKind,
    /// Whether it belongs to an `if`. At the top of `while (true)`, that compiles as a loop's own test does.
    pub is_in_if: bool,
    /// Whether the bytecode alone suggests the opposite.
    pub is_reversed: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TestKind {
    /// With its text, if that can be put on one line.
    Condition(Option<String>),
    /// The `a != null` that Kotlin's `a ?: b` and its like imply.
    ImpliedNotNull(Option<String>),
    /// Either of those with a `?.` of Kotlin's. Its jump is only reached if the receiver is not `null`.
    PastSafeCall { text: Option<String>, is_implied: bool },
    /// It is true while a loop over elements or numbers goes on.
    Loop,
}

/// Each `method` is a position in the class file.
impl Alignment {
    pub fn add_read(&mut self, method: usize, offset: u16, place: Place) {
        self.reads.insert(InstructionId { method, offset }, place);
    }

    pub fn add_test(&mut self, method: usize, offset: u16, test: Test) {
        self.tests.insert(InstructionId { method, offset }, test);
    }

    pub fn add_case(&mut self, method: usize, turn: Turn, labels: String) {
        self.cases
            .insert((InstructionId { method, offset: turn.decision.offset }, turn.target.offset), labels);
    }

    /// What the source calls the case that a turn of a switch takes, as in `'a', 'b'`.
    pub fn case(&self, method: usize, turn: Turn) -> Option<&str> {
        let switch = InstructionId { method, offset: turn.decision.offset };
        self.cases.get(&(switch, turn.target.offset)).map(String::as_str)
    }

    pub fn read(&self, method: usize, at: Position) -> Option<Place> {
        self.reads.get(&InstructionId { method, offset: at.offset }).copied()
    }

    /// The position of a read with its own line, which a compiler may not have given it.
    pub fn written(&self, method: usize, at: Position) -> Position {
        Position { line: self.read(method, at).map_or(at.line, |place| place.line), ..at }
    }

    /// The lines of a method's reads.
    pub fn lines_of_reads(&self, method: usize) -> impl Iterator<Item = u16> {
        let at = |offset| InstructionId { method, offset };
        self.reads.range(at(0)..=at(u16::MAX)).map(|(_, place)| place.line)
    }

    pub fn test(&self, method: usize, turn: Turn) -> Option<&Test> {
        self.tests.get(&InstructionId { method, offset: turn.decision.offset })
    }

    /// Whether a turn is the true one of its test, if that is certain.
    pub fn truth(&self, method: usize, turn: Turn) -> Option<bool> {
        self.test(method, turn).map(|test| test.holds(turn))
    }

    /// By the source, or else by the bytecode alone.
    pub fn best_outcome(&self, method: usize, turn: Turn) -> Outcome {
        match self.truth(method, turn) {
            Some(true) => Outcome::True,
            Some(false) => Outcome::False,
            None => turn.outcome,
        }
    }
}

impl Test {
    /// Whether it is true when it takes one of its turns.
    pub fn holds(&self, turn: Turn) -> bool {
        (turn.outcome == Outcome::True) != self.is_reversed
    }

    /// What a sentence about its outcome must add to be exact, with a space before it.
    pub fn proviso(&self) -> &'static str {
        if matches!(self.kind, TestKind::PastSafeCall { .. }) { " with a non-null receiver" } else { "" }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            TestKind::Condition(text)
            | TestKind::ImpliedNotNull(text)
            | TestKind::PastSafeCall { text, .. } => text.as_deref(),
            TestKind::Loop => None,
        }
    }

    /// Code that the source has, and what it is on a turn: `a < b` and "true", or for `a ?: b`, `a` and "null".
    /// `None` if there is no short code to quote.
    pub fn quoted(&self, turn: Turn) -> Option<(&str, &'static str)> {
        let text = self.text().filter(|text| text.chars().count() <= LONGEST_CONDITION)?;
        let is_implied = matches!(
            self.kind,
            TestKind::ImpliedNotNull(_) | TestKind::PastSafeCall { is_implied: true, .. }
        );
        Some(match text.strip_suffix(" != null").filter(|_| is_implied) {
            Some(value) => (value, if self.holds(turn) { "non-null" } else { "null" }),
            None => (text, if self.holds(turn) { "true" } else { "false" }),
        })
    }
}
