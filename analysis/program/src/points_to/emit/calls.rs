//! Turns a Java call into a direct or a virtual call of the analysis, or into nothing if it passes no object on.

use ducat_classfile::opcode::{INVOKEINTERFACE, INVOKESPECIAL, INVOKESTATIC, INVOKEVIRTUAL};
use ducat_classfile::{Member, MemberRef, access};

use super::builder::Builder;
use super::intrinsics::replace_call;
use crate::points_to::ir::{
    Declaration, Field, Message, MethodKind, ObjectMethod, ReceiverClass, TypeId, Var, mentions_class,
};
use crate::points_to::program::Implementation;

impl<'a> Builder<'_, 'a> {
    /// Adds what one of the four instructions that name a method does in the class `caller`.
    pub fn invoke(
        &mut self,
        opcode: u8,
        callee: MemberRef<'a>,
        arguments: &[Option<Var>],
        result: Option<Var>,
        caller: TypeId,
    ) {
        if replace_call(self, callee, arguments, result) {
            return;
        }
        let Some(owner) = self.program.types.of_constant(callee.owner) else { return };
        let MemberRef { name, descriptor, .. } = callee;
        let is_virtual = matches!(opcode, INVOKEVIRTUAL | INVOKEINTERFACE);
        let message = Message::Method { owner, name, descriptor };
        let receiver = if opcode == INVOKESTATIC { None } else { Some(TypeId::OBJECT) };
        let unseen = MethodKind::Unseen { descriptor, receiver };
        match self.program.implementation(owner, name, descriptor) {
            Implementation::Analysed(method) => {
                let MethodKind::Code(code) = self.program.methods[method] else { return };
                if opcode == INVOKESTATIC {
                    if code.class != caller {
                        self.initialise(code.class);
                    }
                    self.call(MethodKind::Code(code), arguments, result);
                } else if is_virtual && !self.program.member(code).is(access::PRIVATE) {
                    self.send(message, arguments, result);
                } else {
                    self.send(Message::Exact { owner, method, descriptor }, arguments, result);
                }
            }
            Implementation::Modelled(method) => {
                let class = &self.program.types[owner];
                let depends_on_receiver = class.is_analysed() || !class.is(access::FINAL) || class.is_generic;
                if is_virtual && depends_on_receiver {
                    self.send(message, arguments, result);
                } else if let Some(summary) = self.summary_for(opcode, owner, method, arguments[0]) {
                    self.call(summary, arguments, result);
                }
            }
            Implementation::Abstract if is_virtual && !self.program.types[owner].is(access::FINAL) => {
                self.send(message, arguments, result);
            }
            // It is native.
            Implementation::Abstract => self.call(unseen, arguments, result),
            Implementation::Missing(class) => {
                if self.program.types[class].is_missing() {
                    self.program.missing.insert(class);
                }
                if is_virtual {
                    self.send(message, arguments, result);
                }
                self.call(unseen, arguments, result);
            }
        }
    }

    /// The summary for a direct call of a modelled method, unless the call does nothing with references.
    fn summary_for(
        &self,
        opcode: u8,
        owner: TypeId,
        method: Declaration,
        receiver: Option<Var>,
    ) -> Option<MethodKind<'a>> {
        let member = self.program.member(method);
        let is_constructor = member.name == b"<init>";
        let is_on_this = receiver.is_some() && receiver == self.body.receiver();
        // `super.method()` and `super(arguments)` run modelled code on an analysed object.
        let is_inherited =
            opcode == INVOKESPECIAL && (!is_constructor || (is_on_this && member.descriptor != b"()V"));
        if is_inherited {
            return Some(MethodKind::Summary { of: method, receiver: ReceiverClass::Analysed });
        }
        let creates_container = is_constructor && self.program.types[owner].is_generic;
        // The `equals` of a string or a number calls nothing.
        let compares_values = ObjectMethod::of(member) == Some(ObjectMethod::Equals);
        let matters = creates_container || (mentions_class(member.descriptor) && !compares_values);
        matters.then_some(MethodKind::Summary { of: method, receiver: ReceiverClass::Modelled })
    }

    /// Adds a call from outside the analysed code. `argument` gives the values for each type of parameter.
    pub fn call_from_outside(
        &mut self,
        class: TypeId,
        method: &'a Member<'a>,
        receiver: Option<Var>,
        argument: impl Fn(&mut Self, TypeId) -> Option<Var>,
        result: Option<Var>,
    ) {
        let (opcode, receiver) = if method.name == b"<init>" {
            (INVOKESPECIAL, receiver)
        } else if method.is(access::STATIC) {
            (INVOKESTATIC, None)
        } else {
            (INVOKEVIRTUAL, receiver)
        };
        let mut arguments = vec![receiver];
        for parameter in self.program.method_type(method.descriptor).parameters {
            arguments.push(parameter.and_then(|declared| argument(self, declared)));
        }
        let owner = self.program.types[class].name;
        let callee = MemberRef { owner, name: method.name, descriptor: method.descriptor };
        self.invoke(opcode, callee, &arguments, result, TypeId::OBJECT);
    }

    /// Puts the constants of an enum in a variable, by a call of its `values` if it is analysed.
    pub fn enum_constants(&mut self, class: TypeId, to: Var) {
        let values = self.program.declarations(class).find(|(_, method)| {
            method.name == b"values" && method.is(access::STATIC) && method.descriptor.starts_with(b"()[")
        });
        match values {
            Some((values, _)) if self.program.types[class].is_analysed() => {
                let array = self.any();
                self.initialise(class);
                self.call(MethodKind::Code(values), &[], Some(array));
                self.load_into(array, Field::Element, to);
            }
            _ => self.create_into(class, to),
        }
    }
}
