//! The instructions by which a method depends on a class.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef};

use crate::flow::receiver::taking_this;
use crate::{Flow, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Access {
    Call,
    Read,
    Write,
    StaticCall,
    StaticRead,
    StaticWrite,
    New,
    /// As in `Cart::total` or `Cart::new`.
    Reference,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dependency<'a> {
    pub at: Label,
    pub access: Access,
    /// For `new`, only the owner is given.
    pub member: MemberRef<'a>,
}

impl Access {
    pub fn name(self) -> &'static str {
        match self {
            Self::Call => "call",
            Self::Read => "read",
            Self::Write => "write",
            Self::StaticCall => "static-call",
            Self::StaticRead => "static-read",
            Self::StaticWrite => "static-write",
            Self::New => "new",
            Self::Reference => "reference",
        }
    }

    /// Whether the class that it meets is known only when it runs.
    pub fn has_receiver(self) -> bool {
        matches!(self, Self::Call | Self::Read | Self::Write)
    }
}

/// The dependencies that the source shows, with the compiler's copies, in code order. What is done to `this` is none.
pub fn dependencies<'a>(flow: &Flow<'a>) -> Result<Vec<Dependency<'a>>> {
    let method = &flow.method;
    let bootstraps = std::cell::LazyCell::new(|| method.class.file.bootstraps());
    let on_this = taking_this(method, &flow.graph, &flow.idioms)?;
    // Until `this` is constructed, a local may hold it for a write, and it can be passed to no probe.
    let constructs = |at: Label| {
        method.instructions()[at].opcode == INVOKESPECIAL
            && on_this[at]
            && method.member_at(at).is_some_and(|callee| callee.name == b"<init>")
    };
    let unconstructed = match method.member.name {
        b"<init>" => method.labels().rfind(|&at| constructs(at)).unwrap_or(usize::MAX),
        _ => 0,
    };
    let dependency = |at: Label| {
        let instruction = &method.instructions()[at];
        let member = || method.member_at(at);
        let (access, member) = match instruction.opcode {
            NEW => (Access::New, MemberRef { owner: method.class_at(at)?, name: b"", descriptor: b"" }),
            GETSTATIC => (Access::StaticRead, member()?),
            PUTSTATIC => (Access::StaticWrite, member()?),
            INVOKESTATIC => (Access::StaticCall, member()?),
            GETFIELD => (Access::Read, member()?),
            PUTFIELD if at < unconstructed && member()?.owner == method.class.file.name => return None,
            PUTFIELD => (Access::Write, member()?),
            INVOKEVIRTUAL | INVOKESPECIAL | INVOKEINTERFACE => {
                (Access::Call, member().filter(|callee| callee.name != b"<init>")?)
            }
            INVOKEDYNAMIC => {
                let file = &method.class.file;
                let (_, target) =
                    file.bootstrap_at(&bootstraps, instruction.constant_index()?)?.lambda(file)?;
                let is_body =
                    |member: &ducat_classfile::Member| member.name == target.name && member.is_synthetic();
                let is_lambda = target.owner == file.name && file.methods.iter().any(is_body);
                if is_lambda {
                    return None;
                }
                (Access::Reference, target)
            }
            _ => return None,
        };
        (!(access.has_receiver() && on_this[at])).then_some(Dependency { at, access, member })
    };
    let written = method.labels().filter(|&at| flow.is_own(at) && !method.is_woven_in(at));
    Ok(written.filter_map(dependency).collect())
}
