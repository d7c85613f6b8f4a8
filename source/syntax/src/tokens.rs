//! The leaves of a tree, by what they are to a reader.
//!
//! A grammar hides some text, such as Kotlin's semicolons, and skips what it fails on. That becomes tokens too, so the
//! tokens hold all of a source but white space.

use std::ops::Range;

use crate::tree::Node;
use crate::{Language, Syntax};

/// These are names to Java's grammar.
const ASPECTJ_KEYWORDS: [&str; 10] = [
    "after",
    "around",
    "aspect",
    "before",
    "declare",
    "pointcut",
    "privileged",
    "proceed",
    "returning",
    "throwing",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// With its delimiters, but without the line feed that ends a `//` comment.
    Comment,
    /// A string or a character, or the part of a template around its code.
    Text,
    Number,
    Name,
    Keyword,
    /// An `@` with the name after it.
    Annotation,
    Symbol,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Range<usize>,
    /// The line on which it starts.
    pub line: u32,
    /// The index of the smallest node that has it.
    pub(crate) node: usize,
}

/// Whether a character is part of a word. Outside comments and literals, only names go beyond ASCII.
pub fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric()
        || letter == '_'
        || letter == '$'
        || !(letter.is_ascii() || letter.is_whitespace())
}

impl Syntax {
    /// In the order of the text.
    pub fn tokens(&self) -> &[Token] {
        self.tokens.get_or_init(|| {
            let mut list = TokenList { syntax: self, tokens: Vec::new(), end: 0, line: 1 };
            list.add_all();
            list.tokens
        })
    }

    /// The tokens that start among some bytes.
    pub fn tokens_in(&self, span: Range<usize>) -> &[Token] {
        let from = |offset| self.tokens().partition_point(|token| token.span.start < offset);
        &self.tokens()[from(span.start)..from(span.end)]
    }
}

impl Node<'_> {
    /// Whether it is a whole string or character.
    pub(crate) fn is_text(self) -> bool {
        matches!(self.kind(), "string_literal" | "character_literal" | "string" | "interpolated_string")
    }

    /// Whether it is the code in a template.
    fn is_interpolation(self) -> bool {
        let kind = self.kind();
        kind.ends_with("interpolation")
            || matches!(kind, "interpolated_expression" | "interpolated_identifier")
    }
}

struct TokenList<'s> {
    syntax: &'s Syntax,
    tokens: Vec<Token>,
    /// How far the text is done, and the line there.
    end: usize,
    line: u32,
}

impl TokenList<'_> {
    fn add_all(&mut self) {
        let syntax = self.syntax;
        let mut open = Vec::<Node>::new();
        let mut next = 0;
        while next < syntax.nodes().len() || !open.is_empty() {
            if let Some(done) = open.pop_if(|node| node.after() <= next) {
                self.add_own_text(done, done.span().end);
                continue;
            }
            let node = syntax.node(next);
            let parent = node.parent().unwrap_or(node);
            if parent.is_text() && !node.is_interpolation() {
                next = node.after();
                continue;
            }
            self.add_own_text(parent, node.span().start);
            if let Some(kind) = kind_of(node) {
                self.add(kind, node.span().start..node.span().end, node);
                next = node.after();
            } else {
                open.push(node);
                next += 1;
            }
        }
        self.add_own_text(syntax.node(0), syntax.text().len());
    }

    /// Adds the text of a node up to `end`, which none of its children has.
    fn add_own_text(&mut self, node: Node, end: usize) {
        if node.is_text() {
            return self.add(TokenKind::Text, node.span().start..end, node);
        }
        let mut start = self.end;
        while let Some(rest) = self.syntax.text().get(start..end).map(str::trim_start)
            && let Some(first) = rest.chars().next()
        {
            let word = rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len());
            let kind = if word > 0 { TokenKind::Name } else { TokenKind::Symbol };
            let span = end - rest.len()..end - rest.len() + word.max(first.len_utf8());
            start = span.end;
            self.add(kind, span, node);
        }
    }

    fn add(&mut self, kind: TokenKind, span: Range<usize>, node: Node) {
        let text = self.syntax.text();
        let span = span.start.max(self.end)..span.end;
        if span.is_empty() {
            return;
        }
        let line_feeds = |span: Range<usize>| text[span].bytes().filter(|&byte| byte == b'\n').count() as u32;
        let line = self.line + line_feeds(self.end..span.start);
        self.line = line + line_feeds(span.clone());
        self.end = span.end;
        match self.tokens.last_mut() {
            Some(at) if kind == TokenKind::Name && &text[at.span.start..span.start] == "@" => {
                at.kind = TokenKind::Annotation;
                at.span.end = span.end;
            }
            _ => self.tokens.push(Token { kind, span, line, node: node.index }),
        }
    }
}

/// `None` for a node that is not one token.
fn kind_of(node: Node) -> Option<TokenKind> {
    let text = node.text();
    if node.is_comment() {
        return Some(TokenKind::Comment);
    }
    if node.is_name() || node.kind() == "type_identifier" {
        let is_keyword = node.syntax.language() == Language::AspectJ && ASPECTJ_KEYWORDS.contains(&text);
        return Some(if is_keyword { TokenKind::Keyword } else { TokenKind::Name });
    }
    if node.kind().ends_with("_literal") && text.trim_start_matches('.').starts_with(char::is_numeric) {
        return Some(TokenKind::Number);
    }
    let is_leaf = node.after() == node.index + 1;
    if !is_leaf || node.is_text() || node.is_error() || text.contains(char::is_whitespace) {
        return None;
    }
    Some(match node.kind() {
        "label" => TokenKind::Name,
        _ if text.starts_with(char::is_alphabetic) => TokenKind::Keyword,
        _ => TokenKind::Symbol,
    })
}

#[cfg(test)]
mod tests {
    use super::Language::{AspectJ, Groovy, Java, Kotlin, Scala};
    use super::TokenKind::*;
    use super::*;

    /// `expected` has the tokens of one kind, with spaces between them.
    #[track_caller]
    fn check(language: Language, text: &str, kind: TokenKind, expected: &str) {
        let syntax = Syntax::parse(text, language);
        let of_kind = syntax.tokens().iter().filter(|token| token.kind == kind);
        assert_eq!(of_kind.map(|token| &text[token.span.clone()]).collect::<Vec<_>>().join(" "), expected);
    }

    #[test]
    fn words_in_comments_and_strings_are_no_names() {
        let text = "int größe = a /* b /* c */ + \"d\\\" $e\" + 'f' + \"\"\"\n g \" \"\"\" + h; // i\n";
        check(Java, text, Name, "größe a h");
        check(Kotlin, "val a = /* b /* c */ d */ \"\"\"C:\\\"\"\" + e", Name, "a e");
        check(Groovy, "def a = /b \\/ c/ + '''\n// d\n''' + e", Name, "a e");
    }

    #[test]
    fn a_template_has_code() {
        check(Kotlin, r#"val d = "e $f \$g ${h.i + j("k")} l""#, Name, "d f h i j");
        check(Scala, r#"val d = s"e $f ${h.i} l""#, Name, "d s f h i");
    }

    #[test]
    fn numbers_annotations_and_operators_are_one_token_each() {
        let text = "@Max(1.5f) fun f() { for (i in 0..9) a += b-- - 2L; this }";
        check(Kotlin, text, Number, "1.5f 0 9 2L");
        check(Kotlin, text, Annotation, "@Max");
        check(Kotlin, text, Keyword, "fun for in this");
        check(Kotlin, text, Symbol, "( ) ( ) { ( .. ) += -- - ; }");
        check(AspectJ, "aspect A { before(): p() { return; } }", Keyword, "aspect before return");
    }

    #[test]
    fn tokens_know_their_lines() {
        let syntax = Syntax::parse("a /*\n*/ =\n\n\"\"\"\n\"\"\";", Java);
        assert_eq!(Vec::from_iter(syntax.tokens().iter().map(|token| token.line)), [1, 1, 2, 4, 5]);
    }

    #[test]
    fn the_tokens_of_any_text_hold_all_of_it_but_white_space() {
        let pieces = ["\"", "\"\"\"", "'", "\\", "/", "*", "\n", "é", "\u{a0}", "${", "\0"];
        let without_space = |text: &str| text.replace(char::is_whitespace, "");
        for number in 0..pieces.len().pow(3) {
            let text: String =
                (0..3).map(|place| pieces[number / pieces.len().pow(place) % pieces.len()]).collect();
            for language in [Java, Kotlin, Scala, Groovy] {
                let syntax = Syntax::parse(&text, language);
                let found: String = syntax.tokens().iter().map(|token| &text[token.span.clone()]).collect();
                assert_eq!(without_space(&found), without_space(&text), "{language:?} {text:?}");
            }
        }
    }
}
