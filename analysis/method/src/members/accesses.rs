//! Lists a method's reads and writes of fields, on whichever object.

use ducat_classfile::opcode::*;
use ducat_classfile::stack::Effect;
use ducat_classfile::{Label, MemberRef, display};

use super::accessors::{Accessor, Accessors};
use super::fields::FieldRef;
use super::operands::{Operands, Producer};
use super::woven;
use crate::flow::{DecisionIndex, DefinitionIndex};
use crate::{Flow, Method, Result};

/// The object of an access or a call. Within one invocation, equal bases other than `Unknown` are one object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Base {
    /// `this`, which also stands in as the object of every static field.
    This,
    /// The enclosing instance.
    Outer,
    /// The one instance of an aspect.
    Aspect,
    /// What the `new` at this label made.
    New(Label),
    /// What this definition stored.
    Held(DefinitionIndex),
    Unknown,
}

#[derive(Debug, Clone)]
pub struct Access {
    pub at: Label,
    pub field: FieldRef,
    pub reads: bool,
    pub writes: bool,
    /// Whether it is the call of an accessor.
    pub is_call: bool,
    /// The slots on the stack above the object.
    pub above: u16,
    /// The slots that the instruction pushes.
    pub result: u16,
    pub base: Base,
    /// Whether the source shows it here. If not, a write only kills a definition, and a read is no use.
    pub is_shown: bool,
    /// For a p-use, the decision that it feeds.
    pub decision: Option<DecisionIndex>,
}

impl Access {
    /// The accesses of code that is not measured, in code order.
    pub fn all_in(method: &Method, accessors: &Accessors) -> Vec<Self> {
        method.labels().filter_map(|at| Self::at(method, at, accessors)).collect()
    }

    fn at(method: &Method, at: Label, accessors: &Accessors) -> Option<Self> {
        let instruction = &method.instructions()[at];
        let Accessor { field, reads, writes } = match instruction.opcode {
            opcode @ GETSTATIC..=PUTFIELD => {
                Accessor::of(opcode, method.member_at(at).filter(|field| !field.owner.starts_with(b"java/"))?)
            }
            INVOKEVIRTUAL..=INVOKESTATIC => accessors.called_at(method, at)?,
            _ => return None,
        };
        let Effect::Compute { pops, pushes } = Effect::of(instruction, &method.class.file.pool).ok()? else {
            return None;
        };
        Some(Self {
            at,
            reads,
            writes,
            is_call: instruction.is_call(),
            above: (pops as u16).checked_sub(u16::from(!field.is_static)).filter(|&above| above <= 2)?,
            result: pushes as u16,
            base: if field.is_static { Base::This } else { Base::Unknown },
            is_shown: false,
            decision: None,
            field,
        })
    }
}

pub struct Accesses {
    /// The accesses, in code order.
    pub list: Vec<Access>,
    pub(super) operands: Operands,
}

impl Accesses {
    pub fn of(flow: &Flow, accessors: &Accessors) -> Result<Self> {
        let mut accesses = Self { list: Vec::new(), operands: Operands::of(flow)? };
        let mut list = Access::all_in(&flow.method, accessors);
        let labels: Vec<Label> = list.iter().map(|access| access.at).collect();
        let decisions = flow.decisions_fed_by(&labels)?;
        for (access, decision) in list.iter_mut().zip(decisions) {
            access.is_shown = woven::is_shown(flow, access.at);
            access.decision = if access.reads { decision } else { None };
            if !access.field.is_static {
                access.base = accesses.base_at(flow, access.at);
            }
        }
        accesses.list = list;
        Ok(accesses)
    }

    /// The base of an instruction's first operand.
    pub(super) fn base_at(&self, flow: &Flow, label: Label) -> Base {
        let made = match self.operands.at(label).first() {
            Some(Producer::This) => return Base::This,
            Some(Producer::Aspect) => return Base::Aspect,
            Some(&Producer::Instruction(made)) => made,
            _ => return Base::Unknown,
        };
        match (flow.method.instructions()[made].opcode, flow.use_at(made)) {
            (NEW, _) => Base::New(made),
            (INVOKESTATIC, _) if flow.method.member_at(made).is_some_and(is_singleton) => Base::Aspect,
            (GETFIELD, _) if self.is_outer(flow, made) => Base::Outer,
            (ALOAD, Some(read)) => match flow.uses[read].reaching[..] {
                [only] => self.stored_by(flow, only).unwrap_or(Base::Held(only)),
                _ => Base::Unknown,
            },
            _ => Base::Unknown,
        }
    }

    fn is_outer(&self, flow: &Flow, read: Label) -> bool {
        self.operands.at(read) == [Producer::This]
            && flow.method.member_at(read).is_some_and(|field| field.name.starts_with(b"this$"))
    }

    fn stored_by(&self, flow: &Flow, definition: DefinitionIndex) -> Option<Base> {
        match *self.operands.at(flow.definitions[definition].at?).first()? {
            Producer::This => Some(Base::This),
            Producer::Instruction(new) if flow.method.instructions()[new].opcode == NEW => {
                Some(Base::New(new))
            }
            _ => None,
        }
    }

    /// What the source has before the dot, as in `this` or `other`, if that is short.
    pub(super) fn qualifier(&self, flow: &Flow, access: &Access) -> Option<String> {
        if access.field.is_static {
            return None;
        }
        let made = match *self.operands.at(access.at).first()? {
            Producer::This | Producer::Aspect => return Some("this".into()),
            Producer::Instruction(made) => made,
            Producer::Mixed => return None,
        };
        match (flow.method.instructions()[made].opcode, flow.method.member_at(made)) {
            (ALOAD, _) => Some(flow.variables[flow.uses[flow.use_at(made)?].variable].name.clone()),
            (GETFIELD, Some(outer)) if self.is_outer(flow, made) => {
                let name = outer.descriptor.strip_prefix(b"L")?.strip_suffix(b";")?;
                Some(format!("{}.this", display(name).rsplit(['/', '$']).next()?))
            }
            (INVOKESTATIC, Some(callee)) if callee.name == b"aspectOf" => Some("aspectOf()".into()),
            _ => None,
        }
    }
}

fn is_singleton(callee: MemberRef) -> bool {
    callee.name == b"aspectOf" && callee.descriptor.starts_with(b"()")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::check;

    #[test]
    fn an_object_is_followed_through_casts_copies_and_single_definitions() {
        check("Bases", |fixture| {
            let mut found = Vec::new();
            for method in &fixture.methods {
                for access in Accesses::of(&method.flow, &Accessors::new(&|_| None)).unwrap().list {
                    let base = match access.base {
                        Base::This => "this",
                        Base::New(_) => "new",
                        Base::Held(_) => "held",
                        Base::Unknown => "unknown",
                        Base::Outer | Base::Aspect => "another",
                    };
                    let kind = if access.writes { "write" } else { "read" };
                    found.push((method.flow.method.lines[access.at], format!("{kind} {base}")));
                }
            }
            found
        });
    }
}
