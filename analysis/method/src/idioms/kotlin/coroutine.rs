//! The state machine of a `suspend` function or lambda.
//!
//! Before a call that may suspend, locals are saved to fields of the continuation. A later invocation
//! switches on its `label` to a stub after the call, which loads them again. None of that is in the source.

use ducat_classfile::Label;
use ducat_classfile::opcode::*;

use crate::Method;
use crate::edge::Edge;
use crate::idioms::cursor::{Cursor, at_each, require};
use crate::idioms::{Idioms, Suspension};

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    method.labels_of(GETFIELD).find_map(|label| state_machine(method, idioms, label));
}

fn state_machine(method: &Method, idioms: &mut Idioms, label_read: Label) -> Option<()> {
    let mut code = Cursor::new(method, label_read.checked_sub(3)?);
    code.call("getCOROUTINE_SUSPENDED")?;
    // A lambda that never suspends has no use for the marker.
    code.next_if(|marker| matches!(marker.opcode, ASTORE | POP))?;
    let continuation = code.slot(ALOAD)?;
    let state_class = code.field(GETFIELD).filter(|field| field.name == b"label")?.owner;
    let dispatch = code.switch()?;
    let mut refusal = Cursor::new(method, dispatch.default);
    refusal.ops(&[NEW, DUP, LDC, INVOKESPECIAL, ATHROW])?;
    code.attempt(check_result);
    idioms.ignore(0..code.at);
    idioms.ignore(dispatch.default..refusal.at);

    // As an argument of the first call, the continuation may still have the line of the header.
    let on_header = (code.at..method.labels().end)
        .take_while(|&at| method.compiled_line(at) == method.compiled_line(label_read));
    for load in on_header
        .filter(|&at| continuation != 0 && Cursor::new(method, at).access(ALOAD, continuation).is_some())
    {
        idioms.ignore(load..load + 1);
    }

    let mut label_writes = Vec::new();
    at_each(method, PUTFIELD, |mut code| {
        let field = code.field(PUTFIELD).filter(|field| field.owner == state_class)?;
        let is_load = |&at: &Label| Cursor::new(method, at).access(ALOAD, continuation).is_some();
        let start = (code.at.saturating_sub(4)..code.at.checked_sub(2)?).rfind(is_load)?;
        idioms.ignore(start..code.at);
        if field.name == b"label" {
            label_writes.push(start);
        }
        Some(())
    });
    let mut stubs: Vec<_> =
        dispatch.cases.iter().map(|&(_, stub)| stub).filter(|&stub| stub > code.at).collect();
    stubs.sort_unstable();
    stubs.dedup();
    for (index, &stub) in stubs.iter().enumerate() {
        let limit = stubs.get(index + 1).copied().unwrap_or(method.lines.len());
        if let Some(&before) = label_writes[..label_writes.partition_point(|&at| at < stub)].last() {
            suspension_point(method, idioms, continuation, before, stub..limit);
        }
    }
    Some(())
}

fn suspension_point(
    method: &Method,
    idioms: &mut Idioms,
    continuation: u16,
    before: Label,
    stub: std::ops::Range<Label>,
) -> Option<()> {
    let test = (before..stub.start).rfind(|&label| method.instructions()[label].opcode == IF_ACMPNE)?;
    let start = test.checked_sub(2)?;
    let mut code = Cursor::new(method, start);
    code.ops(&[DUP, ALOAD])?;
    let straight_on = Edge::jump(code.at, code.jump(IF_ACMPNE)?);
    code.op(ALOAD)?;
    // A copy of a class empties the stack before it returns.
    if code.op(ASTORE).is_some() {
        while code.next_if(|instruction| matches!(instruction.opcode, POP | POP2)).is_some() {}
        code.op(ALOAD)?;
    }
    code.op(ARETURN)?;
    require(code.at == stub.start)?;
    while code.attempt(check_result).is_none() {
        code.next_if(|instruction| !instruction.ends_block())?;
        require(code.at < stub.end)?;
    }
    let reloads = (stub.start..code.at).filter(|&label| method.instructions()[label].is_store());
    idioms.reloads.extend(reloads);
    code.op(ALOAD);
    // A value class arrives boxed.
    let unboxes = |label| Cursor::new(method, label).call("unbox-impl").is_some();
    if straight_on.to <= code.at + 8 && (code.at..straight_on.to).any(unboxes) {
        code.at = straight_on.to;
    }
    if code.at == straight_on.to {
        idioms.detour(start..code.at);
    } else {
        idioms.ignore(start..code.at);
    }
    idioms.suspensions.push(Suspension {
        continuation,
        before,
        straight_on,
        resumes_at: stub.start,
        carried: Vec::new(),
    });
    Some(())
}

fn check_result(code: &mut Cursor) -> Option<()> {
    code.op(ALOAD)?;
    code.call("throwOnFailure").map(drop)
}
