//! Words the outcomes of decisions as source code would, and finds the constants that code compares against.
//!
//! The words come from the bytecode and its debug tables, so they are right about which way a test went, and need
//! no source file.

mod terms;

use ducat_classfile::opcode::*;
use ducat_classfile::{Constant, Label, display};

use crate::flow::{Arm, Decision};
use crate::requirements::Outcome;
use crate::{Class, Exit, Flow};
use terms::{Binding, Term, Terms};

#[derive(Debug, Clone, PartialEq)]
pub enum Literal {
    Whole(i64),
    Real(f64),
    Letter(u16),
    Text(String),
}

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

/// Gives the text of a line of the class's source, if that is known.
type SourceLine<'s> = &'s dyn Fn(u16) -> Option<&'s str>;

/// Those of all but its static initialiser, in the order of the code. `source` may be empty.
pub fn of_class(class: &Class, source: &str) -> Vec<Condition> {
    let lines = Vec::from_iter(source.lines());
    let source_line: SourceLine = &|line| lines.get(usize::from(line).checked_sub(1)?).copied();
    let mut conditions = Vec::new();
    for (method, flow) in flows(class) {
        for decision in flow.decisions.iter().filter(|it| flow.is_own(it.at) && it.arms.len() > 1) {
            let line = flow.method.lines[decision.at];
            let operands = Terms::before(&flow, decision.at, source_line(line).unwrap_or_default());
            conditions.extend(decision.arms.iter().map(|arm| Condition {
                method,
                exits: arm.edges.iter().map(|&edge| flow.exit(edge)).collect(),
                text: outcome(&flow, decision, arm, &operands, source_line),
            }));
        }
    }
    conditions
}

/// In the order of the code, and each once.
pub fn compared_constants(class: &Class) -> Vec<Literal> {
    let mut constants = Vec::new();
    for (_, flow) in flows(class) {
        for (at, instruction) in flow.method.instructions().iter().enumerate() {
            if !instruction.is_conditional_jump() && instruction.switch().is_none() {
                continue;
            }
            let operands = Terms::before(&flow, at, "");
            let has_letters = operands.iter().any(|term| term.descriptor == b"C");
            let cases =
                instruction.switch().filter(|_| !operands[0].is_made_up).into_iter().flat_map(|it| &it.cases);
            let cases = cases.filter(|case| Some(case.1) != instruction.switch().map(|it| it.default));
            let cases = cases.map(|case| Literal::Whole(case.0.into()));
            for literal in operands.iter().flat_map(|term| term.literals.clone()).chain(cases) {
                let literal = if has_letters { literal.as_letter() } else { literal };
                constants.extend((!constants.contains(&literal)).then_some(literal));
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
    let outcome = Outcome::of(flow, decision, arm);
    let line = flow.method.lines[decision.at];
    let code_at = |line| {
        source_line(line)
            .map_or(format!("line {line}"), |it| it.trim().trim_end_matches(['{', ';', ' ']).into())
    };
    let instruction = &flow.method.instructions()[decision.at];
    if let Some(switch) = instruction.switch() {
        let cases = switch.cases.iter().filter(|case| case.1 == arm.target);
        let tests = cases.map(|case| {
            format!("{} == {}", operands[0].text, Term::whole(case.0.into()).like(&operands[0]).text)
        });
        return match outcome {
            Outcome::Default => format!("{}: default", code_at(line)),
            _ if operands[0].is_made_up => {
                format!("{}: {}", code_at(line), case_at(flow, arm.target, source_line))
            }
            _ => Vec::from_iter(tests).join(" || "),
        };
    }
    if operands.iter().any(|term| term.is_made_up) {
        return format!("{}: {}", code_at(line), outcome == Outcome::True);
    }
    let jumps_if_true = arm.edges.iter().any(|edge| edge.jumps) == (outcome == Outcome::True);
    let test = comparison(instruction.opcode, jumps_if_true, operands);
    if outcome == Outcome::True { test.text } else { test.negated().text }
}

/// The label above a case's first statement, where its value is only the compiler's number.
fn case_at(flow: &Flow, target: Label, source_line: SourceLine) -> String {
    let line = flow.method.lines[target];
    let mut above = (line.saturating_sub(3)..=line).rev().filter_map(source_line).map(str::trim);
    let label = above.find(|text| text.starts_with("case ")).and_then(|text| text.split([':', '-']).next());
    label.map_or(format!("the case at line {line}"), |label| label.trim().into())
}

/// What holds when the instruction jumps, or else when it does not.
fn comparison<'a>(opcode: u8, jumps: bool, operands: &[Term<'a>]) -> Term<'a> {
    let first = match opcode {
        IFEQ..=IFLE => IFEQ,
        IF_ICMPEQ..=IF_ICMPLE => IF_ICMPEQ,
        IF_ACMPEQ | IF_ACMPNE => IF_ACMPEQ,
        _ => IFNULL,
    };
    // Each opcode is next to its opposite.
    let operator = ["==", "!=", "<", ">=", ">", "<="][usize::from((opcode - first) ^ u8::from(!jumps))];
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

impl Literal {
    fn of(class: &Class, index: u16) -> Option<Self> {
        Some(match class.file.pool.get(index) {
            Constant::Integer(value) => Self::Whole(value.into()),
            Constant::Long(bits) => Self::Whole(bits as i64),
            Constant::Float(bits) => Self::Real(f32::from_bits(bits).to_string().parse().ok()?),
            Constant::Double(bits) => Self::Real(f64::from_bits(bits)),
            Constant::String(text) => Self::Text(display(class.file.pool.utf8(text).ok()?).into()),
            _ => return None,
        })
    }

    fn as_letter(&self) -> Self {
        match *self {
            Self::Whole(code) if let Ok(letter) = code.try_into() => Self::Letter(letter),
            _ => self.clone(),
        }
    }
}

/// As Java writes a string or a character, in ASCII.
pub fn quoted(letters: impl IntoIterator<Item = u16>, quote: char) -> String {
    let escaped = |letter: u16| match u8::try_from(letter).map(char::from) {
        Ok('\n') => "\\n".into(),
        Ok('\r') => "\\r".into(),
        Ok('\t') => "\\t".into(),
        Ok(plain) if plain == quote || plain == '\\' => format!("\\{plain}"),
        Ok(plain @ ' '..='~') => plain.to_string(),
        _ => format!("\\u{letter:04x}"),
    };
    format!("{quote}{}{quote}", String::from_iter(letters.into_iter().map(escaped)))
}
