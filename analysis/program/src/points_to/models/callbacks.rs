//! What modelled code does with an analysed object: it calls the methods that the object overrides.
//!
//! The object's slots then mirror it, as if it were a modelled container. What was added to them is passed to its
//! methods, and what those return is in them. That is how a lambda takes part in `stream.map(lambda)`.

use ducat_classfile::signature::Type;
use ducat_classfile::{Member, access};

use super::flows::{ClassVariable, Flows, method_signature};
use crate::points_to::emit::Builder;
use crate::points_to::ir::{Declaration, Field, Message, ObjectMethod, TypeId, Var};
use crate::points_to::program::{Implementation, Program};

pub(crate) fn callbacks(out: &mut Builder, object: TypeId, given_as: TypeId) {
    let this = out.declare_receiver();
    let types = &out.program.types;
    // The modelled methods that the object inherits may call any method of the class that has them.
    let known_as = match types.nearest_modelled_supertype(object) {
        Some(inherited) if types.is_subtype(inherited, given_as) => inherited,
        _ => given_as,
    };
    for class in types[known_as].supertypes.clone() {
        if class == TypeId::OBJECT {
            continue;
        }
        let methods = overridden_methods(out.program, class, object);
        if !methods.is_empty() {
            call_back(&mut Flows::new(out), this, class, &methods);
        }
    }
    // An executor gives out again what a task throws, as a cause.
    out.keep(Var::THROWN);
}

/// The methods of `class` for which `object` has analysed code.
fn overridden_methods(program: &mut Program, class: TypeId, object: TypeId) -> Vec<Declaration> {
    // The methods of `Object` are called where a summary says so. But `toString` is how a `CharSequence` is read.
    let calls_object_methods = program.types[class].name == b"java/lang/CharSequence";
    let mut overridden = Vec::new();
    for (declaration, method) in program.declarations(class) {
        let is_called = !method.is(access::STATIC | access::PRIVATE | access::FINAL | access::BRIDGE)
            && method.name != b"<init>"
            && (calls_object_methods || ObjectMethod::of(method).is_none());
        if is_called
            && let Implementation::Analysed(_) =
                program.implementation(object, method.name, method.descriptor)
        {
            overridden.push(declaration);
        }
    }
    overridden
}

fn call_back(flows: &mut Flows, this: Var, class: TypeId, methods: &[Declaration]) {
    flows.out.load_into(this, Field::Sought, flows.plain.outgoing);
    if flows.out.program.types.is_in_large_library(class) {
        let held = flows.out.held(TypeId::OBJECT);
        flows.out.flow(held, flows.plain.outgoing);
        flows.out.escape(flows.plain.incoming);
    }
    for ClassVariable { values, slots } in flows.bind_class_variables(class) {
        for slot in slots {
            flows.out.load_into(this, Field::Added(slot), values.outgoing);
            flows.out.store(this, Field::Slot(slot), values.incoming);
        }
    }
    for &method in methods {
        let Some(signature) = method_signature(flows.out.program, method) else { continue };
        let &Member { name, descriptor, .. } = flows.out.program.member(method);
        let message = Message::Method { owner: class, name, descriptor };
        let mut arguments = vec![Some(this)];
        arguments.extend(signature.parameters.iter().map(|parameter| flows.produce(parameter)));
        if signature.result == Type::Primitive {
            flows.out.send(message, &arguments, None);
        } else {
            let result = flows.out.any();
            flows.out.send(message, &arguments, Some(result));
            flows.consume(&signature.result, result);
        }
    }
}
