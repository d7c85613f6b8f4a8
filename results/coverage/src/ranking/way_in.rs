//! Names the public way to code that a test cannot call by its own name.

use std::cmp::Reverse;

use ducat_classfile::opcode::*;
use ducat_classfile::{ClassFile, Instruction, MemberRef, access, as_in_source, display};
use ducat_method::source_names::KotlinCall;

use super::application::{declarations, library_supertypes};
use super::callers::{Callers, MethodId};
use crate::wording::{member_of, written_member, written_signature};

/// The search for a public caller gives up after so many methods.
const MOST_SEARCHED: usize = 60;

/// Where users get the object of an anonymous class from.
pub(crate) enum Holder {
    Constant(String),
    ResultOf(String),
}

impl Callers<'_> {
    pub fn kotlin_call(&self, id: MethodId) -> Option<KotlinCall> {
        KotlinCall::of(self.classes.get(&id.0)?, id.1)
    }

    /// The order to call a method, by the name under which users know it.
    pub fn order_to_call(&self, id: MethodId) -> Option<String> {
        Some(format!("call {}{}", self.public_name(id)?, self.advice_on_overloads(id).unwrap_or_default()))
    }

    /// The order to call a method of a class that users cannot name: on its holder, or else through a supertype.
    pub fn order_to_call_hidden(&self, id: MethodId, holder: Option<&Holder>) -> Option<String> {
        let member = written_member(self.report_of(id)?, self.kotlin_call(id).as_ref());
        Some(match holder {
            Some(Holder::Constant(constant)) => format!("call {member} on {constant}"),
            Some(Holder::ResultOf(call)) => format!("call {member} on the result of {call}"),
            None => match self.declaring_supertype(id) {
                Some(supertype) => format!("call {member} through the supertype {supertype}"),
                None => format!(
                    "make {} call {member} on such an object",
                    self.public_name(self.public_caller_of(id)?)?
                ),
            },
        })
    }

    /// The public supertype that has a method. Of a library's types, only a single one can be told.
    pub fn declaring_supertype(&self, id: MethodId) -> Option<String> {
        let (classes, file) = (&self.dispatch.classes, &self.classes.get(&id.0)?.file);
        let mut owners = declarations(classes, file, self.member(id)?).skip(1).map(|(owner, _)| owner);
        let name =
            match (owners.find(|owner| owner.is_declared_public()), &library_supertypes(classes, file)[..]) {
                (Some(owner), _) => owner.name,
                (None, &[only]) => only,
                _ => return None,
            };
        Some(name.simple_name().replace('$', "."))
    }

    /// The order to call a method of an abstract class, on a public subclass that inherits it if there is one.
    pub fn order_to_call_inherited(&self, id: MethodId) -> Option<String> {
        let (file, method) = (&self.classes.get(&id.0)?.file, self.member(id)?);
        if !file.is(access::ABSTRACT) || method.is(access::STATIC) || method.name == b"<init>" {
            return None;
        }
        let classes = &self.dispatch.classes;
        let inherits = |subtype: &&ClassFile| {
            let nearest = declarations(classes, subtype, method).next();
            subtype.is_declared_public()
                && !subtype.is(access::ABSTRACT)
                && nearest.is_some_and(|(owner, _)| owner.name == file.name)
        };
        let subtypes = self.dispatch.subtypes_of(file.name).filter_map(|name| classes.get(name));
        let heir =
            subtypes.filter(inherits).map(|subtype| subtype.name.simple_name().replace('$', ".")).min();
        let member = written_member(self.report_of(id)?, self.kotlin_call(id).as_ref());
        let own = file.name.simple_name().replace('$', ".");
        Some(match heir {
            Some(heir) => format!("call {member} on a subtype of {own}, such as {heir}"),
            None => format!("call {member} on a subtype of {own}"),
        })
    }

    /// The nearest public method that has run and has calls which lead to an inner one. One that the tests call is better,
    /// so is one in its own class, and of overloads the one that they call most.
    pub fn nearest_entry(&self, id: MethodId) -> Option<String> {
        let entries =
            Vec::from_iter(self.running_ways_to(id).into_iter().skip(1).filter(|&id| self.is_open(id)));
        let tested = entries.iter().copied().filter(|&entry| self.calls_by_tests(entry) > 0);
        let Some(best) = tested.clone().min_by_key(|entry| entry.0 != id.0) else {
            return self.public_name(*entries.first()?);
        };
        let name = |id: MethodId| (id.0, self.member(id).map(|method| method.name));
        let overloads = tested.filter(|&entry| name(entry) == name(best));
        self.public_name(overloads.min_by_key(|&entry| Reverse(self.calls_by_tests(entry)))?)
    }

    /// A method and those that have run and lead to it, the nearest first.
    fn running_ways_to(&self, id: MethodId) -> Vec<MethodId> {
        let mut found = vec![id];
        for next in 0..MOST_SEARCHED {
            let Some(&callee) = found.get(next) else { break };
            for &caller in self.running_callers_of(callee) {
                if !found.contains(&caller) && self.may_call(caller, callee) {
                    found.push(caller);
                }
            }
        }
        found
    }

    pub fn public_caller_of(&self, id: MethodId) -> Option<MethodId> {
        let mut callers = self.running_callers_of(id).iter().chain(self.unrun_callers_of(id)).copied();
        callers.find(|&caller| self.is_open(caller) && self.may_call(caller, id))
    }

    fn may_call(&self, caller: MethodId, callee: MethodId) -> bool {
        let name = self.member(callee).map(|method| method.name);
        let mut calls = self.callees(caller).iter().filter(|call| Some(call.name) == name);
        calls.any(|&call| self.targets(call).contains(&callee))
    }

    /// The public constant or result that has the object of a method's anonymous class.
    pub fn holder_of(&self, id: MethodId) -> Option<Holder> {
        let class = self.classes.get(&id.0).filter(|_| self.is_local(id.0))?.file.name;
        let mut outer_names =
            (0..class.len()).rev().filter(|&end| class[end] == b'$').map(|end| &class[..end]);
        let outer =
            outer_names.find_map(|name| self.dispatch.id_of(ducat_classfile::ClassName::new(name)))?;
        let file = &self.classes[&outer].file;
        let mut methods = (0..file.methods.len()).map(|index| (outer, index));
        let is_creation = |member: MemberRef| member.owner == class && member.name == b"<init>";
        let (creator, taker) = methods.clone().find_map(|id| Some((id, self.taker_of(id, &is_creation)?)))?;
        match (taker.opcode, file.pool.member_of(&taker)) {
            (PUTSTATIC, Some(field)) if file.field(field.name, field.descriptor)?.is(access::PUBLIC) => {
                Some(Holder::Constant(member_of(&file.name.dotted(), &display(field.name))))
            }
            (PUTFIELD | PUTSTATIC, Some(field)) => {
                let is_read = |member: MemberRef| !member.is_method() && member.name == field.name;
                let returns_it =
                    |&id: &MethodId| self.taker_of(id, &is_read).is_some_and(|next| next.is_return());
                let getter = methods.find(|id| self.is_entry(*id) && returns_it(id))?;
                self.public_name(getter).map(Holder::ResultOf)
            }
            (ARETURN, _) if self.is_entry(creator) => self.public_name(creator).map(Holder::ResultOf),
            _ => None,
        }
    }

    /// The instruction after the first one that names some member, past any casts.
    fn taker_of(&self, id: MethodId, is_wanted: &dyn Fn(MemberRef) -> bool) -> Option<Instruction> {
        let file = &self.classes[&id.0].file;
        let instructions = self.code(id)?.instructions.into_iter();
        let rest =
            instructions.skip_while(|instruction| !file.pool.member_of(instruction).is_some_and(is_wanted));
        rest.skip(1).find(|instruction| instruction.opcode != CHECKCAST)
    }

    /// An internal class goes by the supertype that declares the method.
    fn public_name(&self, id: MethodId) -> Option<String> {
        let (file, method) = (&self.classes.get(&id.0)?.file, self.report_of(id)?);
        let supertype = declarations(&self.dispatch.classes, file, self.member(id)?).nth(1);
        let owner = supertype.filter(|_| self.is_internal(id)).map_or(file.name, |(owner, _)| owner.name);
        Some(written_signature(&as_in_source(&owner.dotted()), method, self.kotlin_call(id).as_ref()))
    }
}
