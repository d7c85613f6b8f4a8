//! Finds where a field is declared. A class file has no line for that.

use super::{Kind, Source};

const TYPE_KEYWORDS: [&str; 7] = ["aspect", "class", "enum", "interface", "object", "record", "trait"];

impl Source {
    /// The name of a field, in the body of the class of that simple name or in a header like Kotlin's.
    pub(super) fn field(&self, class: &str, field: &str) -> Option<usize> {
        let names_class = |&it: &usize| self.word(it) == class && TYPE_KEYWORDS.contains(&self.word(it - 1));
        let start = (1..self.tokens.len()).find(names_class)?;
        let mut braces = 0;
        let mut parentheses = 0;
        for token in (start..self.tokens.len()).filter(|&it| self.tokens[it].kind != Kind::Comment) {
            match self.word(token) {
                "{" => braces += 1,
                "}" if braces <= 1 => return None,
                "}" => braces -= 1,
                "(" => parentheses += 1,
                ")" => parentheses -= 1,
                word if word == field && self.word(token + 1) != "(" => {
                    let is_in_body = (braces, parentheses) == (1, 0);
                    let is_in_list = is_in_body && self.word(token - 1) == ",";
                    if is_in_list || ((is_in_body || braces == 0) && self.is_declared(token)) {
                        return Some(token);
                    }
                }
                _ => {}
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::super::Language;
    use super::*;

    #[test]
    fn a_field_is_told_from_its_namesakes() {
        let text =
            "class A {\n int size(int size) {\n int x = size; }\n class B { long size; }\n int y,\n size; }";
        let source = Source::new(text, Language::of_extension("java"));
        let line = |class, field| source.field(class, field).map(|token| source.line_of(token));
        assert_eq!(
            [line("A", "size"), line("B", "size"), line("A", "x"), line("B", "y")],
            [Some(6), Some(4), None, None]
        );
    }
}
