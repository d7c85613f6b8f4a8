//! Reads a method's code back into statements, such as `cost = cost + 2 * kilos * rate`.
//!
//! They name a gap where no source is at hand, as in another branch's data folder. They have no line, offset or slot, and
//! nothing that a compiler numbers through a class. Casts, boxing and the owners of members are left out, so that a
//! statement reads the same until someone edits it.
//!
//! Checked-in files hold these texts and hashes of them. To change one is to make a new format.

mod expressions;
mod kotlin;
mod statements;
mod switches;
mod words;

pub use switches::EnumTables;
pub use words::{Words, mix, on_one_line, unnumbered};

use ducat_classfile::{ClassFile, ClassName, Code, Label, MemberRef};
use ducat_method::items::{Outcome, Turn};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Default)]
pub struct Sketch<'a> {
    pub statements: Vec<Statement>,
    /// One for each instruction.
    spots: Vec<Spot>,
    /// The lambdas, classes and methods that it names, each with the position of its statement.
    pub mentions: Vec<(Mention<'a>, usize)>,
}

#[derive(Default)]
pub struct Statement {
    pub words: Words,
    /// The instruction that ends it.
    label: Label,
    /// For a decision: where each outcome leads, and what holds then. A switch may not know its cases.
    outcomes: Vec<(Label, Option<Words>)>,
    /// The field that it assigns to.
    pub field: Option<String>,
    /// A hash of the outcome under which it runs.
    guard: u64,
}

#[derive(Clone, Copy)]
struct Spot {
    offset: u16,
    line: u16,
    statement: usize,
    block: usize,
}

#[derive(Clone, Copy)]
pub enum Mention<'a> {
    Class(&'a ClassName),
    Method(MemberRef<'a>),
}

/// Hashes of what stands around a statement. They tell it from others with the same words.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    pub guard: u64,
    pub before: u64,
    pub after: u64,
}

impl<'a> Sketch<'a> {
    /// Empty for a method without readable code. `method` is a position in the class file.
    pub fn of(class: &ClassFile<'a>, method: usize, tables: &EnumTables) -> Self {
        let code = class.methods.get(method).and_then(|member| Code::of(class, member).ok().flatten());
        let Some(code) = code else { return Self::default() };
        let mut sketch = statements::read(class, &code, tables);
        sketch.add_guards(&code);
        sketch
    }

    /// A hash of all its statements, but for their constants and class names.
    pub fn shape(&self) -> u64 {
        self.statements.iter().fold(0, |hash, statement| mix(hash, statement.words.shape))
    }

    /// The position of the statement that has an instruction, and the number of the instruction's basic block.
    pub fn at(&self, offset: u16) -> Option<(usize, usize)> {
        let spot = self.spots[self.label_at(offset)?];
        Some((spot.statement, spot.block))
    }

    /// The first statement on a line.
    pub fn on_line(&self, line: u16) -> Option<usize> {
        self.spots.iter().find(|spot| spot.line == line).map(|spot| spot.statement)
    }

    pub fn words(&self, statement: Option<usize>) -> Words {
        statement
            .and_then(|position| self.statements.get(position))
            .map_or(Words::of("?"), |found| found.words.clone())
    }

    /// A decision with one outcome, as in `if (x != null)` or `switch (kind) case GIFT`.
    pub fn outcome(&self, turn: Turn) -> Words {
        let position = self.at(turn.decision.offset).map(|(statement, _)| statement);
        let decision = position.and_then(|position| self.statements.get(position));
        let target = self.label_at(turn.target.offset);
        let outcomes = decision.map_or(&[][..], |decision| &decision.outcomes);
        if let Some((_, Some(words))) = outcomes.iter().find(|(label, _)| Some(*label) == target) {
            return words.clone();
        }
        let words = self.words(position);
        match turn.outcome {
            Outcome::True => words.plain(" true"),
            Outcome::False => words.plain(" false"),
            Outcome::Default => words.plain(" default"),
            Outcome::Case => {
                words.plain(" to ").part(&self.words(target.map(|label| self.spots[label].statement)))
            }
        }
    }

    pub fn surroundings(&self, statement: Option<usize>) -> Surroundings {
        let Some(position) = statement else { return Surroundings::default() };
        let hash = |position: Option<usize>| xxh3_64(self.words(position).text.as_bytes());
        Surroundings {
            guard: self.statements.get(position).map_or(0, |statement| statement.guard),
            before: hash(position.checked_sub(1)),
            after: hash(Some(position + 1)),
        }
    }

    fn label_at(&self, offset: u16) -> Option<Label> {
        self.spots.binary_search_by_key(&offset, |spot| spot.offset).ok()
    }

    /// A statement is guarded by the last outcome on the way to it. Where an `if` ends, the guard before it holds again.
    fn add_guards(&mut self, code: &Code) {
        // By label, for the first jump that leads there: its own guard, and its outcome.
        let mut arrivals = vec![None::<(u64, u64)>; code.instructions.len()];
        let mut statements = self.statements.iter_mut().peekable();
        let mut guard = 0;
        for (label, instruction) in code.instructions.iter().enumerate() {
            let is_fallen_into = label > 0 && code.instructions[label - 1].falls_through();
            match arrivals[label] {
                Some((outer, _)) if is_fallen_into => guard = outer,
                Some((_, outcome)) => guard = outcome,
                None if !is_fallen_into => guard = 0,
                None => {}
            }
            let outer = guard;
            if let Some(statement) = statements.next_if(|statement| statement.label == label) {
                statement.guard = outer;
                for (target, words) in &statement.outcomes {
                    let outcome = xxh3_64(words.as_ref().unwrap_or(&statement.words).text.as_bytes());
                    if *target == label + 1 && instruction.falls_through() {
                        guard = outcome;
                    } else if let Some(arrival) = arrivals.get_mut(*target) {
                        arrival.get_or_insert((outer, outcome));
                    }
                }
            } else if let Some(arrival) =
                instruction.jump_target().and_then(|target| arrivals.get_mut(target))
            {
                arrival.get_or_insert((outer, outer));
            }
        }
    }
}
