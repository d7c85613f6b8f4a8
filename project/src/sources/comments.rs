//! Finds the comments of a source file, and cuts them out.

use std::borrow::Cow;
use std::ops::Range;

use super::lexer::{Language, TokenKind, tokens};

/// The bytes of each comment, with its delimiters.
pub(super) fn comments(text: &str, language: Language) -> Vec<Range<usize>> {
    tokens(text, language)
        .filter(|token| token.kind == TokenKind::Comment)
        .map(|token| token.span())
        .collect()
}

/// Cuts out comments with the blanks before them, and moves no line.
pub(super) fn without<'t, 'c>(
    text: &'t str,
    comments: impl Iterator<Item = &'c Range<usize>>,
) -> Cow<'t, str> {
    let mut kept = String::new();
    let mut from = 0;
    for comment in comments {
        kept += text[from..comment.start].trim_end_matches([' ', '\t']);
        kept.extend(text[comment.clone()].matches('\n'));
        from = comment.end;
    }
    if from == 0 { text.into() } else { (kept + &text[from..]).into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_out_comments_moves_no_line() {
        let text = "a(\"// no\"); // one\n/* two\n*/ b();";
        assert_eq!(without(text, comments(text, Language::Java).iter()), "a(\"// no\");\n\n b();");
    }
}
