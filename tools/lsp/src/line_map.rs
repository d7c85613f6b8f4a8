//! Follows the lines of a measured text into the text that an editor has now.

use ducat_project::with_plain_line_ends;
use imara_diff::{Algorithm, Diff, InternedInput};

/// Lines count from 0.
#[derive(Default)]
pub struct LineMap {
    /// For each measured line, where it is now. `None` if it is edited or gone.
    lines: Vec<Option<u32>>,
}

impl LineMap {
    pub fn between(measured: &str, now: &str) -> Self {
        let now = with_plain_line_ends(now);
        let mut input = InternedInput::default();
        input.update_before(measured.lines().map(str::trim_end));
        input.update_after(now.trim_start_matches('\u{feff}').lines().map(str::trim_end));
        let diff = Diff::compute(Algorithm::Histogram, &input);
        let mut kept = (0..input.after.len() as u32).filter(|&line| !diff.is_added(line));
        let lines =
            (0..input.before.len() as u32).map(|line| if diff.is_removed(line) { None } else { kept.next() });
        Self { lines: lines.collect() }
    }

    pub fn now(&self, measured: u32) -> Option<u32> {
        *self.lines.get(measured as usize)?
    }

    pub fn has_moved_lines(&self) -> bool {
        (0..).zip(&self.lines).any(|(measured, now)| now.is_some_and(|now| now != measured))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(now: &str, expected: [Option<u32>; 3]) {
        let map = LineMap::between("a\nb\nc\n", now);
        assert_eq!([0, 1, 2].map(|line| map.now(line)), expected, "{now:?}");
    }

    #[test]
    fn a_line_moves_with_its_text_and_is_lost_with_it() {
        check("new\na\nnew\nb\nc\n", [Some(1), Some(3), Some(4)]);
        check("a\nc\n", [Some(0), None, Some(1)]);
        check("a\nB\nc\n", [Some(0), None, Some(2)]);
        check("", [None; 3]);
    }

    #[test]
    fn how_an_editor_ends_lines_is_no_edit() {
        for now in ["a\r\nb\r\nc", "a\rb\rc\r", "\u{feff}a  \nb\nc\n\n"] {
            check(now, [Some(0), Some(1), Some(2)]);
        }
    }
}
