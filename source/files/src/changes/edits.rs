//! What has changed in one source file.

use std::collections::BTreeSet;

use ducat_syntax::Surroundings;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    Edits(Edits),
    /// The file is new, or there is no telling which lines are.
    Everything,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Edits {
    /// The changed lines, and the other lines of their statements.
    pub lines: BTreeSet<u16>,
    pub deletions: Vec<Deletion>,
}

/// Code that is gone from a method, which may have ended a definition or led away from a use.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Deletion {
    pub before_line: u32,
    pub surroundings: Surroundings,
    /// If other code stands in its place: the variables that are no longer assigned there.
    pub variables: Option<BTreeSet<String>>,
}

impl Edits {
    /// Whether code was deleted between a definition and a use. Each has a line if it is in this file, and a
    /// definition on entry has none.
    pub fn has_deletion_between(&self, variable: &str, definition: Option<u16>, read: Option<u16>) -> bool {
        let name = variable.rsplit('.').next().unwrap_or(variable);
        self.deletions
            .iter()
            .any(|deletion| deletion.lies_between(definition, read) && deletion.concerns(name))
    }
}

impl Deletion {
    fn concerns(&self, variable: &str) -> bool {
        self.variables.as_ref().is_none_or(|names| names.contains(variable))
    }

    fn lies_between(&self, definition: Option<u16>, read: Option<u16>) -> bool {
        let Surroundings { body, outermost_loop } = &self.surroundings;
        let in_body = |line: Option<u16>| line.map(u32::from).filter(|line| body.contains(line));
        let here = self.before_line;
        match (in_body(definition), in_body(read)) {
            (Some(definition), Some(read)) if definition < read => definition < here && here <= read,
            // The value goes round a loop, down from the definition and then down to the use.
            (Some(definition), Some(read)) => {
                let has_both = outermost_loop
                    .as_ref()
                    .is_some_and(|lines| lines.contains(&definition) && lines.contains(&read));
                has_both && (definition < here || here <= read)
            }
            (Some(definition), None) => definition < here,
            (None, Some(read)) => here <= read,
            (None, None) => false,
        }
    }
}
