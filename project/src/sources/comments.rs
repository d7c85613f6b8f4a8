//! Finds the comments and literals in Java, Kotlin, Scala and Groovy source.

use std::borrow::Cow;
use std::ops::Range;

/// Each comment's bytes, with its delimiters. `raw_blocks` is for languages whose `"""` has no escapes.
pub(super) fn comments(text: &str, raw_blocks: bool) -> Vec<Range<usize>> {
    let mut found = comments_and_literals(text, raw_blocks);
    found.retain(|range| text[range.start..].starts_with('/'));
    found
}

/// The bytes of each comment and of each string or character, with their delimiters.
pub fn comments_and_literals(text: &str, raw_blocks: bool) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    let mut found = Vec::new();
    while let Some(skipped) = memchr::memchr3(b'/', b'"', b'\'', &bytes[at..]) {
        at += skipped;
        let rest = &text[at..];
        let line = || &rest[..rest.find('\n').unwrap_or(rest.len())];
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] => line().len(),
            [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            [b'/', ..] => 1,
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => {
                literal(rest, &rest[..3], !raw_blocks).unwrap_or(3)
            }
            // A quote that its line does not close is no literal, as in a Scala symbol.
            _ => literal(line(), &rest[..1], true).unwrap_or(1),
        };
        if length > 1 {
            found.push(at..at + length);
        }
        at += length;
    }
    found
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

/// Moves no line. Each line of a literal has a quote in its place.
pub(super) fn without_comments_and_literals(text: &str, raw_blocks: bool) -> String {
    let mut code = String::new();
    let mut from = 0;
    for range in comments_and_literals(text, raw_blocks) {
        let filler = if text[range.start..].starts_with('/') { " " } else { "\"" };
        code += &text[from..range.start];
        code += &vec![filler; text[range.clone()].split('\n').count()].join("\n");
        from = range.end;
    }
    code + &text[from..]
}

/// The length of the literal that `text` starts with.
fn literal(text: &str, quote: &str, has_escapes: bool) -> Option<usize> {
    let mut at = quote.len();
    loop {
        match text.as_bytes().get(at..)? {
            [b'\\', ..] if has_escapes => at += 2,
            rest if rest.starts_with(quote.as_bytes()) => return Some(at + quote.len()),
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str, raw_blocks: bool) -> Vec<&str> {
        comments(text, raw_blocks).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn literals_hold_no_comments() {
        assert_eq!(found("a(\"\\\" // no\", '\"') / 2 // one\n/* two\n*/", false), ["// one", "/* two\n*/"]);
        assert_eq!(found("\"\"\"\n// no\n\\\"\"\" // no\n\"\"\" // é", false), ["// é"]);
        assert_eq!(found("\"\"\"C:\\\"\"\" // one\n'symbol // two", true), ["// one", "// two"]);
    }
}
