//! Compares two texts of a source file.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use ducat_coverage::{Deletion, Edits};
use ducat_project::{SourceFile, Statement, Statements, with_plain_line_ends};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use imara_diff::{Algorithm, Diff, InternedInput};

pub struct Text {
    bytes: Vec<u8>,
    /// One character for each byte, so that every edit shows whatever the encoding. It has neither a byte order mark
    /// nor a kind of line ending, which editors and git's settings change on their own.
    compared: String,
}

impl Text {
    pub fn of(bytes: Vec<u8>) -> Self {
        let decoded = match Encoding::for_bom(&bytes) {
            Some((encoding, _)) if encoding != UTF_8 => encoding.decode(&bytes).0,
            mark => WINDOWS_1252.decode_without_bom_handling(&bytes[mark.map_or(0, |it| it.1)..]).0,
        };
        let compared = format!("{}\n", with_plain_line_ends(&decoded).trim_end_matches('\n'));
        Self { bytes, compared }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.compared == other.compared
    }

    /// `file` is where this text is now.
    pub fn edits_since(&self, earlier: &Self, file: &SourceFile) -> Edits {
        let input = InternedInput::new(earlier.compared.as_str(), self.compared.as_str());
        let mut diff = Diff::compute(Algorithm::Myers, &input);
        diff.postprocess_lines(&input);
        let [before, now] = [earlier, self]
            .map(|text| Statements::of(&with_plain_line_ends(&file.encoding.decode(&text.bytes).0), file));
        let mut lines = BTreeSet::new();
        let mut deletions = Vec::new();
        for hunk in diff.hunks() {
            let [removed, added] = [hunk.before, hunk.after].map(|it| it.start + 1..it.end + 1);
            let old = touched(&before, &removed);
            let new = touched(&now, &added);
            lines.extend(added.clone());
            lines.extend(new.iter().flat_map(|statement| now.extent(statement)));
            lines.extend(shortened(&old, &removed, &added, &now).flat_map(|statement| now.extent(statement)));
            if added.is_empty() && old.iter().any(|statement| statement.is_arm()) {
                lines.extend(now.switch_around(added.start));
            }
            deletions.extend(deletions_of(&old, &new, &removed, &added, &now));
        }
        Edits { lines: lines.into_iter().filter_map(|line| line.try_into().ok()).collect(), deletions }
    }

    /// The one that this was renamed from, by git's rule: they have at least half of their text in common.
    pub fn predecessor<'t>(&self, deleted: &'t [Self]) -> Option<&'t Self> {
        let lines: HashSet<_> = self.compared.lines().collect();
        let shared = |other: &Self| {
            other.compared.lines().filter(|it| lines.contains(it)).map(|it| it.len() + 1).sum()
        };
        let candidates = deleted.iter().map(|other| -> (usize, _) { (shared(other), other) });
        let alike =
            candidates.filter(|(shared, other)| 2 * shared >= other.compared.len().max(self.compared.len()));
        alike.max_by_key(|&(shared, _)| shared).map(|(_, other)| other)
    }
}

fn touched<'s>(text: &'s Statements, lines: &Range<u32>) -> Vec<&'s Statement> {
    text.statements.iter().filter(|it| it.lines.range(lines.clone()).next().is_some()).collect()
}

/// The statements that have lost some of their lines and kept others.
fn shortened<'s>(
    old: &[&Statement],
    removed: &Range<u32>,
    added: &Range<u32>,
    now: &'s Statements,
) -> impl Iterator<Item = &'s Statement> {
    let mut kept = BTreeSet::new();
    for statement in old {
        let above = statement.lines.range(..removed.start).next_back();
        kept.extend(above.and_then(|line| added.start.checked_sub(removed.start - line)));
        kept.extend(statement.lines.range(removed.end..).next().map(|line| added.end + (line - removed.end)));
    }
    now.statements.iter().filter(move |statement| !statement.lines.is_disjoint(&kept))
}

/// What an edit takes out of the way between the code above and below it: whole statements, or only assignments.
fn deletions_of(
    old: &[&Statement],
    new: &[&Statement],
    removed: &Range<u32>,
    added: &Range<u32>,
    now: &Statements,
) -> Vec<Deletion> {
    let count_within = |statements: &[&Statement], lines: &Range<u32>| {
        statements.iter().filter(|it| it.lines.iter().all(|line| lines.contains(line))).count()
    };
    let assigned = |statements: &[&Statement]| -> BTreeSet<String> {
        statements.iter().flat_map(|it| it.assigned_names()).map(String::from).collect()
    };
    let jumps = |statements: &[&Statement]| statements.iter().filter(|it| it.jumps()).count();
    let has_lost_statements = jumps(old) > jumps(new)
        || count_within(old, removed) > count_within(new, added) && old.len() > new.len();
    let variables = if has_lost_statements { None } else { Some(&assigned(old) - &assigned(new)) };
    if variables.as_ref().is_some_and(|names| names.is_empty() || added.is_empty()) {
        return Vec::new();
    }
    // The new lines may start or end a method or a loop, so the code may have been at either end of them.
    let ends = BTreeSet::from([added.start, added.end]).into_iter();
    let at = |gap| {
        Some(Deletion { before_line: gap, surroundings: now.around(gap)?, variables: variables.clone() })
    };
    ends.filter_map(at).collect()
}
