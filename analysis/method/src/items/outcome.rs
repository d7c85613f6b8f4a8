//! Says which way a decision went, as far as its bytecode tells.
//!
//! Bytecode does not record whether a jump stands for true or for false, but compilers are regular. A
//! forward jump skips what the test guards, so it means false, unless it skips the rest of the condition.
//! A backward jump repeats a loop whose test is at its end, so it means true.

use ducat_classfile::opcode::*;
use ducat_classfile::{Constant, Label};

use super::analysed::AnalysedMethod;
use super::model::{EnumSizes, Outcome, Position, Route, Turn};
use crate::flow::{Arm, Decision};
use crate::idioms::enum_switch;
use crate::{Flow, Language};

impl Outcome {
    pub fn of(flow: &Flow, decision: &Decision, arm: &Arm) -> Self {
        match flow.method.instructions()[decision.at].switch() {
            Some(switch) if switch.default == arm.target => Self::Default,
            Some(_) => Self::Case,
            None if arm.jumps_at(decision.at) == jump_means_true(flow, decision.at) => Self::True,
            None => Self::False,
        }
    }
}

impl Turn {
    pub fn of(flow: &Flow, decision: &Decision, arm: &Arm) -> Self {
        let lines = &flow.method.lines;
        let position = |label: Label| Position { line: lines[label], offset: flow.method.offset(label) };
        Self {
            decision: position(decision.at),
            target: position(arm.target),
            outcome: Outcome::of(flow, decision, arm),
            shares_line: matches!(&decision.arms[..], [one, other] if lines[one.target] == lines[other.target]),
        }
    }

    /// Where it leads, as in "19". An offset stands where the line does not tell it from the other outcome.
    pub fn destination(self) -> String {
        match self.target {
            Position { line: 0, offset } => format!("offset {offset}"),
            Position { line, offset } if self.shares_line => format!("{line} (offset {offset})"),
            Position { line, .. } => line.to_string(),
        }
    }
}

/// Each arm of a decision as a turn, with how likely it is to be taken.
pub(crate) fn turns(
    method: &AnalysedMethod,
    decision: &Decision,
    enum_sizes: EnumSizes,
) -> Vec<(Turn, Route)> {
    let flow = &method.flow;
    let impossible = enum_switch::impossible_default(&flow.method, decision.at, enum_sizes);
    let turns = decision.arms.iter().map(|arm| {
        let route = if impossible == Some(arm.target) { Route::Unpredicted } else { Route::Normal };
        (Turn::of(flow, decision, arm), route)
    });
    turns.collect()
}

fn jump_means_true(flow: &Flow, mut jump: Label) -> bool {
    let instructions = flow.method.instructions();
    if is_known_to_jump_if_true(flow, jump) {
        return true;
    }
    let mut inverted = false;
    while let Some(target) = instructions[jump].jump_target() {
        if target <= jump {
            return inverted == ends_body(flow, jump, target);
        }
        if target - 1 == jump || !instructions[target - 1].is_conditional_jump() {
            // A guard that holds jumps over the code that tries the next case.
            let passes_guard = flow.method.class.language == Language::Java
                && target - jump > 1
                && !(jump + 1..target).any(|label| flow.is_written(label));
            return inverted != (passes_guard || passes_assertion(flow, jump, target));
        }
        // It goes where a later part of the same condition falls through to.
        jump = target - 1;
        inverted = !inverted;
    }
    inverted
}

/// Whether a jump skips what only runs if the condition is false: the default after `?:`, the `throw` of `check`, or
/// the binding in `!(o instanceof String s)`.
fn is_known_to_jump_if_true(flow: &Flow, jump: Label) -> bool {
    const KOTLIN_FAILURES: [&[u8]; 3] =
        [b"Check failed.", b"Failed requirement.", b"Required value was null."];
    let instructions = flow.method.instructions();
    let pool = &flow.method.class.file.pool;
    let target = instructions[jump].jump_target().unwrap_or(jump);
    let Some(code) = jump.checked_sub(1).and_then(|start| instructions.get(start..target)) else {
        return false;
    };
    let opcodes: Vec<_> = code.iter().take(8).map(|instruction| instruction.opcode).collect();
    match (flow.method.class.language, &opcodes[..]) {
        (Language::Java, [INSTANCEOF, IFEQ, ALOAD, CHECKCAST, ASTORE, GOTO]) => true,
        (Language::Kotlin, [DUP, IFNONNULL, ..]) => true,
        (Language::Kotlin, _) => {
            let mut block = code.iter().skip(2).take_while(|instruction| !instruction.ends_block());
            block.any(|instruction| match instruction.constant_index().map(|index| pool.get(index)) {
                Some(Constant::String(text)) => {
                    pool.utf8(text).is_ok_and(|text| KOTLIN_FAILURES.contains(&text))
                }
                _ => false,
            })
        }
        _ => false,
    }
}

/// Whether a backward jump is that of a statement which ends a loop's body, and not the loop's own test.
fn ends_body(flow: &Flow, jump: Label, start: Label) -> bool {
    let instructions = flow.method.instructions();
    let lines = &flow.method.lines;
    let goes = |at: Label, to: &dyn Fn(Label) -> bool| instructions[at].jump_target().is_some_and(to);
    let is_goto = |at: &Label| instructions[*at].opcode == GOTO;
    let body_goes_on = (jump..instructions.len()).filter(is_goto).any(|at| goes(at, &|to| to == start));
    // Where the statement ends in `break` or `return`, nothing else jumps back, and only the loop's head tells.
    let is_entered_at_end =
        start > 0 && is_goto(&(start - 1)) && goes(start - 1, &|to| (start + 1..=jump).contains(&to));
    let mut head = (start..jump).take_while(|&at| lines[at] == lines[start] && lines[at] != lines[jump]);
    let is_tested_at_head = !is_entered_at_end
        && head.any(|at| {
            instructions[at].is_conditional_jump() && goes(at, &|to| !(start..=jump + 1).contains(&to))
        });
    let only_breaks =
        jump + 1 < instructions.len() && is_goto(&(jump + 1)) && goes(jump + 1, &|to| to == jump + 2);
    body_goes_on || is_tested_at_head || only_breaks
}

/// Whether the jump goes where an `assert` goes when assertions are off.
fn passes_assertion(flow: &Flow, jump: Label, target: Label) -> bool {
    let method = &flow.method;
    let throws = !method.instructions()[target - 1].falls_through();
    throws
        && (1..jump).any(|label| {
            let instruction = &method.instructions()[label];
            instruction.opcode == IFNE
                && instruction.jump_target() == Some(target)
                && method.member_at(label - 1).is_some_and(|field| field.name == b"$assertionsDisabled")
        })
}
