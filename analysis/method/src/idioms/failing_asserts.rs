//! The code that runs only when an `assert` fails, in each language. It is measured unless the user asks otherwise.
//!
//! A *failure* builds the message and throws. A condition may jump straight to it, or push a 0 that a later test takes
//! there. So each outcome of a decision is followed for as long as constants decide the way.

use std::ops::Range;

use ducat_classfile::opcode::*;
use ducat_classfile::{Instruction, Label, MemberRef};
use fixedbitset::FixedBitSet;

use super::cursor::{Cursor, destination, require};
use super::groovy::assertion as groovy;
use super::java::assertion::test_of_flag;
use crate::{Class, Flow, Language, Method};

/// What only a failing `assert` reaches in one method.
pub struct FailingAsserts<'a> {
    /// In ascending order.
    offsets: Vec<u16>,
    /// The lines that have no other code.
    pub lines: Vec<u16>,
    /// The lambdas that Scala 2 makes of messages.
    pub messages: Vec<MemberRef<'a>>,
}

impl<'a> FailingAsserts<'a> {
    /// `None` if the method at this position in the class file has no `assert`.
    pub fn of(class: &'a Class<'a>, index: usize) -> Option<Self> {
        let member = class.file.methods.get(index)?;
        let method = Method::decode(class, member).ok()?;
        let failing = failing_code(&method);
        let messages: Vec<_> = method.labels().filter_map(|label| scala_message(&method, label)).collect();
        require(!failing.is_clear() || !messages.is_empty())?;

        let flow = Flow::of(class, member).ok()?;
        let mut lines: Vec<_> = failing.ones().map(|label| method.lines[label]).collect();
        lines.dedup();
        for label in failing.zeroes().filter(|&label| flow.is_own(label)) {
            lines.retain(|&line| line != method.lines[label]);
        }
        Some(Self { offsets: failing.ones().map(|label| method.offset(label)).collect(), lines, messages })
    }

    pub fn has_offset(&self, offset: u16) -> bool {
        self.offsets.binary_search(&offset).is_ok()
    }
}

fn failing_code(method: &Method) -> FixedBitSet {
    let mut failing = FixedBitSet::with_capacity(method.labels().len());
    for label in method.labels() {
        let failure = match method.class.language {
            Language::Java | Language::Kotlin => failure_behind_flag(method, label),
            Language::Scala => scala_3_failure(method, label),
            Language::Groovy => groovy::failure(method, label),
        };
        failing.extend(failure.into_iter().flatten());
    }
    let tests = method.labels().filter(|&label| method.instructions()[label].is_conditional_jump());
    let outcomes = tests.flat_map(|test| method.instructions()[test].targets().chain([test + 1]));
    let doomed: Vec<_> = outcomes.filter(|&start| must_fail(method, &failing, start).is_some()).collect();
    for start in doomed {
        let mut code = Cursor::new(method, start);
        code.next_if(|instruction| matches!(instruction.opcode, ICONST_0 | ICONST_1));
        code.op(GOTO);
        failing.insert_range(start..code.at);
    }
    failing
}

/// In Java and Kotlin, a failure is what stands between the last jump past the `assert` and its throw.
fn failure_behind_flag(method: &Method, flag: Label) -> Option<Range<Label>> {
    let mut code = Cursor::new(method, flag);
    let past = test_of_flag(&mut code)?;
    let end = (code.at..method.labels().end).find_map(|label| {
        let mut code = Cursor::new(method, label);
        code.call("<init>").filter(|callee| callee.owner == b"java/lang/AssertionError")?;
        code.op(ATHROW)?;
        Some(code.at)
    })?;
    // A condition that is always true has no throw, and a later one may be written.
    require(!(flag..end).contains(&past))?;
    let leaves = |target| destination(method, target) == destination(method, past);
    let last_jump = (flag..end).rfind(|&label| method.instructions()[label].targets().any(leaves))?;
    Some(last_jump + 1..end)
}

fn scala_3_failure(method: &Method, call: Label) -> Option<Range<Label>> {
    let mut code = Cursor::new(method, call);
    let runtime =
        code.call("assertFailed").filter(|callee| callee.owner == b"scala/runtime/Scala3RunTime$")?.owner;
    code.op(ATHROW);
    let is_receiver = |&label: &Label| {
        Cursor::new(method, label).field(GETSTATIC).is_some_and(|field| field.owner == runtime)
    };
    Some((0..call).rfind(is_receiver)?..code.at)
}

/// Scala 2 passes the condition to a method, with a function for the message.
fn scala_2_call(code: &mut Cursor) -> Option<()> {
    while code.next_if(Instruction::is_load).is_some() {}
    code.op(INVOKEDYNAMIC);
    code.call("assert").filter(|callee| callee.owner == b"scala/Predef$").map(drop)
}

fn scala_message<'a>(method: &Method<'a>, label: Label) -> Option<MemberRef<'a>> {
    let creation = Cursor::new(method, label).op(INVOKEDYNAMIC)?.constant_index()?;
    scala_2_call(&mut Cursor::new(method, label))?;
    let file = &method.class.file;
    let (_, body) = file.bootstrap_at(&file.bootstraps(), creation)?.lambda(file)?;
    Some(body)
}

/// Matches if constants alone lead from `start` to a failure.
fn must_fail(method: &Method, failures: &FixedBitSet, start: Label) -> Option<()> {
    const MAX_STEPS: usize = 32;
    let mut code = Cursor::new(method, start);
    let mut on_stack = None;
    // Kotlin parks the condition while it tests the flag.
    let mut parked = None;
    for _ in 0..MAX_STEPS {
        if on_stack.is_none() && failures.contains(code.at) {
            return Some(());
        }
        if on_stack == Some(false) && code.attempt(scala_2_call).is_some() {
            return Some(());
        }
        // What precedes an `assert false` does not belong to it.
        if parked.is_some() && code.attempt(test_of_flag).is_some() {
            continue;
        }
        if code.attempt(groovy::record).is_some() {
            continue;
        }
        let instruction = code.next_if(|_| true)?;
        match instruction.opcode {
            GOTO => code.at = instruction.jump_target()?,
            ICONST_0 | ICONST_1 if on_stack.is_none() => on_stack = Some(instruction.opcode == ICONST_1),
            ISTORE if method.name_stored(code.at - 1).is_none() => {
                parked = Some((instruction.slot(), on_stack.take()?))
            }
            ILOAD => {
                on_stack =
                    Some(parked.filter(|&(slot, _)| slot == instruction.slot()).map(|(_, value)| value)?)
            }
            IFEQ | IFNE => {
                if on_stack.take()? == (instruction.opcode == IFNE) {
                    code.at = instruction.jump_target()?;
                }
            }
            _ => return None,
        }
    }
    None
}
