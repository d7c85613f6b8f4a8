//! Field accesses and calls.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, MemberRef, access};

use super::Translator;
use crate::points_to::body::{Builder, FieldAccess, Touch, Var};
use crate::points_to::dispatch::{Implementation, Selector};
use crate::points_to::models::{self, ObjectMethod, has_effect};
use crate::points_to::program::{Field, MethodKind};
use crate::points_to::types::{Origin, TypeId};

impl<'a> Translator<'_, '_, 'a> {
    pub(super) fn access_field(&mut self, at: Label, member: MemberRef<'a>) {
        let opcode = self.code.instructions[at].opcode;
        let is_static = opcode < GETFIELD;
        let writes = matches!(opcode, PUTSTATIC | PUTFIELD);
        let owner = self.out.program.types.named(member.owner);
        let home = self.out.program.field_home(owner, member.name);
        let base = if is_static { None } else { self.operand(at, 0) };
        match base {
            Some(object) => self.touch(at, Touch::Receiver { object, declared: owner }),
            None if is_static => {
                self.touch(at, Touch::Static(home));
                self.initialise(home);
            }
            None => return,
        }
        if let Some(base) = base.filter(|_| self.out.program.types[home].origin == Origin::Project) {
            let field = self.out.program.fields.id(Field::Declared(home, member.name));
            self.out.body.accesses.push(FieldAccess { at: at as u16, base, field, writes });
        }
        let Some(declared) = self.out.program.types.of_descriptor(member.descriptor) else { return };
        let value =
            if writes { self.operand(at, usize::from(!is_static)) } else { Some(self.result(at, declared)) };
        let (Some(value), field) = (value, Field::Declared(home, member.name)) else { return };
        match (base, writes) {
            (Some(base), true) => self.out.store(base, field, value),
            (Some(base), false) => self.out.load_into(base, field, value),
            (None, true) => self.out.put(field, value),
            (None, false) => self.out.get(field, value),
        }
        if !self.out.program.types[home].is_analysed() {
            models::access_field(self.out, home, declared, value, writes);
        }
    }

    pub(super) fn call(&mut self, at: Label, callee: MemberRef<'a>) {
        let opcode = self.code.instructions[at].opcode;
        let arguments = self.arguments(at, callee.descriptor, opcode != INVOKESTATIC);
        let result = self.out.program.prototype(callee.descriptor).result.map(|it| self.result(at, it));
        if let Some(owner) = self.out.program.types.of_constant(callee.owner) {
            if opcode == INVOKESTATIC {
                let home = self.out.program.resolve(owner, callee.name, callee.descriptor);
                self.touch(at, Touch::Static(home.map_or(owner, |it| it.class)));
            } else if let Some(object) = arguments[0].filter(|_| callee.name != b"<init>") {
                self.touch(at, Touch::Receiver { object, declared: owner });
            }
        }
        self.choose_route(at);
        self.out.invoke(opcode, callee, &arguments, result, self.class);
    }
}

impl<'a> Builder<'_, 'a> {
    /// A call by one of the four instructions that name a method, in the class `caller`.
    pub(in crate::points_to) fn invoke(
        &mut self,
        opcode: u8,
        callee: MemberRef<'a>,
        arguments: &[Option<Var>],
        result: Option<Var>,
        caller: TypeId,
    ) {
        if models::replace_call(self, callee, arguments, result) {
            return;
        }
        let Some(owner) = self.program.types.of_constant(callee.owner) else { return };
        let MemberRef { name, descriptor, .. } = callee;
        let is_virtual = matches!(opcode, INVOKEVIRTUAL | INVOKEINTERFACE);
        let selector = Selector::Method { owner, name, descriptor };
        match self.program.implementation(owner, name, descriptor) {
            Implementation::Analysed(method) => {
                let MethodKind::Code(code) = self.program.methods[method] else { return };
                if opcode == INVOKESTATIC {
                    if code.class != caller {
                        self.initialise(code.class);
                    }
                    self.call(MethodKind::Code(code), arguments, result);
                } else if is_virtual && !self.program.member(code).is(access::PRIVATE) {
                    self.send(selector, arguments, result);
                } else {
                    self.send(Selector::Exact { owner, method, descriptor }, arguments, result);
                }
            }
            Implementation::Modelled(of) => {
                let class = &self.program.types[owner];
                if is_virtual && (class.is_analysed() || !class.is(access::FINAL) || class.is_generic) {
                    return self.send(selector, arguments, result);
                }
                // `new` runs a constructor on a modelled object, and `super` a method on an analysed one.
                let on_this =
                    arguments[0].is_some() && arguments[0] == self.body.parameters.first().copied().flatten();
                let constructs = name == b"<init>";
                let is_generic = class.is_generic;
                let is_inherited =
                    opcode == INVOKESPECIAL && (!constructs || on_this && descriptor != b"()V");
                let member = self.program.member(of);
                // That of a string or a number calls nothing.
                let compares_values = ObjectMethod::of(member) == Some(ObjectMethod::Equals) && !is_inherited;
                if is_inherited || constructs && is_generic || has_effect(member) && !compares_values {
                    self.call(MethodKind::Summary { of, is_inherited }, arguments, result);
                }
            }
            Implementation::Abstract if is_virtual && !self.program.types[owner].is(access::FINAL) => {
                self.send(selector, arguments, result);
            }
            Implementation::Abstract => self.call_unseen(opcode, descriptor, arguments, result),
            Implementation::Missing(class) => {
                if self.program.types[class].origin == Origin::Missing {
                    self.program.missing.insert(class);
                }
                if is_virtual {
                    self.send(selector, arguments, result);
                }
                self.call_unseen(opcode, descriptor, arguments, result);
            }
        }
    }

    fn call_unseen(
        &mut self,
        opcode: u8,
        descriptor: &'a [u8],
        arguments: &[Option<Var>],
        result: Option<Var>,
    ) {
        self.call(MethodKind::Unseen { descriptor, has_receiver: opcode != INVOKESTATIC }, arguments, result);
    }
}
