//! A folder that JVMs record into: the settings that tell the agent what to measure, and a journal and
//! a ring for each JVM that loaded a class of the project.

use std::path::{Path, PathBuf};

use ducat_program::{Libraries, Override};
use ducat_project::{Build, Project, entries_of};

use crate::frames::{self, Contents};
use crate::replay::replay;
use crate::{Coverage, Error, Note, Record, Result, Scopes, Sighting};

const SETTINGS: &str = "settings.bin";
pub(crate) const JOURNAL: &str = "journal";
pub(crate) const RING: &str = "ring";

#[derive(Debug, Clone)]
pub struct Session {
    folder: PathBuf,
}

/// What a session's JVMs are to record, beyond method scope.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Wishes {
    pub per_test: bool,
    pub scopes: Scopes,
    pub class_scope: bool,
    /// Folders and jars to find effects in, besides a JVM's own.
    pub class_path: Vec<PathBuf>,
    pub overrides: Vec<Override>,
}

/// All that a session's settings say.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Orders {
    pub project: Project,
    pub wishes: Wishes,
    pub relation_scope: bool,
    pub context_scope: bool,
    /// The classes whose calls are to be recorded, as the user named them.
    pub watched: Vec<String>,
    pub is_explorer: bool,
}

impl Session {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub(crate) fn create(folder: PathBuf, project: &Project) -> Result<Self> {
        std::fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
        frames::write_file(
            &folder.join(SETTINGS),
            [Record::Project(project.clone()), Record::Build(project.build.clone())],
        )?;
        Ok(Self { folder })
    }

    /// For the JVMs that start from now on.
    pub fn ask(&self, project: &Project, wishes: Wishes) -> Result<()> {
        self.ask_for(project, wishes, [false; 2])
    }

    /// The same, and whether they are to record relation scope and context scope.
    pub fn ask_for(
        &self,
        project: &Project,
        wishes: Wishes,
        [relation_scope, context_scope]: [bool; 2],
    ) -> Result<()> {
        self.order(Orders {
            project: project.clone(),
            wishes,
            relation_scope,
            context_scope,
            ..Orders::default()
        })
    }

    /// For the JVMs that start from now on.
    pub fn order(&self, orders: Orders) -> Result<()> {
        let Orders { project, wishes, relation_scope, context_scope, watched, is_explorer } = orders;
        let records = [
            Some(Record::Build(project.build.clone())),
            Some(Record::Project(project)),
            Some(Record::Scopes(wishes.scopes)),
            Some(Record::Libraries(Libraries { java_home: None, class_path: wishes.class_path })),
            Some(Record::Overrides(wishes.overrides)),
            wishes.per_test.then_some(Record::PerTest),
            wishes.class_scope.then_some(Record::ClassScope(true)),
            relation_scope.then_some(Record::RelationScope(true)),
            context_scope.then_some(Record::ContextScope(true)),
            (!watched.is_empty()).then_some(Record::Watch(watched)),
            is_explorer.then_some(Record::Explorer),
        ];
        frames::write_file(&self.folder.join(SETTINGS), records.into_iter().flatten())
    }

    /// `None` if the session is over.
    pub fn orders(&self) -> Option<Orders> {
        let (mut orders, mut project) = (Orders::default(), None);
        let mut build = Build::default();
        for record in Contents::read(&self.folder.join(SETTINGS)).ok()?.records {
            match record {
                Record::Project(it) => project = Some(it),
                Record::Build(it) => build = it,
                Record::PerTest => orders.wishes.per_test = true,
                Record::ClassScope(is_wished) => orders.wishes.class_scope = is_wished,
                Record::RelationScope(is_wished) => orders.relation_scope = is_wished,
                Record::ContextScope(is_wished) => orders.context_scope = is_wished,
                Record::Scopes(scopes) => orders.wishes.scopes = scopes,
                Record::Libraries(libraries) => orders.wishes.class_path = libraries.class_path,
                Record::Overrides(overrides) => orders.wishes.overrides = overrides,
                Record::Watch(classes) => orders.watched = classes,
                Record::Explorer => orders.is_explorer = true,
                _ => {}
            }
        }
        let mut project = Project { build, ..project? };
        project.learn_build(&self.folder);
        Some(Orders { project, ..orders })
    }

    pub fn wishes(&self) -> Wishes {
        self.orders().unwrap_or_default().wishes
    }

    pub fn wants_relation_scope(&self) -> bool {
        self.orders().is_some_and(|orders| orders.relation_scope)
    }

    pub fn wants_context_scope(&self) -> bool {
        self.orders().is_some_and(|orders| orders.context_scope)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// What to measure, or `None` if the session is over.
    pub fn project(&self) -> Option<Project> {
        Some(self.orders()?.project)
    }

    /// Oldest first.
    pub(crate) fn journals(&self) -> Vec<PathBuf> {
        let mut journals = entries_of(&self.folder);
        journals.retain(|path| path.extension().is_some_and(|extension| extension == JOURNAL));
        journals
    }

    /// Adds what its JVMs have recorded so far.
    pub fn collect(&self, coverage: &mut Coverage) -> Result<()> {
        let orders = self.orders().inspect(|orders| coverage.add(Record::Project(orders.project.clone())));
        let Orders { wishes, relation_scope: has_relations, context_scope: has_contexts, .. } =
            orders.unwrap_or_default();
        if self.has_seen(Sighting::AotCache) {
            let warning = "a JVM had an AOT cache, whose classes cannot be measured. Leave out -XX:AOTCache.";
            coverage.notes.insert(Note::Warning(warning.into()));
        }
        coverage.expect_scopes([has_relations, has_contexts]);
        coverage.context_scope.extend(has_contexts.then_some(true));
        coverage.relation_scope.extend(has_relations.then_some(true));
        self.journals().iter().try_for_each(|journal| replay(journal, coverage))?;
        self.shared().into_iter().chain([Record::Scopes(wishes.scopes)]).for_each(|it| coverage.add(it));
        coverage.class_scope.extend(wishes.class_scope.then_some(true));
        if coverage.tests.list.is_empty() && coverage.has_measurements() && wishes.per_test {
            let warning =
                "no test of JUnit 4, 5 or 6 or of TestNG ran, so the data does not tell tests apart.";
            coverage.notes.insert(Note::Warning(warning.into()));
        }
        Ok(())
    }

    /// Deletes what JVMs have recorded. A file that one still has open may have to stay.
    pub(crate) fn clear(&self) {
        for path in entries_of(&self.folder).into_iter().filter(|path| !path.ends_with(SETTINGS)) {
            let _ = std::fs::remove_file(path);
        }
    }
}
