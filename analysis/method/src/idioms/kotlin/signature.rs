//! Relates a method to the function that it was compiled from, and its parameters to the written ones.

use ducat_classfile::{Member, access, descriptor};

use super::{default_arguments, value_class};
use crate::kotlin_metadata::Type;
use crate::{Class, Method};

pub(super) const COMPOSER: &[u8] = b"Landroidx/compose/runtime/Composer;";

/// The method that declares a function, for the one with its default arguments or its `open suspend` body.
/// Any other method gives itself.
pub(crate) fn function_of<'c, 'a>(class: &'c Class<'a>, member: &'c Member<'a>) -> &'c Member<'a> {
    let is_for_defaults = default_arguments::is_stub(member);
    let stem = member.name.strip_suffix(b"$default").or(member.name.strip_suffix(b"$suspendImpl"));
    let Some(name) = stem.or(is_for_defaults.then_some(member.name)) else { return member };
    let own_types = descriptor::parameters(member.descriptor);
    let is_function = |other: &&Member| {
        let types = descriptor::parameters(other.descriptor);
        let takes_this = member.is(access::STATIC) && !other.is(access::STATIC);
        let passed = own_types.get(usize::from(takes_this)..).unwrap_or_default();
        // There is a mask for each 32 parameters, and then a marker.
        let added = if is_for_defaults { types.len().div_ceil(32) + 1 } else { 0 };
        other.name == name && passed.starts_with(&types) && passed.len() == types.len() + added
    };
    class.file.methods.iter().find(is_function).unwrap_or(member)
}

/// Whether a static method takes the `this` of its function for its first parameter.
pub(crate) fn takes_this(class: &Class, member: &Member) -> bool {
    member.is(access::STATIC) && !function_of(class, member).is(access::STATIC)
}

/// The slot and the descriptor of each parameter that the source declares, with an extension's receiver.
pub(crate) fn written_parameters<'a>(
    class: &Class,
    member: &Member<'a>,
) -> impl Iterator<Item = (u16, &'a [u8])> + use<'a> {
    let mut parameters = parameters(member);
    if let Some(composer) = composer_position(member) {
        parameters.truncate(composer);
    }
    if member.descriptor.ends_with(b"Lkotlin/coroutines/Continuation;)Ljava/lang/Object;") {
        parameters.pop();
    }
    parameters.into_iter().skip(usize::from(value_class::takes_value(class, member)))
}

/// The slot, the type and the descriptor of each written parameter, if the metadata has them.
pub(crate) fn declared_parameters<'a>(method: &Method<'a>) -> Vec<(u16, Type<'a>, &'a [u8])> {
    let written: Vec<_> = written_parameters(method.class, method.member).collect();
    match method.class.metadata.functions_of(method.member)[..] {
        [function] if function.parameters.len() == written.len() => {
            let pairs = function.parameters.iter().zip(written);
            pairs.map(|(parameter, (slot, on_jvm))| (slot, parameter.declared, on_jvm)).collect()
        }
        _ => Vec::new(),
    }
}

/// The slots of the parameters that Compose adds: the composer, and the masks that follow it.
pub(super) fn compose_slots(member: &Member) -> Vec<u16> {
    let Some(composer) = composer_position(member) else { return Vec::new() };
    parameters(member)[composer..].iter().map(|&(slot, _)| slot).collect()
}

fn composer_position(member: &Member) -> Option<usize> {
    let types = descriptor::parameters(member.descriptor);
    let position = types.iter().rposition(|&other| other != b"I")?;
    (types[position] == COMPOSER && position + 1 < types.len()).then_some(position)
}

fn parameters<'a>(member: &Member<'a>) -> Vec<(u16, &'a [u8])> {
    let mut slot = u16::from(!member.is(access::STATIC));
    let mut parameters = Vec::new();
    for parameter in descriptor::parameters(member.descriptor) {
        parameters.push((slot, parameter));
        slot = slot.saturating_add(descriptor::slots(parameter));
    }
    parameters
}
