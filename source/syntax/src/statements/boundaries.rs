//! Tells which nodes start a statement.

use crate::tree::Node;

use super::block::is_block;

pub(crate) fn is_loop(node: Node) -> bool {
    matches!(
        node.kind(),
        "for_statement"
            | "enhanced_for_statement"
            | "for_in_statement"
            | "for_expression"
            | "while_statement"
            | "while_expression"
            | "do_statement"
            | "do_while_statement"
            | "do_while_expression"
    )
}

/// Whether it is an `if`, a `try` or a handler.
pub(super) fn is_conditional(node: Node) -> bool {
    matches!(
        node.kind(),
        "if_statement"
            | "if_expression"
            | "try_statement"
            | "try_with_resources_statement"
            | "try_expression"
            | "catch_clause"
            | "catch_block"
            | "finally_clause"
            | "finally_block"
    )
}

/// Whether a node stands in a list of statements or members.
pub(super) fn is_statement(node: Node) -> bool {
    let Some(parent) = node.parent() else { return false };
    node.is_named()
        && !node.is_comment()
        && match parent.kind() {
            "program" | "source_file" | "compilation_unit" | "statements" | "import_list" => true,
            "enum_body_declarations" => true,
            "switch_block_statement_group" => node.kind() != "switch_label",
            "switch_case" | "switch_default" => node.field() != "value",
            "case_clause" => node.field() == "body",
            "when_expression" => node.kind() == "when_entry",
            "closure" => node.kind() != "closure_parameters",
            "block" | "constructor_body" | "switch_block" | "case_block" => true,
            "indented_block" | "indented_cases" => true,
            _ => parent.is_type_body(),
        }
}

/// Whether a node is a part of an `if`, a loop or a `try` that stands for itself beside the head, provided that the
/// whole is a statement. So is `b()` in `if (a) b();`, and each `else` and `catch`.
pub(super) fn is_clause(node: Node) -> bool {
    if !node.parent().is_some_and(|parent| is_conditional(parent) || is_loop(parent)) {
        return false;
    }
    let is_body = node.kind() == "control_structure_body"
        || (node.is_named() && matches!(node.field(), "body" | "consequence" | "alternative"));
    let is_handler = node.kind().starts_with("catch_") || node.kind().starts_with("finally_");
    (is_body && !is_block(node))
        || matches!(node.kind(), "else" | "do")
        || (is_handler && is_conditional(node))
}
