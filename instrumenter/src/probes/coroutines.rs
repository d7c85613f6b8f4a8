//! Carries shadows over the points at which a coroutine suspends, since it resumes in a new stack frame.
//!
//! Where only one definition can be the latest, its mark is simply set again. Otherwise the runtime keeps
//! the shadow. It gets it before the call, because another thread may resume before the call has returned.

use ducat_classfile::{AddedLocal, ClassEditor, Patch, Place};
use ducat_method::Flow;
use ducat_method::flow::Suspension;

use crate::Result;
use crate::plan::Shadow;
use crate::shadows::Shadows;

const KEEPER: &str = "java/lang/DucatCoroutines";

/// The layers are flows of one method. This must come before [`Shadows::maintain`].
pub(crate) fn carry_shadows(
    layers: &[(&Flow, Shadows)],
    patch: &mut Patch,
    editor: &mut ClassEditor,
) -> Result<()> {
    let suspensions = &layers[0].0.suspensions;
    if !suspensions.is_empty() {
        // To the verifier, a resumption comes straight from the entry.
        for (_, shadows) in layers.iter() {
            shadows.clear_at_entry(patch);
        }
    }
    for (index, suspension) in suspensions.iter().enumerate() {
        let restore =
            |(flow, shadows): &(&Flow, _)| restore_constants(flow, &flow.suspensions[index], shadows, patch);
        let kept: Vec<_> = layers.iter().flat_map(restore).collect();
        if kept.is_empty() {
            continue;
        }
        let keep = editor.method_ref(KEEPER, "keep", "(Ljava/lang/Object;II)V")?;
        let recall = editor.method_ref(KEEPER, "recall", "(Ljava/lang/Object;I)I")?;
        let forget = editor.method_ref(KEEPER, "forget", "(Ljava/lang/Object;)V")?;
        let Suspension { continuation, before, straight_on, resumes_at, .. } = *suspension;
        // The last comes first, so that the runtime knows how much room to make.
        for (index, &local) in kept.iter().enumerate().rev() {
            let index = index as i16;
            patch.at(Place::Before(before)).load_object(continuation).push(index).load(local).call(keep, 3);
            patch
                .at(Place::Before(resumes_at))
                .load_object(continuation)
                .push(index)
                .ask(recall, 2)
                .store(local);
        }
        for place in [Place::Before(resumes_at), Place::Jump { to: straight_on.to, from: straight_on.from }] {
            patch.at(place).load_object(continuation).call(forget, 1);
        }
    }
    Ok(())
}

/// Returns the other shadows that outlive the suspension.
fn restore_constants(
    flow: &Flow,
    suspension: &Suspension,
    shadows: &Shadows,
    patch: &mut Patch,
) -> Vec<AddedLocal> {
    let mut kept = Vec::new();
    for (location, definitions) in &suspension.carried {
        match definitions.as_slice() {
            &[only] => shadows.set(flow, only, patch, Place::Before(suspension.resumes_at)),
            several if several.iter().any(|&definition| shadows.is_marked(definition)) => {
                kept.push(shadows.local(Shadow::Live(*location)));
            }
            _ => {}
        }
    }
    let awaits_decision = |read: usize| {
        let read = &flow.uses[read];
        read.decision.is_some_and(|it| (read.at..flow.decisions[it].at).contains(&suspension.resumes_at))
    };
    let saved =
        shadows.all().filter(|&(shadow, _)| matches!(shadow, Shadow::SavedAt(read) if awaits_decision(read)));
    kept.extend(saved.map(|(_, local)| local));
    kept
}
