//! Builds the `StackMapTable` of a patched method from its old one.

use std::borrow::Cow;

use super::assigned::{Assigned, LocalSet};
use super::infer;
use super::layout::{Layout, Trampoline};
use super::patch::Patch;
use super::snippet::AddedLocal;
use crate::frame::{self, FrameContext, StackMapFrame, Type};
use crate::{ClassEditor, Code, Error, Label, Member, Result};

/// Java 6. The JVM ignores the frames of older classes, and may do without those of this version.
const FIRST_VERSION_WITH_FRAMES: u16 = 50;

/// A place in the new code that needs a frame.
#[derive(Clone, Copy)]
enum FramePlace {
    /// The landing of an instruction that has the original frame at this position.
    Original(usize),
    Trampoline {
        to: Label,
        from: Label,
    },
    AfterTest(Label),
    LoopCopy {
        head: Label,
    },
    Unwinder {
        is_early: bool,
    },
}

/// The new table, or `None` for a class that the JVM verifies without one.
pub(super) fn rebuild<'a>(
    editor: &mut ClassEditor<'_, 'a>,
    method: &Member<'a>,
    code: &Code<'a>,
    patch: &Patch,
    layout: &Layout,
    table: &[u8],
) -> Result<Option<Vec<u8>>> {
    let class = editor.class;
    if class.major_version < FIRST_VERSION_WITH_FRAMES {
        return Ok(None);
    }
    let initial = StackMapFrame::initial(class, method)?;
    let originals = frame::read_table(table, code, &initial)?;
    let assigned = Assigned::of(code, patch);

    let places = places(&originals, patch, layout);

    let extend = |frame, assigned: &LocalSet| with_added_locals(frame, assigned, code.max_locals, patch);
    let at_target = |target| {
        let found = originals.binary_search_by_key(&target, |&(label, _)| label);
        let position = found.map_err(|_| Error::Malformed("a jump target has no stack map frame"))?;
        let (_, frame) = &originals[position];
        Ok::<_, Error>(Cow::Borrowed(frame))
    };
    let frames = places.iter().map(|&(offset, place)| {
        let frame = match place {
            FramePlace::Original(position) => {
                let (label, frame) = &originals[position];
                extend(Cow::Borrowed(frame), &assigned.on_arrival(*label))
            }
            FramePlace::Trampoline { to, from } => extend(at_target(to)?, &assigned.on_leaving(from)),
            FramePlace::LoopCopy { head } => extend(at_target(head)?, &assigned.on_arrival(head)),
            FramePlace::Unwinder { is_early } => {
                let locals = if is_early { vec![Type::UninitializedThis] } else { Vec::new() };
                let frame = StackMapFrame { locals, stack: vec![Type::Named(b"java/lang/Throwable")] };
                extend(Cow::Owned(frame), &assigned.on_arrival(0))
            }
            FramePlace::AfterTest(jump) => {
                let earlier = &originals[..originals.partition_point(|&(label, _)| label <= jump)];
                let (start, frame) = earlier.last().map_or((0, &initial), |(label, frame)| (*label, frame));
                let inferred = infer::frame_after(class, code, frame, start..jump + 1)?;
                extend(Cow::Owned(inferred), &assigned.on_leaving(jump))
            }
        };
        Ok((offset, frame))
    });
    let table = frame::write_table(frames, &initial, &mut Context { editor, layout });
    match table {
        Err(Error::Malformed(_)) if class.major_version == FIRST_VERSION_WITH_FRAMES => Ok(None),
        table => table.map(Some),
    }
}

/// The places that need a frame, by their offsets in the new code, in order.
fn places(originals: &[(Label, StackMapFrame)], patch: &Patch, layout: &Layout) -> Vec<(u16, FramePlace)> {
    let mut places = Vec::with_capacity(originals.len() + layout.trampolines.len());
    for (position, &(label, _)) in originals.iter().enumerate() {
        places.push((layout.landing[label], FramePlace::Original(position)));
    }
    for &Trampoline { to, from, offset } in &layout.trampolines {
        places.push((offset, FramePlace::Trampoline { to, from }));
    }
    for copy in &layout.copies {
        places.push((copy.bytes.start, FramePlace::LoopCopy { head: copy.head }));
    }
    for &(test, offset) in &layout.after_tests {
        places.push((offset, FramePlace::AfterTest(test)));
    }
    for (&offset, unwinder) in layout.unwinders.iter().zip(&patch.unwinders) {
        places.push((offset, FramePlace::Unwinder { is_early: unwinder.is_early }));
    }
    // An offset has one frame. The sort is stable, so an original wins over an inferred one.
    places.sort_by_key(|&(offset, _)| offset);
    places.dedup_by_key(|&mut (offset, _)| offset);
    places
}

fn with_added_locals<'f, 'a>(
    mut frame: Cow<'f, StackMapFrame<'a>>,
    assigned: &LocalSet,
    first_slot: u16,
    patch: &Patch,
) -> Cow<'f, StackMapFrame<'a>> {
    if let Some(last) = (0..patch.locals).rfind(|&local| assigned.contains(AddedLocal(local))) {
        let locals = &mut frame.to_mut().locals;
        let slots: usize = locals.iter().map(|local| local.slots()).sum();
        locals.extend((slots..first_slot.into()).map(|_| Type::Top));
        for local in (0..=last).map(AddedLocal) {
            locals.push(match patch.references.iter().find(|&&(reference, _)| reference == local) {
                _ if !assigned.contains(local) => Type::Top,
                Some((_, class)) => Type::Named(class.as_bytes()),
                None => Type::Integer,
            });
        }
    }
    frame
}

struct Context<'e, 'c, 'a> {
    editor: &'e mut ClassEditor<'c, 'a>,
    layout: &'e Layout,
}

impl<'a> FrameContext<'a> for Context<'_, '_, 'a> {
    fn class_index(&mut self, class: Type<'a>) -> Result<u16> {
        match class {
            Type::Named(name) => self.editor.class_ref(name),
            Type::ArrayOf(element) => match self.editor.class.pool.class_name(element)?.as_bytes() {
                array @ [b'[', ..] => self.editor.class_ref(&[b"[", array].concat()),
                name => self.editor.class_ref(&[b"[L", name, b";"].concat()),
            },
            _ => Err(Error::Malformed("a frame names a class that is none")),
        }
    }

    fn offset_of(&self, instruction: Label) -> u16 {
        self.layout.itself[instruction]
    }
}
