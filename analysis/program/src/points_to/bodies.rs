//! Gives a method its body when that is first needed, so that only reachable code is read.

use std::rc::Rc;

use super::emit::Builder;
use super::ir::{Body, MethodId, MethodKind};
use super::models;
use super::program::Program;
use super::translate::translate;

impl Program<'_> {
    pub fn body(&mut self, method: MethodId) -> Rc<Body> {
        if let Some(Some(known)) = self.bodies.get(method) {
            return known.clone();
        }
        let body = Rc::new(write_body(self, method));
        self.bodies.resize(self.methods.len(), None);
        self.bodies[method] = Some(body.clone());
        body
    }
}

fn write_body(program: &mut Program, method: MethodId) -> Body {
    let kind = program.methods[method];
    let mut builder = Builder::new(program);
    let out = &mut builder;
    match kind {
        MethodKind::Code(declaration) => {
            if translate(out, declaration).is_err() {
                out.program.damaged.insert(method);
            }
        }
        MethodKind::Initialiser(class) => models::initialiser(out, class),
        MethodKind::Lambda(class) => models::lambda(out, class),
        MethodKind::Summary { of, receiver } => models::summary(out, of, receiver),
        MethodKind::Callbacks { object, given_as } => models::callbacks(out, object, given_as),
        MethodKind::Contents(container, method) => models::object_method(out, container, method),
        MethodKind::Reflection(subject, query) => models::reflection(out, subject, query),
        MethodKind::Unseen { descriptor, receiver } => models::unseen(out, descriptor, receiver),
        MethodKind::HeldCall(bound, message) => models::held_call(out, bound, message),
        MethodKind::HeldField(bound, field) => models::held_field(out, bound, field),
        MethodKind::Callers => models::callers(out),
        MethodKind::Use(class) => models::use_object(out, class),
        MethodKind::Entry(class, kind) => models::entry(out, class, kind),
    }
    builder.finish()
}
