//! Finds the comments of a source.
//!
//! Where a grammar fails, it may take a comment for code or for a string. So the comments that matter are also sought
//! by a word that they hold.

use std::ops::Range;

use crate::{Syntax, TokenKind};

impl Syntax {
    /// The bytes of each comment, with its delimiters. None that holds `marker` is lost to an error of the grammar.
    pub fn comments(&self, marker: &str) -> Vec<Range<usize>> {
        let tokens = self.tokens().iter().filter(|token| token.kind == TokenKind::Comment);
        let mut comments: Vec<_> = tokens.map(|token| token.span.clone()).collect();
        if self.has_errors() {
            let ends: Vec<_> = [0].into_iter().chain(comments.iter().map(|comment| comment.end)).collect();
            let mut ends = ends.into_iter();
            comments.retain(|comment| !self.is_in_quotes(comment.start, ends.next().unwrap_or(0)));
        }
        for (at, _) in self.text().match_indices(marker) {
            let next = comments.partition_point(|comment| comment.end <= at);
            if comments.get(next).is_some_and(|comment| comment.contains(&at)) || self.is_surely_text(at) {
                continue;
            }
            let from = next.checked_sub(1).map_or(0, |previous| comments[previous].end);
            if let Some(comment) = self.comment_around(at, from) {
                let overlapped = next..comments.partition_point(|other| other.start < comment.end);
                comments.splice(overlapped, [comment]);
            }
        }
        comments
    }

    /// Whether a byte is in a string that no error can have made up.
    fn is_surely_text(&self, at: usize) -> bool {
        let Some(token) = self.tokens_in(0..at + 1).last() else { return false };
        let string = self.node(token.node);
        if !string.is_text() {
            return false;
        }
        let text = string.text();
        let text = text.trim_start_matches('$');
        let is_block = text.starts_with("\"\"\"") || text.starts_with("'''");
        let is_quoted = is_block || (text.starts_with(['"', '\'']) && !text.contains('\n'));
        // Groovy's grammar may take a division for the start of a string, and find no fault with that.
        let is_plausible = is_quoted || (!self.has_errors() && !text.contains('\n'));
        is_plausible && (is_block || !self.has_errors()) && !string.descendants().any(|node| node.is_error())
    }

    /// Whether a byte stands between two quotes on its line. The search starts at `from` or later.
    fn is_in_quotes(&self, at: usize, from: usize) -> bool {
        let text = self.text();
        let line_start = text[..at].rfind('\n').map_or(0, |feed| feed + 1).max(from);
        let after_block =
            |quotes: &str| Some(line_start + text[line_start..at].rfind(quotes)? + quotes.len());
        let start = after_block("\"\"\"").max(after_block("'''")).unwrap_or(line_start);
        let line = text[start..].lines().next().unwrap_or_default();
        let plain = line.replace(r"\\", "  ").replace("\\\"", "  ").replace("\\'", "  ");
        let mut done = 0;
        while let Some(opening) = plain[done..].find(['"', '\'']).map(|length| done + length)
            && start + opening < at
        {
            let end = plain[opening + 1..].find(&plain[opening..=opening]).map(|length| opening + length + 2);
            // The apostrophe of "it's" closes nothing.
            done = end.filter(|&end| !plain[end..].starts_with(char::is_alphabetic)).unwrap_or(opening + 1);
        }
        start + done > at
    }

    /// The comment that the text alone shows around a byte. It starts at `from` or later.
    fn comment_around(&self, at: usize, from: usize) -> Option<Range<usize>> {
        let text = self.text();
        let line_start = text[..at].rfind('\n').map_or(0, |feed| feed + 1).max(from);
        let is_outside_quotes = |&start: &usize| !self.is_in_quotes(start, from);
        let slashes = text[line_start..at].match_indices("//").map(|(start, _)| line_start + start);
        if let Some(start) = slashes.into_iter().find(is_outside_quotes) {
            return Some(start..text[at..].find('\n').map_or(text.len(), |length| at + length));
        }
        let start = Some(from + text[from..at].rfind("/*")?).filter(is_outside_quotes)?;
        let end = start + text[start..].find("*/")? + "*/".len();
        (end > at).then_some(start..end)
    }
}

#[cfg(test)]
mod tests {
    use crate::Language::{self, AspectJ, Groovy, Java, Kotlin, Scala};
    use crate::Syntax;

    fn marked(language: Language, text: &str) -> Vec<&str> {
        let comments = Syntax::parse(text, language).comments("mark");
        comments.into_iter().map(|span| &text[span]).filter(|comment| comment.contains("mark")).collect()
    }

    #[test]
    fn a_string_holds_no_comment() {
        for (language, text) in [
            (Java, r#"String a = "\" // mark" + '"';"#),
            (Kotlin, r#"val a = "${f("// mark")}""#),
            (Scala, "val a = \"\"\"\n// mark\n\"\"\""),
            (Groovy, r"def a = /\/* mark *\//"),
        ] {
            assert_eq!(marked(language, &format!("{text} // mark it\n")), ["// mark it"], "{text}");
        }
    }

    #[test]
    fn an_apostrophe_in_a_comment_closes_no_string() {
        let text = "} def a = \"\"\"\nb'\"\"\" // mark it's\nc = /d'/ // mark it's\n";
        assert_eq!(marked(Groovy, text), ["// mark it's"; 2]);
    }

    #[test]
    fn no_error_loses_a_comment_or_makes_one() {
        let errors =
            ["report a, b / 2", "for (A a : b) {", "} ) ] #", "x = \"${", "a = '", "before(): call(* *(..))"];
        for language in [Java, Kotlin, Scala, Groovy, AspectJ] {
            for error in errors {
                let text =
                    format!("class A {{\n{error}\nf(1) // mark a\ng(\"// mark\") /* b\n mark */\n}}\n");
                assert_eq!(marked(language, &text), ["// mark a", "/* b\n mark */"], "{language:?} {error}");
            }
        }
    }
}
