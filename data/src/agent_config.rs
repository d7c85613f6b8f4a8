//! What a session's settings tell the agent.

use std::path::PathBuf;

use crate::migration::migrate;
use crate::{Build, Libraries, Override, Project, Record, Scope, ScopeSet};

/// What the JVMs of a session are to record. It is stored as several records, so that it can gain a field.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AgentConfig {
    pub project: Project,
    /// Storing adds the scopes that these [imply](Scope::implied_by).
    pub scopes: ScopeSet,
    /// Whether to tell tests apart.
    pub per_test: bool,
    /// Folders and jars to find effects in, besides a JVM's own.
    pub class_path: Vec<PathBuf>,
    pub overrides: Vec<Override>,
    /// The classes whose calls are to be recorded, as the user named them.
    pub watched: Vec<String>,
    /// Whether the JVM is the explorer, which asks what each call has covered.
    pub is_explorer: bool,
    /// What a JVM is to add to `JAVA_TOOL_OPTIONS`, so that those that it starts are measured too.
    pub options_for_children: Option<String>,
}

impl AgentConfig {
    /// Asks for method scope and nothing more.
    pub fn new(project: Project) -> Self {
        Self {
            project,
            scopes: Scope::Method.into(),
            per_test: false,
            class_path: Vec::new(),
            overrides: Vec::new(),
            watched: Vec::new(),
            is_explorer: false,
            options_for_children: None,
        }
    }

    pub fn records(&self) -> Vec<Record> {
        let mut records = vec![
            Record::Project(self.project.clone()),
            Record::Build(self.project.build.clone()),
            Record::RunScopes(Scope::implied_by(self.scopes)),
            Record::Libraries(Libraries { java_home: None, class_path: self.class_path.clone() }),
            Record::Overrides(self.overrides.clone()),
            Record::Watch(self.watched.clone()),
        ];
        if self.per_test {
            records.push(Record::PerTest);
        }
        if self.is_explorer {
            records.push(Record::Explorer);
        }
        records.extend(self.options_for_children.clone().map(Record::OptionsForChildren));
        records
    }

    /// Reads settings, whichever release wrote them. `None` if they name no project.
    pub fn from_records(records: Vec<Record>) -> Option<Self> {
        let mut config = Self::new(Project::default());
        let mut project = None;
        let mut build = Build::default();
        for record in migrate(records) {
            match record {
                Record::Project(stored) => project = Some(stored),
                Record::Build(stored) => build = stored,
                Record::RunScopes(scopes) => config.scopes = scopes,
                Record::Libraries(libraries) => config.class_path = libraries.class_path,
                Record::Overrides(overrides) => config.overrides = overrides,
                Record::Watch(classes) => config.watched = classes,
                Record::PerTest => config.per_test = true,
                Record::Explorer => config.is_explorer = true,
                Record::OptionsForChildren(options) => config.options_for_children = Some(options),
                _ => {}
            }
        }
        config.project = Project { build, ..project? };
        Some(config)
    }
}
