//! Says when each conditional jump is taken, in terms that can be held against a source.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use super::values::{Producers, Value};
use crate::flow::Decision;
use crate::items::Outcome;
use crate::{Flow, Language};

/// In the order of the opcodes.
const OPERATORS: [&str; 6] = ["==", "!=", "<", ">=", ">", "<="];

/// A decision with two outcomes, with all its copies.
#[derive(Debug)]
pub struct Jump {
    pub at: Label,
    pub line: u16,
    pub is_forward: bool,
    /// Each is right. `a.equals(b)` may be written as a call, or as a comparison.
    pub readings: Vec<Reading>,
    pub copies: Vec<CopyOfJump>,
}

#[derive(Debug)]
pub struct CopyOfJump {
    /// That of its decision.
    pub offset: u16,
    /// Whether the bytecode alone suggests that to jump means true.
    pub seems_true: bool,
}

/// When a jump is taken.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reading {
    /// If a value has this truth.
    Truth(Value, bool),
    /// If this holds. The operator is one of Java's six.
    Comparison(Value, &'static str, Value),
}

/// The operator that holds where another does not.
pub fn negation_of(operator: &str) -> &'static str {
    OPERATORS.iter().position(|&known| known == operator).map_or("", |position| OPERATORS[position ^ 1])
}

/// The jumps of a method's own source, in code order.
pub fn jumps_of(flow: &Flow) -> Vec<Jump> {
    let mut jumps = Vec::<Jump>::new();
    // For each of those, which of its two arms it takes.
    let mut arms = Vec::new();
    for decision in flow.branching_decisions().filter(|decision| decision.arms.len() == 2) {
        let original = flow.first_copy(decision.at);
        if original == decision.at
            && let Some((jump, arm)) = jump_of(flow, decision)
        {
            jumps.push(jump);
            arms.push(arm);
        }
        if let Ok(position) = jumps.binary_search_by_key(&original, |jump| jump.at) {
            let seems_true = Outcome::of(flow, decision, &decision.arms[arms[position]]) == Outcome::True;
            jumps[position].copies.push(CopyOfJump { offset: flow.method.offset(decision.at), seems_true });
        }
    }
    jumps
}

/// The jump, and the position of the arm that it takes. Of several that an idiom has merged, the last decides.
fn jump_of(flow: &Flow, decision: &Decision) -> Option<(Jump, usize)> {
    let instructions = flow.method.instructions();
    if !instructions[decision.at].is_conditional_jump() {
        return None;
    }
    let edges =
        decision.arms.iter().enumerate().flat_map(|(arm, way)| way.edges.iter().map(move |edge| (edge, arm)));
    let taken = edges.filter(|(edge, _)| edge.jumps && instructions[edge.from].is_conditional_jump());
    let (edge, arm) = taken.max_by_key(|(edge, _)| edge.from)?;
    let jump = Jump {
        at: decision.at,
        line: flow.method.lines[decision.at],
        is_forward: edge.to > edge.from,
        readings: readings(&Producers::of_block(flow, edge.from), edge.from),
        copies: Vec::new(),
    };
    Some((jump, arm))
}

fn readings(producers: &Producers, jump: Label) -> Vec<Reading> {
    let operand = |position| producers.operand(jump, position);
    let compared = |first: u8, opcode: u8| {
        let operator = OPERATORS[usize::from(opcode - first)];
        vec![Reading::Comparison(producers.value(operand(0)), operator, producers.value(operand(1)))]
    };
    match producers.opcode(jump) {
        opcode @ IFEQ..=IFLE => against_zero(producers, operand(0), OPERATORS[usize::from(opcode - IFEQ)]),
        opcode @ IF_ICMPEQ..=IF_ICMPLE => compared(IF_ICMPEQ, opcode),
        opcode @ (IF_ACMPEQ | IF_ACMPNE) => compared(IF_ACMPEQ, opcode),
        IFNULL => vec![Reading::Comparison(producers.value(operand(0)), "==", Value::Null)],
        _ => vec![Reading::Comparison(producers.value(operand(0)), "!=", Value::Null)],
    }
}

/// The readings of a jump that is taken if the result of `producer` stands in this relation to 0.
fn against_zero(producers: &Producers, producer: Option<Label>, operator: &'static str) -> Vec<Reading> {
    let value = producers.value(producer);
    let truth = match operator {
        "==" => Some(false),
        "!=" => Some(true),
        _ => None,
    };
    let mut readings = Vec::from_iter(truth.map(|truth| Reading::Truth(value.clone(), truth)));
    let Some(at) = producer else {
        if value != Value::Merged {
            readings.push(Reading::Comparison(value, operator, Value::Number(0)));
        }
        return readings;
    };
    let side = |position| producers.value(producers.operand(at, position));
    let compared = |operator| Reading::Comparison(side(0), operator, side(1));
    let is_java = producers.language() == Language::Java;
    let name = if let Value::Name(name) = &value { name.as_str() } else { "" };
    match (producers.opcode(at), truth) {
        (LCMP..=DCMPG, _) => return vec![compared(operator)],
        // Kotlin negates a value so, be it written with `!` or in an inlined function.
        (IXOR, Some(truth)) if !is_java && side(1) == Value::Number(1) => {
            let mut inner = against_zero(producers, producers.operand(at, 0), negation_of(operator));
            inner.retain(|reading| !matches!(reading, Reading::Truth(Value::Merged | Value::Unknown, _)));
            inner.push(Reading::Truth(Value::Merged, truth));
            return inner;
        }
        (_, Some(truth)) if !is_java && let Some(relation) = relation_of(name) => {
            readings.push(compared(if truth { relation } else { negation_of(relation) }));
        }
        (_, Some(truth)) if name == "isNotCase" => {
            return vec![Reading::Truth(Value::Name("isCase".into()), !truth)];
        }
        _ if !is_java && matches!(name.split('-').next(), Some("compareTo" | "compare")) => {
            readings.push(compared(operator));
        }
        _ => {}
    }
    if !producers.is_boolean(at) {
        readings.push(Reading::Comparison(value, operator, Value::Number(0)));
    }
    readings
}

/// The operator for which a compiler calls a method.
fn relation_of(method: &str) -> Option<&'static str> {
    Some(match method {
        "equals" | "areEqual" | "equals-impl0" | "compareEqual" | "compareIdentical" => "==",
        "compareNotEqual" | "compareNotIdentical" => "!=",
        "compareLessThan" | "$less" => "<",
        "compareLessThanEqual" | "$less$eq" => "<=",
        "compareGreaterThan" | "$greater" => ">",
        "compareGreaterThanEqual" | "$greater$eq" => ">=",
        _ => return None,
    })
}
