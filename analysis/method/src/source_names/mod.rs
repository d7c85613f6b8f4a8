//! The names and parameters that the source gives methods, where a compiler has mangled them for the JVM.

mod groovy;
mod kotlin;
mod kotlin_call;
mod scala;

use ducat_classfile::display;

pub use kotlin_call::KotlinCall;

use crate::idioms::is_trait_helper;
use crate::{Class, Language, aspects};

/// A method as its source declares it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WrittenMethod {
    pub name: String,
    /// Has the parameters that are written: a value class by its name, and no `Continuation`.
    pub descriptor: String,
    /// Whether it has only the default arguments of the function with this name.
    pub is_for_defaults: bool,
}

impl WrittenMethod {
    /// `index` is the method's position in the class file.
    pub fn of(class: &Class, index: usize) -> Self {
        let (name, descriptor) = aspects::source_signature(class, index);
        match class.language {
            Language::Kotlin if class.weaving.is_empty() => kotlin::method(class, &class.file.methods[index]),
            Language::Groovy if is_trait_helper(class) => groovy::method_of_trait(name, &descriptor),
            language => Self { name: without_mangling(language, &name), descriptor, is_for_defaults: false },
        }
    }
}

/// The name of the method at a position in the class file, without what Kotlin or Scala added to it.
pub fn name_in_source(class: &Class, index: usize) -> String {
    match class.language {
        Language::Kotlin | Language::Scala => WrittenMethod::of(class, index).name,
        Language::Java | Language::Groovy => display(class.file.methods[index].name).into(),
    }
}

/// The source's name for a method that code in this language calls.
pub fn name_of_callee(language: Language, name: &[u8]) -> String {
    without_mangling(language, &display(name))
}

fn without_mangling(language: Language, name: &str) -> String {
    match language {
        Language::Kotlin => kotlin::without_mangling(name).into(),
        Language::Scala => scala::without_mangling(name),
        Language::Java | Language::Groovy => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_loses_only_what_its_compiler_added() {
        for (language, mangled, written) in [
            (Language::Kotlin, "pay-dtET9Oc", "pay"),
            (Language::Kotlin, "pay--_ET9-c$shop_main$default", "pay"),
            (Language::Kotlin, "twice-impl", "twice"),
            (Language::Kotlin, "constructor-impl", "<init>"),
            (Language::Kotlin, "an off-by-one", "an off-by-one"),
            (Language::Kotlin, "access$getCount$p", "access$getCount$p"),
            (Language::Scala, "$plus$colon", "+:"),
            (Language::Scala, "count_$eq", "count_="),
            (Language::Scala, "$less$eq$extension", "<="),
            (Language::Scala, "is$u0020empty", "is empty"),
            (Language::Scala, "shop$Cart$$total", "total"),
            (Language::Scala, "shop$Cart$$$times", "*"),
            (Language::Scala, "loop$1", "loop"),
            (Language::Scala, "$anonfun$$plus$1", "$anonfun$+$1"),
            (Language::Scala, "$anonfun$barcode$1", "$anonfun$barcode$1"),
            (Language::Scala, "pad$default$2", "pad$default$2"),
            (Language::Java, "open$plus", "open$plus"),
        ] {
            assert_eq!(without_mangling(language, mangled), written);
        }
    }
}
