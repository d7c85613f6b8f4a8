//! The annotations by which Java code says that a result is never `null`, one by one or for a whole package.

use ducat_classfile::{ClassFile, Member};

/// Those that Kotlin takes for a type. Bean Validation's `@NotNull` is only a wish.
const OF_MEMBER: [&str; 10] = [
    "Lorg/jetbrains/annotations/NotNull;",
    "Landroid/annotation/NonNull;",
    "Landroidx/annotation/NonNull;",
    "Ledu/umd/cs/findbugs/annotations/NonNull;",
    "Lio/reactivex/rxjava3/annotations/NonNull;",
    "Ljakarta/annotation/Nonnull;",
    "Ljavax/annotation/Nonnull;",
    "Llombok/NonNull;",
    "Lorg/eclipse/jdt/annotation/NonNull;",
    "Lorg/springframework/lang/NonNull;",
];

const DEFAULTS: [&str; 3] = [
    "Lorg/jspecify/annotations/NullMarked;",
    "Lorg/springframework/lang/NonNullApi;",
    "Lreactor/util/annotation/NonNullApi;",
];

pub(crate) fn is_marked(file: &ClassFile, member: &Member) -> bool {
    has_any(&file.annotations(&member.attributes), &OF_MEMBER)
}

/// Whether a class or a `package-info` makes "never `null`" the default.
pub(super) fn sets_default(file: &ClassFile) -> bool {
    has_any(&file.annotations(&file.attributes), &DEFAULTS)
}

/// Whether such a default would hold for a method's result. Any annotation on a type may be a `@Nullable`.
pub(super) fn takes_default(file: &ClassFile, method: &Member) -> bool {
    let opts_out = |annotation: &&[u8]| {
        ["Nullable;", "CheckForNull;", "NullUnmarked;"]
            .iter()
            .any(|name| annotation.ends_with(name.as_bytes()))
    };
    let is_type_variable = file
        .signature(&method.attributes)
        .is_some_and(|signature| signature.windows(2).any(|part| part == b")T"));
    method.descriptor.starts_with(b"(")
        && !is_type_variable
        && !method.attributes.iter().any(|attribute| attribute.name.ends_with(b"TypeAnnotations"))
        && ![&method.attributes, &file.attributes].iter().any(|of| file.annotations(of).iter().any(opts_out))
}

fn has_any(present: &[&[u8]], wanted: &[&str]) -> bool {
    wanted.iter().any(|annotation| present.contains(&annotation.as_bytes()))
}
