//! Reads JVM class files and inserts code into them (JVMS chapter 4).
//!
//! This crate knows nothing of coverage. Its invariants:
//! - Names stay in the file's modified UTF-8; [`display`] converts them for people.
//! - What an edit does not touch is copied byte for byte, and constants are only appended.
//! - Stack map frames are derived from those already there, so no other class is ever consulted.
//! - No input makes it panic.

pub mod access;
mod annotation;
mod bootstrap;
mod bytes;
mod canonical;
mod class;
mod code;
pub mod descriptor;
mod editor;
mod error;
mod frame;
mod instruction;
mod metadata;
mod names;
pub mod opcode;
mod pool;
mod rewrite;
pub mod signature;
pub mod stack;

pub use bootstrap::{Bootstrap, handle};
pub use canonical::{Canonical, Declarations};
pub use class::{Attribute, ClassFile, MAX_CLASS_BYTES, Member};
pub use code::{Code, Handler, LocalVariable};
pub use editor::ClassEditor;
pub use error::{Error, Result};
pub use instruction::{Instruction, Label, Operand, Switch};
pub use names::{dotted, innermost_name, package_of, without_package};
pub use pool::{Constant, ConstantPool, MemberRef};
pub use rewrite::{AddedLocal, AddedReference, Patch, Place, Snippet};

use std::borrow::Cow;

/// A name or string constant as text. A lone surrogate becomes U+FFFD.
pub fn display(modified_utf8: &[u8]) -> Cow<'_, str> {
    simd_cesu8::mutf8::decode_lossy(modified_utf8)
}
