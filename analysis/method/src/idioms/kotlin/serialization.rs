//! What the serialization plug-in adds to a `@Serializable` class.

use ducat_classfile::opcode::PUTSTATIC;

use crate::idioms::cursor::contains;
use crate::{Class, Method};

pub(super) fn is_serializer(class: &Class) -> bool {
    class.file.name.ends_with(b"$$serializer")
}

pub(super) fn is_support(method: &Method) -> bool {
    let name = method.member.name;
    let descriptor = method.member.descriptor;
    name.starts_with(b"write$Self")
        || (name == b"<clinit>" && only_caches_serializers(method))
        || contains(name, "$cachedSerializer")
        || contains(name, "childSerializers")
        || descriptor.ends_with(b"/SerializationConstructorMarker;)V")
        || (name == b"serializer"
            && descriptor.ends_with(b")Lkotlinx/serialization/KSerializer;")
            && method.class.file.name.ends_with(b"$Companion"))
}

fn only_caches_serializers(method: &Method) -> bool {
    let fields =
        || method.labels_of(PUTSTATIC).filter_map(|label| method.member_at(label)).map(|field| field.name);
    let is_cache = |name: &[u8]| name == b"$childSerializers" || name.starts_with(b"$cachedSerializer");
    fields().any(is_cache) && fields().all(|name| is_cache(name) || name == b"Companion")
}
