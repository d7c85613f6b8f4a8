//! Names the public way to code that a test cannot call by its own name.

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, Instruction, MemberRef, access, display};

use super::application::declarations;
use super::callers::{Callers, MethodId};
use crate::wording::{member_of, with_parameters};

impl Callers<'_> {
    /// The order to call a method, by the name under which users know it.
    pub fn order_to_call(&self, id: MethodId) -> Option<String> {
        Some(format!("call {}", self.public_name(id)?))
    }

    /// The order to call a method of an anonymous class, on the public constant or result that has its object.
    pub fn order_to_call_on_holder(&self, id: MethodId) -> Option<String> {
        let class = self.classes.get(&id.0).filter(|_| self.is_local(id.0))?.file.name;
        let mut outer_names =
            (0..class.len()).rev().filter(|&end| class[end] == b'$').map(|end| &class[..end]);
        let outer =
            outer_names.find_map(|name| self.dispatch.id_of(ducat_classfile::ClassName::new(name)))?;
        let file = &self.classes[&outer].file;
        let mut methods = (0..file.methods.len()).map(|index| (outer, index));
        let is_creation = |member: MemberRef| member.owner == class && member.name == b"<init>";
        let (creator, taker) = methods.clone().find_map(|id| Some((id, self.taker_of(id, &is_creation)?)))?;
        let holder = match (taker.opcode, member_at(file, &taker)) {
            (PUTSTATIC, Some(field)) if file.field(field.name, field.descriptor)?.is(access::PUBLIC) => {
                member_of(&file.name.dotted(), &display(field.name))
            }
            (PUTFIELD | PUTSTATIC, Some(field)) => {
                let is_read = |member: MemberRef| !member.is_method() && member.name == field.name;
                let returns_it =
                    |&id: &MethodId| self.taker_of(id, &is_read).is_some_and(|next| next.is_return());
                let getter = methods.find(|id| self.is_entry(*id) && returns_it(id))?;
                format!("the result of {}", self.public_name(getter)?)
            }
            (ARETURN, _) if self.is_entry(creator) => format!("the result of {}", self.public_name(creator)?),
            _ => return None,
        };
        Some(format!("call {} on {holder}", with_parameters(self.report_of(id)?)))
    }

    /// The instruction after the first one that names some member, past any casts.
    fn taker_of(&self, id: MethodId, is_wanted: &dyn Fn(MemberRef) -> bool) -> Option<Instruction> {
        let file = &self.classes[&id.0].file;
        let instructions = self.code(id)?.instructions.into_iter();
        let rest =
            instructions.skip_while(|instruction| !member_at(file, instruction).is_some_and(is_wanted));
        rest.skip(1).find(|instruction| instruction.opcode != CHECKCAST)
    }

    /// An internal class goes by the supertype that declares the method.
    fn public_name(&self, id: MethodId) -> Option<String> {
        let (file, method) = (&self.classes.get(&id.0)?.file, self.report_of(id)?);
        let supertype = declarations(&self.dispatch.classes, file, self.member(id)?).nth(1);
        let owner = supertype.filter(|_| self.is_internal(id)).map_or(file.name, |(owner, _)| owner.name);
        let name = member_of(&owner.dotted(), &with_parameters(method));
        Some(if method.name == "<init>" { format!("new {}", name.replacen(".<init>", "", 1)) } else { name })
    }
}

fn member_at<'a>(file: &ClassFile<'a>, instruction: &Instruction) -> Option<MemberRef<'a>> {
    file.pool.member(instruction.constant_index()?).ok()
}
