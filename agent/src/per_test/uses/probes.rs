//! Gives every method of a class one probe, at its entry. A static initialiser also tells when it returns.

use ducat_classfile::opcode::RETURN;
use ducat_classfile::{ClassEditor, ClassFile, Code, Patch, Place, Result};

pub const RUNTIME: &str = "java/lang/DucatUses";

/// The length of the runtime's array.
pub const MAX_METHODS: u32 = 1 << 18;

/// The class, whose methods have the numbers from `first` on, and the positions of those that got no probe.
pub fn add(class: &ClassFile, first: u32) -> (Vec<u8>, Vec<u16>) {
    let mut editor = ClassEditor::new(class);
    let mut callees = [None; 3];
    let positions = 0..class.methods.len() as u16;
    let blind = positions
        .filter(|&at| add_to(&mut editor, &mut callees, class, at, first + u32::from(at)) != Ok(true))
        .collect();
    (editor.finish(), blind)
}

/// Whether nothing can run in the method unseen.
fn add_to<'a>(
    editor: &mut ClassEditor<'_, 'a>,
    callees: &mut [Option<u16>; 3],
    class: &ClassFile<'a>,
    position: u16,
    number: u32,
) -> Result<bool> {
    let method = &class.methods[usize::from(position)];
    let Some(code) = Code::of(class, method)? else { return Ok(true) };
    if number >= MAX_METHODS {
        return Ok(false);
    }
    let high = (number >> 15) as i16;
    let low = (number & 0x7FFF) as i16;
    let kind = if method.name == b"<clinit>" { 2 } else { usize::from(high > 0) };
    let (name, descriptor) = [("ran", "(I)V"), ("ran", "(II)V"), ("initialises", "(III)V")][kind];
    let callee = callees[kind].map_or_else(|| editor.method_ref(RUNTIME, name, descriptor), Ok)?;
    callees[kind] = Some(callee);
    let mut patch = Patch::new(&code);
    match kind {
        0 => drop(patch.at(Place::Entry).push(low).call(callee, 1)),
        1 => drop(patch.at(Place::Entry).push(high).push(low).call(callee, 2)),
        _ => {
            patch.at(Place::Entry).push(high).push(low).push(1).call(callee, 3);
            for (label, _) in code.instructions.iter().enumerate().filter(|(_, it)| it.opcode == RETURN) {
                patch.at(Place::Before(label)).push(high).push(low).push(0).call(callee, 3);
            }
        }
    }
    editor.rewrite(position.into(), &code, &patch).map(|_| true)
}
