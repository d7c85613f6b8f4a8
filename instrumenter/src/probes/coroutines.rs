//! Carries shadows over the points at which a coroutine suspends, since it resumes in a new stack frame.
//!
//! Where only one definition can be the latest, its mark is simply set again. Otherwise the runtime keeps
//! the shadow. It gets it before the call, because another thread may resume before the call has returned.

use ducat_classfile::{AddedLocal, Patch, Place};
use ducat_method::flow::Suspension;

use super::edit::MethodEdit;
use super::plan::Shadow;
use super::shadows::FlowShadows;
use crate::Result;

pub(crate) const RUNTIME: &str = "java/lang/DucatCoroutines";

/// `all_shadows` belong to flows of one method, and `other_locals` gives what else must outlive a suspension. This must
/// come before [`FlowShadows::maintain`].
pub(crate) fn carry_shadows(
    all_shadows: &[FlowShadows],
    other_locals: impl Fn(&Suspension) -> Vec<AddedLocal>,
    edit: &mut MethodEdit,
) -> Result<()> {
    let suspensions = &all_shadows[0].flow.suspensions;
    if suspensions.is_empty() {
        return Ok(());
    }
    // To the verifier, a resumption comes straight from the entry.
    for shadows in all_shadows {
        shadows.clear_at_entry(&mut edit.patch);
    }
    for (index, suspension) in suspensions.iter().enumerate() {
        let mut kept = other_locals(suspension);
        for &shadows in all_shadows {
            let in_this_flow = &shadows.flow.suspensions[index];
            restore_constant_shadows(shadows, in_this_flow, &mut edit.patch);
            kept.extend(varying_shadows(shadows, in_this_flow));
        }
        if !kept.is_empty() {
            let continuation = edit.slot_of(&all_shadows[0].flow.method.code, suspension.continuation);
            keep_in_runtime(&kept, suspension, continuation, edit)?;
        }
    }
    Ok(())
}

fn restore_constant_shadows(shadows: FlowShadows, suspension: &Suspension, patch: &mut Patch) {
    for (_, definitions) in &suspension.carried {
        if let [only] = definitions[..] {
            shadows.set(only, Place::Before(suspension.resumes_at), patch);
        }
    }
}

/// The shadows that outlive the suspension, and whose value is known only at run time.
fn varying_shadows(shadows: FlowShadows, suspension: &Suspension) -> Vec<AddedLocal> {
    let flow = shadows.flow;
    let mut varying = Vec::new();
    for (location, definitions) in &suspension.carried {
        if definitions.len() > 1 && definitions.iter().any(|&definition| shadows.is_marked(definition)) {
            varying.push(shadows.local(Shadow::Live(*location)));
        }
    }
    for (index, copy) in shadows.saved_at_p_uses() {
        let read = &flow.uses[index];
        if let Some(decision) = read.decision
            && (read.at..flow.decisions[decision].at).contains(&suspension.resumes_at)
        {
            varying.push(copy);
        }
    }
    varying
}

fn keep_in_runtime(
    locals: &[AddedLocal],
    suspension: &Suspension,
    continuation: u16,
    edit: &mut MethodEdit,
) -> Result<()> {
    let keep = edit.constants().method_ref(RUNTIME, "keep", "(Ljava/lang/Object;II)V")?;
    let recall = edit.constants().method_ref(RUNTIME, "recall", "(Ljava/lang/Object;I)I")?;
    let forget = edit.constants().method_ref(RUNTIME, "forget", "(Ljava/lang/Object;)V")?;
    let straight_on = suspension.straight_on;
    let before_call = Place::Before(suspension.before);
    let on_resumption = Place::Before(suspension.resumes_at);
    let without_suspending = Place::Jump { to: straight_on.to, from: straight_on.from };
    // The last comes first, so that the runtime knows how much room to make.
    for (index, &local) in locals.iter().enumerate().rev() {
        let index = index as i16;
        edit.patch.at(before_call).load_object(continuation).push(index).load(local).call(keep, 3);
        edit.patch.at(on_resumption).load_object(continuation).push(index).ask(recall, 2).store(local);
    }
    for place in [on_resumption, without_suspending] {
        edit.patch.at(place).load_object(continuation).call(forget, 1);
    }
    Ok(())
}
