//! What the search for a call sequence is given: the classes, and a pair in them.

use ducat_data::WriterId;
use ducat_method::Class;
use ducat_method::frameworks::Framework;
use ducat_method::items::Position;
use ducat_method::members::Level;
use ducat_program::units::{MemberId, Program, Writer};

/// The classes that the search runs on. A class goes by its index in the program.
pub trait Codebase {
    fn program(&self) -> &Program<'_>;

    /// A class with what its source says of it. `None` if it cannot be read.
    fn class(&self, class: usize) -> Option<Class<'_>>;

    /// The path of a class's source file, if it is known.
    fn source_path(&self, class: usize) -> Option<&str>;

    /// The read in around advice that AspectJ's weaver copied to make `read`, or else `read` itself.
    fn original_read(&self, read: MemberId) -> MemberId;

    /// The write in around advice that AspectJ's weaver copied to make `writer`, or else `writer` itself.
    fn original_writer(&self, writer: Writer) -> Writer;
}

/// A pair whose definition class scope follows from method to method.
pub struct ClassPair<'p> {
    pub definition: ClassDefinition<'p>,
    /// The method that has the use.
    pub reader: MemberId,
    /// What the variable is called at the use.
    pub variable: &'p str,
    pub read: Position,
    /// Whether one call was predicted to cover it, or two. Two are assumed if this is not known.
    pub level: Option<Level>,
}

/// The definition of a field or of an argument.
pub struct ClassDefinition<'p> {
    pub kind: ClassDefinitionKind,
    pub id: WriterId,
    /// The class that has it, by its index in the program.
    pub class: usize,
    /// The position of its method in the class file.
    pub method: Option<usize>,
    /// The first line of that method.
    pub method_line: u16,
    /// What the variable is called at the definition.
    pub variable: &'p str,
    /// `None` at the method's entry.
    pub at: Option<Position>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClassDefinitionKind {
    /// The value that a field has before its first write.
    DefaultValue,
    /// What a framework puts into a field.
    Filling(Framework),
    FieldWrite,
    /// A definition of a local that is passed to the method of the use.
    Argument,
}
