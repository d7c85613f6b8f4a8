//! Puts the text of a condition on one line.

use crate::TokenKind;
use crate::tree::Node;

/// Nobody reads more bytes than this as one condition.
const LONGEST: usize = 1000;

impl Node<'_> {
    /// Its text without comments. `None` if that is long, or has line ends that matter.
    pub(crate) fn quotation(self) -> Option<String> {
        let source = self.syntax.text();
        let mut text = String::new();
        let mut end = self.span().start;
        let mut open_braces = 0;
        if self.span().len() > LONGEST {
            return None;
        }
        for token in
            self.syntax.tokens_in(self.span()).iter().filter(|token| token.kind != TokenKind::Comment)
        {
            let word = &source[token.span.clone()];
            let gap = &source[end..token.span.start];
            let may_end_statement = open_braces > 0 && !text.ends_with(['{', '>']) && word != "}";
            if word.contains('\n') || (gap.contains('\n') && may_end_statement) {
                return None;
            }
            let is_tight =
                gap.contains('\n') && (matches!(word, "." | "?." | ")") || text.ends_with(['.', '(']));
            if !gap.is_empty() && !is_tight {
                text.push(' ');
            }
            text += word;
            open_braces += i32::from(word == "{") - i32::from(word == "}");
            end = token.span.end;
        }
        Some(text)
    }

    /// Its quotation as one side of an operator.
    pub(super) fn quotation_as_operand(self) -> Option<String> {
        let text = self.quotation()?;
        let is_loose = self.kind().ends_with("_expression")
            && !matches!(
                self.kind().trim_end_matches("_expression"),
                "call"
                    | "navigation"
                    | "indexing"
                    | "postfix"
                    | "prefix"
                    | "parenthesized"
                    | "this"
                    | "field"
            );
        Some(if is_loose { format!("({text})") } else { text })
    }
}
