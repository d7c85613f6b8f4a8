//! A pair of braces with statements between them.

use std::collections::BTreeSet;

/// Its numbers are all lines.
#[derive(Debug)]
pub(super) struct Block {
    pub kind: BlockKind,
    /// The first line of the statement that it is part of.
    pub start: u32,
    pub opening_brace: u32,
    pub closing_brace: u32,
    /// The lines of the statement that it is part of.
    pub statement_lines: BTreeSet<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum BlockKind {
    Type,
    Loop,
    /// The body of a `switch`, `when` or `match`.
    Switch,
    /// A branch of an `if` or a `try` that gives a value.
    Value,
    Other,
}
