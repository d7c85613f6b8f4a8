//! Has Spring's test framework tell when it builds an application context, and which tests get that context.
//!
//! Spring keeps a context for all test classes with the same configuration, so only the first of them builds it.

use ducat_classfile::opcode::ARETURN;
use ducat_classfile::{ClassEditor, ClassFile, ClassName, Code, Patch, Place};
use jni::sys::jint;

use super::probes::RUNTIME;

/// Every test gets its context from this class, since Spring 4.2.
const LOADER: &[u8] = b"org/springframework/test/context/cache/DefaultCacheAwareContextLoaderDelegate";

/// What has happened to an application context. The numbers are those of hooks, and follow the JDK's.
#[derive(Clone, Copy)]
pub enum ContextStep {
    Building = 1000,
    Built,
    HandedOut,
}

impl ContextStep {
    pub fn numbered(hook: jint) -> Option<Self> {
        [Self::Building, Self::Built, Self::HandedOut].into_iter().find(|&step| step as jint == hook)
    }
}

/// The class with its hooks, if it is the loader and has both methods.
pub fn add_hooks(name: &ClassName, bytes: &[u8]) -> Option<Vec<u8>> {
    if name.as_bytes() != LOADER {
        return None;
    }
    let class = ClassFile::parse(bytes).ok()?;
    let mut editor = ClassEditor::new(&class);
    let report = editor.method_ref(RUNTIME, "access", "(ILjava/lang/Object;)V").ok()?;
    for (name, at_entry, at_return) in [
        ("loadContextInternal", Some(ContextStep::Building), ContextStep::Built),
        ("loadContext", None, ContextStep::HandedOut),
    ] {
        let index = class.methods.iter().position(|method| method.name == name.as_bytes())?;
        let code = Code::of(&class, &class.methods[index]).ok()??;
        let mut patch = Patch::new(&code);
        if let Some(step) = at_entry {
            patch.at(Place::Entry).push(step as i16).load_object(0).call(report, 2);
        }
        for (label, _) in
            code.instructions.iter().enumerate().filter(|(_, instruction)| instruction.opcode == ARETURN)
        {
            patch.at(Place::Before(label)).push(at_return as i16).copy_object(1).call(report, 2);
        }
        editor.rewrite(index, &code, &patch).ok()?;
    }
    Some(editor.finish())
}
