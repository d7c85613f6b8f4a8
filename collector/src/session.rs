//! A folder that JVMs record into: the settings that tell the agent what to measure, and a journal and
//! a ring for each JVM that loaded a class of the project.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ducat_program::{Libraries, Override};
use ducat_project::{Build, Project, entries_of};

use crate::frames::{self, Contents};
use crate::journal::{Journal, is_timestamp};
use crate::other_users::share_like;
use crate::replay::replay;
use crate::shared::SHARED;
use crate::status::STATUS;
use crate::store::ownership;
use crate::{Coverage, Error, Note, Record, Result, Scopes, Store};

const SETTINGS: &str = "settings.bin";
const RUN_PREFIX: &str = "ducat-";

/// The files that are not those of one JVM.
const COMMON_FILES: [&str; 3] = [SETTINGS, STATUS, SHARED];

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

    /// Whoever may write to the `data` folder, or to the one above it, may record into the session.
    pub(crate) fn create(folder: PathBuf, data: Option<&Path>, project: &Project) -> Result<Self> {
        for name in COMMON_FILES {
            ownership::ensure_replaceable(&folder.join(name))?;
        }
        if !folder.is_dir() {
            std::fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
            for model in data.and_then(Path::parent).into_iter().chain(data) {
                share_like(&folder, model);
            }
        }
        let session = Self { folder };
        session.write_settings([Record::Project(project.clone()), Record::Build(project.build.clone())])?;
        session.create_status().map_err(Error::io("write to", &session.folder))?;
        Ok(session)
    }

    fn write_settings(&self, records: impl IntoIterator<Item = Record>) -> Result<()> {
        let path = self.folder.join(SETTINGS);
        frames::write_file(&path, records)?;
        share_like(&path, &self.folder);
        Ok(())
    }

    /// Such names sort by age.
    pub(crate) fn name_for_run(started: SystemTime) -> String {
        let nanoseconds = started.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos();
        format!("{RUN_PREFIX}{nanoseconds:020}")
    }

    pub(crate) fn run_start(&self) -> Option<SystemTime> {
        let digits =
            self.folder.file_name()?.to_str()?.strip_prefix(RUN_PREFIX).filter(|it| is_timestamp(it))?;
        Some(SystemTime::UNIX_EPOCH + Duration::from_nanos(digits.parse().ok()?))
    }

    /// Whether it ends with a command or a build. That of `ducat agent` never ends.
    pub fn is_run(&self) -> bool {
        self.run_start().is_some()
    }

    /// Whether it lies where a build may delete it.
    pub fn may_be_cleaned(&self) -> bool {
        let data = Store::at(self.folder.parent().unwrap_or(&self.folder).into());
        self.project().is_none_or(|project| data.may_be_cleaned(&project.folder))
    }

    /// Whether it has settings that this process cannot read, as when it runs as another user.
    pub fn is_unreadable(&self) -> bool {
        std::fs::File::open(self.folder.join(SETTINGS))
            .is_err_and(|it| it.kind() != std::io::ErrorKind::NotFound)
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
        self.write_settings(records.into_iter().flatten())
    }

    /// `None` if the session is over.
    pub fn orders(&self) -> Option<Orders> {
        let mut orders = Orders::default();
        let mut project = None;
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
    pub(crate) fn journals(&self) -> Vec<Journal> {
        let files = entries_of(&self.folder);
        files.iter().filter_map(|file| Journal::of_file(file).filter(|it| it.path == *file)).collect()
    }

    /// Whether this process has recorded anything.
    pub fn has_own_journal(&self) -> bool {
        self.journals().iter().any(|journal| journal.process == std::process::id())
    }

    /// Adds what its JVMs have recorded. For a run, the command must have ended.
    pub fn collect(&self, coverage: &mut Coverage) -> Result<()> {
        if self.is_run() {
            self.await_exits();
        }
        self.add_to(coverage, self.is_run())
    }

    /// Adds what its JVMs have recorded so far. They may well go on.
    pub(crate) fn collect_so_far(&self, coverage: &mut Coverage) -> Result<()> {
        self.add_to(coverage, false)
    }

    fn add_to(&self, coverage: &mut Coverage, is_over: bool) -> Result<()> {
        let orders = self.orders().inspect(|orders| coverage.add(Record::Project(orders.project.clone())));
        let Orders { wishes, relation_scope: has_relations, context_scope: has_contexts, .. } =
            orders.unwrap_or_default();
        coverage.expect_scopes([has_relations, has_contexts]);
        coverage.context_scope.extend(has_contexts.then_some(true));
        coverage.relation_scope.extend(has_relations.then_some(true));
        for journal in self.journals() {
            let gap = match replay(&journal, coverage) {
                Ok(jvm) => self.gap_in(&journal, &jvm, is_over).map(String::from),
                Err(Error::Io { source, .. }) => Some(format!("the data of a JVM cannot be read: {source}.")),
                Err(error) => return Err(error),
            };
            coverage.notes.extend(gap.map(Note::Incomplete));
        }
        self.note_troubles(coverage, is_over);
        for it in self.shared().into_iter().chain([Record::Scopes(wishes.scopes)]) {
            coverage.add(it);
        }
        coverage.class_scope.extend(wishes.class_scope.then_some(true));
        if coverage.tests.list.is_empty() && coverage.has_measurements() && wishes.per_test {
            let warning =
                "no test of JUnit 4, 5 or 6 or of TestNG ran, so the data does not tell tests apart.";
            coverage.notes.insert(Note::Warning(warning.into()));
        }
        Ok(())
    }

    /// Those that ducat has made, in a folder that may also be the user's.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let is_common = |file: &Path| COMMON_FILES.iter().any(|name| file.ends_with(name));
        let mut files = entries_of(&self.folder);
        files.retain(|file| {
            Journal::of_file(file).is_some() || (is_common(file) && ownership::is_data_file(file))
        });
        files
    }

    /// Deletes what JVMs have recorded. A file that one still has open may have to stay.
    pub(crate) fn clear(&self) {
        if self.orders().is_none() && self.journals().is_empty() {
            return;
        }
        for file in self.files().into_iter().filter(|file| !file.ends_with(SETTINGS)) {
            let _ = std::fs::remove_file(file);
        }
        let _ = self.create_status();
    }

    /// Deletes a run's session, whose folder is ducat's alone.
    pub(crate) fn remove(&self) {
        if let Some(alarm) = self.alarm() {
            let _ = std::fs::remove_file(alarm);
        }
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}
