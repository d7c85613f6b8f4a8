//! Says what the added code of a form does, which helps to tell a stale build from the work of a build step.
//!
//! Both have the original's instructions in their order, and others between them. But a build step adds code beside the
//! original's, and leaves its values alone. An edit within a line, as from `total + 1` to `total`, changes one.

use ducat_classfile::ClassFile;
use ducat_classfile::opcode::{CHECKCAST, DUP, SWAP};

use super::likeness::consumers;
use super::{ClassMatch, MethodMatch};

/// The code that a form has in the methods of its original, from the least to the most intrusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Additions {
    Nothing,
    /// It at most keeps, copies or casts the original's values.
    Beside,
    /// It computes with a value that the original has made.
    ChangingValues,
}

impl Additions {
    /// `form` is a [form](super::is_form_of) of `original`.
    pub fn of(form: &[u8], original: &[u8]) -> Self {
        let (Ok(form), Ok(original)) = (ClassFile::parse(form), ClassFile::parse(original)) else {
            return Self::Nothing;
        };
        let methods = ClassMatch::of(&original, &form);
        methods.matched().map(|(_, method)| Self::in_method(&form, method)).max().unwrap_or(Self::Nothing)
    }

    fn in_method(form: &ClassFile, method: &MethodMatch) -> Self {
        if !method.has_added_code() {
            return Self::Nothing;
        }
        let is_added = method.added_labels();
        for (producer, consumer) in consumers(form, &method.code).into_iter().enumerate() {
            let Some(consumer) = consumer else { continue };
            let taker = &method.code.instructions[consumer];
            let only_carries = taker.is_store() || matches!(taker.opcode, DUP..=SWAP | CHECKCAST);
            if !is_added[producer] && is_added[consumer] && !only_carries {
                return Self::ChangingValues;
            }
        }
        Self::Beside
    }
}
