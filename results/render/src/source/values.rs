//! Finds the tokens of what flow scope names: constants, calls, and the places at which a value is handed on.

use ducat_coverage::scopes::flow::{Handover, HandoverKind};

use super::SourceText;
use super::mentions::Access;

impl SourceText {
    /// The first token on a line that is the last name of an expression such as `new Cart()`, or that starts a constant.
    pub(super) fn expression(&self, text: &str, line: u16) -> Option<usize> {
        let is_string = text.starts_with('"');
        let name = text.trim_end_matches("()").rsplit([' ', '.']).next()?;
        self.tokens_on(line.into()).find(|&token| match self.word(token) {
            word if is_string => word.starts_with('"') && text.starts_with(word.trim_end_matches('"')),
            word if text.ends_with("()") => word == name && ["(", "<", "{"].contains(&self.word(token + 1)),
            word => word == text || word == name,
        })
    }

    /// `None` for a capture, which has no word of its own.
    pub fn handover(&self, handover: &Handover) -> Option<usize> {
        let line = handover.line;
        match (handover.kind, handover.name.as_deref()) {
            (HandoverKind::Return, _) => self.expression("return", line),
            (HandoverKind::Assignment | HandoverKind::FieldWrite, Some(name)) => {
                self.access(name, line.into(), Access::Write, 0)
            }
            (HandoverKind::Argument | HandoverKind::Result | HandoverKind::FieldRead, Some(name)) => {
                self.expression(name, line)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::source::tests::marked;

    #[test]
    fn an_expression_is_found_by_its_last_name_and_a_constant_by_itself() {
        let source = "class A { Object rate = flag ? rates.rate(40) : f(new Cart(), Size.BIG, 0.5); }";
        for (text, expected) in [
            ("rate()", "[rate](40)"),
            ("40", "([40])"),
            ("new Cart()", "[Cart]"),
            ("Size.BIG", "[BIG]"),
            ("0.5", "[0.5]"),
        ] {
            let found = marked(source, |source| source.expression(text, 1));
            assert!(found.contains(expected), "{found}");
        }
    }
}
