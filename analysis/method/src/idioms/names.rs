//! Turns the names that compilers give variables into those of the source.

use ducat_classfile::display;

use super::{boxes, groovy, kotlin, lombok, scala};
use crate::{Class, Language};

/// The source's name for a static field of the class, or `None` if the source has no such variable.
pub(crate) fn static_name(class: &Class, name: &[u8], descriptor: &[u8]) -> Option<String> {
    let is_generated = class.language != Language::Java && name.contains(&b'$');
    let is_variable = !is_generated && !boxes::is_box(class.language, descriptor);
    let is_of_companion = class.language == Language::Kotlin && class.file.field(name, descriptor).is_none();
    let outer = class.file.name.rsplit(|byte| b"/$".contains(byte)).nth(1);
    let owner = match outer {
        Some(outer) if is_of_companion => display(outer),
        _ => display(class.file.simple_name()),
    };
    // Scala's name for an `object` ends in `$`.
    let owner = if class.language == Language::Scala { owner.trim_end_matches('$') } else { &owner };
    is_variable.then(|| format!("{owner}.{}", display(name)))
}

/// The source's name for a field of `this`, or `None` if the source has no such variable.
pub(crate) fn field_name(class: &Class, name: &[u8], descriptor: &[u8]) -> Option<String> {
    match class.language {
        _ if boxes::is_box(class.language, descriptor) => return None,
        Language::Kotlin => return kotlin::names::field(class, &display(name)),
        Language::Scala => return scala::names::field(&display(name)),
        Language::Java if lombok::is_generated_variable(name) => return None,
        Language::Java | Language::Groovy => {}
    }
    if !class.file.field(name, descriptor).is_some_and(|field| field.is_synthetic()) {
        return Some(format!("this.{}", display(name)));
    }
    // A local class keeps each variable that it captures in such a field.
    name.strip_prefix(b"val$").map(|captured| display(captured).into())
}

/// The source's name for a local of the debug table, or `None` if the source has no such variable.
pub(crate) fn local_name(class: &Class, name: &[u8]) -> Option<String> {
    let name = display(name);
    match class.language {
        Language::Kotlin => return kotlin::names::local(class, &name),
        Language::Scala => return scala::names::local(&name).map(String::from),
        Language::Java if lombok::is_generated_variable(name.as_bytes()) => return None,
        Language::Groovy if groovy::generated::is_generated_local(&name) => return None,
        _ if name.starts_with("ajc$")
            || name.starts_with("thisJoinPoint")
            || name == "thisEnclosingJoinPointStaticPart" =>
        {
            return None;
        }
        Language::Java | Language::Groovy => {}
    }
    // javac lists the outer instance, and in some releases its temporaries: `this$0`, `i$`, `patt12$temp`.
    let suffix = name.rsplit_once('$').map(|(_, suffix)| suffix);
    let is_generated =
        suffix.is_some_and(|suffix| suffix == "temp" || suffix.bytes().all(|byte| byte.is_ascii_digit()));
    (!is_generated && !name.is_empty()).then(|| name.into())
}
