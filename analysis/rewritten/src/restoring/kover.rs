//! Kover's offline [probes](super::probes). A probe on an edge may be missing.
//!
//! ```text
//! on a jump:    if taken; goto on; taken: probe; goto target; on: probe
//! on a switch:  goto start; then for each case: probe; goto target; start: switch
//! ```

use ducat_classfile::opcode::GOTO;
use ducat_classfile::{ClassEditor, ClassFile, Code, Label, MemberRef, Operand, Reduction, Result};

use super::probes::Probed;

pub(super) const RUNTIME: &[u8] = b"com/intellij/rt/coverage/offline/RawProjectInit";

const DATA: &[u8] = b"__$hits$__";

fn gives_array(member: MemberRef) -> bool {
    member.name == DATA || member.owner.as_bytes() == RUNTIME
}

pub(super) fn take_out<'a>(class: &ClassFile<'a>, editor: &mut ClassEditor<'_, 'a>) -> Result<bool> {
    let mut has_changed = false;
    for (position, method) in class.methods.iter().enumerate() {
        let Some(code) = Code::of(class, method)? else { continue };
        let Some(probed) = Probed::of(class, &code, gives_array) else { continue };
        let reduction =
            probed.reduction(method, |label, reduction| restore_decision(&probed, label, reduction))?;
        editor.reduce(position, &code, &reduction)?;
        has_changed = true;
    }
    editor.remove_fields(|field| field.name == DATA);
    Ok(has_changed)
}

fn restore_decision(probed: &Probed, label: Label, reduction: &mut Reduction) {
    let decision = &probed.code.instructions[label];
    let is_goto = |at: Label, to: Label| {
        probed
            .code
            .instructions
            .get(at)
            .is_some_and(|jump| jump.opcode == GOTO && jump.jump_target() == Some(to))
    };
    if decision.is_conditional_jump() {
        if decision.jump_target() == Some(label + 2)
            && let Some((end, target)) = probed.detour_at(label + 2)
            && is_goto(label + 1, end)
        {
            reduction.replace(label, decision.opcode, Operand::Jump(target));
            reduction.remove(label + 1..end);
        }
        return;
    }
    let detours = Vec::from_iter(decision.targets());
    if let Some(start) = detours.iter().min().and_then(|first| first.checked_sub(1))
        && detours.iter().all(|&detour| detour < label && probed.detour_at(detour).is_some())
        && is_goto(start, label)
    {
        probed.skip_detours(label, &detours, reduction);
        reduction.remove(start..label);
    }
}
