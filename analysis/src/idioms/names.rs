//! Turns the names that compilers give variables into those of the source.

use ducat_classfile::display;

use crate::Class;

/// The source's name for a field of `this`, or `None` if the source has no such variable.
pub(crate) fn field_name(class: &Class, name: &[u8], descriptor: &[u8]) -> Option<String> {
    if !class.declared_field(name, descriptor).is_some_and(|field| field.is_synthetic()) {
        return Some(format!("this.{}", display(name)));
    }
    // A local class keeps each variable that it captures in such a field.
    name.strip_prefix(b"val$").map(|captured| display(captured).into())
}

/// The source's name for a local of the debug table, or `None` if the source has no such variable.
pub(crate) fn local_name(_class: &Class, name: &[u8]) -> Option<String> {
    let name = display(name);
    // javac lists the outer instance, and in some releases its temporaries: `this$0`, `i$`, `patt12$temp`.
    let suffix = name.rsplit_once('$').map(|(_, suffix)| suffix);
    let is_generated = suffix.is_some_and(|it| it == "temp" || it.bytes().all(|byte| byte.is_ascii_digit()));
    (!is_generated && !name.is_empty()).then(|| name.into())
}
