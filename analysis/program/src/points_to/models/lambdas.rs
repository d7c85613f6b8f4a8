//! The method of a lambda or a method reference, which calls its target with what it captured and what it gets.

use ducat_classfile::handle;
use ducat_classfile::opcode::*;

use crate::points_to::body::{Arguments, Builder, Var};
use crate::points_to::program::Field;
use crate::points_to::types::{Shape, TypeId};

/// The variable with the target's receiver.
pub(crate) const REFERENCE_RECEIVER: Var = Var(2);

pub(super) fn write(out: &mut Builder, class: TypeId) {
    let Shape::Lambda(lambda) = out.program.types[class].shape else { return };
    let Some(owner) = out.program.types.of_constant(lambda.target.owner) else { return };
    let receiver = out.typed(owner);
    debug_assert_eq!(receiver, REFERENCE_RECEIVER);
    let parameters = out.declare(Some(TypeId::OBJECT), lambda.descriptor);
    let this = parameters[0].expect("it was declared");
    let mut arguments: Arguments =
        (0..lambda.captured).map(|at| Some(out.load(this, Field::Captured(at)))).collect();
    arguments.extend_from_slice(&parameters[1..]);
    let opcode = match lambda.handle_kind {
        handle::STATIC => {
            arguments.insert(0, None);
            INVOKESTATIC
        }
        handle::CONSTRUCTOR => {
            out.initialise(owner);
            out.create_in(owner, receiver);
            out.flow(receiver, Var::RESULT);
            arguments.insert(0, Some(receiver));
            INVOKESPECIAL
        }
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
