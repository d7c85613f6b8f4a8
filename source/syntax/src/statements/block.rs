//! A list of statements, between braces or indented.

use crate::Language;
use crate::tree::Node;

use super::boundaries::{is_conditional, is_loop, is_statement};

#[derive(Debug)]
pub(super) struct Block {
    pub kind: BlockKind,
    /// The position of the statement that it is part of.
    pub statement: usize,
    pub opening_line: u32,
    pub closing_line: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum BlockKind {
    Type,
    Loop,
    /// The body of a `switch`, `when` or `match`.
    Switch,
    /// A branch of an `if` or a `try` that gives a value.
    Value,
    Other,
}

impl Block {
    /// `None` for a node that is no block.
    pub fn of(node: Node, statement: usize) -> Option<Self> {
        if !is_block(node) {
            return None;
        }
        let last_line = *node.lines().end();
        let (opening_line, closing_line) = match node.child_of_kind("{") {
            Some(brace) => (brace.line(), last_line),
            None => (node.line().saturating_sub(1), last_line + 1),
        };
        Some(Self { kind: kind_of(node), statement, opening_line, closing_line })
    }
}

/// Kotlin's grammar leaves the braces of a block to the node that has it.
pub(super) fn is_block(node: Node) -> bool {
    match node.kind() {
        "block" | "constructor_body" | "switch_block" | "case_block" | "closure" => true,
        "indented_block" | "indented_cases" => true,
        _ if node.syntax.language() == Language::Kotlin => node.child_of_kind("{").is_some(),
        _ => node.is_type_body(),
    }
}

fn kind_of(block: Node) -> BlockKind {
    let owner = if block.kind() == "try_expression" { block } else { block.parent().unwrap_or(block) };
    match block.kind() {
        _ if block.is_type_body() => BlockKind::Type,
        "switch_block" | "when_expression" | "case_block" | "indented_cases" => BlockKind::Switch,
        _ if is_loop(owner) || is_passed_to_loop(block) => BlockKind::Loop,
        _ if is_conditional(owner) && !is_statement(owner) && gives_value(owner) => BlockKind::Value,
        _ => BlockKind::Other,
    }
}

/// An `else if` gives a value only if the first `if` does.
fn gives_value(conditional: Node) -> bool {
    let is_link = |node: &Node| is_conditional(*node) || node.kind() == "control_structure_body";
    !conditional.ancestors().take_while(is_link).any(is_statement)
}

/// Whether a block is the body of a lambda after `forEach` or its like.
fn is_passed_to_loop(block: Node) -> bool {
    /// As many as in `forEach((a, b) -> {`.
    const TOKENS_BETWEEN: usize = 8;
    let syntax = block.syntax;
    let before = syntax.tokens_in(0..block.span().start).iter().rev().take(TOKENS_BETWEEN + 1);
    let mut words =
        before.map(|token| &syntax.text()[token.span.clone()]).take_while(|word| !"{};".contains(word));
    words.any(|word| matches!(word, "forEach" | "foreach" | "each" | "repeat"))
}
