//! The code that cannot be seen: a library's callers, missing classes, and reflection on unknown names.
//!
//! It holds every object that it is ever given or can make, and does with those all that their classes allow. Where
//! it passes one back in, a single stand-in for each type takes the place of them all.

use ducat_classfile::{Member, access};

use super::slots::slots_of;
use crate::points_to::body::{Builder, Var};
use crate::points_to::dispatch::{Implementation, Selector, SelectorId};
use crate::points_to::entries::{Role, is_main};
use crate::points_to::program::{Field, FieldId, MethodKind};
use crate::points_to::types::{Shape, TypeId};

impl Builder<'_, '_> {
    /// The stand-in for the held objects of a type.
    pub(super) fn held(&mut self, class: TypeId) -> Var {
        let held = self.program.types.held(class);
        self.create(held)
    }

    pub(super) fn escape(&mut self, objects: Var) {
        self.put(Field::Held, objects);
        self.call(MethodKind::Callers, &[], None);
    }

    /// The held objects of a type themselves.
    fn really_held(&mut self, class: TypeId) -> Var {
        let objects = self.typed(class);
        self.get(Field::Held, objects);
        objects
    }

    /// A variable for results and exceptions, which the callers then hold.
    fn sink(&mut self) -> Var {
        self.route = self.any();
        self.put(Field::Held, self.route);
        self.route
    }
}

pub(super) fn unseen(out: &mut Builder, descriptor: &[u8], has_receiver: bool) {
    for parameter in out.declare(has_receiver.then_some(TypeId::OBJECT), descriptor).into_iter().flatten() {
        out.escape(parameter);
    }
    let results = [
        (out.program.prototype(descriptor).result, Var::RESULT),
        (Some(out.named("java/lang/Throwable")), Var::THROWN),
    ];
    for (class, to) in results.into_iter().filter_map(|(class, to)| Some((class?, to))) {
        let held = out.held(class);
        out.flow(held, to);
    }
}

pub(super) fn held_call(out: &mut Builder, bound: TypeId, id: SelectorId) {
    let selector = out.program.selectors[id];
    let is_callers_own = match selector {
        Selector::Method { name, descriptor, .. } => match out.program.resolve(bound, name, descriptor) {
            Ok(found) if out.program.types[bound].is_analysed() => {
                let is_final =
                    out.program.member(found).is(access::FINAL) || out.program.types[bound].is(access::FINAL);
                !is_final && out.program.is_exposed(found)
            }
            _ => true,
        },
        _ => false,
    };
    // Callers may have overridden it. They also call it on all that they hold, and then hold what it returns.
    if is_callers_own {
        return unseen(out, selector.descriptor(), false);
    }
    let mut arguments = out.declare(None, selector.descriptor());
    arguments[0] = Some(out.really_held(bound));
    out.send(selector, &arguments, Some(Var::RESULT));
}

pub(super) fn held_field(out: &mut Builder, bound: TypeId, field: FieldId) {
    let written = out.this();
    let field = out.program.fields[field];
    if let Field::Declared(..) = field {
        let objects = out.really_held(bound);
        out.load_into(objects, field, Var::RESULT);
        return out.store(objects, field, written);
    }
    let class = if field == Field::Element { out.program.types.element_of(bound) } else { None };
    let held = out.held(class.unwrap_or(TypeId::OBJECT));
    out.flow(held, Var::RESULT);
    out.escape(written);
}

pub(super) fn callers(out: &mut Builder) {
    let objects = out.really_held(TypeId::OBJECT);
    out.send(Selector::Use, &[Some(objects)], None);
}

pub(super) fn use_object(out: &mut Builder, class: TypeId) {
    let this = out.this();
    let sink = out.sink();
    if let Some(element) = out.program.types.element_of(class) {
        let held = out.held(element);
        out.store(this, Field::Element, held);
        return out.load_into(this, Field::Element, sink);
    }
    let slots = slots_of(out.program, class);
    if !slots.is_empty() {
        let held = out.held(TypeId::OBJECT);
        out.add_to(this, &slots, held);
        for slot in slots.iter() {
            out.load_into(this, slot.all(), sink);
        }
    }
    if !out.program.types[class].is_analysed() {
        return;
    }
    let mut seen = std::collections::BTreeSet::new();
    for supertype in out.program.types[class].supertypes.clone() {
        if out.program.types[supertype].shape != Shape::Class {
            continue;
        }
        for (declaration, member) in out.program.declarations(supertype) {
            let name = member.name;
            let descriptor = member.descriptor;
            let is_private = member.is(access::PRIVATE);
            if member.is(access::STATIC) || name == b"<init>" || !out.program.is_exposed(declaration) {
                continue;
            }
            let has_code =
                matches!(out.program.implementation(class, name, descriptor), Implementation::Analysed(_));
            if has_code && (is_private || seen.insert((name, descriptor))) {
                out.call_member(supertype, member, Some(this), held_argument, Some(sink));
            }
        }
        use_fields(out, supertype, Some(this));
    }
}

/// The constants of an enum are at hand even where its class is no entry point.
fn held_argument(out: &mut Builder, class: TypeId) -> Option<Var> {
    if out.program.types[class].is(access::ENUM) && out.program.types[class].shape == Shape::Class {
        out.constants(class, out.route);
    }
    Some(out.held(class))
}

/// With no object, the static ones.
fn use_fields(out: &mut Builder, class: TypeId, object: Option<Var>) {
    let file = out.program.types[class].file.filter(|_| out.program.types[class].is_analysed());
    let is_wanted = |it: &&Member| it.is(access::STATIC) == object.is_none();
    for member in file.into_iter().flat_map(|file| &file.fields).filter(is_wanted) {
        let declared = out.program.types.of_descriptor(member.descriptor);
        let Some(declared) = declared.filter(|_| out.program.is_field_exposed(class, member)) else {
            continue;
        };
        let field = Field::Declared(class, member.name);
        let sink = out.route;
        let value = (!member.is(access::FINAL)).then(|| out.held(declared));
        match object {
            Some(object) => {
                out.load_into(object, field, sink);
                if let Some(value) = value {
                    out.store(object, field, value);
                }
            }
            None => {
                out.get(field, sink);
                if let Some(value) = value {
                    out.put(field, value);
                }
            }
        }
    }
}

pub(super) fn enter(out: &mut Builder, class: TypeId, role: Role) {
    out.initialise(class);
    match role {
        Role::Main => launch(out, class),
        Role::Api => use_class(out, class),
    }
}

/// Since Java 25, `main` may also be an instance method.
fn launch(out: &mut Builder, class: TypeId) {
    let string = out.named("java/lang/String");
    let object = out.any();
    let array = out.program.types.array_of(string);
    let array = out.create(array);
    let string = out.create(string);
    out.store(array, Field::Element, string);
    for (_, main) in out.program.declarations(class).filter(|it| is_main(it.1)) {
        if !main.is(access::STATIC) {
            out.create_in(class, object);
            let plain = out
                .program
                .declarations(class)
                .find(|(_, it)| it.name == b"<init>" && it.descriptor == b"()V");
            if let Some(it) = plain {
                out.call_member(class, it.1, Some(object), |_, _| None, None);
            }
        }
        out.call_member(class, main, Some(object), |_, _| Some(array), None);
    }
}

fn use_class(out: &mut Builder, class: TypeId) {
    let sink = out.sink();
    out.escape(sink);
    let exposed: Vec<_> = out.program.declarations(class).filter(|it| out.program.is_exposed(it.0)).collect();
    let found = &out.program.types[class];
    let has_defaults = || exposed.iter().any(|it| !it.1.is(access::ABSTRACT | access::STATIC));
    let is_made =
        exposed.iter().any(|it| it.1.name == b"<init>") || found.is(access::INTERFACE) && has_defaults();
    let made = if found.is_concrete() { class } else { out.program.types.subtype_of(class) };
    let object = is_made.then(|| out.create(made));
    if let Some(object) = object {
        out.flow(object, sink);
    }
    for (_, member) in exposed.into_iter().filter(|it| it.1.is(access::STATIC) || it.1.name == b"<init>") {
        out.call_member(class, member, object, held_argument, Some(sink));
    }
    use_fields(out, class, None);
}
