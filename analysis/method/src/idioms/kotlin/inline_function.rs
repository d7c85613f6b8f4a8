//! The declaration of an inline function, read as its copies run, and the copies that belong to nobody.

use ducat_classfile::opcode::{INVOKEINTERFACE, INVOKESTATIC};
use ducat_classfile::{LocalVariable, MemberRef};

use crate::Method;
use crate::idioms::Idioms;
use crate::inlining::{Owner, is_copied_class};

const FUNCTION_TYPE: &[u8] = b"kotlin/jvm/functions/Function";

pub(super) fn recognise(method: &Method, idioms: &mut Idioms) {
    for label in
        (0..method.inlined.instructions.len()).filter(|&label| method.inlined.owner(label) == Owner::Nobody)
    {
        idioms.ignore(label..label + 1);
    }
    // The parameters of a class that was copied are those of the inline function's object.
    idioms.hands_on_variables |= is_copied_class(&method.class.file);
    if let Some(marker) = own_marker(method) {
        // In a `suspend` function, the store that opens it has the line of the header.
        idioms.ignore(marker.range.start.saturating_sub(2)..marker.range.start);
        // These show the inliner where a `finally` is, and no copy has them.
        for call in method.labels_of(INVOKESTATIC) {
            let is_mark = |callee: MemberRef| {
                callee.owner == b"kotlin/jvm/internal/InlineMarker" && callee.name.starts_with(b"finally")
            };
            if method.member_at(call).is_some_and(is_mark) {
                idioms.ignore(call.saturating_sub(1)..call + 1);
            }
        }
        // In a copy, the arguments go into the lambda's variables, and so feed no test.
        for call in method.labels_of(INVOKEINTERFACE) {
            if method.member_at(call).is_some_and(|callee| callee.owner.starts_with(FUNCTION_TYPE)) {
                idioms.make_opaque(call);
            }
        }
    }
}

/// A lambda parameter is no variable: a copy has the lambda's body in place of each use.
pub(crate) fn drop_lambda_parameters(method: &mut Method) {
    if is_declaration(method) {
        let is_function =
            |descriptor: &[u8]| descriptor.get(1..).is_some_and(|class| class.starts_with(FUNCTION_TYPE));
        method.names.retain(|variable| variable.range.start > 0 || !is_function(variable.descriptor));
    }
}

/// Whether it is an inline function, or the stub with the default arguments of one.
pub(super) fn is_declaration(method: &Method) -> bool {
    own_marker(method).is_some()
}

fn own_marker<'m>(method: &'m Method) -> Option<&'m LocalVariable<'m>> {
    let name = method.member.name.strip_suffix(b"$default").unwrap_or(method.member.name);
    // An overload that is inlined into this method has the same marker, but not this method's lines.
    let markers = method.names.iter().filter(|marker| {
        marker.name.strip_prefix(b"$i$f$") == Some(name)
            && method.inlined.owner(marker.range.start) == Owner::Method
    });
    markers.min_by_key(|marker| marker.range.start)
}
