//! What is known of one statement.

use std::collections::BTreeSet;

#[derive(Debug, Default)]
pub struct Statement {
    pub lines: BTreeSet<u32>,
    /// The names that it assigns to, increments or decrements, if those were asked for.
    pub assigned_names: Vec<String>,
    /// Whether it has a `return`, `throw`, `break` or `continue`.
    pub jumps: bool,
    /// Whether the grammar failed in it, next to it or around it.
    pub has_errors: bool,
    /// The position of the block of a `switch` or its like, if this is one of its labels or gives it its value.
    pub(super) arm_of: Option<usize>,
}

impl Statement {
    /// Whether it is a label of a `switch` or its like, or gives that its value.
    pub fn is_arm(&self) -> bool {
        self.arm_of.is_some()
    }
}
