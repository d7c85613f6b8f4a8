//! The initialisation of a class (JVMS 5.5).

use ducat_classfile::access;

use crate::points_to::emit::Builder;
use crate::points_to::ir::{MethodKind, TypeId};
use crate::points_to::program::Program;

pub(crate) fn initialiser(out: &mut Builder, class: TypeId) {
    for supertype in out.program.types[class].supertypes.clone() {
        if !out.program.types[supertype].is_analysed() || !is_initialised_with(out.program, supertype, class)
        {
            continue;
        }
        for (declaration, method) in out.program.declarations(supertype) {
            if method.name == b"<clinit>" {
                out.call(MethodKind::Code(declaration), &[], None);
            }
        }
    }
}

/// A class is initialised with its superclasses, and with those of its interfaces that have default methods.
fn is_initialised_with(program: &Program, supertype: TypeId, class: TypeId) -> bool {
    if supertype == class {
        return true;
    }
    if program.types[class].is(access::INTERFACE) {
        return false;
    }
    !program.types[supertype].is(access::INTERFACE)
        || program.declarations(supertype).any(|(_, method)| !method.is(access::ABSTRACT | access::STATIC))
}
