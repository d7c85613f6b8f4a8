//! TEMPORARY
#![allow(deprecated)]

use std::path::PathBuf;

use crate::{
    AgentConfig, ExecutionData, Marker, Override, Project, Result, RunLock, Scope, Session, StagedFile, Store,
};

#[deprecated(note = "use ExecutionData")]
pub type Coverage = crate::ExecutionData;
#[deprecated(note = "use ClassData")]
pub type ClassCoverage = crate::ClassData;
#[deprecated(note = "use TestedFacts")]
pub type Testimony = crate::TestedFacts;
#[deprecated(note = "use Marker")]
pub type Sighting = crate::Marker;
#[deprecated(note = "use StagedFile")]
pub type Draft = crate::StagedFile;
#[deprecated(note = "use JvmProblem")]
pub type Trouble = crate::JvmProblem;
#[deprecated(note = "use RuntimeAccess")]
pub type Touch = crate::RuntimeAccess;
#[deprecated(note = "use TraceSegment")]
pub type Part = crate::TraceSegment;
#[deprecated(note = "use SegmentOwner")]
pub type Owner = crate::SegmentOwner;
#[deprecated(note = "use TracedClass")]
pub type WatchedClass = crate::TracedClass;
#[deprecated(note = "use TestBoundary")]
pub type Boundary = crate::TestBoundary;
#[deprecated(note = "use ObservedCall")]
pub type SeenCall = crate::ObservedCall;
#[deprecated(note = "use ObservedRead")]
pub type SeenRead = crate::ObservedRead;
#[deprecated(note = "use ReadTableBuilder")]
pub type ReadWriter = crate::ReadTableBuilder;
#[deprecated(note = "use StoredClass")]
pub type ClassFile = crate::StoredClass;
#[deprecated(note = "use StateAndPath")]
pub type Scopes = crate::StateAndPath;

/// What a session's JVMs are to record, beyond method scope.
#[deprecated(note = "use AgentConfig")]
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
#[deprecated(note = "use AgentConfig")]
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
    #[deprecated(note = "use configure")]
    pub fn order(&self, orders: Orders) -> Result<()> {
        let Orders { project, wishes, relation_scope, context_scope, watched, is_explorer } = orders;
        let Wishes { per_test, scopes, class_scope, class_path, overrides } = wishes;
        let asked = [
            (Scope::State, scopes.state),
            (Scope::Path, scopes.path),
            (Scope::Class, class_scope),
            (Scope::Relation, relation_scope),
            (Scope::Context, context_scope),
        ];
        let scopes = asked.into_iter().filter(|pair| pair.1).map(|pair| pair.0).collect();
        self.configure(&AgentConfig {
            project,
            scopes,
            per_test,
            class_path,
            overrides,
            watched,
            is_explorer,
        })
    }

    #[deprecated(note = "use config")]
    pub fn orders(&self) -> Option<Orders> {
        let AgentConfig { project, scopes, per_test, class_path, overrides, watched, is_explorer } =
            self.config()?;
        let wishes = Wishes {
            per_test,
            scopes: Scopes { state: scopes.contains(Scope::State), path: scopes.contains(Scope::Path) },
            class_scope: scopes.contains(Scope::Class),
            class_path,
            overrides,
        };
        Some(Orders {
            project,
            wishes,
            relation_scope: scopes.contains(Scope::Relation),
            context_scope: scopes.contains(Scope::Context),
            watched,
            is_explorer,
        })
    }

    #[deprecated(note = "use config")]
    pub fn project(&self) -> Option<Project> {
        Some(self.config()?.project)
    }

    #[deprecated(note = "use is_in_output_of")]
    pub fn may_be_cleaned(&self) -> bool {
        self.project().is_none_or(|project| self.is_in_output_of(&project))
    }
}

impl Session {
    #[deprecated(note = "use has_marker")]
    pub fn has_seen(&self, marker: Marker) -> bool {
        self.has_marker(marker)
    }
}

impl Store {
    #[deprecated(note = "use stage")]
    pub fn draft(&self, lock: &RunLock, data: &ExecutionData) -> Result<StagedFile> {
        self.stage(lock, data)
    }

    #[deprecated(note = "use latest")]
    pub fn load(&self) -> Result<Option<(ExecutionData, bool)>> {
        Ok(self.latest()?.map(|latest| (latest.data, latest.is_from_session)))
    }

    #[deprecated(note = "use latest_locked")]
    pub fn load_locked(&self, lock: &RunLock) -> Result<Option<(ExecutionData, bool)>> {
        Ok(self.latest_locked(lock)?.map(|latest| (latest.data, latest.is_from_session)))
    }

    #[deprecated(note = "use latest_without_runs")]
    pub fn load_without_runs(&self, lock: &RunLock) -> Result<Option<(ExecutionData, bool)>> {
        Ok(self.latest_without_runs(lock)?.map(|latest| (latest.data, latest.is_from_session)))
    }
}
