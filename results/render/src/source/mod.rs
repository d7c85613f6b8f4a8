//! A source file as the views show it: in lines and tokens, with nothing in it that a terminal would obey.

mod anchors;
mod declarations;
mod excerpt;
mod lexer;
mod mentions;
mod origins;

use std::ops::Range;

use ducat_coverage::ClassReport;

pub(crate) use anchors::Anchors;
pub(crate) use excerpt::Excerpt;
use lexer::Language;
pub(crate) use lexer::{Kind, Token};

pub(crate) struct Source {
    /// Its lines end in `\n`.
    pub text: String,
    pub tokens: Vec<Token>,
    /// Where each line starts, and then where the text ends.
    starts: Vec<usize>,
}

impl Source {
    /// `None` if the file cannot be read, or cannot be what these classes of it were compiled from.
    pub fn of(classes: &[&ClassReport]) -> Option<Self> {
        let file = classes.first()?.source_file.as_ref()?;
        let language =
            Language::of_extension(file.path.extension().and_then(|it| it.to_str()).unwrap_or_default());
        let source = Self::new(&file.read().ok()?, language);
        let methods = classes.iter().flat_map(|class| &class.methods);
        let last_line =
            methods.map(|it| it.lines.keys().fold(it.line, |one, &other| one.max(other))).max()?;
        (1..=source.line_count()).contains(&last_line.into()).then_some(source)
    }

    fn new(text: &str, language: Language) -> Self {
        let mut text: String = text.replace("\r\n", "\n").chars().map(harmless).collect();
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { tokens: lexer::tokens(&text, language), text, starts }
    }

    pub fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Without its line feed. Lines count from 1.
    pub fn line(&self, number: usize) -> Option<Range<usize>> {
        Some(*self.starts.get(number.checked_sub(1)?)?..self.starts.get(number)? - 1)
    }

    /// The same, without the white space around it.
    pub fn code_on(&self, number: usize) -> Option<Range<usize>> {
        let line = self.line(number)?;
        let text = self.text[line.clone()].trim_start();
        Some(line.end - text.len()..line.end - text.len() + text.trim_end().len())
    }

    /// The indexes of the tokens that reach into a line.
    pub fn tokens_on(&self, number: usize) -> Range<usize> {
        self.line(number).map_or(0..0, |line| {
            let first = self.tokens.partition_point(|token| token.span.end <= line.start);
            first..first.max(self.tokens.partition_point(|token| token.span.start < line.end))
        })
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    fn line_of(&self, token: usize) -> usize {
        self.line_at(self.tokens[token].span.start)
    }

    /// The text of a token, or nothing if there is no such token.
    fn word(&self, token: usize) -> &str {
        self.tokens.get(token).map_or("", |token| &self.text[token.span.clone()])
    }
}

/// Replaces what would move the cursor, or make the text read in another order than it compiles in.
fn harmless(letter: char) -> char {
    match letter {
        '\n' | '\r' => '\n',
        '\t' => '\t',
        '\x0c' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
        _ => letter,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_end_as_a_compiler_ends_them() {
        let source = Source::new("a\r\n  b \rc\x0c\x1b\nd", Language::Java);
        let lines: Vec<_> =
            (1..=source.line_count()).map(|it| &source.text[source.code_on(it).unwrap()]).collect();
        assert_eq!(lines, ["a", "b", "c \u{fffd}", "d"]);
        assert_eq!((source.line(0), source.line(5)), (None, None));
    }
}
