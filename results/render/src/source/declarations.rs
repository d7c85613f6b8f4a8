//! Finds the tokens that declare a field, a method or a parameter. A class file has no lines for those.

use ducat_project::TYPE_KEYWORDS;

use super::mentions::SEARCHED_LINES;
use super::{SourceText, TokenKind};

/// How far above its code the parameters of a lambda are sought.
const LAMBDA_LINES: usize = 3;

impl SourceText {
    /// The name of a field, in the body of the class of that simple name or in a header like Kotlin's.
    pub(super) fn field(&self, class: &str, field: &str) -> Option<usize> {
        let names_class =
            |&token: &usize| self.word(token) == class && TYPE_KEYWORDS.contains(&self.word_before(token, 1));
        let start = (0..self.tokens.len()).find(names_class)?;
        let mut braces = 0;
        let mut parentheses = 0;
        for token in start..self.tokens.len() {
            match self.word(token) {
                "{" => braces += 1,
                "}" if braces <= 1 => return None,
                "}" => braces -= 1,
                "(" => parentheses += 1,
                ")" => parentheses -= 1,
                word if word == field && self.word(token + 1) != "(" => {
                    let is_in_header = braces == 0;
                    let is_in_body = braces == 1 && parentheses == 0;
                    let is_in_list = is_in_body && self.word_before(token, 1) == ",";
                    if is_in_list || ((is_in_body || is_in_header) && self.follows_type(token)) {
                        return Some(token);
                    }
                }
                _ => {}
            }
        }
        None
    }

    /// The name in the header of a method whose code starts on `line`.
    pub(super) fn method_header(&self, name: &str, line: usize) -> Option<usize> {
        let has_result = |token| self.word_before(token, 1) == "void" || self.follows_type(token);
        self.first_token_up_from(line, |token| {
            self.declares(token, name, has_result) || self.starts_aspect_member(token, name)
        })
    }

    /// The name in the header of a constructor whose code starts on `line`, or in that of its class.
    pub(super) fn constructor_header(&self, class: &str, line: usize) -> Option<usize> {
        self.first_token_up_from(line, |token| self.declares(token, class, |_| true))
    }

    /// Whether a token is `name` in a header. In Java, where no keyword says so, `is_no_call` decides about `name(`.
    fn declares(&self, token: usize, name: &str, is_no_call: impl Fn(usize) -> bool) -> bool {
        if self.word(token) != name {
            return false;
        }
        match self.word_before(token, 1) {
            "class" | "def" | "fun" => true,
            // Kotlin's extensions have a receiver there.
            "." => self
                .tokens_on(self.line_of(token))
                .any(|earlier| earlier < token && self.word(earlier) == "fun"),
            "new" => false,
            _ => self.word(token + 1) == "(" && is_no_call(token),
        }
    }

    /// Whether a token starts the member of an aspect with a name like `after returning`, `if` or `Point.move`.
    fn starts_aspect_member(&self, token: usize, name: &str) -> bool {
        if let Some((target, member)) = name.split_once('.') {
            return [self.word_before(token, 2), self.word_before(token, 1), self.word(token)]
                == [target, ".", member];
        }
        let keyword = name.split(' ').next().unwrap_or(name);
        matches!(keyword, "before" | "after" | "if")
            && self.word(token) == keyword
            && self.tokens[token].kind == TokenKind::Keyword
            && self.word(token + 1) == "("
    }

    /// The declaration of a parameter in the header that starts at the token `header`.
    pub(super) fn parameter(&self, variable: &str, header: usize) -> Option<usize> {
        // The variables of an `if()` pointcut are declared before it.
        if self.word(header) == "if" {
            return None;
        }
        let is_in_header = |&token: &usize| {
            !matches!(self.word(token), "{" | ";" | "}")
                && self.line_of(token) < self.line_of(header) + SEARCHED_LINES
        };
        (header + 1..self.tokens.len()).take_while(is_in_header).find(|&token| self.mentions(token, variable))
    }

    /// The declaration of a parameter of the lambda whose code starts on `line`.
    pub(super) fn lambda_parameter(&self, variable: &str, line: usize) -> Option<usize> {
        let is_in_list = |token: usize| self.is_word(token) || matches!(self.word(token), "," | ")" | ":");
        let leads_to_arrow = |token: usize| {
            (token..)
                .find(|&next| !is_in_list(next))
                .is_some_and(|next| matches!(self.word(next), "->" | "=>"))
        };
        let declares = |&token: &usize| self.mentions(token, variable) && leads_to_arrow(token);
        self.code_lines_up_from(line).take(LAMBDA_LINES).find_map(|line| self.tokens_on(line).rfind(declares))
    }

    /// The first token that fits, on the nearest line at or above `line` that has one.
    fn first_token_up_from(&self, line: usize, fits: impl Fn(usize) -> bool) -> Option<usize> {
        let lines = self.code_lines_up_from(line).take(SEARCHED_LINES);
        lines.flat_map(|line| self.tokens_on(line)).find(|&token| fits(token))
    }

    fn code_lines_up_from(&self, line: usize) -> impl Iterator<Item = usize> {
        (1..=line).rev().filter(|&line| self.code_tokens_on(line).next().is_some())
    }
}

#[cfg(test)]
mod tests {
    use ducat_project::lexer::Language;

    use super::*;
    use crate::source::tests::marked;

    #[test]
    fn a_field_is_told_from_its_namesakes() {
        let text =
            "class A {\n int size(int size) {\n int x = size; }\n class B { long size; }\n int y,\n size; }";
        let source = SourceText::new(text, Language::Java);
        let line = |class, field| source.field(class, field).map(|token| source.line_of(token));
        assert_eq!(
            [line("A", "size"), line("B", "size"), line("A", "x"), line("B", "y")],
            [Some(6), Some(4), None, None]
        );
    }

    #[test]
    fn a_namesake_in_the_first_statement_is_not_the_header() {
        for statement in ["int add = 1;", "add(1, 2);", "return a > add(1);", "if (a) add(1);", "b.add(1);"] {
            let text = format!("List<T> add(int a) {{\n{statement}");
            assert!(
                marked(&text, |source| source.method_header("add", 2)).starts_with("List<T> [add]"),
                "{statement}"
            );
        }
    }

    #[test]
    fn parameters_are_found_in_headers() {
        let text = "int sum(int a,\n  int b) {\n  return sum(b, a);";
        let found = marked(text, |source| source.parameter("b", source.method_header("sum", 3)?));
        assert_eq!(found, "int sum(int a,\n  int [b]) {\n  return sum(b, a);");
        assert_eq!(
            marked("f(x, (x, y) -> g(x))", |source| source.lambda_parameter("x", 1)),
            "f(x, ([x], y) -> g(x))"
        );
    }
}
