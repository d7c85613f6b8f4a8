//! Finds the tokens that declare a field, a method or a parameter. A class file has no lines for those.

use ducat_syntax::Role;

use super::{SourceText, TokenKind};

/// How many lines above its code the header of an aspect's member is sought.
const SEARCHED_LINES: usize = 12;

impl SourceText {
    /// The name of a field of the class of that simple name.
    pub(super) fn field(&self, class: &str, field: &str) -> Option<usize> {
        let mut of_class = self.mentions.iter().filter(|mention| mention.field_of.as_deref() == Some(class));
        Some(of_class.find(|mention| mention.name == field)?.token)
    }

    /// The name in the header of a method whose code starts on `line`. A constructor may have that of its class.
    pub(super) fn header(&self, name: &str, line: usize) -> Option<usize> {
        let mut around = self.headers.iter().filter(|header| header.lines.contains(&(line as u32)));
        if let Some(header) = around.rfind(|header| header.name == name) {
            return Some(self.token_at(header.span.start));
        }
        // No grammar knows the members of an aspect.
        let lines = (1..=line).rev().take(SEARCHED_LINES);
        lines.flat_map(|line| self.tokens_on(line)).find(|&token| self.starts_aspect_member(token, name))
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
        let mut rest_of_header =
            (header + 1..self.tokens.len()).take_while(|&token| !matches!(self.word(token), "{" | ";" | "}"));
        rest_of_header.find(|&token| self.word(token) == variable && self.word_before(token, 1) != ".")
    }

    /// The declaration of a parameter of the lambda whose code starts on `line`.
    pub(super) fn lambda_parameter(&self, variable: &str, line: usize) -> Option<usize> {
        let end = self.tokens_on(line).end;
        let earlier = &self.mentions[..self.mentions.partition_point(|mention| mention.token < end)];
        let parameter = earlier.iter().rfind(|mention| {
            mention.role == Role::Parameter
                && mention.lambda.as_ref().is_some_and(|lines| lines.contains(&(line as u32)))
                && mention.name == variable
        });
        Some(parameter?.token)
    }
}

#[cfg(test)]
mod tests {
    use ducat_syntax::Language;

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
            let text = format!("List<T> add(int a) {{\n{statement}}}");
            assert!(
                marked(&text, |source| source.header("add", 2)).starts_with("List<T> [add]"),
                "{statement}"
            );
        }
    }

    #[test]
    fn parameters_are_found_in_headers() {
        let text = "int sum(int a,\n  int b) {\n  return sum(b, a); }";
        let found = marked(text, |source| source.parameter("b", source.header("sum", 3)?));
        assert_eq!(found, "int sum(int a,\n  int [b]) {\n  return sum(b, a); }");
        assert_eq!(
            marked("f(x, (x, y) -> g(x));", |source| source.lambda_parameter("x", 1)),
            "f(x, ([x], y) -> g(x));"
        );
    }
}
