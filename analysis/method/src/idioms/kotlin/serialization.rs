//! What the serialization plug-in adds to a `@Serializable` class.

use ducat_classfile::opcode::PUTSTATIC;

use crate::idioms::cursor::contains;
use crate::{Class, Method};

pub(super) fn is_serializer(class: &Class) -> bool {
    class.file.name.ends_with(b"$$serializer") || is_lambda_for_serializer(class)
}

/// Before Kotlin 2, the lambda that makes the serializer of an object, an enum or a sealed class is a class too.
fn is_lambda_for_serializer(class: &Class) -> bool {
    const MAKERS: [&str; 4] =
        ["internal/ObjectSerializer", "internal/EnumsKt", "SealedClassSerializer", "PolymorphicSerializer"];
    let file = &class.file;
    let is_maker = |name: &[u8]| {
        MAKERS.iter().any(|maker| name.strip_prefix(b"kotlinx/serialization/") == Some(maker.as_bytes()))
    };
    file.super_name == b"kotlin/jvm/internal/Lambda"
        && file.method(b"invoke", b"()Lkotlinx/serialization/KSerializer;").is_some()
        && file.enclosing_method().is_none()
        && file.pool.iter().any(|(index, _)| file.pool.class_name(index).is_ok_and(|name| is_maker(name)))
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
            && is_for_own_serializer(method))
        || (name.starts_with(b"_init_$_anonymous_") && descriptor == b"()Lkotlinx/serialization/KSerializer;")
}

/// It is in the companion, whatever that is called, or in the object itself.
fn is_for_own_serializer(method: &Method) -> bool {
    let mut members = method.labels().filter_map(|label| method.member_at(label));
    method.class.file.name.ends_with(b"$Companion")
        || members.any(|member| {
            member.owner.ends_with(b"$$serializer") || contains(member.name, "$cachedSerializer")
        })
}

fn only_caches_serializers(method: &Method) -> bool {
    let fields =
        || method.labels_of(PUTSTATIC).filter_map(|label| method.member_at(label)).map(|field| field.name);
    let is_cache = |name: &[u8]| name == b"$childSerializers" || name.starts_with(b"$cachedSerializer");
    fields().any(is_cache)
        && fields()
            .all(|name| is_cache(name) || name == b"Companion" || name == b"INSTANCE" || name == b"$stable")
}
