//! Finds the tokens that write or read a variable, by its name and a line of the class file.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

pub(super) use ducat_syntax::Access;
use ducat_syntax::{Qualifier, Role, Syntax};

use super::SourceText;

/// A [mention](ducat_syntax::Mention) that does not need its tree.
pub(super) struct Mention {
    pub token: usize,
    pub name: String,
    pub role: Role,
    /// What stands before its dot: nothing, a word, or `)` for an expression.
    qualifier: String,
    /// The simple name of the class, if this declares one of its fields.
    pub field_of: Option<String>,
    /// The lines of the innermost lambda around it.
    pub lambda: Option<RangeInclusive<u32>>,
    order: usize,
}

impl Mention {
    pub fn all_of(syntax: &Syntax) -> Vec<Self> {
        let mentions = syntax.mentions().into_iter().map(|mention| Self {
            token: syntax.tokens().partition_point(|token| token.span.end <= mention.span.start),
            name: mention.name.into(),
            role: mention.role,
            qualifier: match mention.qualifier {
                Qualifier::None => String::new(),
                Qualifier::Word(word) => word.into(),
                Qualifier::Expression => ")".into(),
            },
            field_of: mention.field_of.map(String::from),
            lambda: mention.lambda.map(|lambda| lambda.lines),
            order: mention.order,
        });
        mentions.collect()
    }

    /// Whether it names a variable such as `rate`, `this.total` or `Config.limit`.
    fn is_of(&self, variable: &str) -> bool {
        let (owner, name) = variable.rsplit_once('.').unwrap_or(("", variable));
        if self.name != name {
            return false;
        }
        match self.qualifier.as_str() {
            "" => !is_of_other_object(owner),
            qualifier @ ("this" | "super") => owner.ends_with("this") || owner == qualifier,
            qualifier => {
                // Where an expression stands before the dot, a field goes by the name of its class.
                let goes_by_class = owner.starts_with(char::is_uppercase) && !owner.ends_with("this");
                owner.ends_with(qualifier) || (goes_by_class && !qualifier.starts_with(char::is_uppercase))
            }
        }
    }
}

impl SourceText {
    /// The `rank`th such access, counting from 0, in the statements that have this line, or else the last. A compiler
    /// often gives the parts of a long statement the line of an earlier part.
    pub(super) fn access(&self, variable: &str, line: usize, access: Access, rank: usize) -> Option<usize> {
        let mentions = |line| self.mentions_on(line).iter().filter(|mention| mention.is_of(variable));
        let accesses = |line| {
            let mut accesses = Vec::from_iter(mentions(line).filter(|mention| mention.role.does(access)));
            accesses.sort_by_key(|mention| mention.order);
            accesses
        };
        let own = accesses(line);
        let found = own.get(rank).copied().or_else(|| {
            // The parameter of an inlined lambda does not look like a write.
            if access == Access::Write
                && own.is_empty()
                && let Some(mention) = mentions(line).next()
            {
                return Some(mention);
            }
            let lines = self.lines_of_statements_on(line);
            let later = lines.range(line + 1..).flat_map(|&line| accesses(line));
            let from_line_on = own.iter().copied().chain(later).take(rank + 1).last();
            from_line_on.or_else(|| lines.range(..line).rev().flat_map(|&line| accesses(line)).next())
        });
        found.map(|mention| mention.token)
    }

    pub(super) fn mentions_on(&self, line: usize) -> &[Mention] {
        let tokens = self.tokens_on(line);
        let from = |token| self.mentions.partition_point(|mention| mention.token < token);
        &self.mentions[from(tokens.start)..from(tokens.end)]
    }

    fn lines_of_statements_on(&self, line: usize) -> BTreeSet<usize> {
        let starts = self.tokens_on(line).map(|token| self.tokens[token].span.start);
        let positions: BTreeSet<_> = starts.filter_map(|start| self.statements.position_at(start)).collect();
        let lines = positions.into_iter().flat_map(|position| &self.statements.statements[position].lines);
        lines.map(|&line| line as usize).collect()
    }
}

/// Whether what stands before a field's name is a variable, which the source cannot leave out.
fn is_of_other_object(owner: &str) -> bool {
    owner != "this" && owner.starts_with(char::is_lowercase) && !owner.ends_with(')')
}

#[cfg(test)]
mod tests {
    use ducat_syntax::Language;

    use super::Access::{Read, Write};
    use super::*;
    use crate::source::tests::marked;

    #[test]
    fn accesses_on_one_line_are_told_apart() {
        let at = |access, rank| {
            marked("for (int i = 0; i < n; i++);", |source| source.access("i", 1, access, rank))
        };
        assert_eq!(at(Write, 0), "for (int [i] = 0; i < n; i++);");
        assert_eq!(at(Write, 1), "for (int i = 0; i < n; [i]++);");
        assert_eq!(at(Read, 0), "for (int i = 0; [i] < n; i++);");
        assert_eq!(at(Read, 1), "for (int i = 0; i < n; [i]++);");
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
