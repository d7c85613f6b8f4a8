//! Builds the `StackMapTable` of a patched method from its old one.

use std::borrow::Cow;

use super::assigned::{Assigned, LocalSet};
use super::patch::AddedLocal;
use super::{Layout, Patch, infer};
use crate::frame::{self, Frame, FrameContext, Type};
use crate::{ClassEditor, Code, Error, Label, Member, Result};

/// Java 6. The JVM ignores the frames of older classes, and may do without those of this version.
const FIRST_VERSION_WITH_FRAMES: u16 = 50;

/// Where a frame of the new code comes from.
#[derive(Clone, Copy)]
enum Origin {
    Original(usize),
    Trampoline { to: Label, from: Label },
    AfterTest(Label),
    Copy { head: Label },
    Unwinder { is_early: bool },
}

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
    let initial = Frame::initial(class, method)?;
    let originals = frame::read_table(table, code, &initial)?;
    let assigned = Assigned::of(code, patch);

    let mut origins: Vec<(u16, Origin)> = Vec::with_capacity(originals.len() + layout.trampolines.len());
    origins.extend(
        originals.iter().enumerate().map(|(n, (label, _))| (layout.landing[*label], Origin::Original(n))),
    );
    origins.extend(
        layout.trampolines.iter().map(|it| (it.offset, Origin::Trampoline { to: it.to, from: it.from })),
    );
    origins.extend(layout.copies.iter().map(|it| (it.bytes.start, Origin::Copy { head: it.head })));
    origins.extend(layout.after_tests.iter().map(|&(label, offset)| (offset, Origin::AfterTest(label))));
    let unwinders = layout.unwinders.iter().zip(&patch.unwinders);
    origins.extend(unwinders.map(|(&offset, it)| (offset, Origin::Unwinder { is_early: it.is_early })));
    // One frame an offset. The sort is stable, so an original wins over an inferred one.
    origins.sort_by_key(|&(offset, _)| offset);
    origins.dedup_by_key(|&mut (offset, _)| offset);

    let extend = |frame, assigned: &LocalSet| with_added_locals(frame, assigned, code.max_locals, patch);
    let at_target = |target| {
        let found = originals.binary_search_by_key(&target, |&(label, _)| label);
        let n = found.map_err(|_| Error::Malformed("a jump target has no stack map frame"))?;
        Ok::<_, Error>(Cow::Borrowed(&originals[n].1))
    };
    let frames = origins.iter().map(|&(offset, origin)| {
        let frame = match origin {
            Origin::Original(n) => {
                extend(Cow::Borrowed(&originals[n].1), assigned.on_arrival(originals[n].0))
            }
            Origin::Trampoline { to, from } => extend(at_target(to)?, &assigned.on_leaving(from)),
            Origin::Copy { head } => extend(at_target(head)?, assigned.on_arrival(head)),
            Origin::Unwinder { is_early } => {
                let locals = Vec::from_iter(is_early.then_some(Type::UninitializedThis));
                let frame = Frame { locals, stack: vec![Type::Named(b"java/lang/Throwable")] };
                extend(Cow::Owned(frame), assigned.on_arrival(0))
            }
            Origin::AfterTest(jump) => {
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

fn with_added_locals<'f, 'a>(
    mut frame: Cow<'f, Frame<'a>>,
    assigned: &LocalSet,
    first_slot: u16,
    patch: &Patch,
) -> Cow<'f, Frame<'a>> {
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
            Type::ArrayOf(element) => match self.editor.class.pool.class_name(element)? {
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
