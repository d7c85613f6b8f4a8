//! Refines the tokens of the project's lexer for a reader: keywords, numbers, annotations and operators get their own
//! kinds, and the names in a string template are found.

use std::ops::Range;

use ducat_project::lexer::{self, Language};
use rustc_hash::FxHashSet;

const COMMON_KEYWORDS: &str = "abstract catch class do else enum false final finally for if import null package \
    private protected return super this throw true try var while";
const JAVA_KEYWORDS: &str = "assert break case continue default extends implements instanceof interface native new \
    permits public record sealed static strictfp switch synchronized throws transient volatile yield \
    boolean byte char double float int long short void";
const KOTLIN_KEYWORDS: &str = "as break by companion const constructor continue data fun in init inline interface \
    internal is lateinit object open operator override public sealed suspend typealias val vararg when";
const SCALA_KEYWORDS: &str = "case def extends given implicit lazy match new object override sealed then trait type \
    using val with yield";
const ASPECTJ_KEYWORDS: &str =
    "after around aspect before declare pointcut privileged proceed returning throwing";
const GROOVY_KEYWORDS: &str = "as def in trait";

/// The operators of several signs that must not be taken for their first or last. One that starts another comes after it.
const OPERATORS: [&str; 28] = [
    ">>>=", "<<=", ">>=", "===", "!==", "...", ">>>", ">>", "<<", "+=", "-=", "*=", "/=", "%=", "&=", "|=",
    "^=", "==", "!=", "<=", ">=", "++", "--", "->", "=>", "<-", "::", "..",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Comment,
    /// A string or a character, or the part of a template between two names.
    Text,
    Number,
    Name,
    Keyword,
    Annotation,
    Symbol,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub span: Range<usize>,
}

/// The tokens of a text, in order.
pub(super) fn tokens(text: &str, language: Language) -> Vec<Token> {
    let keywords = keywords_of(language);
    let plain: Vec<_> = lexer::tokens(text, language).collect();
    let mut tokens = Vec::new();
    let mut rest = plain.as_slice();
    while let Some(first) = rest.first() {
        let (kind, count) = classify(text, rest, &keywords);
        let span = first.start..rest[count - 1].span().end;
        if kind == TokenKind::Text && language != Language::Java {
            split_template(text, span, &mut tokens);
        } else {
            tokens.push(Token { kind, span });
        }
        rest = &rest[count..];
    }
    tokens
}

fn keywords_of(language: Language) -> FxHashSet<&'static str> {
    let own: &[_] = match language {
        Language::Java => &[JAVA_KEYWORDS],
        Language::AspectJ => &[JAVA_KEYWORDS, ASPECTJ_KEYWORDS],
        Language::Kotlin => &[KOTLIN_KEYWORDS],
        Language::Scala => &[SCALA_KEYWORDS],
        Language::Groovy => &[JAVA_KEYWORDS, GROOVY_KEYWORDS],
    };
    own.iter().chain([&COMMON_KEYWORDS]).flat_map(|words| words.split(' ')).collect()
}

/// The kind of the token that some of the lexer's tokens start with, and how many of them it is made of.
fn classify(text: &str, plain: &[lexer::Token], keywords: &FxHashSet<&str>) -> (TokenKind, usize) {
    let is_number = |token: &lexer::Token| token.text.starts_with(|letter: char| letter.is_ascii_digit());
    let first = &plain[0];
    match (first.kind, &plain[1..]) {
        (lexer::TokenKind::Comment, _) => (TokenKind::Comment, 1),
        (lexer::TokenKind::Literal, _) => (TokenKind::Text, 1),
        (lexer::TokenKind::Word, [dot, fraction, ..])
            if is_number(first)
                && dot.text == "."
                && is_number(fraction)
                && first.touches(dot)
                && dot.touches(fraction) =>
        {
            (TokenKind::Number, 3)
        }
        (lexer::TokenKind::Word, _) if is_number(first) => (TokenKind::Number, 1),
        (lexer::TokenKind::Word, _) if keywords.contains(first.text) => (TokenKind::Keyword, 1),
        (lexer::TokenKind::Word, _) => (TokenKind::Name, 1),
        (lexer::TokenKind::Sign, [name, ..])
            if first.text == "@" && name.kind == lexer::TokenKind::Word && first.touches(name) =>
        {
            (TokenKind::Annotation, 2)
        }
        // Each byte of an operator is one of the lexer's signs.
        (lexer::TokenKind::Sign, [next, ..]) if next.kind == lexer::TokenKind::Sign => {
            let operator = OPERATORS.iter().find(|&operator| text[first.start..].starts_with(operator));
            (TokenKind::Symbol, operator.map_or(1, |operator| operator.len()))
        }
        (lexer::TokenKind::Sign, _) => (TokenKind::Symbol, 1),
    }
}

/// Adds the tokens of a string, in which those of `$name` and `${...}` are names.
fn split_template(text: &str, string: Range<usize>, tokens: &mut Vec<Token>) {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut start = string.start;
    let mut at = string.start;
    let mut is_in_braces = false;
    while let Some(letter) = text[at..string.end].chars().next() {
        let follows_dollar = text[..at].ends_with('$') && !text[..at].ends_with("\\$");
        if (is_in_braces || follows_dollar) && is_in_name(letter) {
            let length = text[at..string.end].find(|letter| !is_in_name(letter));
            let end = length.map_or(string.end, |length| at + length);
            tokens.push(Token { kind: TokenKind::Text, span: start..at });
            tokens.push(Token { kind: TokenKind::Name, span: at..end });
            start = end;
            at = end;
        } else {
            is_in_braces = (is_in_braces && letter != '}') || (follows_dollar && letter == '{');
            at += letter.len_utf8();
        }
    }
    tokens.push(Token { kind: TokenKind::Text, span: start..string.end });
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `expected` has the tokens of one kind, with spaces between them.
    #[track_caller]
    fn check(language: Language, text: &str, kind: TokenKind, expected: &str) {
        let of_kind = tokens(text, language).into_iter().filter(|token| token.kind == kind);
        assert_eq!(of_kind.map(|token| &text[token.span]).collect::<Vec<_>>().join(" "), expected);
    }

    #[test]
    fn words_in_comments_and_strings_are_no_names() {
        let text = "int größe = a /* b /* c */ + \"d\\\" $e\" + 'f' + \"\"\"\n g \" \"\"\" + h; // i\nj";
        check(Language::Java, text, TokenKind::Name, "größe a h j");
    }

    #[test]
    fn a_template_has_names() {
        check(Language::Kotlin, r#"val d = "e $f \$g ${h.i + j} k""#, TokenKind::Name, "d f h i j");
    }

    #[test]
    fn numbers_annotations_and_operators_are_one_token_each() {
        let text = "@Max(1.5f) for (i in 0..9) List<List<A>> a >>>= b-- - 2.plus(c)";
        check(Language::Kotlin, text, TokenKind::Number, "1.5f 0 9 2");
        check(Language::Kotlin, text, TokenKind::Annotation, "@Max");
        check(Language::Kotlin, text, TokenKind::Keyword, "for in");
        check(Language::Kotlin, text, TokenKind::Symbol, "( ) ( .. ) < < >> >>>= -- - . ( )");
    }

    #[test]
    fn tokens_of_unfinished_text_stay_in_order_and_in_bounds() {
        for text in ["\"é", "'é\\", "/* é", "\"\"\" ${é", "\"${é\"", "@é #é", "\"\\", "1.", "@", ">>"]
        {
            let spans: Vec<_> = tokens(text, Language::Kotlin).into_iter().map(|token| token.span).collect();
            assert!(spans.iter().all(|span| text.get(span.clone()).is_some()), "{text}");
            assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start), "{text}");
        }
    }
}
