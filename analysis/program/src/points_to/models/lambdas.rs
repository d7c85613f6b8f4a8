//! The method of a lambda or a method reference, which calls its target with what it captured and what it gets.

use ducat_classfile::handle;
use ducat_classfile::opcode::{INVOKESPECIAL, INVOKESTATIC, INVOKEVIRTUAL};

use crate::points_to::emit::Builder;
use crate::points_to::ir::{Arguments, Field, Shape, TypeId, Var};

/// The variable of a lambda's method that has the receiver of its target.
pub(crate) const TARGET_RECEIVER: Var = Var::from_raw_unchecked(2);

pub(crate) fn lambda(out: &mut Builder, class: TypeId) {
    let Shape::Lambda(lambda) = out.program.types[class].shape else { return };
    let Some(owner) = out.program.types.of_constant(lambda.target.owner) else { return };
    let receiver = out.typed(owner);
    debug_assert_eq!(receiver, TARGET_RECEIVER);
    let parameters = out.declare_parameters(Some(TypeId::OBJECT), lambda.descriptor);
    let this = parameters[0].expect("a receiver was declared");

    let mut arguments = Arguments::new();
    for position in 0..lambda.captured {
        arguments.push(Some(out.load(this, Field::Captured(position))));
    }
    arguments.extend_from_slice(&parameters[1..]);
    let opcode = match lambda.handle_kind {
        handle::STATIC => {
            arguments.insert(0, None);
            INVOKESTATIC
        }
        handle::CONSTRUCTOR => {
            out.initialise(owner);
            out.create_into(owner, receiver);
            out.flow(receiver, Var::RESULT);
            arguments.insert(0, Some(receiver));
            INVOKESPECIAL
        }
        // The first argument, captured or not, is the receiver.
        kind => {
            let Some(first) = arguments.first_mut() else { return };
            if let Some(given) = first.replace(receiver) {
                out.flow(given, receiver);
            }
            if kind == handle::SPECIAL { INVOKESPECIAL } else { INVOKEVIRTUAL }
        }
    };
    out.invoke(opcode, lambda.target, &arguments, Some(Var::RESULT), lambda.host);
}
