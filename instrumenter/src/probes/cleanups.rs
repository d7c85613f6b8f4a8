//! Code that must run when a call ends in an exception, so that what was handed to its callee does not stay.

use ducat_classfile::{AddedReference, ClassFile, Code, Label, Member, Patch, Place, Snippet};

use crate::constructors::Initialisation;

/// A call of the runtime. It does no harm where no call has failed.
#[derive(Clone, Copy)]
pub(crate) struct Cleanup {
    /// The constant that names a static method.
    pub method: u16,
    pub argument: Option<AddedReference>,
}

impl Cleanup {
    fn write(self, code: &mut Snippet) {
        match self.argument {
            Some(argument) => code.load_reference(argument).call(self.method, 1),
            None => code.call(self.method, 0),
        };
    }

    /// Runs it as each of the method's own handlers starts. That must be the first code of its scope there.
    pub fn add_to_handlers(self, code: &Code, patch: &mut Patch) {
        // A call that overflows the stack in a handler which covers itself would be tried for ever.
        let past_itself = |target: Label| {
            let of_itself = code.handlers_over(target).filter(|handler| handler.target == target);
            of_itself.map(|handler| handler.range.end).max().unwrap_or(target)
        };
        let mut starts: Vec<_> = code.handlers.iter().map(|handler| past_itself(handler.target)).collect();
        starts.sort_unstable();
        starts.dedup();
        for start in starts.into_iter().filter(|&start| start < code.instructions.len()) {
            self.write(&mut patch.at(Place::Before(start)));
        }
    }
}

/// Runs them all when an exception leaves the method.
pub(crate) fn add_unwinders(
    cleanups: &[Cleanup],
    class: &ClassFile,
    method: &Member,
    code: &Code,
    patch: &mut Patch,
) {
    if cleanups.is_empty() {
        return;
    }
    for part in Initialisation::of(class, method, code).guardable_parts(code) {
        let mut unwinder = patch.on_unwinding(part.labels, part.is_before_initialisation);
        for cleanup in cleanups {
            cleanup.write(&mut unwinder);
        }
    }
}
