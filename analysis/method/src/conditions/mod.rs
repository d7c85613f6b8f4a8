//! Words the outcomes of decisions as source code would, and finds the constants that code compares against.
//!
//! The words are the source's where the class has an [alignment](crate::alignment). Else they come from the bytecode and
//! its debug tables, so they are right about which way a test went even without a source.

mod jumps;
mod literals;
mod operands;
mod terms;
mod values;

use ducat_classfile::Label;
use ducat_classfile::opcode::*;
use ducat_data::Exit;
pub use jumps::{Jump, Reading, jumps_of, negation_of};
pub use literals::{Literal, quoted};
use operands::tested_terms;
use terms::{Binding, Term};
pub use values::Value;

use crate::alignment::Test;
use crate::flow::{Arm, Decision};
use crate::items::{Outcome, Turn};
use crate::{Class, Flow};

/// One outcome of a decision.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Condition {
    /// The method's position in the class file.
    pub method: usize,
    /// It holds when the method leaves a block in any of these ways.
    pub exits: Vec<Exit>,
    /// As in `count < max` or `!(count < max)`.
    pub text: String,
}

/// A value that a decision tests.
pub(crate) struct TestedOperand<'a> {
    /// `None` if the source does not show it.
    pub text: Option<String>,
    /// That of its type, or empty.
    pub descriptor: &'a [u8],
    pub is_constant: bool,
}

/// The one or two values that a jump or a switch tests.
pub(crate) fn tested_operands<'a>(flow: &Flow<'a>, decision: Label) -> Vec<TestedOperand<'a>> {
    let operands = tested_terms(flow, decision, "").into_iter().map(|term| TestedOperand {
        is_constant: term.is_literal || term.text == "null",
        descriptor: term.descriptor,
        text: (!term.is_made_up).then_some(term.text),
    });
    operands.collect()
}

/// Gives the text of a line of the class's source, if that is known.
type SourceLine<'s> = &'s dyn Fn(u16) -> Option<&'s str>;

/// The conditions of all methods but the static initialiser, in the order of the code. `source` may be empty.
pub fn of_class(class: &Class, source: &str) -> Vec<Condition> {
    let lines: Vec<_> = source.lines().collect();
    let source_line: SourceLine = &|line| lines.get(usize::from(line).checked_sub(1)?).copied();
    let mut conditions = Vec::new();
    for (method, flow) in flows(class) {
        for decision in flow.branching_decisions() {
            let line = flow.method.lines[decision.at];
            let operands = tested_terms(&flow, decision.at, source_line(line).unwrap_or_default());
            conditions.extend(decision.arms.iter().map(|arm| Condition {
                method,
                exits: arm.edges.iter().map(|&edge| flow.exit(edge)).collect(),
                text: outcome(&flow, decision, arm, &operands, source_line),
            }));
        }
    }
    conditions
}

/// The constants that the tests of a class compare with, in the order of the code, and each once.
pub fn compared_constants(class: &Class) -> Vec<Literal> {
    let mut constants = Vec::new();
    for (_, flow) in flows(class) {
        for (at, instruction) in flow.method.instructions().iter().enumerate() {
            if !instruction.is_decision() {
                continue;
            }
            let operands = tested_terms(&flow, at, "");
            let has_letters = operands.iter().any(|term| term.descriptor == b"C");
            let mut literals: Vec<_> = operands.iter().flat_map(|term| term.literals.clone()).collect();
            if let Some(switch) = instruction.switch()
                && !operands[0].is_made_up
            {
                let cases = switch.cases.iter().filter(|&&(_, target)| target != switch.default);
                literals.extend(cases.map(|&(key, _)| Literal::Whole(key.into())));
            }
            for literal in literals {
                let literal = if has_letters { literal.as_letter() } else { literal };
                if !constants.contains(&literal) {
                    constants.push(literal);
                }
            }
        }
    }
    constants
}

fn flows<'a>(class: &'a Class<'a>) -> impl Iterator<Item = (usize, Flow<'a>)> {
    let methods = class.written_methods().filter(|(_, member)| member.name != b"<clinit>");
    methods.filter_map(|(index, member)| Some((index, Flow::of(class, member).ok()?)))
}

fn outcome(
    flow: &Flow,
    decision: &Decision,
    arm: &Arm,
    operands: &[Term],
    source_line: SourceLine,
) -> String {
    let turn = Turn::of(flow, decision, arm);
    let alignment = &flow.method.class.alignment;
    let outcome = alignment.best_outcome(flow.method.index, turn);
    if let Some(text) = alignment.test(flow.method.index, turn).and_then(Test::text) {
        return if outcome == Outcome::True { text.into() } else { negated(text) };
    }
    let line = flow.method.lines[decision.at];
    let code_at = |line| {
        source_line(line)
            .map_or(format!("line {line}"), |text| text.trim().trim_end_matches(['{', ';', ' ']).into())
    };
    let instruction = &flow.method.instructions()[decision.at];
    if let Some(switch) = instruction.switch() {
        let cases = switch.cases.iter().filter(|&&(_, target)| target == arm.target);
        let tests = cases.map(|&(key, _)| {
            format!("{} == {}", operands[0].text, Term::whole(key.into()).like(&operands[0]).text)
        });
        return match outcome {
            Outcome::Default => format!("{}: default", code_at(line)),
            _ if operands[0].is_made_up => {
                format!("{}: {}", code_at(line), case_at(flow, arm.target, source_line))
            }
            _ => tests.collect::<Vec<_>>().join(" || "),
        };
    }
    if operands.iter().any(|term| term.is_made_up) {
        return format!("{}: {}", code_at(line), outcome == Outcome::True);
    }
    let jumps_if_true = arm.jumps_at(decision.at) == (outcome == Outcome::True);
    let test =
        comparison(if jumps_if_true { instruction.opcode } else { opposite(instruction.opcode) }, operands);
    if outcome == Outcome::True { test.text } else { test.negated().text }
}

/// The opposite of a condition of the source.
fn negated(text: &str) -> String {
    let mut depth = 0;
    let between_operands = text.match_indices(|letter| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        depth <= 0 && " <>=&|^".contains(letter)
    });
    let places: Vec<_> = between_operands.map(|(at, _)| at).collect();
    let operator = places.first().zip(places.last()).map(|(&first, &last)| first..last + 1);
    let with = |opposite| {
        operator.iter().map(|at| [&text[..at.start], opposite, &text[at.end..]].concat()).collect()
    };
    match text.strip_prefix('!') {
        _ if let Some(at) = &operator => match &text[at.clone()] {
            " == " => with(" != "),
            " != " => with(" == "),
            _ => format!("!({text})"),
        },
        Some(plain) => plain.into(),
        None => format!("!{text}"),
    }
}

/// The label above a case's first statement, where its value is only the compiler's number.
fn case_at(flow: &Flow, target: Label, source_line: SourceLine) -> String {
    let line = flow.method.lines[target];
    let mut above = (line.saturating_sub(3)..=line).rev().filter_map(source_line).map(str::trim);
    let label = above.find(|text| text.starts_with("case ")).and_then(|text| text.split([':', '-']).next());
    label.map_or(format!("the case at line {line}"), |label| label.trim().into())
}

/// What holds when a conditional jump is taken.
fn comparison<'a>(opcode: u8, operands: &[Term<'a>]) -> Term<'a> {
    let first = match opcode {
        IFEQ..=IFLE => IFEQ,
        IF_ICMPEQ..=IF_ICMPLE => IF_ICMPEQ,
        IF_ACMPEQ | IF_ACMPNE => IF_ACMPEQ,
        _ => IFNULL,
    };

    let operator = ["==", "!=", "<", ">=", ">", "<="][usize::from(opcode - first)];
    let other = match operands {
        [_, other] => other.clone(),
        [flag] if flag.descriptor == b"Z" => {
            return if operator == "!=" { flag.clone() } else { flag.negated() };
        }
        _ if first == IFNULL => Term::word("null"),
        _ => Term::whole(0),
    };
    Term::binary(&operands[0].like(&other), operator, Binding::Comparison, &other.like(&operands[0]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::check;

    #[test]
    fn outcomes_are_worded_as_the_source_has_them() {
        check("Conditions", |fixture| {
            let line_of = |condition: &Condition| {
                let analysed =
                    fixture.methods.iter().find(|method| method.index == condition.method).unwrap();
                let method = &analysed.flow.method;
                method.lines[method.instruction_at(condition.exits[0].from).unwrap()]
            };
            let conditions = of_class(fixture.class, fixture.source).into_iter();
            conditions.map(|condition| (line_of(&condition), condition.text)).collect()
        });
    }
}
