//! What the cases of a `switch`, a `when` or a `match` are called. A class file has only numbers for them.

use std::ops::RangeInclusive;

use crate::Syntax;
use crate::tree::Node;

/// Of more labels, only so many are named.
const MOST_LABELS: usize = 3;

/// The code that some labels share.
#[derive(Debug)]
pub struct Case {
    /// From the start of its switch to that of the first case.
    pub head: RangeInclusive<u32>,
    pub lines: RangeInclusive<u32>,
    /// Without a keyword, as in `'a', 'b'`.
    pub labels: String,
}

impl Syntax {
    /// In a source with errors, some may be missing.
    pub fn cases(&self) -> Vec<Case> {
        let mut cases = Vec::new();
        for first in self.nodes().filter(|node| is_case(*node)) {
            let Some(list) = first.parent() else { continue };
            if list.children().find(|node| is_case(*node)).is_none_or(|node| node.index != first.index) {
                continue;
            }
            let switch = if list.kind() == "when_expression" { list } else { list.parent().unwrap_or(list) };
            let mut labels = Vec::new();
            for case in list.children().filter(|node| is_case(*node)) {
                let (own, body): (Vec<_>, Vec<_>) =
                    case.named_children().filter(|node| !node.is_comment()).partition(|node| is_label(*node));
                labels.extend(own.into_iter().filter_map(Node::quotation));
                if !body.is_empty() {
                    let labels = joined(&std::mem::take(&mut labels));
                    cases.push(Case { head: switch.line()..=first.line(), lines: case.lines(), labels });
                }
            }
        }
        cases.retain(|case| !case.labels.is_empty());
        cases
    }
}

fn is_case(node: Node) -> bool {
    matches!(
        node.kind(),
        "switch_block_statement_group"
            | "switch_rule"
            | "switch_case"
            | "switch_default"
            | "when_entry"
            | "case_clause"
    )
}

fn is_label(node: Node) -> bool {
    matches!(node.kind(), "switch_label" | "when_condition") || matches!(node.field(), "pattern" | "value")
}

fn joined(labels: &[String]) -> String {
    let named = labels.iter().take(MOST_LABELS).map(|label| label.strip_prefix("case ").unwrap_or(label));
    Vec::from_iter(named.chain((labels.len() > MOST_LABELS).then_some("…"))).join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language::{self, Groovy, Java, Kotlin, Scala};

    /// `expected` has the labels of each case, and its last line.
    #[track_caller]
    fn check(language: Language, text: &str, expected: &[(&str, u32)]) {
        let cases = Syntax::parse(text, language).cases();
        assert_eq!(Vec::from_iter(cases.iter().map(|case| (&*case.labels, *case.lines.end()))), expected);
        assert!(cases.iter().all(|case| case.head == (1..=2)), "{cases:?}");
    }

    #[test]
    fn a_case_goes_by_all_the_labels_that_share_its_code() {
        let classic = "switch (c) {\ncase 'a':\ncase 'b': f();\nbreak;\ncase 'c': g(); }";
        check(Java, classic, &[("'a', 'b'", 4), ("'c'", 5)]);
        check(Groovy, classic, &[("'a', 'b'", 4), ("'c'", 5)]);
        check(Java, "switch (c) {\ncase A, B -> f();\ncase C -> g(); }", &[("A, B", 2), ("C", 3)]);
        check(Java, "switch (c) {\ncase 1: case 2: case 3: case 4: f(); }", &[("1, 2, 3, …", 2)]);
        check(Kotlin, "fun f() = when (c) {\nA, B -> 1\nC -> 2\nelse -> 3\n}", &[("A, B", 2), ("C", 3)]);
        check(Scala, "def f = c match {\ncase 1 | 2 => a }", &[("1 | 2", 2)]);
    }
}
