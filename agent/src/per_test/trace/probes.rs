//! Gives every method of a class one probe, at its entry. A static initialiser also tells when it returns.

use ducat_classfile::opcode::RETURN;
use ducat_classfile::{ClassEditor, ClassFile, Code, Patch, Place, Result};

pub const RUNTIME: &str = "java/lang/DucatTrace";

/// The length of the runtime's array.
pub const MAX_METHODS: u32 = 1 << 18;

/// A method's number is pushed in two parts if it has more bits than this.
const LOW_BITS: u32 = 15;

pub struct ProbedClass {
    pub bytes: Vec<u8>,
    /// The positions of the methods that can run unseen.
    pub methods_without_probe: Vec<u16>,
}

struct Rewriter<'r, 'a> {
    class: &'r ClassFile<'a>,
    editor: ClassEditor<'r, 'a>,
    /// The constants for the runtime's methods, by their descriptors, since the editor searches the pool for each.
    callees: Vec<(&'static str, u16)>,
}

/// The methods get the numbers from `first_number` on.
pub fn add(class: &ClassFile, first_number: u32) -> ProbedClass {
    let mut rewriter = Rewriter { class, editor: ClassEditor::new(class), callees: Vec::new() };
    let mut methods_without_probe = Vec::new();
    for position in 0..class.methods.len() as u16 {
        if rewriter.add_probe(position.into(), first_number + u32::from(position)) != Ok(true) {
            methods_without_probe.push(position);
        }
    }
    ProbedClass { bytes: rewriter.editor.finish(), methods_without_probe }
}

impl Rewriter<'_, '_> {
    /// Returns whether nothing can run in the method unseen.
    fn add_probe(&mut self, position: usize, number: u32) -> Result<bool> {
        let method = &self.class.methods[position];
        let Some(code) = Code::of(self.class, method)? else { return Ok(true) };
        if number >= MAX_METHODS {
            return Ok(false);
        }
        let high = (number >> LOW_BITS) as i16;
        let low = (number & ((1 << LOW_BITS) - 1)) as i16;
        let mut patch = Patch::new(&code);
        if method.name == b"<clinit>" {
            let initialises = self.callee("initialises", "(III)V")?;
            patch.at(Place::Entry).push(high).push(low).push(1).call(initialises, 3);
            for (label, instruction) in code.instructions.iter().enumerate() {
                if instruction.opcode == RETURN {
                    patch.at(Place::Before(label)).push(high).push(low).push(0).call(initialises, 3);
                }
            }
        } else if high == 0 {
            patch.at(Place::Entry).push(low).call(self.callee("ran", "(I)V")?, 1);
        } else {
            patch.at(Place::Entry).push(high).push(low).call(self.callee("ran", "(II)V")?, 2);
        }
        self.editor.rewrite(position, &code, &patch)?;
        Ok(true)
    }

    fn callee(&mut self, name: &str, descriptor: &'static str) -> Result<u16> {
        if let Some(&(_, constant)) = self.callees.iter().find(|(known, _)| *known == descriptor) {
            return Ok(constant);
        }
        let constant = self.editor.method_ref(RUNTIME, name, descriptor)?;
        self.callees.push((descriptor, constant));
        Ok(constant)
    }
}
