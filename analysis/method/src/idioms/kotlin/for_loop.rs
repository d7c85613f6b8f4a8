//! `for` over a range or an array. The counting is the compiler's, even where the counter has a name.
//!
//! A range that lacks its last value is tested at the head of the loop. Any other is tested before the loop and again
//! before each step, so that the counter cannot overflow. Those two tests are one decision.

use std::ops::Range;

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::edge::{Arm, Edge};
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, at_each, destination, require};

/// The most instructions that a test of the counter has.
const TEST_LENGTH: usize = 4;

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    at_each(method, GOTO, |mut code| {
        let back = code.at;
        let head = code.jump(GOTO).filter(|&head| head < back)?;
        counted(method, idioms, head, back)
    });
    for test in method.labels().filter(|&label| method.instructions()[label].is_conditional_jump()) {
        stepped_at_head(method, idioms, test);
    }
}

fn counted(method: &Method, idioms: &mut Idioms, head: Label, back: Label) -> Option<()> {
    let instructions = method.instructions();
    let step = step_before(method, back)?;
    let counter = instructions[back - 1].slot()?;
    let is_on_line = |label: Label| method.compiled_line(label) == method.compiled_line(step);
    let last_test = step.checked_sub(1).filter(|&test| {
        let first_test = head.saturating_sub(1);
        matches!(instructions[test].opcode, IF_ICMPEQ | IFEQ)
            && is_on_line(test)
            && instructions[first_test].is_conditional_jump()
            && exit_of(method, first_test) == exit_of(method, test)
    });
    if let Some(variable) = method.variable_at(counter, step) {
        let first_value =
            (0..head).rfind(|&at| instructions[at].is_store() && instructions[at].slot() == Some(counter))?;
        require(variable.range.end <= back + 1 && is_on_line(first_value))?;
        let body = match last_test {
            Some(_) => head,
            None => (head..back).take(TEST_LENGTH).find(|&at| instructions[at].is_conditional_jump())?,
        };
        idioms.merge(first_value, back - 1, 1);
        for load in loads_of(method, counter, first_value..body).chain(loads_of(method, counter, step..back))
        {
            idioms.hide(load);
        }
    } else if last_test.is_none() {
        return over_array(method, idioms, head, counter);
    }
    merge_tests(method, idioms, head.checked_sub(1)?, last_test?);
    Some(())
}

/// The start of the code that adds to the counter and ends just before `end`.
fn step_before(method: &Method, end: Label) -> Option<Label> {
    let last = &method.instructions()[end.checked_sub(1)?];
    if last.opcode == IINC {
        return Some(end - 1);
    }
    let adds = |start: Label| {
        let mut code = Cursor::new(method, start);
        code.next_if(|load| load.is_load() && load.slot() == last.slot())?;
        code.next_if(|amount| amount.is_load() || amount.opcode <= LDC2_W)?;
        code.next_if(|sum| matches!(sum.opcode, IADD | LADD))?;
        code.op(I2C);
        (code.at == end - 1).then_some(start)
    };
    require(last.is_store())?;
    (end.saturating_sub(5)..end).find_map(adds)
}

fn exit_of(method: &Method, test: Label) -> Option<Label> {
    Some(destination(method, method.instructions()[test].jump_target()?))
}

fn loads_of<'m>(method: &'m Method, slot: u16, labels: Range<Label>) -> impl Iterator<Item = Label> + 'm {
    labels.filter(move |&at| {
        !method.instructions()[at].is_store() && method.instructions()[at].slot() == Some(slot)
    })
}

/// The plain loads and constants that a test compares.
fn operands(method: &Method, test: Label) -> Range<Label> {
    let end = if method.instructions()[test.saturating_sub(1)].opcode == LCMP { test - 1 } else { test };
    end.saturating_sub(2)..end
}

/// Makes one decision of the test before the loop and the one before each step.
fn merge_tests(method: &Method, idioms: &mut Idioms, first: Label, later: Label) {
    let instructions = method.instructions();
    idioms.merge(first, later, 1);
    by_sign_of_step(method, idioms, first);
    for load in operands(method, later).filter(|&load| instructions[load].is_load()) {
        let slot = instructions[load].slot();
        match operands(method, first)
            .find(|&other| instructions[other].is_load() && instructions[other].slot() == slot)
        {
            Some(other) if !idioms.is_hidden(other) => idioms.merge(other, load, 1),
            _ => idioms.hide(load),
        }
    }
    // A limit that was computed is read once, and the loop ends whatever it is.
    let same_block = (0..first).rev().take_while(|&at| !instructions[at].ends_block());
    for store in same_block.filter(|&at| instructions[at].is_store()) {
        idioms.make_opaque(store);
    }
}

/// Before a loop over any progression, the sign of the step chooses between two tests. `test` is the second.
fn by_sign_of_step(method: &Method, idioms: &mut Idioms, test: Label) -> Option<()> {
    let is_jump = |&at: &Label| method.instructions()[at].is_conditional_jump();
    let earlier: Vec<_> = (0..test).rev().take(4 * TEST_LENGTH).filter(is_jump).take(3).collect();
    let [is_falling, rising_test, is_rising] = earlier[..] else { return None };
    let target = |jump: Label| method.instructions()[jump].jump_target();
    let exit = target(test)?;
    require(method.instructions()[is_rising].opcode == IFLE && target(is_rising) == Some(rising_test + 1))?;
    require(method.instructions()[is_falling].opcode == IFGE && target(is_falling) == Some(exit))?;
    require(target(rising_test) == Some(test + 1))?;
    idioms.ignore(is_rising..test);
    let onward = vec![Edge::fall_through(test), Edge::jump(rising_test, test + 1)];
    let away = vec![Edge::jump(test, exit), Edge::jump(is_falling, exit)];
    idioms
        .replace_arms(test, vec![Arm { target: test + 1, edges: onward }, Arm { target: exit, edges: away }]);
    Some(())
}

/// A reversed range copies a temporary counter to the variable, and steps at once. Its later test jumps back.
fn stepped_at_head(method: &Method, idioms: &mut Idioms, later: Label) -> Option<()> {
    let head = method.instructions()[later].jump_target().filter(|&head| head < later)?;
    let first = head.checked_sub(1)?;
    let mut code = Cursor::new(method, head);
    let counter = code.slot(ILOAD).filter(|&slot| method.name_of(slot, head).is_none())?;
    code.op(ISTORE)?;
    code.access(IINC, counter)?;
    require(method.instructions()[first].is_conditional_jump())?;
    require(exit_of(method, first) == Some(destination(method, later + 1)))?;
    idioms.replace_arms(later, vec![Edge::jump(later, head).into(), Edge::fall_through(later).into()]);
    merge_tests(method, idioms, first, later);
    Some(())
}

/// The array is loaded again for each element.
fn over_array(method: &Method, idioms: &mut Idioms, head: Label, index: u16) -> Option<()> {
    let mut code = Cursor::new(method, head);
    code.access(ILOAD, index)?;
    code.ops(&[ILOAD, IF_ICMPGE])?;
    // `withIndex()`
    code.attempt(|code| code.access(ILOAD, index).and_then(|()| code.op(ISTORE)));
    let array = code.at;
    code.op(ALOAD)?;
    code.access(ILOAD, index)?;
    code.next_if(|element| matches!(element.opcode, IALOAD..=SALOAD))?;
    idioms.hide(array);
    Some(())
}
