//! Tells the gaps that only def-use coverage shows from those of code that never ran.

use ducat_report::{ClassReport, MethodReport, PairReport, Status};
use rustc_hash::FxHashSet;
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    /// The definition ran and so did the use, but never one into the other.
    Warning,
    Note,
}

/// What ran in one method. It is read from the pairs, since a diff leaves only the lines that changed.
pub(super) struct Levels<'r> {
    class: &'r ClassReport,
    method: &'r MethodReport,
    definitions: FxHashSet<usize>,
    uses: FxHashSet<UseKey<'r>>,
}

/// A variable, a line, and for a p-use its decision and outcome.
type UseKey<'r> = (&'r str, u16, Option<(u16, u16)>);

impl<'r> Levels<'r> {
    pub fn of(class: &'r ClassReport, method: &'r MethodReport) -> Self {
        let covered =
            method.pairs.iter().chain(&method.unchanged.pairs).filter(|it| it.status == Status::Covered);
        let (definitions, uses) = covered.map(|pair| (pair.definition, use_key(class, pair))).unzip();
        Self { class, method, definitions, uses }
    }

    pub fn of_pair(&self, pair: &PairReport) -> Level {
        let ran = |line| self.method.lines.get(&line).is_some_and(|it| it.status == Status::Covered);
        let was_defined = self.definitions.contains(&pair.definition)
            || self.class.definitions[pair.definition].at.is_none_or(|at| ran(at.line));
        if was_defined && self.uses.contains(&use_key(self.class, pair)) {
            Level::Warning
        } else {
            Level::Note
        }
    }
}

fn use_key<'r>(class: &'r ClassReport, pair: &PairReport) -> UseKey<'r> {
    let turn = pair.turn.map(|turn| (turn.decision.offset, turn.target.offset));
    (&class.definitions[pair.definition].variable, pair.read.line, turn)
}
