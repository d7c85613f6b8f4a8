//! Which code shows that a line has run.
//!
//! A *stretch* is the instructions of one block that follow each other on one line. A line has run if any of its
//! stretches has started. But a compiler also puts *glue* on a line, which joins the arms of a choice and so runs for
//! another arm too. Glue counts only on a line that has nothing else.
//!
//! ```java
//! } else if (b) {    // has the jump that ends the block before it
//!     : b;           // has the store that takes the value of either arm
//!     && b;          // makes the `false` of either test
//! ```
//!
//! The glue keeps its line, so each line has the instructions and definitions that the class file gives it.

use std::collections::BTreeMap;

use ducat_classfile::Label;
use ducat_classfile::opcode::{GOTO, ICONST_0, ICONST_1, RETURN};

use super::analysed::AnalysedMethod;
use super::model::{Line, Proofs};
use crate::Method;

/// That each stretch of a line has started.
#[derive(Default)]
struct Stretches {
    written: Proofs,
    glue: Proofs,
}

pub(super) fn of(analysed: &AnalysedMethod) -> Vec<Line> {
    let flow = &analysed.flow;
    let method = &flow.method;
    let mut lines = BTreeMap::<u16, Stretches>::new();
    let mut own = Vec::new();
    for block in flow.graph.reachable_blocks() {
        own.clear();
        own.extend(block.labels.clone().filter(|&label| flow.is_own(label)));
        for stretch in own.chunk_by(|&one, &next| method.lines[one] == method.lines[next]) {
            let line = lines.entry(method.lines[stretch[0]]).or_default();
            let is_glue = is_lone_jump(method, stretch)
                || (stretch[0] == block.labels.start && only_ends_choice(method, stretch));
            let proofs = if is_glue { &mut line.glue } else { &mut line.written };
            proofs.push(analysed.proof_of_running(stretch[0]));
        }
    }
    lines.remove(&0);
    let line = |(number, Stretches { written, glue })| Line {
        number,
        proofs: if written.is_empty() { glue } else { written },
    };
    lines.into_iter().map(line).collect()
}

fn is_lone_jump(method: &Method, stretch: &[Label]) -> bool {
    matches!(*stretch, [label] if method.instructions()[label].opcode == GOTO)
}

/// Whether the first stretch of a block has the line of the code before it, and only passes on what that has chosen.
fn only_ends_choice(method: &Method, stretch: &[Label]) -> bool {
    let start = stretch[0];
    let passes_on = |&label: &Label| {
        let instruction = &method.instructions()[label];
        let takes_value = method.source_effect(label).is_ok_and(|effect| effect.needs() > 0);
        matches!(instruction.opcode, GOTO | RETURN)
            || is_result_of_tests(method, label)
            || (takes_value && !instruction.is_decision())
    };
    inherits_line(method, start)
        && stretch.iter().all(passes_on)
        && method.code.handlers.iter().all(|handler| handler.target != start)
}

/// Whether an instruction is one of the two constants by which a compiler turns tests into a `boolean`.
fn is_result_of_tests(method: &Method, label: Label) -> bool {
    let starts_result = |start: Label| {
        let Some([one, jump, other]) = method.instructions().get(start..start + 3) else { return false };
        matches!((one.opcode, other.opcode), (ICONST_1, ICONST_0) | (ICONST_0, ICONST_1))
            && jump.opcode == GOTO
            && inherits_line(method, start)
    };
    starts_result(label) || label.checked_sub(2).is_some_and(starts_result)
}

fn inherits_line(method: &Method, label: Label) -> bool {
    label > 0 && method.lines[label] == method.lines[label - 1]
}
