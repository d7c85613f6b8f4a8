//! Kotlin appends a hash to a function that takes a value class, `-impl` to a value class's own members, and the
//! module's name to an `internal` one. The metadata has the names that were written.

use ducat_classfile::{Member, descriptor, display};

use super::WrittenMethod;
use crate::Class;
use crate::idioms::{is_for_default_arguments, kotlin_signature};

const HASH_LENGTH: usize = 7;

pub(super) fn method(class: &Class, member: &Member) -> WrittenMethod {
    let function = kotlin_signature::function_of(class, member);
    let name = name(class, function);
    let name = name.strip_suffix("$default").unwrap_or(&name).into();
    let mut types: Vec<_> =
        kotlin_signature::written_parameters(class, function).map(|(_, on_jvm)| on_jvm).collect();
    if let [declared] = class.metadata.functions_of(function)[..]
        && declared.parameters.len() == types.len()
    {
        for (written, parameter) in types.iter_mut().zip(&declared.parameters) {
            *written = parameter.declared.class.unwrap_or(written);
        }
    }
    let result = descriptor::result(member.descriptor).unwrap_or_default();
    let descriptor = display(&[b"(", &types.concat()[..], b")", result].concat()).into();
    WrittenMethod { name, descriptor, is_for_defaults: is_for_default_arguments(member) }
}

fn name(class: &Class, member: &Member) -> String {
    let jvm_name = display(member.name);
    if !jvm_name.contains('$') || class.metadata.type_of_property(member).is_some() {
        return name_of_declaration(class, member);
    }
    if let Some(function) = class.metadata.functions_of(member).first() {
        return display(function.name).into();
    }
    if jvm_name.starts_with("set") && !member.is(ducat_classfile::access::PRIVATE) {
        return without_mangling(&jvm_name).into();
    }
    // A lambda or a local function is named after the method around it, perhaps with `_` for `-`.
    let around = class.file.methods.iter().filter_map(|outer| {
        let outer_name = display(outer.name);
        let rest =
            jvm_name.strip_prefix(&*outer_name).or(jvm_name.strip_prefix(&outer_name.replace('-', "_")))?;
        rest.starts_with('$').then_some((outer, rest))
    });
    match around.min_by_key(|(_, rest)| rest.len()) {
        Some((outer, rest)) => name(class, outer) + rest,
        None => jvm_name.into(),
    }
}

fn name_of_declaration(class: &Class, member: &Member) -> String {
    match class.metadata.functions_of(member).first() {
        Some(function) => display(function.name).into(),
        None => without_mangling(&display(member.name)).into(),
    }
}

/// The best guess from the name alone.
pub(super) fn without_mangling(name: &str) -> &str {
    if name.starts_with("access$") || name.starts_with('$') {
        return name;
    }
    let name = name.split('$').next().unwrap_or(name);
    if name == "constructor-impl" {
        return "<init>";
    }
    let is_hash = |hash: &str| {
        hash.bytes().all(|letter| letter.is_ascii_alphanumeric() || b"-_".contains(&letter))
            && !hash.bytes().all(|letter| letter.is_ascii_lowercase() || letter == b'-')
    };
    match name.len().checked_sub(HASH_LENGTH + 1).and_then(|end| name.split_at_checked(end)) {
        Some((stem, suffix)) if suffix.strip_prefix('-').is_some_and(is_hash) => stem,
        _ => name.strip_suffix("-impl").unwrap_or(name),
    }
}
