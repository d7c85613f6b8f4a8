//! Inserts straight-line code into a method: at its entry, before instructions, and on edges.
//!
//! Code for a jump edge becomes a *trampoline* just before the jump's target, so that its stack map
//! frame is a copy of the target's. Only a conditional jump that outgrows 16 bits, or that leaves the copy
//! of a loop, needs a frame that the method does not have; [`infer`] works it out from the frame before.

mod assigned;
mod cells;
mod emit;
mod frames;
mod infer;
mod layout;
mod patch;
mod snippet;
mod tables;

pub use patch::{Patch, Place};
pub use snippet::{AddedLocal, AddedReference, Parked, Snippet};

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::{self, StackMapFrame, Type};
    use crate::opcode::{GOTO_W, IFEQ, IFNE};
    use crate::{ClassFile, Label};

    /// Its frames are at the `else` on line 5, at the join on line 7, and at the handler on line 10.
    const SOURCE: &str = "class Sample {
        static int pick(boolean flag) {
            if (flag)
                Thread.yield();
            else Thread.yield();
            try {
                Thread.yield();
                Thread.yield();
                return 1;
            } catch (Error e) {
                return 2;
            }
        }
    }";

    /// Rewrites the sample, and gives `inspect` the new code with its frames.
    fn rewritten<T>(
        describe: impl FnOnce(&Code, &mut Patch),
        inspect: impl FnOnce(&Code, Vec<(Label, StackMapFrame)>) -> T,
    ) -> T {
        let compiled = ducat_testing::compile(&[("Sample.java", SOURCE)]);
        let class = ClassFile::parse(compiled.class("Sample")).unwrap();
        let code = Code::of(&class, &class.methods[1]).unwrap().unwrap();
        let mut patch = Patch::new(&code);
        describe(&code, &mut patch);
        let mut editor = ClassEditor::new(&class);
        editor.rewrite(1, &code, &patch).unwrap();
        let bytes = editor.finish();

        let class = ClassFile::parse(&bytes).unwrap();
        let code = Code::of(&class, &class.methods[1]).unwrap().unwrap();
        let initial = StackMapFrame::initial(&class, &class.methods[1]).unwrap();
        let table = Attribute::find(&code.attributes, "StackMapTable").unwrap();
        inspect(&code, frame::read_table(table, &code, &initial).unwrap())
    }

    fn before_line(code: &Code, wanted: u16) -> Place {
        Place::Before(code.lines().iter().position(|&line| line == wanted).unwrap())
    }

    #[test]
    fn a_frame_declares_an_added_local_only_if_every_path_has_stored_it() {
        let cases: [(&[u16], &[u16]); 5] =
            [(&[], &[]), (&[3], &[5, 7, 10]), (&[4], &[]), (&[4, 5], &[7, 10]), (&[8], &[])];
        for (stored_on, declared_on) in cases {
            let store = |code: &Code, patch: &mut Patch| {
                let local = patch.add_local();
                for &line in stored_on {
                    patch.at(before_line(code, line)).push(0).store(local);
                }
            };
            let found: Vec<u16> = rewritten(store, |code, frames| {
                let declaring = frames.iter().filter(|(_, frame)| frame.locals.len() > 1);
                declaring.map(|&(label, _)| code.lines()[label]).collect()
            });
            assert_eq!(found, declared_on, "stored on {stored_on:?}");
        }
    }

    #[test]
    fn a_test_that_outgrows_16_bits_is_inverted_and_gains_a_frame() {
        for (stores, opcode, frame_count) in [(10, IFEQ, 3), (20_000, IFNE, 4)] {
            let pad = |code: &Code, patch: &mut Patch| {
                let local = patch.add_local();
                for _ in 0..stores {
                    patch.at(before_line(code, 4)).push(0).store(local);
                }
            };
            rewritten(pad, |code, frames| {
                assert_eq!(code.instructions[1].opcode, opcode);
                assert_eq!(code.encoded(2)[0] == GOTO_W, opcode == IFNE);
                assert_eq!(frames.len(), frame_count);
                assert!(frames.iter().all(|(_, frame)| frame.locals == [Type::Integer]));
            });
        }
    }
}
