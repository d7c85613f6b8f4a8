//! Field accesses and calls.

use ducat_classfile::opcode::{GETSTATIC, INVOKESTATIC, PUTFIELD, PUTSTATIC};
use ducat_classfile::{Label, MemberRef};

use super::translator::Translator;
use crate::points_to::ir::{ClassDependence, Field, FieldAccess};
use crate::points_to::models::{read_modelled_field, write_modelled_field};

impl<'a> Translator<'_, '_, 'a> {
    pub fn access_field(&mut self, at: Label, member: MemberRef<'a>) {
        let opcode = self.code.instructions[at].opcode;
        let is_static = matches!(opcode, GETSTATIC | PUTSTATIC);
        let writes = matches!(opcode, PUTSTATIC | PUTFIELD);
        let owner = self.out.program.types.named(member.owner);
        let declarer = self.out.program.field_declarer(owner, member.name);
        let field = Field::Declared(declarer, member.name);

        let base = if is_static {
            self.depend(at, ClassDependence::Static(declarer));
            self.initialise(declarer);
            None
        } else {
            let Some(base) = self.operand(at, 0) else { return };
            self.depend(at, ClassDependence::Receiver { object: base, declared: owner });
            if self.out.program.types[declarer].is_project() {
                let field = self.out.program.fields.intern(field);
                self.out.body.accesses.push(FieldAccess { at: at as u16, base, field, writes });
            }
            Some(base)
        };

        let Some(declared) = self.out.program.types.of_descriptor(member.descriptor) else { return };
        let is_modelled = !self.out.program.types[declarer].is_analysed();
        if writes {
            let Some(value) = self.operand(at, if is_static { 0 } else { 1 }) else { return };
            match base {
                Some(base) => self.out.store(base, field, value),
                None => self.out.put(field, value),
            }
            if is_modelled {
                write_modelled_field(self.out, declarer, declared, value);
            }
        } else {
            let result = self.result(at, declared);
            match base {
                Some(base) => self.out.load_into(base, field, result),
                None => self.out.get(field, result),
            }
            if is_modelled {
                read_modelled_field(self.out, declarer, declared, result);
            }
        }
    }

    pub fn call(&mut self, at: Label, callee: MemberRef<'a>) {
        let opcode = self.code.instructions[at].opcode;
        let arguments = self.arguments(at, callee.descriptor);
        let result = self.call_result(at, callee.descriptor);
        if let Some(owner) = self.out.program.types.of_constant(callee.owner) {
            if opcode == INVOKESTATIC {
                let declarer = self.out.program.method_declarer(owner, callee);
                self.depend(at, ClassDependence::Static(declarer));
            } else if let Some(object) = arguments[0]
                && callee.name != b"<init>"
            {
                self.depend(at, ClassDependence::Receiver { object, declared: owner });
            }
        }
        self.route_exceptions(at);
        self.out.invoke(opcode, callee, &arguments, result, self.class);
    }
}
