//! Compares two texts of a source file.

use std::collections::{BTreeSet, HashSet};

use ducat_project::with_plain_line_ends;
use imara_diff::{Algorithm, Diff, InternedInput};

/// A text without what editors and git's settings change on their own.
#[derive(PartialEq)]
pub struct Text(String);

impl Text {
    pub fn of(bytes: &[u8]) -> Self {
        let decoded = encoding_rs::UTF_8.decode(bytes).0;
        Self(format!("{}\n", with_plain_line_ends(&decoded).trim_end_matches('\n')))
    }

    pub fn lines_changed_since(&self, earlier: &Self) -> BTreeSet<u16> {
        let input = InternedInput::new(earlier.0.as_str(), self.0.as_str());
        let mut diff = Diff::compute(Algorithm::Myers, &input);
        diff.postprocess_lines(&input);
        diff.hunks().flat_map(|hunk| hunk.after).filter_map(|index| u16::try_from(index + 1).ok()).collect()
    }

    /// The one that this was renamed from, by git's rule: they have at least half of their text in common.
    pub fn predecessor<'t>(&self, deleted: &'t [Self]) -> Option<&'t Self> {
        let lines: HashSet<_> = self.0.lines().collect();
        let shared =
            |other: &Self| other.0.lines().filter(|it| lines.contains(it)).map(|it| it.len() + 1).sum();
        let candidates = deleted.iter().map(|other| -> (usize, _) { (shared(other), other) });
        let alike = candidates.filter(|(shared, other)| 2 * shared >= other.0.len().max(self.0.len()));
        alike.max_by_key(|&(shared, _)| shared).map(|(_, other)| other)
    }
}
