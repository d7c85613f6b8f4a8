//! Gives each node of a tree to a statement, in one pass from the root.
//!
//! A node belongs to the statement of its parent, unless it starts one. Where the grammar has failed, statements grow:
//! an error makes one of itself and its two neighbours.

use super::block::{Block, BlockKind, is_block};
use super::boundaries::{is_clause, is_statement};
use super::{Statement, Statements};
use crate::tree::Node;
use crate::{Language, Syntax, TokenKind};

pub(super) fn split(syntax: &Syntax) -> Statements {
    let mut splitter = Splitter { result: Statements::default(), placements: Vec::new() };
    splitter.result.statements.push(Statement::default());
    for node in syntax.nodes() {
        splitter.place(node);
    }
    splitter.add_tokens(syntax);
    splitter.result
}

struct Splitter {
    result: Statements,
    /// By the index of a node.
    placements: Vec<Placement>,
}

/// Where a node stands. Statements and blocks go by their positions.
#[derive(Clone, Copy, Default)]
struct Placement {
    statement: usize,
    starts_statement: bool,
    /// The innermost block around its children, and the innermost that is a switch.
    block: Option<usize>,
    switch: Option<usize>,
    is_in_error: bool,
    /// The index of its latest child that is a statement.
    last_statement: Option<usize>,
}

impl Splitter {
    fn place(&mut self, node: Node) {
        let outer = node.parent().map_or_else(Placement::default, |parent| self.placements[parent.index]);
        let mut placement = Placement {
            starts_statement: is_statement(node) || (outer.starts_statement && is_clause(node)),
            is_in_error: outer.is_in_error || node.is_error(),
            last_statement: None,
            ..outer
        };
        if placement.starts_statement {
            let previous = outer.last_statement.map(|index| node.syntax.node(index));
            placement.statement = match previous.filter(|&previous| goes_on(previous, node)) {
                Some(previous) => self.placements[previous.index].statement,
                None => self.add_statement(node, outer),
            };
            if let Some(parent) = node.parent().filter(|_| is_statement(node)) {
                self.placements[parent.index].last_statement = Some(node.index);
            }
        }
        // Kotlin has a node around each branch, also around the `if` of an `else if`.
        let is_wrapped = node.parent_kind() == "control_structure_body" && node.is_first_child();
        placement.starts_statement |= is_wrapped && outer.starts_statement;
        self.result.statements[placement.statement].has_errors |= placement.is_in_error;
        if let Some(block) = Block::of(node, placement.statement) {
            placement.block = Some(self.result.blocks.len());
            if block.kind == BlockKind::Switch {
                placement.switch = placement.block;
            }
            self.result.blocks.push(block);
        }
        self.placements.push(placement);
    }

    fn add_statement(&mut self, node: Node, outer: Placement) -> usize {
        let is_in_value = outer.block.is_some_and(|block| self.result.blocks[block].kind == BlockKind::Value);
        let arm_of = match node.kind() {
            "yield_statement" | "switch_rule" | "switch_block_statement_group" => outer.switch,
            "switch_case" | "switch_default" | "when_entry" | "case_clause" => outer.switch,
            _ if is_in_value => outer.block,
            _ => None,
        };
        self.result.statements.push(Statement { arm_of, ..Statement::default() });
        self.result.statements.len() - 1
    }

    fn add_tokens(&mut self, syntax: &Syntax) {
        for token in syntax.tokens().iter().filter(|token| token.kind != TokenKind::Comment) {
            let text = &syntax.text()[token.span.clone()];
            let node = syntax.node(token.node);
            let is_brace = matches!(text, "{" | "}") && node.parent().is_some_and(is_block);
            let is_separator = text == ";" && node.is_named();
            if is_brace || is_separator {
                continue;
            }
            let position = self.placements[token.node].statement;
            self.result.starts.push((token.span.start, position));
            let statement = &mut self.result.statements[position];
            statement.lines.extend((token.line..).take(text.split('\n').count()));
            statement.jumps |= token.kind == TokenKind::Keyword
                && matches!(text.trim_end_matches('@'), "return" | "throw" | "break" | "continue");
        }
    }
}

/// Whether two statements of the tree may be one of the source. Groovy's grammar ends one before each closure that is
/// passed without parentheses, and in `println total`.
fn goes_on(previous: Node, next: Node) -> bool {
    let between = next.syntax.text().get(previous.span().end..next.span().start).unwrap_or_default();
    let is_unseparated = !between.contains([';', '\n']) && !previous.text().ends_with([';', '\n']);
    previous.is_error() || next.is_error() || (next.syntax.language() == Language::Groovy && is_unseparated)
}
