//! Compares two texts of a source file.
//!
//! A line diff gives the hunks. Each hunk then grows to whole statements, since a compiler may give the code of a
//! statement any of its lines. What a hunk takes away becomes a [`Deletion`], because a pair that spans it is new
//! although both of its lines are old.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use ducat_project::{SourceFile, with_plain_line_ends};
use ducat_syntax::{Language, Statement, Statements, Syntax};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use imara_diff::{Algorithm, Diff, InternedInput};

use super::edits::{Deletion, Edits};

pub(super) struct Text {
    bytes: Vec<u8>,
    /// One character for each byte, so that every edit shows whatever the encoding. It has neither a byte order mark
    /// nor a kind of line ending, which editors and git's settings change on their own.
    compared: String,
}

impl Text {
    pub fn of(bytes: Vec<u8>) -> Self {
        let (decoded, _) = match Encoding::for_bom(&bytes) {
            Some((encoding, mark)) if encoding != UTF_8 => {
                encoding.decode_without_bom_handling(&bytes[mark..])
            }
            Some((_, mark)) => WINDOWS_1252.decode_without_bom_handling(&bytes[mark..]),
            None => WINDOWS_1252.decode_without_bom_handling(&bytes),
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
        let before = earlier.statements(file);
        let now = self.statements(file);
        let mut lines = BTreeSet::new();
        let mut deletions = Vec::new();
        for hunk in diff.hunks() {
            let hunk = Hunk { removed: Side::of(&before, hunk.before), added: Side::of(&now, hunk.after) };
            lines.extend(hunk.changed_lines(&now));
            deletions.extend(hunk.deletions(&now));
        }
        Edits { lines: lines.into_iter().filter_map(|line| line.try_into().ok()).collect(), deletions }
    }

    /// The lines whose text is nowhere in an earlier text, however that was indented, wrapped or set in braces.
    pub fn new_lines_since(&self, earlier: &Self) -> BTreeSet<u16> {
        let squeezed =
            |text: &str| text.replace(|letter: char| letter.is_whitespace() || "{},;".contains(letter), "");
        let same_lines: HashSet<_> = earlier.compared.lines().collect();
        let earlier = squeezed(&earlier.compared);
        let is_new = |line: &str| !same_lines.contains(line) && !earlier.contains(&squeezed(line));
        (1..=u16::MAX)
            .zip(self.compared.lines())
            .filter(|(_, line)| is_new(line))
            .map(|(number, _)| number)
            .collect()
    }

    fn statements(&self, file: &SourceFile) -> Statements {
        let (text, ..) = file.encoding.decode(&self.bytes);
        Statements::with_assignments(&Syntax::parse(with_plain_line_ends(&text), Language::of(&file.path)))
    }

    /// The text that this one was renamed from, by git's rule: they have at least half of their text in common.
    pub fn predecessor<'t>(&self, deleted: &'t [Self]) -> Option<&'t Self> {
        let lines: HashSet<_> = self.compared.lines().collect();
        let mut best = None;
        let mut most_shared = 0;
        for other in deleted {
            let shared_lines = other.compared.lines().filter(|line| lines.contains(line));
            let shared: usize = shared_lines.map(|line| line.len() + 1).sum();
            if shared >= most_shared && 2 * shared >= other.compared.len().max(self.compared.len()) {
                best = Some(other);
                most_shared = shared;
            }
        }
        best
    }
}

/// Adjacent lines of the earlier text, and those that have taken their place.
struct Hunk<'s> {
    removed: Side<'s>,
    added: Side<'s>,
}

struct Side<'s> {
    /// Counted from 1.
    lines: Range<u32>,
    /// The statements that have any of the lines.
    statements: Vec<&'s Statement>,
}

impl<'s> Side<'s> {
    fn of(text: &'s Statements, from_zero: Range<u32>) -> Self {
        let lines = from_zero.start + 1..from_zero.end + 1;
        let is_touched = |statement: &&Statement| statement.lines.range(lines.clone()).next().is_some();
        Self { statements: text.statements.iter().filter(is_touched).collect(), lines }
    }

    fn whole_statements(&self) -> usize {
        let is_whole = |statement: &Statement| statement.lines.iter().all(|line| self.lines.contains(line));
        self.statements.iter().filter(|statement| is_whole(statement)).count()
    }

    fn jumps(&self) -> usize {
        self.statements.iter().filter(|statement| statement.jumps).count()
    }

    fn assigned_names(&self) -> BTreeSet<String> {
        self.statements.iter().flat_map(|statement| &statement.assigned_names).cloned().collect()
    }
}

impl Hunk<'_> {
    /// The lines of the present text that count as changed.
    fn changed_lines(&self, now: &Statements) -> Vec<u32> {
        let Self { removed, added } = self;
        let mut lines: Vec<_> = added.lines.clone().collect();
        let kept = self.kept_lines();
        let shortened = now.statements.iter().filter(|statement| !statement.lines.is_disjoint(&kept));
        for statement in added.statements.iter().copied().chain(shortened) {
            lines.extend(now.extent(statement));
        }
        // Without one of its arms, a switch decides otherwise.
        if added.lines.is_empty() && removed.statements.iter().any(|statement| statement.is_arm()) {
            lines.extend(now.switch_around(added.lines.start));
        }
        lines
    }

    /// For each statement that has lost lines and kept others: where the nearest of those are now.
    fn kept_lines(&self) -> BTreeSet<u32> {
        let removed = &self.removed.lines;
        let added = &self.added.lines;
        let mut kept = BTreeSet::new();
        for statement in &self.removed.statements {
            if let Some(above) = statement.lines.range(..removed.start).next_back() {
                kept.extend(added.start.checked_sub(removed.start - above));
            }
            if let Some(below) = statement.lines.range(removed.end..).next() {
                kept.insert(added.end + (below - removed.end));
            }
        }
        kept
    }

    /// What the hunk takes out of the way between the code above and below it: whole statements, or only assignments.
    fn deletions(&self, now: &Statements) -> Vec<Deletion> {
        let Self { removed, added } = self;
        let has_fewer_statements = removed.whole_statements() > added.whole_statements()
            && removed.statements.len() > added.statements.len();
        let variables = if has_fewer_statements || removed.jumps() > added.jumps() {
            None
        } else {
            let unassigned = &removed.assigned_names() - &added.assigned_names();
            if unassigned.is_empty() || added.lines.is_empty() {
                return Vec::new();
            }
            Some(unassigned)
        };
        // The new lines may start or end a method or a loop, so the code may have been at either end of them.
        let mut deletions = Vec::new();
        for before_line in BTreeSet::from([added.lines.start, added.lines.end]) {
            if let Some(surroundings) = now.around(before_line) {
                deletions.push(Deletion { before_line, surroundings, variables: variables.clone() });
            }
        }
        deletions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUM: &str = "class Sum {
        int unused() { return 1; }
        static int of(int a, int b) {
            int rate = 4;
            rate = 0;
            // Nothing.
            for (;;) {
                b = 1;
                a = b;
                b = 2;
            }
            return rate
                // Why.
                + a
                + 1;
        }
    }";

    fn edits(old: &str, new: &str) -> Edits {
        assert!(SUM.contains(old));
        let file = SourceFile { path: "Sum.java".into(), encoding: UTF_8 };
        Text::of(SUM.replace(old, new).into()).edits_since(&Text::of(SUM.into()), &file)
    }

    #[test]
    fn a_change_on_any_line_of_a_statement_counts_for_all_of_it() {
        for (old, new, lines) in [
            ("+ 1;", "+ 2;", &[12, 14, 15][..]),
            ("+ a\n", "- a\n", &[12, 14, 15]),
            ("                + a\n", "", &[12, 14]),
            ("Nothing.", "Something.", &[6]),
        ] {
            assert_eq!(Vec::from_iter(edits(old, new).lines), lines, "{old}");
        }
    }

    #[test]
    fn a_new_layout_is_no_new_text() {
        let text = SUM.replace("    ", "\t").replace("rate = 0", "rate\n=0").replace("b = 2", "b = 3");
        let text = text.replace("a = b;", "{ a = b; }");
        assert_eq!(Vec::from_iter(Text::of(text.into()).new_lines_since(&Text::of(SUM.into()))), [11]);
    }

    #[test]
    fn a_deletion_lies_between_the_lines_that_span_it() {
        let without_reset = edits("            rate = 0;\n", "");
        assert!(without_reset.has_deletion_between("rate", Some(4), Some(11)));
        assert!(without_reset.has_deletion_between("a", None, Some(11)));
        assert!(!without_reset.has_deletion_between("a", Some(8), Some(11)));

        let in_loop = edits("b = 1;", "// Gone.");
        assert!(in_loop.has_deletion_between("b", Some(10), Some(9)));
    }

    #[test]
    fn a_replaced_assignment_concerns_only_its_variable() {
        let replaced = edits("rate = 0;", "b = 0;");
        assert!(replaced.has_deletion_between("rate", Some(4), Some(12)));
        assert!(!replaced.has_deletion_between("a", None, Some(12)));
    }

    #[test]
    fn a_lost_comment_or_method_is_no_deletion() {
        assert_eq!(edits("            // Nothing.\n", ""), Edits::default());
        assert_eq!(edits("        int unused() { return 1; }\n", ""), Edits::default());
    }
}
