//! Where a method can have an exception handler: in a constructor, not over the call that initialises its object.

use std::ops::Range;

use ducat_classfile::opcode::{ATHROW, INVOKESPECIAL, NEW};
use ducat_classfile::{ClassFile, Code, Label, Member};

/// When a method's `this` becomes an object that can be passed on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Initialisation {
    /// The method is no constructor.
    Done,
    /// A constructor has this one call of `this(..)` or `super(..)`, and all code before it runs before it.
    At(Label),
    /// A constructor does not fall into a part before that call and a part after it.
    Unclear,
}

/// A part of a method that one handler may cover.
pub(crate) struct GuardablePart {
    pub labels: Range<Label>,
    pub is_before_initialisation: bool,
}

impl Initialisation {
    pub fn of(class: &ClassFile, method: &Member, code: &Code) -> Self {
        if method.name != b"<init>" {
            return Self::Done;
        }
        match only_call_on_this(class, code) {
            Some(call) if divides_code(code, call) => Self::At(call),
            _ => Self::Unclear,
        }
    }

    /// Whether `this` may still be uninitialised at an instruction.
    pub fn may_be_pending_at(self, label: Label) -> bool {
        match self {
            Self::Done => false,
            Self::At(call) => label < call,
            Self::Unclear => true,
        }
    }

    /// The parts of the method that handlers may cover.
    pub fn guardable_parts(self, code: &Code) -> Vec<GuardablePart> {
        let before = |labels| GuardablePart { labels, is_before_initialisation: true };
        let after = |labels| GuardablePart { labels, is_before_initialisation: false };
        let end = code.instructions.len();
        let mut parts = match self {
            Self::Done => vec![after(0..end)],
            Self::At(call) => {
                let handler = early_handler(code, call);
                vec![
                    before(0..call),
                    after(call + 1..handler.start),
                    before(handler.clone()),
                    after(handler.end..end),
                ]
            }
            Self::Unclear => Vec::new(),
        };
        parts.retain(|part| !part.labels.is_empty());
        parts
    }
}

/// The one call of a constructor that belongs to no `new`, unless the method overwrites `this`.
fn only_call_on_this(class: &ClassFile, code: &Code) -> Option<Label> {
    let mut uninitialised_objects = 0;
    let mut calls = Vec::new();
    for (label, instruction) in code.instructions.iter().enumerate() {
        match instruction.opcode {
            NEW => uninitialised_objects += 1,
            INVOKESPECIAL if class.pool.member(instruction.constant_index()?).ok()?.name == b"<init>" => {
                if uninitialised_objects == 0 {
                    calls.push(label);
                } else {
                    uninitialised_objects -= 1;
                }
            }
            _ if instruction.is_store() && instruction.slot() == Some(0) => return None,
            _ => {}
        }
    }
    let [call] = calls[..] else { return None };
    Some(call)
}

/// Whether no jump and no handler leads from one side of the call to the other.
fn divides_code(code: &Code, call: Label) -> bool {
    let handler = early_handler(code, call);
    let is_early = |label| label <= call || handler.contains(&label);
    let mut instructions = code.instructions.iter().enumerate();
    instructions.all(|(from, instruction)| instruction.targets().all(|to| is_early(from) == is_early(to)))
        && code.handlers.iter().all(|handler| is_early(handler.range.start) == is_early(handler.target))
}

/// The handler that an earlier rewrite has put last, for the code before the call. It runs straight to a throw.
/// If there is none, an empty range at the end.
fn early_handler(code: &Code, call: Label) -> Range<Label> {
    let end = code.instructions.len();
    if let Some(handler) =
        code.handlers.iter().find(|handler| handler.range.start < call && handler.target > call)
    {
        for (label, instruction) in code.instructions.iter().enumerate().skip(handler.target) {
            if instruction.targets().next().is_some() {
                break;
            }
            if instruction.opcode == ATHROW {
                return handler.target..label + 1;
            }
        }
    }
    end..end
}
