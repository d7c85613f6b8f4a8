//! Finds the tokens that write, read or declare a variable. A class file has lines but no columns, so this
//! goes by the tokens around a name.

use super::{Kind, Source};

/// How many lines of a statement or a method's header are searched.
const REACH: usize = 12;
const DECLARING_KEYWORDS: [&str; 11] =
    ["boolean", "byte", "char", "def", "double", "float", "int", "long", "short", "val", "var"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Access {
    Write,
    Read,
}

impl Source {
    /// The `rank`th such access, counting from 0, in the statement that has this line. A compiler often
    /// gives the parts of a long statement the line of an earlier part.
    pub(super) fn access(&self, variable: &str, line: usize, access: Access, rank: usize) -> Option<usize> {
        let goes_on = |line: usize| {
            let last = self.tokens_on(line).rfind(|&token| self.tokens[token].kind != Kind::Comment);
            last.is_some_and(|token| !matches!(self.word(token), ";" | "{" | "}"))
        };
        let later = (line + 1..line + REACH).take_while(|&next| goes_on(next - 1));
        let earlier = (line.saturating_sub(REACH)..line).rev().take_while(|&previous| goes_on(previous));
        let mentions = |line| self.tokens_on(line).filter(|&token| self.mentions(token, variable));
        let accesses = |line| mentions(line).filter(|&token| self.does(token, access));
        let onward = accesses(line).chain(later.flat_map(accesses)).take(rank + 1).last();
        let is_on_line = |&token: &usize| self.tokens_on(line).contains(&token);
        // Kotlin's `for (x in xs)` does not look like a write, and the next line may have a real one.
        let unrecognised = mentions(line).next().filter(|_| access == Access::Write);
        onward.filter(is_on_line).or(unrecognised).or(onward).or_else(|| earlier.flat_map(accesses).next())
    }

    /// The name in the header of a method whose code starts on `line`.
    pub(super) fn header(&self, name: &str, line: usize, is_constructor: bool) -> Option<usize> {
        let declares = |&token: &usize| {
            let before = token.wrapping_sub(1);
            let opens = self.word(token + 1) == "(";
            self.word(token) == name
                && match self.word(before) {
                    "class" | "def" | "fun" => true,
                    // Kotlin's extensions have a receiver there.
                    "." => self.tokens_on(self.line_of(token)).any(|it| it < token && self.word(it) == "fun"),
                    "new" => false,
                    _ if is_constructor => opens,
                    word => opens && (word == "void" || self.is_declared(token)),
                }
        };
        let declares = |token: &usize| declares(token) || self.starts_aspect_member(*token, name);
        self.lines_up_from(line).find_map(|line| self.tokens_on(line).find(declares))
    }

    /// For names as in `after returning`, `if` and `Point.move`.
    fn starts_aspect_member(&self, token: usize, name: &str) -> bool {
        let before = |steps: usize| self.word(token.wrapping_sub(steps));
        match (name.split_once('.'), name.split(' ').next()) {
            (Some((target, member)), _) => [before(2), before(1), self.word(token)] == [target, ".", member],
            (_, Some(word @ ("before" | "after" | "if"))) => {
                self.word(token) == word
                    && self.tokens[token].kind == Kind::Keyword
                    && self.word(token + 1) == "("
            }
            _ => false,
        }
    }

    /// The declaration of a parameter in the header that starts at `header`.
    pub(super) fn parameter(&self, variable: &str, header: usize) -> Option<usize> {
        let is_in_header = |&token: &usize| {
            // The variables of an `if()` pointcut are declared before it.
            self.word(header) != "if"
                && !matches!(self.word(token), "{" | ";" | "}")
                && self.line_of(token) < self.line_of(header) + REACH
        };
        (header + 1..self.tokens.len()).take_while(is_in_header).find(|&token| self.mentions(token, variable))
    }

    /// The declaration of a parameter of the lambda whose code starts on `line`.
    pub(super) fn lambda_parameter(&self, variable: &str, line: usize) -> Option<usize> {
        let leads_to_arrow = |token: usize| {
            let is_in_list = |&it: &usize| {
                matches!(self.word(it), "," | ")" | ":")
                    || self.tokens.get(it).is_some_and(|it| matches!(it.kind, Kind::Name | Kind::Keyword))
            };
            (token..).find(|it| !is_in_list(it)).is_some_and(|it| matches!(self.word(it), "->" | "=>"))
        };
        let declares = |&token: &usize| self.mentions(token, variable) && leads_to_arrow(token);
        self.lines_up_from(line).take(3).find_map(|line| self.tokens_on(line).rfind(declares))
    }

    fn lines_up_from(&self, line: usize) -> impl Iterator<Item = usize> {
        let has_code =
            |&line: &usize| self.tokens_on(line).any(|token| self.tokens[token].kind != Kind::Comment);
        (1..=line).rev().filter(has_code).take(REACH)
    }

    /// `variable` is as in `rate`, `this.total` or `Config.limit`.
    fn mentions(&self, token: usize, variable: &str) -> bool {
        let (owner, name) = variable.rsplit_once('.').unwrap_or(("", variable));
        let qualifier =
            if self.word(token.wrapping_sub(1)) == "." { self.word(token.wrapping_sub(2)) } else { "" };
        self.word(token) == name
            && matches!(self.tokens[token].kind, Kind::Name | Kind::Keyword)
            && match qualifier {
                "" => !is_of_other_object(owner),
                "this" | "super" => owner.ends_with("this") || owner == qualifier,
                // Where an expression stands before the dot, a field goes by the name of its class.
                _ => {
                    owner.ends_with(qualifier)
                        || (owner.starts_with(char::is_uppercase)
                            && !owner.ends_with("this")
                            && !qualifier.starts_with(char::is_uppercase))
                }
            }
    }

    fn does(&self, token: usize, access: Access) -> bool {
        let before = self.word(token.wrapping_sub(1));
        let after = self.word(token + 1);
        let is_updated = [before, after].iter().any(|it| matches!(*it, "++" | "--"))
            || (after.ends_with('=') && !matches!(after, "=" | "==" | "!=" | "<=" | ">=" | "===" | "!=="));
        let is_set = after == "=" || self.is_declared(token);
        match access {
            Access::Write => is_set || is_updated,
            Access::Read => !is_set,
        }
    }

    /// Whether it follows a type.
    pub(super) fn is_declared(&self, token: usize) -> bool {
        let Some(before) = token.checked_sub(1) else { return false };
        let touches = |left: usize| self.tokens[left].span.end == self.tokens[left + 1].span.start;
        match self.word(before) {
            "]" => true,
            ">" => before > 0 && touches(before - 1) && !touches(before),
            word => DECLARING_KEYWORDS.contains(&word) || word.starts_with(char::is_uppercase),
        }
    }
}

/// Whether what stands before a field's name is a variable, which the source cannot leave out.
fn is_of_other_object(owner: &str) -> bool {
    owner != "this" && owner.starts_with(char::is_lowercase) && !owner.ends_with(')')
}

#[cfg(test)]
mod tests {
    use super::super::Language;
    use super::Access::{Read, Write};
    use super::*;

    /// The source with the token in brackets.
    fn marked(text: &str, find: impl Fn(&Source) -> Option<usize>) -> String {
        let source = Source::new(text, Language::Java);
        let span = &source.tokens[find(&source).unwrap()].span;
        format!("{}[{}]{}", &text[..span.start], &text[span.clone()], &text[span.end..])
    }

    #[test]
    fn accesses_on_one_line_are_told_apart() {
        let at = |access, rank| marked("for (int i = 0; i < n; i++)", |it| it.access("i", 1, access, rank));
        assert_eq!(at(Write, 0), "for (int [i] = 0; i < n; i++)");
        assert_eq!(at(Write, 1), "for (int i = 0; i < n; [i]++)");
        assert_eq!(at(Read, 0), "for (int i = 0; [i] < n; i++)");
        assert_eq!(at(Read, 1), "for (int i = 0; i < n; [i]++)");
    }

    #[test]
    fn a_field_of_another_object_is_not_the_variable() {
        let text = "this.size = other.size + size;";
        assert_eq!(marked(text, |it| it.access("size", 1, Read, 0)), "this.size = other.size + [size];");
        assert_eq!(
            marked(text, |it| it.access("this.size", 1, Write, 0)),
            "this.[size] = other.size + size;"
        );
    }

    #[test]
    fn a_long_statement_is_searched_to_its_end_and_no_further() {
        let text = "call(a,\n  b);\nuse(c);";
        assert_eq!(marked(text, |it| it.access("b", 1, Read, 0)), "call(a,\n  [b]);\nuse(c);");
        assert_eq!(Source::new(text, Language::Java).access("c", 1, Read, 0), None);
    }

    #[test]
    fn a_namesake_in_the_first_statement_is_not_the_header() {
        for statement in ["int add = 1;", "add(1, 2);", "return a > add(1);", "if (a) add(1);", "b.add(1);"] {
            let text = format!("List<T> add(int a) {{\n{statement}");
            assert!(
                marked(&text, |it| it.header("add", 2, false)).starts_with("List<T> [add]"),
                "{statement}"
            );
        }
    }

    #[test]
    fn parameters_are_found_in_headers() {
        let text = "int sum(int a,\n  int b) {\n  return sum(b, a);";
        let found = marked(text, |it| it.parameter("b", it.header("sum", 3, false)?));
        assert_eq!(found, "int sum(int a,\n  int [b]) {\n  return sum(b, a);");
        assert_eq!(
            marked("f(x, (x, y) -> g(x))", |it| it.lambda_parameter("x", 1)),
            "f(x, ([x], y) -> g(x))"
        );
    }
}
