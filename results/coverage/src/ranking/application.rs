//! Tells an application from a library. Anyone may call a library's public methods, but only its container calls into
//! an application, so there a public method can be dead.

use ducat_classfile::{ClassFile, ClassName, ClassSet, Hierarchy, Member, access, descriptor};
use ducat_data::{ClassId, ExecutionData};
use ducat_method::Class;
use ducat_method::frameworks::starts_container;
use rustc_hash::{FxHashMap, FxHashSet};

use super::purpose::is_main;

/// Supertypes that declare nothing for a class to override, other than the methods of `Object`.
const EMPTY_TYPES: [&[u8]; 5] = [
    b"java/lang/Object",
    b"java/lang/Record",
    b"java/lang/Enum",
    b"java/io/Serializable",
    b"java/lang/Cloneable",
];

/// The classes of the modules whose `main` starts a container. That of an example does not count.
pub(super) fn classes_among(
    data: &ExecutionData,
    classes: &FxHashMap<ClassId, Class>,
    examples: &FxHashSet<ClassId>,
) -> FxHashSet<ClassId> {
    let module_of = |id: &ClassId| Some(data.project.module_of(&data.classes.get(id)?.file.as_ref()?.origin));
    let starters = classes.iter().filter(|(id, class)| {
        class.file.methods.iter().any(is_main) && starts_container(&class.file) && !examples.contains(id)
    });
    let modules: FxHashSet<_> = starters.map(|(id, _)| module_of(id)).collect();
    classes.keys().filter(|id| modules.contains(&module_of(id))).copied().collect()
}

/// Whether a framework may call a method of an application, by an annotation, through a library's type, or as a property.
pub(super) fn may_be_called_from_outside<'a>(
    classes: &ClassSet<'a>,
    file: &ClassFile<'a>,
    method: &Member<'a>,
) -> bool {
    let may_override = !method.is(access::STATIC) && has_library_supertype(classes, file);
    let is_marked = |(_, declared): (_, &Member)| declared.attribute("RuntimeVisibleAnnotations").is_some();
    may_override
        || is_main(method)
        || is_property(method)
        || matches!(method.name, b"<init>" | b"equals" | b"hashCode" | b"toString")
        || declarations(classes, file, method).any(is_marked)
}

pub(super) fn has_library_supertype<'a>(classes: &ClassSet<'a>, file: &ClassFile<'a>) -> bool {
    !library_supertypes(classes, file).is_empty()
}

/// Those that the project's classes name, and that may declare something to override.
pub(super) fn library_supertypes<'a>(classes: &ClassSet<'a>, file: &ClassFile<'a>) -> Vec<&'a ClassName> {
    let is_in_library =
        |name: &ClassName| classes.get(name).is_none() && !EMPTY_TYPES.contains(&name.as_bytes());
    classes.ancestors(file.name).into_iter().filter(|name| is_in_library(name)).collect()
}

fn is_property(method: &Member) -> bool {
    match descriptor::parameters(method.descriptor).len() {
        0 => method.name.starts_with(b"get") || method.name.starts_with(b"is"),
        1 => method.name.starts_with(b"set"),
        _ => false,
    }
}

/// A method, and those of the project that it overrides.
pub(super) fn declarations<'c, 'a>(
    classes: &'c ClassSet<'a>,
    file: &ClassFile<'a>,
    method: &Member<'a>,
) -> impl Iterator<Item = (&'c ClassFile<'a>, &'c Member<'a>)> + use<'c, 'a> {
    let &Member { name, descriptor, .. } = method;
    let ancestors = classes.ancestors(file.name).into_iter().filter_map(|name| classes.get(name));
    ancestors.filter_map(move |file| Some((file, file.method(name, descriptor)?)))
}
