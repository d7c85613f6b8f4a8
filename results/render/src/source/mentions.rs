//! Finds the tokens that write or read a variable. A class file has lines but no columns, so this goes by the tokens
//! around a name.

use super::SourceText;

/// How many lines of a statement or of a method's header are searched.
pub(super) const SEARCHED_LINES: usize = 12;

const DECLARING_KEYWORDS: [&str; 11] =
    ["boolean", "byte", "char", "def", "double", "float", "int", "long", "short", "val", "var"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Access {
    Write,
    Read,
}

impl SourceText {
    /// The `rank`th such access, counting from 0, in the statement that has this line, or else the last. A compiler
    /// often gives the parts of a long statement the line of an earlier part.
    pub(super) fn access(&self, variable: &str, line: usize, access: Access, rank: usize) -> Option<usize> {
        let mentions = |line| self.tokens_on(line).filter(|&token| self.mentions(token, variable));
        let accesses = |line| mentions(line).filter(|&token| self.does(token, access));

        let later_lines = (line + 1..line + SEARCHED_LINES).take_while(|&next| self.goes_on_after(next - 1));
        let from_line_on = accesses(line).chain(later_lines.flat_map(accesses)).take(rank + 1).last();
        if from_line_on.is_some_and(|token| self.tokens_on(line).contains(&token)) {
            return from_line_on;
        }
        // Kotlin's `for (x in xs)` does not look like a write, and the next line may have a real one.
        if access == Access::Write
            && let Some(mention) = mentions(line).next()
        {
            return Some(mention);
        }
        let earlier_lines = (line.saturating_sub(SEARCHED_LINES)..line)
            .rev()
            .take_while(|&previous| self.goes_on_after(previous));
        from_line_on.or_else(|| earlier_lines.flat_map(accesses).next())
    }

    /// Whether the statement at the end of a line may go on in the next.
    fn goes_on_after(&self, line: usize) -> bool {
        self.code_tokens_on(line).next_back().is_some_and(|last| !matches!(self.word(last), ";" | "{" | "}"))
    }

    /// Whether a token names a variable such as `rate`, `this.total` or `Config.limit`.
    pub(super) fn mentions(&self, token: usize, variable: &str) -> bool {
        let (owner, name) = variable.rsplit_once('.').unwrap_or(("", variable));
        if self.word(token) != name || !self.is_word(token) {
            return false;
        }
        let qualifier = if self.word_before(token, 1) == "." { self.word_before(token, 2) } else { "" };
        match qualifier {
            "" => !is_of_other_object(owner),
            "this" | "super" => owner.ends_with("this") || owner == qualifier,
            _ => {
                // Where an expression stands before the dot, a field goes by the name of its class.
                let goes_by_class = owner.starts_with(char::is_uppercase) && !owner.ends_with("this");
                owner.ends_with(qualifier) || (goes_by_class && !qualifier.starts_with(char::is_uppercase))
            }
        }
    }

    /// Whether a mention is such an access. One as in `x += 1` is both a read and a write.
    fn does(&self, token: usize, access: Access) -> bool {
        let after = self.word(token + 1);
        let is_stepped = [self.word_before(token, 1), after].iter().any(|sign| matches!(*sign, "++" | "--"));
        let is_updated =
            after.ends_with('=') && !matches!(after, "=" | "==" | "!=" | "<=" | ">=" | "===" | "!==");
        let is_set = after == "=" || self.follows_type(token);
        match access {
            Access::Write => is_set || is_stepped || is_updated,
            Access::Read => !is_set,
        }
    }

    /// Whether a name follows a type or a keyword like `val`, and so is declared here.
    pub(super) fn follows_type(&self, token: usize) -> bool {
        let Some(before) = token.checked_sub(1) else { return false };
        let touches_next = |left: usize| self.tokens[left].span.end == self.tokens[left + 1].span.start;
        match self.word(before) {
            "]" => true,
            // Only the spaces tell `List<T> x` from `a > x`.
            ">" => before > 0 && touches_next(before - 1) && !touches_next(before),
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
    use ducat_project::lexer::Language;

    use super::Access::{Read, Write};
    use super::*;
    use crate::source::tests::marked;

    #[test]
    fn accesses_on_one_line_are_told_apart() {
        let at = |access, rank| {
            marked("for (int i = 0; i < n; i++)", |source| source.access("i", 1, access, rank))
        };
        assert_eq!(at(Write, 0), "for (int [i] = 0; i < n; i++)");
        assert_eq!(at(Write, 1), "for (int i = 0; i < n; [i]++)");
        assert_eq!(at(Read, 0), "for (int i = 0; [i] < n; i++)");
        assert_eq!(at(Read, 1), "for (int i = 0; i < n; [i]++)");
    }

    #[test]
    fn a_field_of_another_object_is_not_the_variable() {
        let text = "this.size = other.size + size;";
        assert_eq!(
            marked(text, |source| source.access("size", 1, Read, 0)),
            "this.size = other.size + [size];"
        );
        assert_eq!(
            marked(text, |source| source.access("this.size", 1, Write, 0)),
            "this.[size] = other.size + size;"
        );
    }

    #[test]
    fn a_long_statement_is_searched_to_its_end_and_no_further() {
        let text = "call(a,\n  b);\nuse(c);";
        assert_eq!(marked(text, |source| source.access("b", 1, Read, 0)), "call(a,\n  [b]);\nuse(c);");
        assert_eq!(SourceText::new(text, Language::Java).access("c", 1, Read, 0), None);
    }
}
