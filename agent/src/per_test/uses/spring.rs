//! Has Spring's test framework tell when it builds an application context, and which tests get that context.
//!
//! Spring keeps a context for all test classes with the same configuration, so only the first of them builds it.

use ducat_classfile::opcode::ARETURN;
use ducat_classfile::{ClassEditor, ClassFile, Code, Patch, Place};
use jni_sys::jint;

use super::probes::RUNTIME;

/// Every test gets its context from this class, since Spring 4.2.
const LOADER: &[u8] = b"org/springframework/test/context/cache/DefaultCacheAwareContextLoaderDelegate";

/// The numbers follow those of the JDK's hooks.
#[derive(Clone, Copy)]
pub enum Step {
    Building = 1000,
    Built,
    HandedOut,
}

impl Step {
    pub fn numbered(hook: jint) -> Option<Self> {
        [Self::Building, Self::Built, Self::HandedOut].into_iter().find(|&step| step as jint == hook)
    }
}

/// The class with its hooks, if it is the loader and has both methods.
pub fn add_hooks(name: &[u8], bytes: &[u8]) -> Option<Vec<u8>> {
    if name != LOADER {
        return None;
    }
    let class = ClassFile::parse(bytes).ok()?;
    let mut editor = ClassEditor::new(&class);
    let touch = editor.method_ref(RUNTIME, "touch", "(ILjava/lang/Object;)V").ok()?;
    for (name, at_entry, at_return) in
        [("loadContextInternal", Some(Step::Building), Step::Built), ("loadContext", None, Step::HandedOut)]
    {
        let index = class.methods.iter().position(|method| method.name == name.as_bytes())?;
        let code = Code::of(&class, &class.methods[index]).ok()??;
        let mut patch = Patch::new(&code);
        if let Some(step) = at_entry {
            patch.at(Place::Entry).push(step as i16).load_object(0).call(touch, 2);
        }
        for (label, _) in code.instructions.iter().enumerate().filter(|(_, it)| it.opcode == ARETURN) {
            patch.at(Place::Before(label)).push(at_return as i16).copy_object(1).call(touch, 2);
        }
        editor.rewrite(index, &code, &patch).ok()?;
    }
    Some(editor.finish())
}
