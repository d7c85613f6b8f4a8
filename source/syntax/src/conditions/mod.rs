//! The conditions of a source: all that a compiler may turn into one jump.
//!
//! `!done && (a < b || c)` has the three conditions `!done`, `a < b` and `c`. A condition includes the `!` before it.
//! Some are not spelled out, such as `name != null` in `name ?: ""`. A compiler need not make a jump of each.

mod implied;
mod quotation;
mod record_patterns;
mod written;

use crate::lambdas::Lambdas;
use crate::statements::is_loop;
use crate::tree::Node;
use crate::{Lambda, Operand, Syntax};

#[derive(Debug, Clone)]
pub struct Condition<'s> {
    pub check: Check<'s>,
    /// Whether the condition is true when its check fails.
    pub is_negated: bool,
    /// On one line and without comments. `None` if it cannot be put so.
    pub text: Option<String>,
    /// Whether its first operand has a `?.` of Kotlin's, whose `null` may go around its jump.
    pub has_safe_call: bool,
    /// Whether it is a test for `null` that the source only implies. Its text then ends in ` != null`.
    pub is_implied_null_test: bool,
    /// Whether an `if` is nearer around it than any loop, so that it is not a loop's own test.
    pub is_in_if: bool,
    /// A byte of each statement whose lines its jump may have.
    pub anchors: [usize; 2],
    pub lambda: Option<Lambda>,
    /// The byte after it.
    end: usize,
}

/// What decides a condition.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Check<'s> {
    /// That a value is true.
    Truth(Operand<'s>),
    /// Its operator is one of Java's six.
    Comparison(Operand<'s>, &'static str, Operand<'s>),
    /// That the result of earlier conditions is true, as in `check(a && b)`.
    Result,
    /// That a loop over elements or numbers goes on. It has the name of the loop's variable.
    Loop(&'s str),
}

impl Syntax {
    /// In the order in which they are decided. The caller must distrust those in a statement with errors.
    pub fn conditions(&self) -> Vec<Condition<'_>> {
        let mut finder = Finder { lambdas: Lambdas::of(self), found: Vec::new() };
        for node in self.nodes().filter(|node| node.is_named()) {
            finder.add_test_by_call(node);
            finder.add_written(node);
            finder.add_implied(node);
        }
        // Of those that end together, the inner ones were found last.
        finder.found.reverse();
        finder.found.sort_by_key(|condition| condition.end);
        finder.found
    }
}

struct Finder<'s> {
    lambdas: Lambdas<'s>,
    found: Vec<Condition<'s>>,
}

impl<'s> Finder<'s> {
    /// Adds a condition that stands at a node.
    fn add(&mut self, node: Node<'s>, check: Check<'s>, text: Option<String>) -> &mut Condition<'s> {
        let is_if = |node: Node| matches!(node.kind(), "if_statement" | "if_expression");
        let mut around = std::iter::successors(Some(node), |node| node.parent());
        self.found.push_mut(Condition {
            is_in_if: around.find(|&node| is_if(node) || is_loop(node)).is_some_and(is_if),
            check,
            is_negated: false,
            text,
            has_safe_call: false,
            is_implied_null_test: false,
            anchors: [node.span().start; 2],
            lambda: self.lambdas.around(node),
            end: node.span().end,
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::Language::{self, Groovy, Java, Kotlin, Scala};
    use crate::Syntax;

    /// `expected` has the texts between bars, with a `~` before each negated one.
    #[track_caller]
    fn check(language: Language, text: &str, expected: &str) {
        let syntax = Syntax::parse(text, language);
        assert!(!syntax.has_errors());
        let told = syntax.conditions().into_iter().map(|condition| {
            format!("{}{}", if condition.is_negated { "~" } else { "" }, condition.text.unwrap_or("?".into()))
        });
        assert_eq!(told.collect::<Vec<_>>().join(" | "), expected);
    }

    #[test]
    fn a_condition_has_its_negation_but_no_and_or_or() {
        check(
            Java,
            "if (!a && (b /* c */ <\n d || !(e instanceof F g))) ;",
            "~!a | b < d | ~!(e instanceof F g)",
        );
        check(Java, "x = !(a && !!b) ? c > 0 : d; for (A e : f) assert g : h;", "a | !!b | c > 0 | ? | g");
        check(Scala, "def f = { while (!a && (b eq c)) {}; if d then 1 else 2 }", "~!a | b eq c | d");
    }

    #[test]
    fn each_test_of_a_record_pattern_has_the_part_that_it_decides() {
        check(
            Java,
            "x = !(o instanceof Pair(Box(final a.Tube t), var n, int m, _));",
            "o instanceof Pair | o instanceof Pair(Box _, _, _, _) | o instanceof Pair(Box(final a.Tube t), _, _, _)",
        );
    }

    #[test]
    fn kotlin_implies_conditions() {
        check(Kotlin, "val x = a?.b ?: c", "a != null | a?.b != null");
        check(Kotlin, "val x = when (a) { is B, !in c -> 1; 2 -> 2 }", "a is B | ~a !in c | a == 2");
        check(Kotlin, "fun f() { check(a); require(b && !c) { d } }", "a | b | ~!c | b && !c");
        check(Kotlin, "val x = requireNotNull(a as? B).takeIf { it.c }", "a is B | (a as? B) != null | it.c");
    }

    #[test]
    fn what_groovys_grammar_cuts_short_is_no_condition() {
        check(Groovy, "return a && b.any { it }", "a");
        check(Groovy, "if (!a || b) c = d ?: e", "~!a | b | d");
    }

    #[test]
    fn statements_are_not_put_on_one_line() {
        check(Kotlin, "val x = if (a.any {\n b()\n c\n}) 1 else 2", "?");
    }
}
