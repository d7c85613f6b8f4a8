//! Code that follows a choice may have no line of its own, and so inherit that of the last arm.
//!
//! Any arm would then cover the last one's line. Such code gets the line on which the choice starts.
//!
//! ```java
//! int size = switch (kind) {
//!     case SMALL -> 1;
//!     default -> 2;  // javac 21 has the store to `size` here
//! };
//! ```

use std::ops::Range;

use ducat_classfile::Label;
use ducat_classfile::opcode::{GOTO, RETURN};
use ducat_classfile::stack::OperandStack;

use crate::{Language, Method};

/// Java 14.
const FIRST_VERSION_WITH_SWITCH_EXPRESSIONS: u16 = 58;

pub(super) fn correct_lines(method: &mut Method) {
    let is_java = method.class.language == Language::Java;
    if is_java && method.class.file.major_version < FIRST_VERSION_WITH_SWITCH_EXPRESSIONS {
        return;
    }
    let sources = first_sources(method);
    for join in 1..sources.len() {
        let line = method.lines[join];
        if sources[join] >= join || line != method.lines[join - 1] {
            continue;
        }
        let start = start_of_choice(&sources, join);
        let length = method.lines[join..].iter().take_while(|&&other| other == line).count();
        let inherited = join..join + length;
        let ends_choice = if is_java {
            method.instructions()[start].switch().is_some() && takes_earlier_value(method, inherited.clone())
        } else {
            matches!(method.instructions()[join].opcode, GOTO | RETURN)
                || takes_earlier_value(method, inherited.clone())
        };
        let first_line = method.lines[start];
        if ends_choice && first_line != 0 {
            method.lines[inherited].fill(first_line);
        }
    }
}

/// For each instruction: the first one that jumps or throws ahead to it, or else itself.
fn first_sources(method: &Method) -> Vec<Label> {
    let mut sources: Vec<Label> = method.labels().collect();
    let jumps =
        method.labels().flat_map(|from| method.instructions()[from].targets().map(move |to| (from, to)));
    let throws = method.code.handlers.iter().map(|handler| (handler.range.start, handler.target));
    for (from, to) in jumps.chain(throws) {
        if let Some(source) = sources.get_mut(to) {
            *source = from.min(*source);
        }
    }
    sources
}

/// The last instruction that every way to `join` passes.
fn start_of_choice(sources: &[Label], join: Label) -> Label {
    let mut start = sources[join];
    let mut label = join;
    while label > start {
        start = start.min(sources[label]);
        label -= 1;
    }
    start
}

/// Whether the first block of this code takes a value from the stack that it did not put there.
fn takes_earlier_value(method: &Method, code: Range<Label>) -> bool {
    let mut is_earlier = OperandStack::<bool>::default();
    for label in code {
        let Ok(effect) = method.source_effect(label) else { return false };
        if is_earlier.operands_or(effect.needs(), true).contains(&true) {
            return true;
        }
        if method.instructions()[label].ends_block() {
            return false;
        }
        is_earlier.apply(effect, false);
    }
    false
}
