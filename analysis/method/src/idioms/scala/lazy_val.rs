//! `lazy val`: an accessor tests a flag, and a second method runs the initialiser once.

use std::ops::Range;

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::idioms::Idioms;
use crate::idioms::cursor::{Cursor, contains};

fn is_initialiser(name: &[u8]) -> bool {
    (contains(name, "$lzycompute") || contains(name, "$lzyINIT")) && !contains(name, "$anonfun")
}

pub(super) fn is_accessor(method: &Method) -> bool {
    let mut calls = method.labels().filter_map(|label| method.member_at(label));
    !is_initialiser(method.member.name)
        && calls.any(|callee| is_initialiser(callee.name) && stem(callee.name) == stem(method.member.name))
}

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    if !is_initialiser(method.member.name) {
        return;
    }
    if let Some(written) =
        under_lock(method).or_else(|| after_swap(method)).filter(|labels| !labels.is_empty())
    {
        idioms.ignore(0..written.start);
        idioms.ignore(written.end..method.lines.len());
    }
}

fn stem(name: &[u8]) -> &[u8] {
    name.split(|&byte| byte == b'$').next().unwrap_or(name)
}

/// Scala 2, and a local `lazy val` of either version.
fn under_lock(method: &Method) -> Option<Range<Label>> {
    let instructions = method.instructions();
    let lock = method.labels_of(MONITORENTER).next().filter(|&lock| lock < 4)?;
    let test =
        lock + instructions[lock..].iter().position(|instruction| instruction.is_conditional_jump())?;
    let is_local = Cursor::new(method, test - 1).call("initialized").is_some();
    let start = if is_local { instructions[test].jump_target()? } else { test + 1 };
    let end = (start..instructions.len()).rfind(|&label| match method.member_at(label) {
        Some(callee) if is_local => callee.name == b"initialize",
        Some(field) => {
            matches!(instructions[label].opcode, PUTFIELD | PUTSTATIC)
                && method.member.name.strip_suffix(b"$lzycompute") == Some(field.name)
        }
        None => false,
    })?;
    Some(start..end)
}

/// Scala 3 claims the field with a compare-and-set, and replaces a result of `null` with a token.
fn after_swap(method: &Method) -> Option<Range<Label>> {
    let mut code = method.labels().find_map(|label| {
        let mut code = Cursor::new(method, label);
        code.attempt(|code| code.call("objCAS")).or_else(|| code.call("compareAndSet"))?;
        Some(code)
    })?;
    code.ops(&[IFEQ, ACONST_NULL, ASTORE, ACONST_NULL, ASTORE])?;
    let is_token =
        |&label: &Label| method.member_at(label).is_some_and(|field| field.owner.ends_with(b"$NullValue$"));
    Some(code.at..method.labels_of(GETSTATIC).find(is_token)?.checked_sub(3)?)
}
