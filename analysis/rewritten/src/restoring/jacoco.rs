//! JaCoCo's [probes](super::probes).
//!
//! ```text
//! on a jump:    if-not skip; probe; goto target; skip:
//! on a switch:  switch; then for each probed case: probe; goto target
//! ```

use ducat_classfile::opcode::opposite;
use ducat_classfile::{ClassEditor, ClassFile, Code, Label, MemberRef, Operand, Reduction, Result, access};

use super::probes::{Probed, names_any};

pub(super) const SIGN: &[u8] = b"jacoco";

const RUNTIME: &[u8] = b"org/jacoco/agent/rt/";
const INIT: &[u8] = b"$jacocoInit";
const DATA: &[u8] = b"$jacocoData";

fn gives_array(member: MemberRef) -> bool {
    [INIT, DATA].contains(&member.name) || (member.name == b"getProbes" && member.owner.starts_with(RUNTIME))
}

pub(super) fn has_probes(class: &ClassFile) -> bool {
    // An interface whose only code is its initialiser gets no members.
    let has_probed_initialiser = || {
        let code = class.method(b"<clinit>", b"()V").and_then(|method| Code::of(class, method).ok()?);
        code.is_some_and(|code| Probed::of(class, &code, gives_array).is_some())
    };
    class.methods.iter().any(|method| method.name == INIT && method.is_synthetic())
        || (class.is(access::INTERFACE) && has_probed_initialiser())
}

pub(super) fn take_out<'a>(class: &ClassFile<'a>, editor: &mut ClassEditor<'_, 'a>) -> Result<bool> {
    if !has_probes(class) {
        return Ok(false);
    }
    let mut has_added_initialiser = false;
    for (position, method) in class.methods.iter().enumerate().filter(|(_, method)| method.name != INIT) {
        let Some(code) = Code::of(class, method)? else { continue };
        if let Some(probed) = Probed::of(class, &code, gives_array) {
            let lines = code.lines();
            let reduction = probed
                .reduction(method, |label, reduction| restore_decision(&probed, &lines, label, reduction))?;
            editor.reduce(position, &code, &reduction)?;
        } else if method.name == b"<clinit>" {
            // An interface that had none gets one, which only fills the field.
            has_added_initialiser = names_any(class, &code, code.instructions.len(), gives_array);
        }
    }
    editor.remove_fields(|field| field.name == DATA);
    editor.remove_methods(|method| {
        method.name == INIT || (has_added_initialiser && method.name == b"<clinit>")
    });
    Ok(true)
}

fn restore_decision(probed: &Probed, lines: &[u16], label: Label, reduction: &mut Reduction) {
    // A `break` that the source has straight after the decision looks the same, unless it is on another line.
    let added_detour_at =
        |at: Label| probed.detour_at(at).filter(|&(end, _)| end > at + 1 && lines[at] == lines[label]);
    let decision = &probed.code.instructions[label];
    if decision.is_conditional_jump() {
        if let Some((end, target)) = added_detour_at(label + 1)
            && decision.jump_target() == Some(end)
        {
            reduction.replace(label, opposite(decision.opcode), Operand::Jump(target));
            reduction.remove(label + 1..end);
        }
        return;
    }
    let mut detours = Vec::new();
    let mut next = label + 1;
    while let Some((end, _)) = added_detour_at(next) {
        detours.push(next);
        next = end;
    }
    probed.skip_detours(label, &detours, reduction);
    reduction.remove(label + 1..next);
}
