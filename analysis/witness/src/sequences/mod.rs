//! Finds the calls that cover a pair of class scope, and the branches within them.
//!
//! The search runs on the outlines that predicted the pair. It follows one object: a write ends the value only
//! if it goes through a reference that is known to be that object. It knows nothing of values.

mod arguments;
mod calls;
mod directions;
mod ground;
mod guide;
mod journey;
mod names;
mod terrain;
mod walk;

use ducat_program::units::{MemberId, Program, Writer};

pub use calls::{Call, CallSequence};
pub use guide::{ClassDefinition, ClassDefinitionKind, ClassPair, SequenceFinder};
pub use names::{body_of, call_name, variable_name};

/// The classes that the search runs on, by their indices in the program.
pub trait Codebase {
    fn program(&self) -> &Program<'_>;

    fn class_file(&self, class: usize) -> &[u8];

    /// The path of a class's source file, if it is known.
    fn source_path(&self, class: usize) -> Option<&str>;

    /// The read in around advice that the weaver copied to make this one, or else this one.
    fn original_read(&self, read: MemberId) -> MemberId;

    /// The write in around advice that the weaver copied to make this one, or else this one.
    fn original_writer(&self, writer: Writer) -> Writer;
}

#[derive(Clone, Copy)]
struct Atlas<'a> {
    codebase: &'a dyn Codebase,
    program: &'a Program<'a>,
}

impl<'a> Atlas<'a> {
    fn bytes_of(&self, class: usize) -> &'a [u8] {
        self.codebase.class_file(class)
    }

    /// The path of a class's source file, unless that is also the file of `beside`.
    fn other_source(&self, class: usize, beside: usize) -> Option<String> {
        let [source, usual] = [class, beside].map(|it| match self.codebase.source_path(it) {
            Some(source) => source.to_owned(),
            None => format!("{}.java", self.program.classes[it].name.split('$').next().unwrap_or_default()),
        });
        (source != usual).then_some(source)
    }
}
