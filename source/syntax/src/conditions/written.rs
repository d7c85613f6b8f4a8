//! The conditions that a source spells out.

use super::{Check, Condition, Finder};
use crate::expressions::Form;
use crate::tree::Node;
use crate::{Language, Operand, TokenKind};

/// How many parentheses and ternaries may be around a condition. With more, a search for each would take quadratic time.
const MAX_DEPTH: usize = 64;

impl<'s> Finder<'s> {
    pub(super) fn add_written(&mut self, node: Node<'s>) {
        let language = node.syntax.language();
        match node.form() {
            Form::Parentheses(_) | Form::Not | Form::Logical => {}
            Form::Comparison(left, operator, right) => {
                if language != Language::Groovy || is_tested(node) {
                    self.add_comparison(node, left, operator, right);
                }
            }
            Form::Other if let Some(record) = record_pattern_of(node) => {
                self.add_record_pattern(node, record);
            }
            Form::Other if (is_tested(node) || is_inlined_test(node)) && !has_tested_branches(node) => {
                self.add_with_negations(node, Check::Truth(node.operand()));
            }
            Form::Other => {}
        }
    }

    fn add_comparison(&mut self, node: Node<'s>, left: Node<'s>, operator: &'static str, right: Node<'s>) {
        let has_safe_call = left.safe_dots().next().is_some();
        // Kotlin works out whether a value that may be null equals a constant, and then tests the result.
        if has_safe_call
            && right.operand() != Operand::Null
            && is_tested(node)
            && let Some(result) = self.add_with_negations(node, Check::Result)
        {
            result.is_negated ^= operator == "!=";
        }
        let check = Check::Comparison(left.operand(), operator, right.operand());
        if let Some(comparison) = self.add_with_negations(node, check) {
            comparison.has_safe_call = has_safe_call;
        }
    }

    fn add_with_negations(&mut self, node: Node<'s>, check: Check<'s>) -> Option<&mut Condition<'s>> {
        let mut whole = node;
        let mut is_negated = node.has_negated_keyword();
        for outer in node.ancestors() {
            match outer.form() {
                Form::Parentheses(_) => {}
                Form::Not => {
                    whole = outer;
                    is_negated = !is_negated;
                }
                _ => break,
            }
        }
        if is_cut_short(whole) {
            return None;
        }
        let condition = self.add(whole, check, whole.quotation());
        condition.is_negated = is_negated;
        if let Some(callee) = tested_by_call(whole) {
            condition.anchors[1] = callee.span().start;
        }
        Some(condition)
    }

    /// Adds the test of the value of a whole expression.
    pub(super) fn add_result(&mut self, node: Node<'s>) {
        let condition = self.add(node, Check::Result, node.quotation());
        if let Some(callee) = tested_by_call(node) {
            condition.anchors[1] = callee.span().start;
        }
    }
}

fn record_pattern_of(node: Node<'_>) -> Option<Node<'_>> {
    if node.kind() == "instanceof_expression" { node.child_of_kind("record_pattern") } else { None }
}

/// Whether the code goes one way or another by the value of an expression.
fn is_tested(mut node: Node) -> bool {
    for parent in node.ancestors().take(MAX_DEPTH) {
        let is_branch = has_tested_branches(parent) && node.field() != "condition";
        match parent.form() {
            Form::Not | Form::Logical => return node.field() != "operator",
            Form::Parentheses(_) => node = parent,
            _ if is_branch => node = parent,
            _ => break,
        }
    }
    let Some(parent) = node.parent() else { return false };
    let is_first = || parent.named_children().next().is_some_and(|first| first.index == node.index);
    match parent.kind() {
        "switch_expression" => false,
        "guard" | "guard_condition" => true,
        "assert_statement" => is_first(),
        "elvis_expression" => node.field() == "value",
        "when_condition" => super::implied::subject_of(parent).is_none(),
        "while_statement" | "do_while_statement" if node.syntax.language() == Language::Kotlin => {
            node.kind() != "control_structure_body"
        }
        _ => node.field() == "condition" || tested_by_call(node).is_some(),
    }
}

/// Whether it calls a function of Kotlin's that leaves its test in the caller, even where only its value is used.
fn is_inlined_test(node: Node) -> bool {
    const NAMES: [&str; 4] = ["isNotBlank", "isNotEmpty", "isNullOrBlank", "isNullOrEmpty"];
    node.syntax.language() == Language::Kotlin
        && callee_of(node).is_some_and(|callee| NAMES.contains(&callee.text()))
        // The comparison in `a?.isNotEmpty() == true` stands for it.
        && !node.parent().is_some_and(|parent| matches!(parent.form(), Form::Comparison(..)))
}

/// In `if (a ? b : c)`, Java's compilers test `b` and `c`, and not the result.
fn has_tested_branches(node: Node) -> bool {
    node.kind() == "ternary_expression" && node.syntax.language() != Language::Groovy
}

/// The name of the function of Kotlin's that tests an expression where it is called: `check` in `check(ok)`, or
/// `takeIf` in `takeIf { ok }`.
pub(super) fn tested_by_call(node: Node<'_>) -> Option<Node<'_>> {
    let parent = node.parent()?;
    let (names, suffix): (&[_], _) = match parent.kind() {
        "value_argument" if node.is_first_child() && is_first_argument(parent) => {
            (&["check", "require", "assert"], parent.ancestors().nth(1)?)
        }
        "statements"
            if node.later_siblings().next().is_none() && parent.parent_kind() == "lambda_literal" =>
        {
            (&["takeIf", "takeUnless"], parent.ancestors().nth(2)?)
        }
        _ => return None,
    };
    let callee = callee_of(suffix.parent()?).filter(|callee| names.contains(&callee.text()))?;
    // With a `return@takeIf`, the last expression is not all that is tested.
    (!parent.descendants().any(|inner| inner.kind() == "return@")).then_some(callee)
}

pub(super) fn is_first_argument(argument: Node) -> bool {
    argument
        .parent()
        .and_then(|list| list.named_children().next())
        .is_some_and(|first| first.index == argument.index)
}

/// The name in a call of Kotlin's.
pub(super) fn callee_of(call: Node<'_>) -> Option<Node<'_>> {
    let callee = call.children().next().filter(|_| call.kind() == "call_expression")?;
    match callee.child_of_kind("navigation_suffix") {
        Some(suffix) => suffix.named_children().next(),
        None => Some(callee).filter(|callee| callee.is_name()),
    }
}

/// Whether Groovy's grammar has ended or started an expression at a closure or an argument that is part of it.
fn is_cut_short(node: Node) -> bool {
    let syntax = node.syntax;
    if syntax.language() != Language::Groovy {
        return false;
    }
    let next = syntax.tokens_in(node.span().end..syntax.text().len()).first();
    let goes_on = next.filter(|next| next.line == *node.lines().end()).is_some_and(|next| {
        !matches!(next.kind, TokenKind::Symbol | TokenKind::Comment)
            || &syntax.text()[next.span.clone()] == "{"
    });
    goes_on || node.text().starts_with('{')
}
