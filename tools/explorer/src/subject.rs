//! The class to explore, and what the project's class files tell without being loaded. All names are dotted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use ducat_classfile::{ClassFile, ClassName, Hierarchy, Member, Subtypes, access};
use ducat_data::{Project, StoredClass};
use ducat_program::Constants;
use ducat_project::ProjectExt;
use ducat_sources::SourceFinder;

/// The class to explore, in its project.
pub struct Subject {
    pub class: String,
    pub project: Project,
    /// The project's classes.
    pub files: Vec<StoredClass>,
    /// The names of the classes of the project's tests, which the user's values may use.
    pub test_classes: Vec<String>,
    /// Their files.
    pub test_files: Vec<StoredClass>,
    /// The constants in the classes of the project and of its tests.
    pub constants: Constants,
    /// The folders of source files that the user named.
    pub sources: Vec<PathBuf>,
    /// The user's values: the name of a type, and its values as text.
    pub values: Vec<(String, Vec<String>)>,
}

impl Subject {
    /// Whether a class is the subject or is nested in it.
    pub(crate) fn is_in_nest(&self, class: &str) -> bool {
        class.strip_prefix(&self.class).is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
    }

    /// A function that reads the source of a class of the project, if there is one.
    pub(crate) fn source_reader(&self) -> impl Fn(&StoredClass) -> Option<String> {
        let finder = SourceFinder::new(&self.project, &self.sources);
        move |file| {
            let in_package = ducat_method::Class::parse(&file.bytes).ok()?.source_in_package()?;
            let path = self.project.resolve(&finder.find(&file.origin, &in_package)?);
            self.project.source_file(&path).read().ok()
        }
    }
}

/// An index of the project's classes.
pub(crate) struct ProjectClasses {
    supertypes: DirectSupertypes,
    pub direct_subtypes: Subtypes<String>,
    /// For each class, the other classes that have a method or a constant which gives one.
    pub producers: BTreeMap<String, BTreeSet<String>>,
    pub aspects: BTreeSet<String>,
}

/// For each class: its superclass, and then its interfaces.
struct DirectSupertypes(BTreeMap<String, Vec<String>>);

impl Hierarchy for DirectSupertypes {
    type Class = String;

    fn superclass(&self, class: &String) -> Option<String> {
        self.0.get(class)?.first().cloned()
    }

    fn interfaces(&self, class: &String) -> impl IntoIterator<Item = String> {
        self.0.get(class).into_iter().flatten().skip(1).cloned()
    }
}

impl ProjectClasses {
    pub fn of(files: &[StoredClass]) -> Self {
        let mut supertypes = DirectSupertypes(BTreeMap::new());
        let mut producers = BTreeMap::<_, BTreeSet<_>>::new();
        let mut aspects = BTreeSet::new();
        for class in files.iter().filter_map(|file| ClassFile::parse(&file.bytes).ok()) {
            let name = class.name.dotted();
            for product in products_of(&class) {
                producers.entry(product.dotted()).or_default().insert(name.clone());
            }
            let annotations = class.annotations(&class.attributes);
            if annotations.iter().any(|annotation| annotation.ends_with(b"aspectj/lang/annotation/Aspect;")) {
                aspects.insert(name.clone());
            }
            supertypes.0.insert(name, class.supertypes().map(ClassName::dotted).collect());
        }
        let direct_subtypes = Subtypes::direct(&supertypes, supertypes.0.keys().cloned());
        Self { supertypes, direct_subtypes, producers, aspects }
    }

    /// In order of name.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.supertypes.0.keys()
    }

    pub fn has(&self, class: &str) -> bool {
        self.supertypes.0.contains_key(class)
    }
}

/// The dotted names of the classes in a class's constant pool.
pub(crate) fn classes_named_by(bytes: &[u8]) -> Vec<String> {
    let Ok(class) = ClassFile::parse(bytes) else { return Vec::new() };
    let names = class.pool.iter().filter_map(|(index, _)| class.pool.class_name(index).ok());
    names.map(ClassName::dotted).collect()
}

/// Whether a member has an annotation with one of these simple names.
pub(crate) fn is_annotated<'a>(class: &ClassFile<'a>, member: &Member<'a>, names: &[&str]) -> bool {
    let annotations = class.annotations(&member.attributes);
    let mut classes = annotations.into_iter().filter_map(ClassName::from_descriptor);
    classes.any(|annotation| names.contains(&&*annotation.without_package()))
}

/// The other classes whose objects a class hands out, by a method or a static field.
fn products_of<'a>(class: &ClassFile<'a>) -> impl Iterator<Item = &'a ClassName> {
    let static_fields = class.fields.iter().filter(|field| field.is(access::STATIC));
    let members = class.methods.iter().chain(static_fields).filter(|member| !member.is(access::PRIVATE));
    let results = members.filter_map(|member| member.descriptor.rsplit(|&byte| byte == b')').next());
    results.filter_map(ClassName::from_descriptor).filter(|&product| product != class.name)
}
