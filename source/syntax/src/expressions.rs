//! One view of the expressions of all four grammars, as far as conditions need it.

use crate::tree::Node;
use crate::{Language, TokenKind};

/// Kotlin inlines these, so their names are not in a class file.
const SCOPE_FUNCTIONS: [&str; 7] = ["let", "run", "also", "apply", "with", "takeIf", "takeUnless"];

#[derive(Clone, Copy)]
pub(crate) enum Form<'s> {
    Parentheses(Node<'s>),
    Not,
    /// With `&&` or `||`.
    Logical,
    /// Its operator is one of Java's six.
    Comparison(Node<'s>, &'static str, Node<'s>),
    Other,
}

/// The last step in working out a value, which is what the bytecode has just before a jump.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operand<'s> {
    /// That of a variable, a property or a called function.
    Name(&'s str),
    Number(i64),
    Boolean(bool),
    Null,
    /// Any other literal.
    Literal,
    /// With the simple name of the type.
    TypeTest(&'s str),
    /// With `in`.
    Membership,
    Other,
}

impl<'s> Node<'s> {
    pub(crate) fn form(self) -> Form<'s> {
        if !self.kind().ends_with("_expression") {
            return Form::Other;
        }
        if let Some([sign, _]) = self.parts()
            && sign.text() == "!"
        {
            return Form::Not;
        }
        let Some([left, middle, right]) = self.parts() else { return Form::Other };
        let operator = match middle.text() {
            _ if self.kind() == "parenthesized_expression" => return Form::Parentheses(middle),
            "&&" | "||" => return Form::Logical,
            "==" | "===" => "==",
            "!=" | "!==" => "!=",
            "eq" if self.syntax.language() == Language::Scala => "==",
            "ne" if self.syntax.language() == Language::Scala => "!=",
            "<" => "<",
            "<=" => "<=",
            ">" => ">",
            ">=" => ">=",
            _ => return Form::Other,
        };
        Form::Comparison(left, operator, right)
    }

    pub(crate) fn without_parentheses(mut self) -> Self {
        while let Form::Parentheses(inner) = self.form() {
            self = inner;
        }
        self
    }

    /// Whether it has a `!` of its own, as in `!in`, `!is` and `!instanceof`.
    pub(crate) fn has_negated_keyword(self) -> bool {
        let is_negation = |sign: Node| !sign.is_named() && sign.text().starts_with('!');
        matches!(self.operand(), Operand::TypeTest(_) | Operand::Membership)
            && self.children().any(is_negation)
    }

    pub(crate) fn operand(mut self) -> Operand<'s> {
        while let Some(inner) = self.last_step() {
            self = inner;
        }
        let text = self.text();
        let has_keyword =
            |word: &str| self.children().any(|child| child.kind().trim_start_matches('!') == word);
        match self.kind() {
            _ if self.is_name() && SCOPE_FUNCTIONS.contains(&text) => Operand::Other,
            _ if self.is_name() => Operand::Name(self.name()),
            "this" | "this_expression" => Operand::Name("this"),
            "null_literal" => Operand::Null,
            "true" | "false" | "boolean_literal" => Operand::Boolean(text == "true"),
            "instanceof_expression" | "check_expression" | "type_test" | "generic_function"
                if !has_keyword("in") =>
            {
                self.tested_type().map_or(Operand::Other, Operand::TypeTest)
            }
            "check_expression" | "range_test" | "membership_expression" => Operand::Membership,
            // A leading zero makes a number octal.
            _ if let Ok(number) = text.trim_end_matches('L').parse::<i64>()
                && (number == 0 || !text.trim_start_matches('-').starts_with('0')) =>
            {
                Operand::Number(number)
            }
            _ if self.is_text() => Operand::Literal,
            _ => Operand::Other,
        }
    }

    /// The part that gives an expression its value or its name.
    fn last_step(self) -> Option<Self> {
        match self.kind() {
            "parenthesized_expression" => self.named_children().next(),
            "cast_expression" => self.child("value"),
            "field_access" | "field_expression" => self.child("field"),
            "safe_navigation_expression" => self.child("property"),
            "method_invocation" => self.child("name").or_else(|| self.child("function")),
            "call_expression" => self.named_children().next(),
            "navigation_expression" | "navigation_suffix" => self.named_children().last(),
            "postfix_expression" if self.text().ends_with("!!") => self.named_children().next(),
            "generic_function" => {
                self.child("function").filter(|name| !name.text().ends_with("isInstanceOf"))
            }
            _ => None,
        }
    }

    /// The simple name of the type in a test or a cast.
    pub(crate) fn tested_type(self) -> Option<&'s str> {
        let is_keyword =
            |child: &Node| child.kind().ends_with("instanceof") || ["is", "as?", ":"].contains(&child.kind());
        let after_keyword = self
            .children()
            .find(is_keyword)
            .and_then(|keyword| keyword.later_siblings().find(|node| node.is_named()));
        let written = after_keyword
            .or_else(|| self.child("type"))
            .or_else(|| self.child("type_arguments")?.named_children().next())?;
        written.simple_type_name()
    }

    /// The simple name of the type that it starts with.
    pub(crate) fn simple_type_name(self) -> Option<&'s str> {
        let text = self.syntax.text();
        let tokens =
            self.syntax.tokens_in(self.span()).iter().filter(|token| token.kind != TokenKind::Comment);
        let words = tokens.map(|token| &text[token.span.clone()]);
        words.take_while(|word| *word == "." || word.starts_with(crate::is_in_word)).last()
    }

    /// The `?.` tokens in the chain of calls and properties that it is.
    pub(crate) fn safe_dots(self) -> impl Iterator<Item = Self> {
        let is_link = |node: &Node| matches!(node.kind(), "navigation_expression" | "call_expression");
        let links = std::iter::successors(Some(self), |link| link.children().next()).take_while(is_link);
        links.filter_map(|link| link.child_of_kind("navigation_suffix")?.child_of_kind("?."))
    }
}
