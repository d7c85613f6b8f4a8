//! Expressions as source code writes them, with parentheses only where they are needed.

use super::literals::{Literal, quoted};

/// A longer expression is not worth reading, and `dup` could double one with each instruction.
const MAX_LETTERS: usize = 200;

/// From the loosest to the tightest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    Assignment,
    Bits,
    Comparison,
    Shift,
    Sum,
    Product,
    Prefix,
    Whole,
}

#[derive(Debug, Clone)]
pub(super) struct Term<'a> {
    pub text: String,
    pub binding: Binding,
    /// Empty if its type is not known.
    pub descriptor: &'a [u8],
    /// Itself if it is one, and those among a call's arguments.
    pub literals: Vec<Literal>,
    /// Whether it has a part that the source does not show, such as a loop's hidden iterator.
    pub is_made_up: bool,
    pub is_literal: bool,
}

impl<'a> Term<'a> {
    pub fn word(text: &str) -> Self {
        let text = text.into();
        let literals = Vec::new();
        Self {
            text,
            binding: Binding::Whole,
            descriptor: b"",
            literals,
            is_made_up: false,
            is_literal: false,
        }
    }

    pub fn unknown() -> Self {
        Self { is_made_up: true, ..Self::word("?") }
    }

    pub fn whole(value: i64) -> Self {
        Self::literal(Literal::Whole(value))
    }

    pub fn literal(literal: Literal) -> Self {
        let text = match &literal {
            Literal::Whole(value) => value.to_string(),
            Literal::Real(value) => format!("{value:?}"),
            Literal::Letter(letter) => quoted([*letter], '\''),
            Literal::Text(text) => quoted(text.encode_utf16(), '"'),
        };
        Self { literals: vec![literal], is_literal: true, ..Self::word(&text) }
    }

    pub fn made_of(text: String, binding: Binding, parts: &[&Self]) -> Self {
        let is_made_up = text.len() > MAX_LETTERS || parts.iter().any(|part| part.is_made_up);
        if is_made_up { Self::unknown() } else { Self { binding, ..Self::word(&text) } }
    }

    pub fn binary(left: &Self, operator: &str, binding: Binding, right: &Self) -> Self {
        let left_text = if left.binding == binding && binding > Binding::Shift {
            left.text.clone()
        } else {
            left.within(binding)
        };
        Self::made_of(format!("{left_text} {operator} {}", right.within(binding)), binding, &[left, right])
    }

    pub fn within(&self, outer: Binding) -> String {
        if self.binding > outer { self.text.clone() } else { format!("({})", self.text) }
    }

    pub fn negated(&self) -> Self {
        match self.text.strip_prefix('!').filter(|_| self.binding == Binding::Prefix) {
            Some(plain) => Self::word(plain),
            None => Self::made_of(format!("!{}", self.within(Binding::Product)), Binding::Prefix, &[self]),
        }
    }

    pub fn typed(self, descriptor: &'a [u8]) -> Self {
        Self { descriptor, ..self }
    }

    /// The JVM has only numbers, which stand for letters and truth values beside those.
    pub fn like(&self, other: &Self) -> Self {
        match (&self.literals[..], other.descriptor) {
            ([number], b"C") if self.is_literal => Self::literal(number.as_letter()),
            ([Literal::Whole(number)], b"Z") if self.is_literal => Self::word(&(*number != 0).to_string()),
            _ => self.clone(),
        }
    }

    pub fn member(&self, name: &str) -> String {
        if self.text == "this" { name.into() } else { format!("{}.{name}", self.within(Binding::Prefix)) }
    }
}
