//! Stamps a source file: hashes its text and finds its ignore comments.

use std::borrow::Cow;
use std::ops::Range;

use ducat_data::{IgnoreComment, SourceStamp};
use ducat_project::{SourceFile, with_plain_line_ends};
use ducat_syntax::{Language, Syntax};
use encoding_rs::{UTF_8, WINDOWS_1252};
use xxhash_rust::xxh3::xxh3_64;

pub const IGNORE_MARKER: &str = "ducat:ignore";

/// A source file as it is now.
pub struct SourceState {
    pub stamp: SourceStamp,
    /// Whether all its bytes are text in its encoding.
    pub fits_encoding: bool,
    /// The hash of its text as UTF-8, which is the one that the first release stored.
    utf8_hash: u64,
}

impl SourceState {
    pub fn read(file: &SourceFile) -> std::io::Result<Self> {
        let bytes = std::fs::read(&file.path)?;
        let stamp_of = |text: &str| stamp(text, Language::of(&file.path));
        let (text, _, is_malformed) = file.encoding.decode(&bytes);
        let mut state = Self { stamp: stamp_of(&text), fits_encoding: !is_malformed, utf8_hash: 0 };
        // The hash sees every byte, and does not depend on the file's encoding.
        let (as_utf8, _, is_not_utf8) = UTF_8.decode(&bytes);
        state.utf8_hash = if as_utf8 == text { state.stamp.hash } else { stamp_of(&as_utf8).hash };
        state.stamp.hash =
            if is_not_utf8 { stamp_of(&WINDOWS_1252.decode(&bytes).0).hash } else { state.utf8_hash };
        Ok(state)
    }

    /// Whether it still has the text that was stamped.
    pub fn matches(&self, earlier: &SourceStamp) -> bool {
        earlier.hash == self.stamp.hash || earlier.hash == self.utf8_hash
    }
}

fn stamp(text: &str, language: Language) -> SourceStamp {
    let text = &*with_plain_line_ends(text);
    let has_marker = memchr::memmem::find(text.as_bytes(), IGNORE_MARKER.as_bytes()).is_some();
    let comments =
        if has_marker { Syntax::parse(text, language).comments(IGNORE_MARKER) } else { Vec::new() };
    let marked = comments.iter().filter(|&range| markers(text, range).next().is_some());
    SourceStamp {
        hash: xxh3_64(without(text, marked).trim_end().as_bytes()),
        lines: line_at(text, text.len()),
        ignore_comments: if has_marker { ignore_comments(text, &comments) } else { Vec::new() },
    }
}

fn ignore_comments(text: &str, comments: &[Range<usize>]) -> Vec<IgnoreComment> {
    let code = without(text, comments.iter());
    let code: Vec<_> = code.lines().map(str::trim).collect();
    let is_annotation = |code: &str| code.starts_with('@') && !code.ends_with(['{', '}', ';', ',']);
    let read = |(at, words): (usize, &str)| {
        let line = line_at(text, at);
        let mut onward = (1..).zip(&code).skip(line as usize - 1);
        let (code_line, code) =
            onward.find(|(_, code)| !code.is_empty() && !is_annotation(code)).unwrap_or((line, &""));
        IgnoreComment { line, words: words.into(), code_line, code: (*code).into() }
    };
    comments.iter().flat_map(|comment| markers(text, comment)).map(read).collect()
}

/// Where a comment has the marker as a word, and what follows it.
fn markers<'t>(text: &'t str, comment: &Range<usize>) -> impl Iterator<Item = (usize, &'t str)> {
    let start = comment.start;
    let body = text[comment.clone()].trim_end_matches("*/");
    body.match_indices(IGNORE_MARKER)
        .filter(move |&(at, _)| {
            body[..at].ends_with(|last: char| last.is_whitespace() || "/*".contains(last))
        })
        .map(move |(at, _)| {
            (start + at, body[at + IGNORE_MARKER.len()..].lines().next().unwrap_or("").trim_end())
        })
}

/// Cuts out comments with the blanks before them, and moves no line.
fn without<'t, 'c>(text: &'t str, comments: impl Iterator<Item = &'c Range<usize>>) -> Cow<'t, str> {
    let mut kept = String::new();
    let mut from = 0;
    for comment in comments {
        kept += text[from..comment.start].trim_end_matches([' ', '\t']);
        kept.extend(text[comment.clone()].matches('\n'));
        from = comment.end;
    }
    if from == 0 { text.into() } else { (kept + &text[from..]).into() }
}

fn line_at(text: &str, at: usize) -> u32 {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..at]).count() as u32 + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_changes_with_the_code_and_its_lines_only() {
        let hash = |text| stamp(text, Language::Java).hash;
        for same in ["a();\r\nb();\r\n", "a();\rb();", "a(); // ducat:ignore -- why\nb();\n\n"] {
            assert_eq!(hash(same), hash("a();\nb();\n"), "{same:?}");
        }
        for other in ["a();\nc();\n", "// ducat:ignore\na();\nb();\n"] {
            assert_ne!(hash(other), hash("a();\nb();\n"), "{other:?}");
        }
    }

    #[test]
    fn cutting_out_comments_moves_no_line() {
        let text = "a(); // one\n/* two\n*/ b();";
        assert_eq!(without(text, [5..11, 12..21].iter()), "a();\n\n b();");
    }

    #[test]
    fn a_comment_on_its_own_line_is_about_the_next_code() {
        let text = "/* ducat:ignore x */\n\n@Override\nf(\"// ducat:ignore\"); // `ducat:ignore`\ng(); //ducat:ignore-end";
        let comments = stamp(text, Language::Java).ignore_comments;
        let found: Vec<_> = comments
            .iter()
            .map(|comment| (comment.line, comment.code_line, comment.words.as_str()))
            .collect();
        assert_eq!(found, [(1, 4, " x"), (5, 5, "-end")]);
    }
}
