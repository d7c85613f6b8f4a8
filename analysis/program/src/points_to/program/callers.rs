//! Which methods and fields the callers of the analysed code may use: other modules, tests and frameworks.

use ducat_classfile::{ClassFile, Member, access};
use rustc_hash::FxHashSet;

use crate::points_to::ir::{Declaration, TypeId, Types};

const TEST_ANNOTATIONS: [&[u8]; 3] = [b"Lorg/junit/", b"Lorg/testng/", b"Lorg/mockito/"];
const SERIALISATION_HOOKS: [&[u8]; 5] =
    [b"writeObject", b"readObject", b"readObjectNoData", b"writeReplace", b"readResolve"];

/// What callers may use besides the public and protected members of public classes.
#[derive(Default)]
pub(super) struct Callers {
    /// The classes that count as public.
    pub classes: FxHashSet<TypeId>,
    pub methods: FxHashSet<Declaration>,
    /// By declaring class and name.
    pub fields: FxHashSet<(TypeId, Vec<u8>)>,
    /// Those that a framework writes, even if they are final.
    pub filled_fields: FxHashSet<(TypeId, Vec<u8>)>,
    pub call_every_project_method: bool,
}

impl Callers {
    pub fn may_call(&self, types: &Types, method: Declaration, member: &Member) -> bool {
        let is_serialisation_hook = || {
            SERIALISATION_HOOKS.contains(&member.name) && types.extends(method.class, "java/io/Serializable")
        };
        self.methods.contains(&method)
            || self.is_visible(types, method.class, member)
            || is_serialisation_hook()
            || (self.call_every_project_method
                && types[method.class].is_project()
                && member.name != b"<clinit>")
    }

    pub fn may_access<'a>(&self, types: &Types<'a>, class: TypeId, field: &Member<'a>) -> bool {
        self.is_visible(types, class, field)
            || self.fields.contains(&(class, field.name.into()))
            || self.fill(class, field)
            || types[class].file.is_some_and(|file| has_test_annotation(file, field))
    }

    pub fn fill(&self, class: TypeId, field: &Member) -> bool {
        self.filled_fields.contains(&(class, field.name.into()))
    }

    fn is_visible(&self, types: &Types, class: TypeId, member: &Member) -> bool {
        if !member.is(access::PUBLIC | access::PROTECTED) {
            return false;
        }
        let is_public = |class: &TypeId| types[*class].is(access::PUBLIC);
        is_public(&class)
            || self.classes.contains(&class)
            // Its methods may implement those of the missing class.
            || types.has_missing_supertype(class)
            // A public subclass inherits it.
            || (member.name != b"<init>" && types.project_subtypes(class).iter().any(is_public))
    }
}

/// Whether JUnit, TestNG or Mockito calls a method or fills a field.
pub(super) fn has_test_annotation<'a>(file: &ClassFile<'a>, member: &Member<'a>) -> bool {
    let is_for_tests =
        |annotation: &&[u8]| TEST_ANNOTATIONS.iter().any(|start| annotation.starts_with(start));
    file.annotations(&member.attributes).iter().any(is_for_tests)
}
