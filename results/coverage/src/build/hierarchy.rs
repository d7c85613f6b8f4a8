//! Answers the questions about one class that need the project's other classes.

use std::sync::OnceLock;

use ducat_classfile::{ClassFile, ClassName, ClassSet, Hierarchy, Member, Subtypes, access, descriptor};
use ducat_data::ExecutionData;
use rustc_hash::FxHashSet;

/// Supertypes outside the project that have no method with a parameter to override, other than `equals`.
const PLAIN_SUPERTYPES: [&str; 10] = [
    "groovy/lang/GroovyObject",
    "java/io/Serializable",
    "java/lang/AutoCloseable",
    "java/lang/Cloneable",
    "java/lang/Enum",
    "java/lang/Object",
    "java/lang/Record",
    "java/lang/Runnable",
    "java/io/Closeable",
    "scala/Serializable",
];

/// Each part is made at the first question that needs it.
pub(super) struct ProjectHierarchy<'d> {
    data: &'d ExecutionData,
    classes: OnceLock<ClassSet<'d>>,
    subtypes: OnceLock<Subtypes<&'d ClassName>>,
    /// The names and descriptors in method references.
    referenced: OnceLock<FxHashSet<(&'d [u8], &'d [u8])>>,
}

impl<'d> ProjectHierarchy<'d> {
    pub fn of(data: &'d ExecutionData) -> Self {
        Self { data, classes: OnceLock::new(), subtypes: OnceLock::new(), referenced: OnceLock::new() }
    }

    fn classes(&self) -> &ClassSet<'d> {
        let files = self.data.classes.values().filter_map(|class| Some(&class.file.as_ref()?.bytes[..]));
        self.classes.get_or_init(|| ClassSet::parse(files))
    }

    pub fn bytes_of(&self, class: &ClassName) -> Option<&'d [u8]> {
        Some(self.classes().get(class)?.bytes)
    }

    /// Whether it is certain that no object of `class` is an instance of `other`.
    pub fn is_disjoint(&self, class: &ClassName, other: &ClassName) -> bool {
        let classes = self.classes();
        let (Some(class), Some(other)) = (classes.get(class), classes.get(other)) else { return false };
        let ancestors = classes.ancestors(class.name);
        // A supertype that was not measured may extend any interface, unless it is the JDK's.
        let is_known =
            |ancestor: &&ClassName| classes.get(ancestor).is_some() || ancestor.starts_with(b"java/");
        class.is(access::FINAL)
            && !ancestors.contains(&other.name)
            && (other.is(access::FINAL) || ancestors.iter().all(is_known))
    }

    /// Whether a method may owe its parameters to another: it overrides or is overridden, or is passed as a function.
    pub fn dictates_parameters(&self, class: &ClassName, method: &Member) -> bool {
        let classes = self.classes();
        let referenced = self.referenced.get_or_init(|| {
            let targets = classes.iter().flat_map(ClassFile::bootstrap_handles).flatten();
            targets.map(|target| (target.name, target.descriptor)).collect()
        });
        if referenced.contains(&(method.name, method.descriptor)) {
            return true;
        }
        if method.is(access::PRIVATE | access::STATIC) || method.name == b"<init>" {
            return false;
        }
        let Some(class) = classes.get(class) else { return true };
        // It is there to be overridden, if only outside the project.
        if method.is(access::PROTECTED) && !method.is(access::FINAL) && !class.is(access::FINAL) {
            return true;
        }
        let parameters = descriptor::parameters(method.descriptor);
        let may_declare = |relative: &ClassName| match classes.get(relative) {
            Some(relative) => relative.methods.iter().any(|other| {
                other.name == method.name && descriptor::parameters(other.descriptor) == parameters
            }),
            None => !PLAIN_SUPERTYPES.contains(&&*relative.internal()),
        };
        let subtypes =
            self.subtypes.get_or_init(|| Subtypes::all(classes, classes.iter().map(|class| class.name)));
        // A subclass may implement an interface with the method that it inherits.
        let mut relatives = subtypes.of(&class.name).iter().flat_map(|&subtype| classes.ancestors(subtype));
        relatives.any(|relative| relative != class.name && may_declare(relative))
    }
}
