//! The conditions that a source does not spell out: those of loops over elements, of cases, and of Kotlin's operators
//! and functions for `null`.

use super::written::{callee_of, is_first_argument, tested_by_call};
use super::{Check, Finder};
use crate::expressions::Form;
use crate::tree::Node;
use crate::{Language, Operand};

impl<'s> Finder<'s> {
    pub(super) fn add_implied(&mut self, node: Node<'s>) -> Option<()> {
        let is_kotlin = node.syntax.language() == Language::Kotlin;
        match node.kind() {
            "enhanced_for_statement" => self.add_loop(node.child("name")?),
            "for_in_statement" => self.add_loop(node.child("variable")?),
            "for_statement" if is_kotlin => self.add_loop(node.named_children().next()?),
            "case_clause" => self.add_scala_case(node)?,
            "switch_case" => self.add_groovy_case(node)?,
            _ if !is_kotlin => {}
            "elvis_expression" => self.add_null_test(node.children().next()?),
            "navigation_suffix" if node.child_of_kind("?.").is_some() => {
                self.add_null_test(node.parent()?.children().next()?);
            }
            "as_expression" if node.child_of_kind("as?").is_some() => self.add_safe_cast(node)?,
            "when_condition" => self.add_when_condition(node)?,
            "call_expression" if callee_of(node)?.text() == "repeat" => self.add_loop(callee_of(node)?),
            "value_argument" if is_first_argument(node) => {
                let callee = callee_of(node.ancestors().nth(2)?)?;
                if matches!(callee.text(), "checkNotNull" | "requireNotNull") {
                    self.add_null_test(node.parts().map(|[value]| value)?);
                }
            }
            _ => {}
        }
        Some(())
    }

    /// Adds the test that `check` or its like makes of a value which other conditions decide.
    pub(super) fn add_test_by_call(&mut self, node: Node<'s>) {
        let is_plain =
            matches!(node.without_parentheses().form(), Form::Other) && !node.has_negated_keyword();
        if node.syntax.language() == Language::Kotlin && tested_by_call(node).is_some() && !is_plain {
            self.add_result(node);
        }
    }

    fn add_loop(&mut self, variable: Node<'s>) {
        let name = variable.text().split([':', ' ']).next().unwrap_or_default();
        self.add(variable, Check::Loop(name), None);
    }

    fn add_null_test(&mut self, value: Node<'s>) {
        let text = value.quotation_as_operand().map(|text| text + " != null");
        let condition = self.add(value, Check::Comparison(value.operand(), "!=", Operand::Null), text);
        condition.has_safe_call = value.safe_dots().next().is_some();
        condition.is_implied_null_test = true;
    }

    fn add_safe_cast(&mut self, cast: Node<'s>) -> Option<()> {
        let [value, _, written_type] = cast.parts()?;
        let text = spell_out(Some(value), "is ", written_type);
        self.add(cast, Check::Truth(Operand::TypeTest(cast.tested_type()?)), text);
        Some(())
    }

    fn add_when_condition(&mut self, condition: Node<'s>) -> Option<()> {
        let subject = subject_of(condition)?;
        let [test] = condition.parts()?;
        if matches!(test.kind(), "type_test" | "range_test") {
            let text = spell_out(Some(subject), "", test);
            self.add(test, Check::Truth(test.operand()), text).is_negated = test.has_negated_keyword();
        } else {
            let text = spell_out(Some(subject), "== ", test);
            self.add(test, Check::Comparison(Operand::Other, "==", test.operand()), text);
        }
        Some(())
    }

    fn add_groovy_case(&mut self, case: Node<'s>) -> Option<()> {
        let value = case.child("value")?;
        let subject = case.ancestors().nth(1)?.child("value");
        self.add(value, Check::Truth(Operand::Membership), spell_out(subject, "in ", value));
        Some(())
    }

    /// Adds the test of a case's type or constant.
    fn add_scala_case(&mut self, case: Node<'s>) -> Option<()> {
        let pattern = case.child("pattern")?;
        let subject = case.ancestors().nth(1).filter(|outer| outer.kind() == "match_expression");
        let subject = subject.and_then(|outer| outer.child("value"));
        if matches!(pattern.kind(), "typed_pattern" | "case_class_pattern") {
            let written_type = pattern.child("type")?.quotation();
            let text = subject.and_then(|subject| subject.quotation_as_operand()).zip(written_type);
            let text = text.map(|(subject, written_type)| format!("{subject}.isInstanceOf[{written_type}]"));
            self.add(pattern, Check::Truth(Operand::TypeTest(pattern.tested_type()?)), text);
            return Some(());
        }
        let constant = pattern.operand();
        let binds = matches!(constant, Operand::Name(name) if !name.starts_with(char::is_uppercase));
        if !binds && constant != Operand::Other {
            self.add(
                pattern,
                Check::Comparison(Operand::Other, "==", constant),
                spell_out(subject, "== ", pattern),
            );
        }
        Some(())
    }
}

/// The value or the variable that the `when` of a condition is about.
pub(super) fn subject_of(condition: Node<'_>) -> Option<Node<'_>> {
    let subject = condition.ancestors().nth(1)?.child_of_kind("when_subject")?;
    match subject.child_of_kind("variable_declaration") {
        Some(declaration) => declaration.children().next(),
        None => subject.named_children().last(),
    }
}

fn spell_out(subject: Option<Node>, operator: &str, test: Node) -> Option<String> {
    Some(format!("{} {operator}{}", subject?.quotation_as_operand()?, test.quotation_as_operand()?))
}
