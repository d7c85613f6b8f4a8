//! `toString`, `hashCode` and `equals` of a modelled container, which call the same method on its contents.

use crate::points_to::emit::Builder;
use crate::points_to::ir::{ObjectMethod, TypeId, Var};

/// A container can only be equal to another of the same one of these kinds.
const KINDS: [&str; 5] =
    ["java/util/List", "java/util/Set", "java/util/Map", "java/util/Map$Entry", "java/util/Optional"];

/// `container` is `Object` for an object that has no contents.
pub(crate) fn object_method(out: &mut Builder, container: TypeId, method: ObjectMethod) {
    if method == ObjectMethod::ToString {
        out.create_string(Var::RESULT);
    }
    if container == TypeId::OBJECT {
        return;
    }
    let this = out.declare_receiver();
    let slots = out.program.slots_of(container);
    // An inherited method gets at the contents through the methods that the analysed class overrides.
    if out.program.types[container].is_analysed()
        && let Some(class) = out.program.types.nearest_modelled_supertype(container)
    {
        out.give(this, class);
    }
    let contents = out.contents(this, &slots);
    if method != ObjectMethod::Equals {
        out.call_object_method(method, contents, None);
    } else if let Some(kind) = KINDS.into_iter().find(|kind| out.program.types.extends(container, kind)) {
        let kind = out.program.types.jdk(kind);
        let other = out.typed(kind);
        out.body.parameters.push(Some(other));
        out.give(other, kind);
        let other_contents = out.contents(other, &slots);
        out.call_object_method(method, contents, Some(other_contents));
    }
}
