//! Reads JVM class files, runs data-flow analyses over their code, and inserts code into them (JVMS chapter 4).
//!
//! - [`ClassFile`] and [`Code`] read a class, and [`Hierarchy`] relates classes to each other.
//! - [`dataflow`] is the fixpoint engine of all analyses within a method, and [`interpreter`] the operand analysis.
//! - A [`Patch`] says what to insert into a method, a [`Reduction`] what to take out, and a [`ClassEditor`] writes the
//!   new class.
//!
//! This crate knows nothing of coverage. Its invariants:
//! - Names stay in the file's modified UTF-8; [`display`] and [`ClassName`] convert them for people.
//! - What an edit does not touch is copied byte for byte, and constants are only appended.
//! - Stack map frames are derived from those already there, so an edit never consults another class.
//! - No input makes it panic.

pub mod access;
mod annotation;
mod bootstrap;
mod bytes;
mod canonical;
mod class;
mod code;
pub mod dataflow;
pub mod descriptor;
mod editor;
mod error;
mod frame;
mod hierarchy;
mod instruction;
pub mod interpreter;
mod metadata;
mod names;
pub mod opcode;
mod pool;
mod reduction;
mod rewrite;
pub mod signature;
pub mod stack;

pub use annotation::{Annotation, Element};
pub use bootstrap::{Bootstrap, handle};
pub use canonical::{Canonical, Declarations};
pub use class::{Attribute, ClassFile, MAX_CLASS_BYTES, Member};
pub use code::{Code, Handler, LocalVariable};
pub use editor::ClassEditor;
pub use error::{Error, Result};
pub use hierarchy::{ClassSet, Hierarchy, Subtypes};
pub use instruction::{Instruction, Label, Operand, Switch};
pub use names::{
    ClassName, ClassNameBuf, as_in_source, display, host_of_lambda, innermost_name, outermost_class,
    package_of, without_package,
};
pub use pool::{Constant, ConstantPool, MemberRef};
pub use reduction::Reduction;
pub use rewrite::{AddedLocal, AddedReference, Parked, Patch, Place, Snippet};
