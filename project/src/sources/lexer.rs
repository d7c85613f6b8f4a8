//! Splits the source of Java, Kotlin, Scala, Groovy and AspectJ into comments, literals, words and signs.
//!
//! Its main job is to tell code from what only looks like code in a comment or a string. It knows no keywords and no
//! operators: each sign is a token of its own, and [`join_signs`] makes runs of those that a reader wants as one.
//!
//! ```text
//! total += 1.5; // "net"    is    total  +  =  1  .  5  ;  // "net"
//! ```
//!
//! Any text has tokens, also one that does not compile. Groovy's `/slashy/` strings are not recognised, and a string
//! inside the `${...}` of another ends that one.

use std::ops::Range;
use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Java,
    Kotlin,
    Scala,
    Groovy,
    AspectJ,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// With its delimiters, but without the line feed that ends a `//` comment.
    Comment,
    /// A string or a character, with its quotes.
    Literal,
    /// A name, a keyword, or the digits and letters of a number.
    Word,
    /// Any other character that is no white space.
    Sign,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token<'t> {
    pub kind: TokenKind,
    pub text: &'t str,
    /// The offset of its first byte.
    pub start: usize,
    /// The line on which it starts, counted from 1.
    pub line: u32,
}

impl Language {
    /// The language of a file, by its extension. An unknown one is read as Java.
    pub fn of(path: &Path) -> Self {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("kt" | "kts") => Self::Kotlin,
            Some("scala" | "sc") => Self::Scala,
            Some("groovy" | "gradle") => Self::Groovy,
            Some("aj") => Self::AspectJ,
            _ => Self::Java,
        }
    }

    /// Whether a statement goes on until its `;`, however many lines that takes.
    pub(super) fn needs_semicolons(self) -> bool {
        matches!(self, Self::Java | Self::AspectJ)
    }

    fn nests_comments(self) -> bool {
        matches!(self, Self::Kotlin | Self::Scala)
    }

    /// Whether a backslash escapes the next character between triple quotes.
    fn has_escapes_in_blocks(self) -> bool {
        !matches!(self, Self::Kotlin | Self::Scala)
    }
}

impl Token<'_> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Whether another token follows this one with nothing between them.
    pub fn touches(&self, next: &Token) -> bool {
        self.span().end == next.start
    }
}

/// The tokens of a text whose lines end in `\n`, in order.
pub fn tokens(text: &str, language: Language) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    let mut line = 1;
    std::iter::from_fn(move || {
        let rest = text[at..].trim_start();
        let start = text.len() - rest.len();
        let (kind, length) = first_token(rest, language)?;
        line += line_feeds(&text[at..start]);
        let token = Token { kind, text: &rest[..length], start, line };
        line += line_feeds(token.text);
        at = start + length;
        Some(token)
    })
}

/// The tokens of a text without its comments.
pub fn code_tokens(text: &str, language: Language) -> impl Iterator<Item = Token<'_>> {
    tokens(text, language).filter(|token| token.kind != TokenKind::Comment)
}

/// Makes one token of each run of touching signs that are all among `signs`. `tokens` are those of `text`.
pub fn join_signs<'t>(
    text: &'t str,
    tokens: impl Iterator<Item = Token<'t>>,
    signs: &'static str,
) -> impl Iterator<Item = Token<'t>> {
    let joins = move |token: &Token| token.kind == TokenKind::Sign && signs.contains(token.text);
    let mut tokens = tokens.peekable();
    std::iter::from_fn(move || {
        let mut run = tokens.next()?;
        if joins(&run) {
            while let Some(next) = tokens.next_if(|next| run.touches(next) && joins(next)) {
                run.text = &text[run.start..next.span().end];
            }
        }
        Some(run)
    })
}

/// Whether a character is part of a word. Outside comments and literals, only names go beyond ASCII.
pub fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric()
        || letter == '_'
        || letter == '$'
        || !(letter.is_ascii() || letter.is_whitespace())
}

/// The kind and the length of the token that a text starts with, unless it is empty.
fn first_token(text: &str, language: Language) -> Option<(TokenKind, usize)> {
    let first_line = || &text[..text.find('\n').unwrap_or(text.len())];
    Some(match text.as_bytes() {
        [] => return None,
        [b'/', b'/', ..] => (TokenKind::Comment, first_line().len()),
        [b'/', b'*', ..] => (TokenKind::Comment, block_comment_length(text, language)),
        // Three quotes that nothing closes are Scala's way to write the character `'`.
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => {
            (TokenKind::Literal, block_length(text, language).unwrap_or(3))
        }
        // A quote that its line does not close starts no literal, as in a Scala symbol.
        [b'"' | b'\'', ..] => {
            line_literal_length(text).map_or((TokenKind::Sign, 1), |length| (TokenKind::Literal, length))
        }
        _ if text.starts_with(is_in_word) => {
            (TokenKind::Word, text.find(|letter| !is_in_word(letter)).unwrap_or(text.len()))
        }
        _ => (TokenKind::Sign, 1),
    })
}

/// A comment that is not closed runs to the end of the text.
fn block_comment_length(text: &str, language: Language) -> usize {
    let mut depth = 1;
    let mut at = 2;
    while depth > 0 && at < text.len() {
        match text.as_bytes()[at..] {
            [b'*', b'/', ..] => {
                depth -= 1;
                at += 2;
            }
            [b'/', b'*', ..] if language.nests_comments() => {
                depth += 1;
                at += 2;
            }
            _ => at += 1,
        }
    }
    at
}

/// The length of the literal in triple quotes that a text starts with, if it is closed.
fn block_length(text: &str, language: Language) -> Option<usize> {
    let (quotes, _) = text.as_bytes().split_at(3);
    let mut at = quotes.len();
    loop {
        match text.as_bytes().get(at..)? {
            [b'\\', ..] if language.has_escapes_in_blocks() => at += 2,
            rest if rest.starts_with(quotes) => return Some(at + quotes.len()),
            _ => at += 1,
        }
    }
}

/// The length of the string or character that a text starts with, if its line closes it.
fn line_literal_length(text: &str) -> Option<usize> {
    let quote = text.as_bytes()[0];
    let mut at = 1;
    loop {
        match *text.as_bytes().get(at..)? {
            [] | [b'\n', ..] | [b'\\', b'\n', ..] => return None,
            [b'\\', ..] => at += 2,
            [byte, ..] if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

fn line_feeds(text: &str) -> u32 {
    text.bytes().filter(|&byte| byte == b'\n').count() as u32
}

#[cfg(test)]
mod tests {
    use super::Language::{Groovy, Java, Kotlin, Scala};
    use super::*;

    /// `expected` has the tokens between bars, each after the first letter of its kind.
    #[track_caller]
    fn check(language: Language, text: &str, expected: &str) {
        let told = |token: Token| format!("{:.1}:{}", format!("{:?}", token.kind), token.text);
        assert_eq!(tokens(text, language).map(told).collect::<Vec<_>>().join("|"), expected);
    }

    #[test]
    fn words_and_signs() {
        check(Java, "größe$1 += 1.5;", "W:größe$1|S:+|S:=|W:1|S:.|W:5|S:;");
        check(Java, "मूल्य / a€", "W:मूल्य|S:/|W:a€");
    }

    #[test]
    fn literals_hold_no_comments_and_comments_no_literals() {
        check(Java, r#""\" // no" '"' // "one"#, r#"L:"\" // no"|L:'"'|C:// "one"#);
        check(Groovy, "'''\n// no\n''' /* '\n*/", "L:'''\n// no\n'''|C:/* '\n*/");
    }

    #[test]
    fn each_language_has_its_own_blocks_and_comments() {
        check(Java, r#""""a\""" b""" c"#, r#"L:"""a\""" b"""|W:c"#);
        check(Kotlin, r#""""C:\""" c"#, r#"L:"""C:\"""|W:c"#);
        check(Java, "/* a /* b */ c */", "C:/* a /* b */|W:c|S:*|S:/");
        check(Kotlin, "/* a /* b */ c */ d", "C:/* a /* b */ c */|W:d");
        check(Scala, "'symbol // one\n''' a", "S:'|W:symbol|C:// one|L:'''|W:a");
    }

    #[test]
    fn tokens_know_their_lines() {
        let lines: Vec<_> = tokens("a /*\n*/ b\n\n\"\"\"\n\"\"\" c", Java).map(|token| token.line).collect();
        assert_eq!(lines, [1, 1, 2, 4, 5]);
    }

    #[test]
    fn only_touching_signs_are_joined() {
        let text = "a -= - -b--/**/-c";
        let joined: Vec<_> =
            join_signs(text, code_tokens(text, Java), "-=").map(|token| token.text).collect();
        assert_eq!(joined, ["a", "-=", "-", "-", "b", "--", "-", "c"]);
    }

    #[test]
    fn the_tokens_of_any_text_hold_all_of_it_but_white_space() {
        let pieces = ["\"", "\"\"\"", "'", "\\", "/", "*", "\n", "é", "\u{a0}"];
        let without_space = |text: &str| text.replace(char::is_whitespace, "");
        for number in 0..pieces.len().pow(4) {
            let text: String =
                (0..4).map(|place| pieces[number / pieces.len().pow(place) % pieces.len()]).collect();
            for language in [Java, Kotlin] {
                let found: String = tokens(&text, language).map(|token| &text[token.span()]).collect();
                assert_eq!(without_space(&found), without_space(&text), "{text:?}");
            }
        }
    }
}
