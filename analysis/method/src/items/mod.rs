//! The coverage items of a class: its pairs, branches, lines and du-paths, counted as its source shows them.
//!
//! A compiler copies code: a `finally` block to each way out, a field initialiser into each constructor. An item
//! stands for all the copies, and has a list of [`Proof`]s, any one of which covers it.

mod analysed;
mod build;
mod control;
pub(crate) mod copies;
mod failed_matches;
mod fingerprints;
mod lines;
mod model;
mod null_links;
pub(crate) mod outcome;
mod pairs;
mod paths;
mod prologues;

pub use analysed::AnalysedMethod;
pub use build::too_many_pairs;
pub use model::{
    Branch, BytecodePair, ClassItems, Definition, DefinitionKind, EnumSizes, Line, MethodItems, Outcome,
    Pair, Path, Position, Proof, Proofs, Route, Turn,
};
