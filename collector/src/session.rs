//! A folder that JVMs record into: the settings that tell the agent what to measure, and a journal and
//! a ring for each JVM that loaded a class of the project.

use std::path::{Path, PathBuf};

use ducat_program::{Libraries, Override};
use ducat_project::{Project, entries_of};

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

impl Session {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub(crate) fn create(folder: PathBuf, project: &Project) -> Result<Self> {
        std::fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
        frames::write_file(&folder.join(SETTINGS), [Record::Project(project.clone())])?;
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
        let records = [
            Record::Project(project.clone()),
            Record::Scopes(wishes.scopes),
            Record::Libraries(Libraries { java_home: None, class_path: wishes.class_path }),
            Record::Overrides(wishes.overrides),
        ];
        let class_scope = wishes.class_scope.then_some(Record::ClassScope(true));
        let per_test = wishes.per_test.then_some(Record::PerTest);
        frames::write_file(
            &self.folder.join(SETTINGS),
            records
                .into_iter()
                .chain(per_test)
                .chain(class_scope)
                .chain(relation_scope.then_some(Record::RelationScope(true)))
                .chain(context_scope.then_some(Record::ContextScope(true))),
        )
    }

    pub fn wishes(&self) -> Wishes {
        let mut wishes = Wishes::default();
        for record in Contents::read(&self.folder.join(SETTINGS)).unwrap_or_default().records {
            match record {
                Record::PerTest => wishes.per_test = true,
                Record::ClassScope(is_wished) => wishes.class_scope = is_wished,
                Record::Scopes(scopes) => wishes.scopes = scopes,
                Record::Libraries(libraries) => wishes.class_path = libraries.class_path,
                Record::Overrides(overrides) => wishes.overrides = overrides,
                _ => {}
            }
        }
        wishes
    }

    pub fn wants_relation_scope(&self) -> bool {
        self.has_setting(&Record::RelationScope(true))
    }

    pub fn wants_context_scope(&self) -> bool {
        self.has_setting(&Record::ContextScope(true))
    }

    fn has_setting(&self, setting: &Record) -> bool {
        Contents::read(&self.folder.join(SETTINGS)).unwrap_or_default().records.contains(setting)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// What to measure, or `None` if the session is over.
    pub fn project(&self) -> Option<Project> {
        Contents::read(&self.folder.join(SETTINGS)).ok()?.records.into_iter().find_map(
            |record| match record {
                Record::Project(project) => Some(project),
                _ => None,
            },
        )
    }

    /// Oldest first.
    pub(crate) fn journals(&self) -> Vec<PathBuf> {
        let mut journals = entries_of(&self.folder);
        journals.retain(|path| path.extension().is_some_and(|extension| extension == JOURNAL));
        journals
    }

    /// Adds what its JVMs have recorded so far.
    pub fn collect(&self, coverage: &mut Coverage) -> Result<()> {
        self.project().into_iter().for_each(|project| coverage.project = project);
        if self.has_seen(Sighting::AotCache) {
            let warning = "a JVM had an AOT cache, whose classes cannot be measured. Leave out -XX:AOTCache.";
            coverage.notes.insert(Note::Warning(warning.into()));
        }
        let (has_relations, has_contexts) = (self.wants_relation_scope(), self.wants_context_scope());
        coverage.expect_scopes([has_relations, has_contexts]);
        coverage.context_scope.extend(has_contexts.then_some(true));
        coverage.relation_scope.extend(has_relations.then_some(true));
        self.journals().iter().try_for_each(|journal| replay(journal, coverage))?;
        let wishes = self.wishes();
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
