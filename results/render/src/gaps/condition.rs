//! The lines that a reader needs to understand the condition of a branch.

use ducat_coverage::ClassReport;
use ducat_method::Flow;
use ducat_method::flow::DecisionIndex;
use ducat_method::items::{Position, Turn};

use super::steps::subject_of;
use crate::source::SourceText;

/// More assignments to one variable would bury the condition.
const MOST_ASSIGNMENTS: usize = 2;

/// Those of its operands, and of the assignments that they can see.
pub(super) fn lines_of_operands(class: &ClassReport, flow: &Flow, turn: Turn) -> Vec<u16> {
    let method = &flow.method;
    let is_operand =
        |decision: DecisionIndex| method.offset(flow.decisions[decision].at) == turn.decision.offset;
    let mut lines = Vec::new();
    for read in flow.uses.iter().filter(|read| read.decision.is_some_and(is_operand)) {
        let at = Position { line: method.lines[read.at], offset: method.offset(read.at) };
        lines.push(class.alignment().written(method.index, at).line);
        let writes = Vec::from_iter(read.reaching.iter().filter_map(|&write| flow.definitions[write].at));
        if writes.len() <= MOST_ASSIGNMENTS {
            lines.extend(writes.into_iter().filter(|&at| flow.is_own(at)).map(|at| method.lines[at]));
        }
    }
    lines
}

/// That of the `when (a)` whose arm on some line only has the rest of `condition`.
pub(super) fn line_of_subject(
    source: &SourceText,
    condition: &str,
    line: u16,
    first_line: u16,
) -> Option<u16> {
    let code_on = |line: u16| source.code_on(line.into()).map_or("", |span| &source.text[span]);
    let head = format!("when({})", subject_of(condition).filter(|_| !code_on(line).contains(condition))?);
    (first_line..line).rev().find(|&above| code_on(above).replace(' ', "").contains(&head))
}

#[cfg(test)]
mod tests {
    use ducat_syntax::Language;

    use super::*;

    #[test]
    fn an_arm_of_a_when_needs_the_line_of_its_subject() {
        let text =
            "fun f(a: Any) = when (a) {\n is B -> when (a.c) { else -> 1 }\n is C -> if (a.isD) 2 else 3\n}";
        let source = SourceText::new(text, Language::Kotlin);
        assert_eq!(line_of_subject(&source, "a is C", 3, 1), Some(1));
        assert_eq!(line_of_subject(&source, "a.isD", 3, 1), None);
    }
}
