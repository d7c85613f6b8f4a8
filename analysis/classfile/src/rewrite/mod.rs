//! Inserts straight-line code into a method: at its entry, before instructions, and on edges.
//!
//! Code for a jump edge becomes a *trampoline* just before the jump's target, so that its stack map
//! frame is a copy of the target's. Only a conditional jump that outgrows 16 bits, or that leaves the copy
//! of a loop, needs a frame that the method does not have; [`infer`] works it out from the frame before.

mod assigned;
mod emit;
mod frames;
mod infer;
mod layout;
mod patch;
mod snippet;
mod tables;

pub use patch::{Patch, Place};
pub use snippet::{AddedLocal, AddedReference, Snippet};

use crate::bytes::Put;
use crate::{Attribute, ClassEditor, Code, Error, Member, Result, display};

/// Java 26. In a class newer than this, an unknown table of a method might matter to the JVM.
const NEWEST_KNOWN_VERSION: u16 = 70;

/// The new `Code` attribute, and the size of the bytecode in it.
pub(crate) fn rewrite<'a>(
    editor: &mut ClassEditor<'_, 'a>,
    method: &Member<'a>,
    code: &Code<'a>,
    patch: &Patch,
) -> Result<(Vec<u8>, usize)> {
    let layout = emit::lay_out(code, patch)?;
    let mut out = Vec::with_capacity(layout.bytecode.len() * 2 + 64);
    out.put_u16(code.max_stack.checked_add(patch.stack).ok_or(Error::CodeTooLarge)?);
    out.put_u16(code.max_locals.checked_add(patch.locals).ok_or(Error::CodeTooLarge)?);
    out.put_u32(layout.bytecode.len() as u32);
    out.extend_from_slice(&layout.bytecode);
    out.extend(tables::handlers(code, patch, &layout).ok_or(Error::CodeTooLarge)?);
    let mut attributes = Vec::new();
    for &Attribute { name_index, name, data } in &code.attributes {
        let remapped = match name {
            b"StackMapTable" => frames::rebuild(editor, method, code, patch, &layout, data)?,
            b"LineNumberTable" => tables::line_numbers(data, code, &layout),
            b"LocalVariableTable" | b"LocalVariableTypeTable" => tables::local_variables(data, code, &layout),
            b"RuntimeVisibleTypeAnnotations" | b"RuntimeInvisibleTypeAnnotations" => {
                tables::type_annotations(data, code, &layout)
            }
            _ if editor.class.major_version > NEWEST_KNOWN_VERSION => {
                return Err(Error::Unknown { what: "the code attribute", value: display(name).into() });
            }
            // The JVM ignores it, and any offsets in it would now mislead the tool that reads it.
            _ => None,
        };
        if let Some(data) = remapped {
            attributes.push((name_index, data));
        }
    }
    const EMPTY_TABLE: &[u8] = &[0, 0];
    if !code.has_frames()
        && !patch.unwinders.is_empty()
        && let Some(table) = frames::rebuild(editor, method, code, patch, &layout, EMPTY_TABLE)?
    {
        attributes.push((editor.utf8(b"StackMapTable")?, table));
    }
    out.put_u16(attributes.len() as u16);
    for (name, data) in &attributes {
        out.put_attribute(*name, data);
    }
    Ok((out, layout.bytecode.len()))
}
