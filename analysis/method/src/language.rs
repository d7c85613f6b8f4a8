//! Tells which language a class was written in.

use ducat_classfile::ClassFile;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// Also any language that is not recognised.
    Java,
    Kotlin,
    Scala,
    Groovy,
}

impl Language {
    pub fn of(file: &ClassFile) -> Self {
        if file.annotations(&file.attributes).contains(&&b"Lkotlin/Metadata;"[..]) {
            Self::Kotlin
        } else if ["Scala", "ScalaSig"].iter().any(|name| file.attribute(name).is_some()) {
            Self::Scala
        } else if file.methods.iter().any(|method| method.name == b"$getStaticMetaClass") {
            Self::Groovy
        } else {
            Self::Java
        }
    }
}
