//! The names in a source that may stand for variables, and what the code does with them.
//!
//! No name is resolved, so a mention may also be of a class, a package or a function.

use std::ops::Range;

use crate::lambdas::Lambdas;
use crate::tree::Node;
use crate::{Lambda, Language, Syntax};

#[derive(Debug, Clone)]
pub struct Mention<'s> {
    pub name: &'s str,
    pub span: Range<usize>,
    pub line: u32,
    pub role: Role,
    pub qualifier: Qualifier<'s>,
    pub lambda: Option<Lambda>,
    /// The simple name of the class, if this declares one of its fields.
    pub field_of: Option<&'s str>,
    /// The byte at which it takes effect. That is its own, but the step of a `for` comes after the body.
    pub order: usize,
    /// The index of its name among the nodes.
    pub(crate) node: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    /// As in `x += 1` and `x++`.
    Update,
    Parameter,
    /// That of a variable without a value.
    Declaration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Access {
    Write,
    Read,
}

/// What stands before the dot before a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Qualifier<'s> {
    None,
    /// The last name there, or `this` or `super`.
    Word(&'s str),
    Expression,
}

impl Role {
    pub fn does(self, access: Access) -> bool {
        match access {
            Access::Read => matches!(self, Self::Read | Self::Update),
            Access::Write => matches!(self, Self::Write | Self::Update),
        }
    }
}

impl Syntax {
    /// In the order of the text.
    pub fn mentions(&self) -> Vec<Mention<'_>> {
        let lambdas = Lambdas::of(self);
        let mut mentions = Vec::new();
        let mut step: Option<(Node, Node)> = None;
        for node in self.nodes() {
            if node.field() == "update" {
                step = Some(node).zip(node.parent());
            }
            if !node.is_name() {
                continue;
            }
            let (whole, qualifier) = qualified(node);
            let Some(role) = role_of(whole) else { continue };
            mentions.push(Mention {
                node: node.index,
                name: node.name(),
                span: node.span(),
                line: node.line(),
                role,
                qualifier,
                lambda: lambdas.around(node),
                field_of: if role == Role::Read { None } else { class_of_field(node) },
                order: match step {
                    Some((step, whole_loop)) if node.index < step.after() => whole_loop.span().end,
                    _ => node.span().start,
                },
            });
        }
        mentions
    }
}

/// The expression that ends in a name, such as `this.total`, and the name's qualifier.
fn qualified(name: Node<'_>) -> (Node<'_>, Qualifier<'_>) {
    let whole = match name.parent() {
        Some(suffix) if suffix.kind() == "navigation_suffix" => suffix.parent(),
        parent if matches!(name.field(), "field" | "property") => parent,
        _ => None,
    };
    let Some(whole) = whole else { return (name, Qualifier::None) };
    let before = name.syntax.tokens_in(whole.span().start..name.span().start);
    let word = before.iter().nth_back(1).map_or("", |token| &name.syntax.text()[token.span.clone()]);
    (whole, if word.ends_with(crate::is_in_word) { Qualifier::Word(word) } else { Qualifier::Expression })
}

/// `None` if a name is surely not a variable's.
fn role_of(mut name: Node) -> Option<Role> {
    if name.parent_kind() == "directly_assignable_expression" && name.later_siblings().next().is_none() {
        name = name.parent()?;
    }
    let parent = name.parent()?;
    let next = name.later_siblings().next().map_or("", Node::text);
    let is_stepped = || parent.children().any(|sign| matches!(sign.kind(), "++" | "--"));
    Some(match (parent.kind(), name.field()) {
        ("value_argument" | "element_value_pair", _) if next == "=" => return None,
        ("assignment_expression", "left") if parent.parent_kind() == "arguments" => return None,
        ("assignment_expression" | "assignment" | "infix_expression", _) if name.is_first_child() => {
            match next {
                "=" => Role::Write,
                "==" | "!=" | "<=" | ">=" | "===" => Role::Read,
                _ if next.ends_with('=') => Role::Update,
                _ => Role::Read,
            }
        }
        ("update_expression" | "postfix_expression" | "prefix_expression", _) if is_stepped() => Role::Update,
        ("variable_declarator", "name") if parent.parent_kind() == "spread_parameter" => Role::Parameter,
        ("variable_declarator" | "local_variable_declaration", "name") => {
            if parent.child("value").is_some() {
                Role::Write
            } else {
                Role::Declaration
            }
        }
        ("variable_declaration", _) if parent.parent_kind() == "lambda_parameters" => Role::Parameter,
        ("formal_parameter" | "closure_parameter" | "binding" | "parameter" | "class_parameter", "name")
        | ("inferred_parameters" | "parameter_with_optional_type", _)
        | ("lambda_expression", "parameters") => Role::Parameter,
        ("parameter" | "class_parameter", _) if next == ":" => Role::Parameter,
        (
            "enhanced_for_statement" | "resource" | "catch_formal_parameter" | "instanceof_expression",
            "name",
        )
        | ("variable_declaration" | "catch_block" | "type_pattern" | "record_pattern_component", _)
        | (_, "pattern" | "variable") => Role::Write,
        ("enumerator", _) if name.is_first_child() => Role::Write,
        (_, "name" | "operator" | "interpolator" | "key") => return None,
        ("function_declaration" | "labeled_statement" | "break_statement" | "continue_statement", _) => {
            return None;
        }
        ("method_reference" | "callable_reference", _) if !name.is_first_child() => return None,
        // In the other languages, `f(x)` may call the function that the variable `f` holds.
        ("call_expression" | "method_invocation", _) if !name.is_name() && is_callee(name) => return None,
        _ => Role::Read,
    })
}

fn is_callee(node: Node) -> bool {
    node.field() == "function" || (node.syntax.language() == Language::Kotlin && node.is_first_child())
}

fn class_of_field(name: Node<'_>) -> Option<&str> {
    let is_part_of_declaration = |node: &Node| {
        node.is_type_body()
            || matches!(
                node.kind(),
                "variable_declarator"
                    | "field_declaration"
                    | "enum_body_declarations"
                    | "variable_declaration"
                    | "property_declaration"
                    | "val_definition"
                    | "var_definition"
                    | "class_parameter"
                    | "class_parameters"
                    | "primary_constructor"
                    | "companion_object"
                    | "formal_parameter"
                    | "formal_parameters"
            )
    };
    name.ancestors().find(|node| !is_part_of_declaration(node))?.declared_type()
}

#[cfg(test)]
mod tests {
    use super::Language::{Groovy, Java, Kotlin, Scala};
    use super::*;

    /// `expected` has the first letter of the role of each mention of `x`.
    #[track_caller]
    fn check(language: Language, text: &str, expected: &str) {
        let syntax = Syntax::parse(text, language);
        assert!(!syntax.has_errors());
        let of_x = syntax.mentions().into_iter().filter(|mention| mention.name == "x");
        assert_eq!(
            of_x.map(|mention| format!("{:.1}", format!("{:?}", mention.role))).collect::<String>(),
            expected
        );
    }

    #[test]
    fn reads_and_writes_are_told_apart() {
        check(
            Java,
            "int x(int x) { int x; x = x.x(a > x); this.x += 1; x[0] = --x; for (A x : x) ; }",
            "PDWRRURUWR",
        );
        check(
            Kotlin,
            "fun x(x: A) { val x = x.x(x = \"$x\"); this.x += 1; x[0] = x++; x.a = x(); x = 1 }",
            "PWRRURURRW",
        );
        check(Scala, "def x(x: A) = { var x = x.x(x = x); x += 1; x = x == 1; for (x <- a) {} }", "PWRRUWRW");
        check(Groovy, "def x(x) { def x = x.x(\"$x\"); x += 1; for (x in a) { x = 1 } }", "PWRRUWW");
    }
}
