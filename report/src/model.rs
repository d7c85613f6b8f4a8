//! What every report is made from.

use std::collections::BTreeMap;

use ducat_analysis::Depth;
use ducat_analysis::requirements::{Definition, Position, Route, Turn};

use crate::Totals;

#[derive(Debug, Default)]
pub struct Report {
    /// In order of name.
    pub classes: Vec<ClassReport>,
    pub totals: Totals,
    pub skipped: Vec<Skipped>,
    pub complete: bool,
    /// What a reader should know before trusting the figures.
    pub warnings: Vec<String>,
}

/// A file that is not a readable class.
#[derive(Debug)]
pub struct Skipped {
    pub origin: String,
    pub reason: String,
}

#[derive(Debug)]
pub struct ClassReport {
    /// Dotted.
    pub name: String,
    /// The source file's path, or only its place in its package if it was not found.
    pub source: Option<String>,
    /// The class file's path.
    pub origin: String,
    pub loaded: bool,
    /// Whether it ran with other bytes than `origin` has.
    pub mismatch: bool,
    pub methods: Vec<MethodReport>,
    pub definitions: Vec<Definition>,
    pub totals: Totals,
}

#[derive(Debug)]
pub struct MethodReport {
    pub name: String,
    pub descriptor: String,
    pub line: u16,
    pub depth: Depth,
    pub lacks_names: bool,
    /// The variables that are not measured because closures share them.
    pub boxed: Vec<String>,
    /// Whether it is an inline function that may have done more than its optimised copies show.
    pub approximated: bool,
    pub pairs: Vec<PairReport>,
    /// Indexes into [`ClassReport::definitions`].
    pub unused: Vec<usize>,
    /// Whether each line ran.
    pub lines: BTreeMap<u16, bool>,
    /// Whether each outcome of a decision was taken.
    pub branches: Vec<(Turn, bool)>,
    pub totals: Totals,
}

#[derive(Debug)]
pub struct PairReport {
    pub id: u32,
    /// An index into [`ClassReport::definitions`].
    pub definition: usize,
    pub read: Position,
    /// Equal for the pairs of one use that differ only in their turn.
    pub read_number: usize,
    /// `None` for a c-use.
    pub turn: Option<Turn>,
    pub route: Route,
    pub covered: bool,
}

impl Report {
    pub fn methods(&self) -> impl Iterator<Item = (&ClassReport, &MethodReport)> {
        self.classes.iter().flat_map(|class| class.methods.iter().map(move |method| (class, method)))
    }
}

impl MethodReport {
    /// Why its pairs are not measured, if they are not.
    pub fn reason(&self) -> Option<&str> {
        match &self.depth {
            Depth::Pairs => None,
            Depth::Branches(reason) | Depth::Nothing(reason) => Some(reason),
        }
    }
}
