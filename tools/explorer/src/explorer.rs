//! One class under study, with the explorer that runs it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use ducat_classfile::{access, dotted, package_of};
use ducat_collector::{ClassFile, Coverage, Orders, Record, Wishes};
use ducat_program::Constants;
use ducat_project::{Project, ProjectExt, SourceFinder};

use crate::executor::{Explorer, Launch};
pub(crate) use crate::executor::{FactId, Facts, PlacedFact, Trial}; // TEMPORARY
use crate::types::{Description, TypeId, Types};
use crate::values::Values;
use crate::{Error, Result};

pub struct Subject {
    /// Dotted.
    pub class: String,
    pub project: Project,
    /// The project's classes.
    pub files: Vec<ClassFile>,
    /// The names of its tests' classes, which the user's values may use.
    pub test_classes: Vec<String>,
    /// Those of the project's and the tests' classes.
    pub constants: Constants,
    /// The folders of source files that the user named.
    pub sources: Vec<PathBuf>,
    /// The user's values for each type, as text.
    pub values: Vec<(String, Vec<String>)>,
}

pub struct Lab {
    pub(crate) subject: Subject,
    pub(crate) class: TypeId,
    pub(crate) explorer: Explorer,
    pub(crate) values: Values,
    pub(crate) relatives: Relatives,
}

/// What the project's class files tell without being loaded. All names are dotted.
#[derive(Default)]
pub(crate) struct Relatives {
    pub all: BTreeSet<String>,
    /// The direct ones.
    pub subtypes: BTreeMap<String, BTreeSet<String>>,
    /// For each class, the others that have a method or a constant which gives one.
    pub producers: BTreeMap<String, BTreeSet<String>>,
    pub aspects: BTreeSet<String>,
}

impl Relatives {
    fn of(files: &[ClassFile]) -> Self {
        let mut relatives = Self::default();
        for class in files.iter().filter_map(|file| ducat_classfile::ClassFile::parse(&file.bytes).ok()) {
            let name = dotted(class.name);
            for supertype in class.interfaces.iter().chain([&class.super_name]) {
                relatives.subtypes.entry(dotted(supertype)).or_default().insert(name.clone());
            }
            let members = class.methods.iter().chain(class.fields.iter().filter(|it| it.is(access::STATIC)));
            for member in members.filter(|it| !it.is(access::PRIVATE)) {
                let result = member.descriptor.rsplit(|&byte| byte == b')').next().unwrap_or_default();
                let result = result
                    .strip_prefix(b"L")
                    .and_then(|it| it.strip_suffix(b";"))
                    .filter(|&it| it != class.name);
                result.map(|it| relatives.producers.entry(dotted(it)).or_default().insert(name.clone()));
            }
            if class
                .annotations(&class.attributes)
                .iter()
                .any(|it| it.ends_with(b"aspectj/lang/annotation/Aspect;"))
            {
                relatives.aspects.insert(name.clone());
            }
            relatives.all.insert(name);
        }
        relatives
    }
}

impl Lab {
    /// Only what writes tests `needs_class_scope`, whose probes slow the explorer down.
    pub fn open(subject: Subject, launch: Launch, needs_class_scope: bool) -> Result<Self> {
        let wishes = Wishes { class_scope: needs_class_scope, ..Wishes::default() };
        let orders = Orders { project: subject.project.clone(), wishes, ..Orders::default() };
        let mut explorer = Explorer::new(launch, orders, package_of(&subject.class))?;
        let class = explorer.types.id(&subject.class);
        let relatives = Relatives::of(&subject.files);
        let mut lab = Self { subject, class, explorer, values: Values::default(), relatives };
        if let Some(problem) = &lab.describe(class)?.problem {
            let remedy = if problem.contains("UnsupportedClassVersionError") {
                "Set JAVA_HOME to a newer JDK."
            } else {
                "Name its libraries with --class-path, or measure once with `ducat run`, which finds them."
            };
            return Err(Error::Unusable(format!("cannot load {}: {problem}. {remedy}", lab.subject.class)));
        }
        lab.read_values()?;
        Ok(lab)
    }

    /// Whether a class is the subject's or is nested in that.
    pub(crate) fn is_in_nest(&self, class: &str) -> bool {
        class.strip_prefix(&self.subject.class).is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
    }

    /// The classes in which tests of the subject may have pairs to cover.
    pub fn classes_with_goals(&self) -> BTreeSet<String> {
        self.relatives
            .all
            .iter()
            .filter(|class| self.is_in_nest(class))
            .chain(&self.relatives.aspects)
            .cloned()
            .collect()
    }

    /// The project's classes before any call. Those that may have goals are as they load, with any advice woven in.
    pub fn classes_as_loaded(&mut self) -> Result<Coverage> {
        for name in self.classes_with_goals() {
            self.named(&name)?;
        }
        let mut coverage = self.explorer.coverage()?;
        for file in self.subject.files.iter() {
            coverage.add(Record::Class(file.clone()));
        }
        coverage.prefer_loaded_classes();
        Ok(coverage)
    }

    /// The project's classes that have loaded so far.
    pub fn loaded_classes(&self) -> Result<Vec<ClassFile>> {
        Ok(self.explorer.coverage()?.classes.into_values().filter_map(|class| class.file).collect())
    }

    pub(crate) fn types(&self) -> &Types {
        &self.explorer.types
    }

    pub(crate) fn describe(&mut self, class: TypeId) -> Result<Rc<Description>> {
        self.explorer.describe(class)
    }

    pub(crate) fn named(&mut self, name: &str) -> Result<(TypeId, Rc<Description>)> {
        let class = self.explorer.types.id(name);
        Ok((class, self.describe(class)?))
    }

    pub(crate) fn is_of_project(&self, class: TypeId) -> bool {
        self.relatives.all.contains(self.types().name(class))
    }

    /// The files of the subject, of what is nested in it, and of what it inherits from.
    pub(crate) fn family(&self) -> impl Iterator<Item = &ClassFile> {
        let lineage = self.types().description(self.class).into_iter().flat_map(|it| &it.lineage);
        let inherited = lineage
            .filter_map(|&class| self.subject.files.iter().find(|it| it.name == self.types().name(class)));
        inherited.chain(
            self.subject.files.iter().filter(|it| self.is_in_nest(&it.name) && it.name != self.subject.class),
        )
    }

    pub(crate) fn source_finder(&self) -> impl Fn(&ClassFile) -> Option<String> {
        let finder = SourceFinder::new(&self.subject.project, &self.subject.sources);
        move |file| {
            let in_package = ducat_method::Class::parse(&file.bytes).ok()?.source_in_package()?;
            let project = &self.subject.project;
            project.source_file(&project.resolve(&finder.find(&file.origin, &in_package)?)).read().ok()
        }
    }
}
