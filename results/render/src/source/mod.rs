//! A source file as the views show it: in lines and tokens, with nothing in it that a terminal would obey.

mod anchors;
mod declarations;
mod excerpt;
mod followed_definitions;
mod mentions;
mod values;

use std::ops::Range;

use ducat_coverage::{ClassReport, MethodReport};
use ducat_method::alignment::Place;
use ducat_syntax::{Header, Language, Statements, Syntax, Token};

pub(crate) use anchors::Anchors;
pub(crate) use ducat_syntax::TokenKind;
pub(crate) use excerpt::Excerpt;
use mentions::Mention;

/// Lines count from 1, and a token goes by its index.
pub(crate) struct SourceText {
    /// Its lines end in `\n`.
    pub text: String,
    pub tokens: Vec<Token>,
    /// In the order of their tokens.
    mentions: Vec<Mention>,
    headers: Vec<Header>,
    statements: Statements,
    /// Where each line starts, and then where the text ends.
    starts: Vec<usize>,
}

impl SourceText {
    /// The text of the file that some classes share. `None` if it cannot be read, or is too short to be their source.
    pub fn of(classes: &[&ClassReport]) -> Option<Self> {
        let file = classes.first()?.source_file.as_ref()?;
        let source = Self::new(&file.read().ok()?, Language::of(&file.path));
        let methods = classes.iter().flat_map(|class| &class.methods);
        let last_line = methods.flat_map(|method| method.lines.keys().chain([&method.line])).max()?;
        if (1..=source.line_count()).contains(&usize::from(*last_line)) { Some(source) } else { None }
    }

    pub(crate) fn new(text: &str, language: Language) -> Self {
        let mut text: String = text.replace("\r\n", "\n").chars().map(harmless).collect();
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let syntax = Syntax::parse(&text, language);
        Self {
            tokens: syntax.tokens().to_vec(),
            mentions: Mention::all_of(&syntax),
            headers: syntax.headers(),
            statements: Statements::of(&syntax),
            text,
            starts,
        }
    }

    pub fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The bytes of a line, without its line feed.
    pub fn line(&self, number: usize) -> Option<Range<usize>> {
        Some(*self.starts.get(number.checked_sub(1)?)?..self.starts.get(number)? - 1)
    }

    /// The bytes of a line, without the white space around its code.
    pub fn code_on(&self, number: usize) -> Option<Range<usize>> {
        let line = self.line(number)?;
        let text = self.text[line.clone()].trim_start();
        Some(line.end - text.len()..line.end - text.len() + text.trim_end().len())
    }

    /// The indexes of the tokens that reach into a line.
    pub fn tokens_on(&self, number: usize) -> Range<usize> {
        let Some(line) = self.line(number) else { return 0..0 };
        let first = self.tokens.partition_point(|token| token.span.end <= line.start);
        first..first.max(self.tokens.partition_point(|token| token.span.start < line.end))
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    pub fn line_of(&self, token: usize) -> usize {
        self.line_at(self.tokens[token].span.start)
    }

    /// The line that has a method's name.
    pub fn line_of_header(&self, method: &MethodReport) -> Option<u16> {
        self.line_of(self.header(&method.name, method.line.into())?).try_into().ok()
    }

    fn token_in(&self, place: Place) -> Option<usize> {
        let line = self.line(place.line.into())?;
        let (offset, _) = self.text[line.clone()].char_indices().nth(place.column as usize - 1)?;
        Some(self.token_at(line.start + offset)).filter(|&token| token < self.tokens.len())
    }

    /// The token that has a byte, or else the next.
    fn token_at(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| token.span.end <= offset)
    }

    /// The text of a token, or nothing if there is no such token.
    fn word(&self, token: usize) -> &str {
        self.tokens.get(token).map_or("", |token| &self.text[token.span.clone()])
    }

    /// The text of the token that stands `steps` before another, or nothing at the start of the file.
    fn word_before(&self, token: usize, steps: usize) -> &str {
        token.checked_sub(steps).map_or("", |earlier| self.word(earlier))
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

    /// The source with the token in brackets.
    pub fn marked(text: &str, find: impl Fn(&SourceText) -> Option<usize>) -> String {
        let source = SourceText::new(text, Language::Java);
        let span = &source.tokens[find(&source).unwrap()].span;
        format!("{}[{}]{}", &text[..span.start], &text[span.clone()], &text[span.end..])
    }

    #[test]
    fn lines_end_as_a_compiler_ends_them() {
        let source = SourceText::new("a\r\n  b \rc\x0c\x1b\nd", Language::Java);
        let lines: Vec<_> =
            (1..=source.line_count()).map(|line| &source.text[source.code_on(line).unwrap()]).collect();
        assert_eq!(lines, ["a", "b", "c \u{fffd}", "d"]);
        assert_eq!((source.line(0), source.line(5)), (None, None));
    }
}
