//! Tells what ran of a line on which a copy has lost a test that the [arguments](super::constants) do not explain.
//!
//! The [landmarks](super::landmarks) of such a line match nothing. But what is left of it still names its calls, fields
//! and constants. If the declaration has one of those only once on that line, then that is what ran.

use ducat_classfile::opcode::*;
use ducat_classfile::{Constant, Label, display};

use crate::Method;

/// An instruction, in terms that do not depend on the class that has it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Trace {
    Member(String),
    New(String),
    Text(String),
    Int(i32),
    Load(String),
    /// A call of a lambda, or the start of its copy.
    Lambda,
}

impl Trace {
    /// `None` for an instruction that the inliner may have added.
    pub fn of(method: &Method, label: Label) -> Option<Self> {
        let instruction = &method.instructions()[label];
        let pool = &method.class.file.pool;
        match instruction.opcode {
            INVOKEINTERFACE if method.member_at(label)?.owner.starts_with(b"kotlin/jvm/functions/") => {
                Some(Self::Lambda)
            }
            ISTORE => method.name_stored(label)?.starts_with(b"$i$a$").then_some(Self::Lambda),
            GETSTATIC..=INVOKEINTERFACE => {
                let member = method.member_at(label)?;
                let is_boxing = member.name == b"valueOf"
                    || member.name.ends_with(b"box-impl")
                    || (member.owner.starts_with(b"java/lang/") && member.name.ends_with(b"Value"));
                let is_of_runtime = member.owner == b"kotlin/Unit"
                    || member.owner.starts_with(b"kotlin/jvm/")
                    || member.owner.starts_with(b"kotlin/coroutines/");
                let text = || format!("{} {}.{}", instruction.opcode, member.owner, display(member.name));
                (!is_boxing && !is_of_runtime).then(|| Self::Member(text()))
            }
            NEW => Some(Self::New(method.class_at(label)?.dotted())),
            LDC => match pool.get(instruction.constant_index()?) {
                Constant::String(text) => Some(Self::Text(display(pool.utf8(text).ok()?).into())),
                Constant::Integer(number) => Some(Self::Int(number)),
                _ => None,
            },
            // A marker is opened so.
            ICONST_0 if method.instructions().get(label + 1)?.opcode == ISTORE => None,
            ILOAD..=ALOAD => {
                let name = method.name_of(instruction.slot()?, label)?;
                crate::idioms::local_name(method.class, name).map(Self::Load)
            }
            _ => instruction.small_int().map(Self::Int),
        }
    }
}
