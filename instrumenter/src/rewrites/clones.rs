//! Erases the shadows of each clone. `Object.clone` copies them too, but no write has set the fields of the copy.

use ducat_classfile::opcode::{INVOKESPECIAL, INVOKEVIRTUAL};
use ducat_classfile::{ClassEditor, ClassFile, ClassName, Code, MemberRef, Patch, Place};

use crate::Result;

const CLONE: MemberRef =
    MemberRef { owner: ClassName::OBJECT, name: b"clone", descriptor: b"()Ljava/lang/Object;" };

/// Rewrites a class that needs nothing else in class scope. `None` if it makes no clone, or has no room.
pub fn erase_clones(class: &ClassFile) -> Option<Vec<u8>> {
    class.pool.iter().find(|&(index, _)| class.pool.member(index) == Ok(CLONE))?;
    let mut editor = ClassEditor::new(class);
    for (index, method) in class.methods.iter().enumerate() {
        let Some(code) = Code::of(class, method).ok()? else { continue };
        let mut patch = Patch::new(&code);
        erase_in_method(class, &code, &mut editor, &mut patch).ok()?;
        if !patch.is_empty() {
            editor.rewrite(index, &code, &patch).ok()?;
        }
    }
    Some(editor.finish())
}

pub(crate) fn erase_in_method(
    class: &ClassFile,
    code: &Code,
    editor: &mut ClassEditor,
    patch: &mut Patch,
) -> Result<()> {
    for (label, call) in code.instructions.iter().enumerate() {
        let name = match call.opcode {
            INVOKESPECIAL => "cloned",
            INVOKEVIRTUAL => "clonedUnlessOverridden",
            _ => continue,
        };
        if call.constant_index().is_some_and(|index| class.pool.member(index) == Ok(CLONE)) {
            let erase = editor.method_ref("java/lang/DucatFields", name, "(Ljava/lang/Object;)V")?;
            patch.at(Place::FallThrough(label)).copy_object(0).call(erase, 1);
        }
    }
    Ok(())
}
