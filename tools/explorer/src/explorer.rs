//! One class under study, with the JVM that runs it.

use std::collections::BTreeSet;
use std::rc::Rc;

use ducat_classfile::package_of;
use ducat_data::{AgentConfig, ExecutionData, Record, ScopeSet, StoredClass};

use crate::executor::{Executor, Launch};
use crate::java::SPRING_FIELDS;
use crate::subject::{ProjectClasses, Subject};
use crate::types::{Description, TypeId, Types};
use crate::values::SampleCache;
use crate::{Error, Result};

/// Explores one class. [`Self::machine`] and [`Self::generate`] do the work.
pub struct Explorer {
    pub(crate) subject: Subject,
    /// The type of the subject's class.
    pub(crate) class: TypeId,
    pub(crate) project_classes: ProjectClasses,
    pub(crate) executor: Executor,
    pub(crate) sample_cache: SampleCache,
}

/// What a class is explored for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Machine,
    /// For the gaps of these scopes.
    Tests(ScopeSet),
}

impl Explorer {
    /// Starts a JVM, loads the class in it, and reads the user's values.
    pub fn start(subject: Subject, launch: Launch, purpose: Purpose) -> Result<Self> {
        let mut config = AgentConfig { is_explorer: true, ..AgentConfig::new(subject.project.clone()) };
        if let Purpose::Tests(scopes) = purpose {
            config.scopes = scopes;
        }
        let mut executor = Executor::new(launch, config, package_of(&subject.class))?;
        let class = executor.types.id(&subject.class);
        if let Some(problem) = &executor.describe(class)?.problem {
            let remedy = if problem.contains("UnsupportedClassVersionError") {
                "Set JAVA_HOME to a newer JDK."
            } else {
                "Name its libraries with --class-path, or measure once with `ducat run`, which finds them."
            };
            return Err(Error::Unusable(format!("cannot load {}: {problem}. {remedy}", subject.class)));
        }
        let project_classes = ProjectClasses::of(&subject.files);
        let mut explorer =
            Self { subject, class, project_classes, executor, sample_cache: SampleCache::default() };
        explorer.prepare_samples()?;
        if purpose != Purpose::Machine {
            explorer.allow_mocks()?;
            explorer.sample_cache.fills_fields = true;
            explorer.describe_named(SPRING_FIELDS)?;
        }
        Ok(explorer)
    }

    /// Changes the scopes whose gaps it looks for.
    pub fn use_scopes(&mut self, scopes: ScopeSet) {
        self.executor.use_scopes(scopes);
    }

    /// The names of the subject and of the classes in it, in order.
    pub(crate) fn nest(&self) -> Vec<String> {
        self.project_classes.names().filter(|class| self.subject.is_in_nest(class)).cloned().collect()
    }

    /// The classes in which tests of the subject may have pairs to cover.
    pub fn classes_with_goals(&self) -> BTreeSet<String> {
        self.nest().into_iter().chain(self.project_classes.aspects.iter().cloned()).collect()
    }

    /// The project's classes before any call. Those that may have goals are as they load, with any advice woven in.
    pub fn classes_as_loaded(&mut self) -> Result<ExecutionData> {
        for name in self.classes_with_goals() {
            self.describe_named(&name)?;
        }
        let mut coverage = self.executor.coverage()?;
        for file in &self.subject.files {
            coverage.add(Record::Class(file.clone()));
        }
        coverage.prefer_loaded_classes();
        Ok(coverage)
    }

    /// The project's classes that have loaded so far.
    pub fn loaded_classes(&self) -> Result<Vec<StoredClass>> {
        Ok(self.executor.coverage()?.classes.into_values().filter_map(|class| class.file).collect())
    }

    pub(crate) fn types(&self) -> &Types {
        &self.executor.types
    }

    pub(crate) fn describe(&mut self, class: TypeId) -> Result<Rc<Description>> {
        self.executor.describe(class)
    }

    /// Describes a class by its binary name.
    pub(crate) fn describe_named(&mut self, name: &str) -> Result<Rc<Description>> {
        let class = self.executor.types.id(name);
        self.describe(class)
    }

    pub(crate) fn is_of_project(&self, class: TypeId) -> bool {
        self.project_classes.has(self.types().name(class))
    }

    /// The files that have the subject's code: its own, those that it inherits from, and those nested in it.
    pub(crate) fn files_of_subject(&self) -> Vec<&StoredClass> {
        let Subject { class, files, .. } = &self.subject;
        let ancestors = self.types().description(self.class).into_iter().flat_map(|class| &class.ancestors);
        let inherited = ancestors
            .filter_map(|&ancestor| files.iter().find(|file| file.name == self.types().name(ancestor)));
        let nested = files.iter().filter(|file| self.subject.is_in_nest(&file.name) && file.name != *class);
        inherited.chain(nested).collect()
    }
}
