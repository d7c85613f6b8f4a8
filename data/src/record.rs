//! The kinds of record that data files have. Add variants at the end, and never change one.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{
    Build, ClassChanges, ClassId, FlowPlan, Footprints, Libraries, MethodEvidence, Note, ObservedCall,
    Override, Project, ProjectFiles, ReadTable, RunTimes, ScopeSet, SiteTable, SourceStamp, StateAndPath,
    StoredClass, TestBoundary, TestClassRun, Tests, Trace,
};

/// The unit of every data file: a stored run, a journal, and the settings and the shared file of a session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Record {
    /// Its writer finished the file. Only records that a report can do without may follow.
    End,
    Project(Project),
    Class(StoredClass),
    /// In a journal: a class has the probe sites from `first_site` on. A further record for them adds claims.
    Sites {
        class: ClassId,
        first_site: u32,
        table: SiteTable,
    },
    /// In a journal: probe sites and the bits that they reported.
    Hits(Vec<(u32, u32)>),
    /// What the probes of a class observed, in terms of its original bytecode.
    Evidence {
        class: ClassId,
        methods: Vec<MethodEvidence>,
    },
    Note(Note),
    /// A class that was loaded as it was, since it could not be rewritten.
    Refused {
        class: ClassId,
        reason: String,
    },
    /// The source file of these classes, as it was when the run ended.
    Source {
        classes: Vec<ClassId>,
        stamp: SourceStamp,
    },
    /// In a session's settings: its JVMs are to tell tests apart.
    PerTest,
    /// In a journal: a test boundary, with the probe sites and bits since the one before.
    Boundary {
        hits: Vec<(u32, u32)>,
        boundary: TestBoundary,
    },
    Tests(Tests),
    /// No longer written: `migration.rs` turns it into [`Self::RunScopes`].
    Scopes(StateAndPath),
    /// What state scope takes for definitions in a class.
    Changes {
        class: ClassId,
        changes: ClassChanges,
    },
    /// Where the effects of a project's calls were looked up.
    Libraries(Libraries),
    /// In a session's settings: the effects that the user has stated.
    Overrides(Vec<Override>),
    /// No longer written: `migration.rs` turns it into [`Self::RunScopes`].
    ClassScope(bool),
    /// No longer written: `migration.rs` turns it into [`Self::RunScopes`].
    RelationScope(bool),
    /// In a journal of a run that tells tests apart, as its JVM ends.
    Trace(Trace),
    Footprints(Footprints),
    Times(RunTimes),
    /// No longer written: `migration.rs` turns it into [`Self::RunScopes`].
    ContextScope(bool),
    Reads(ReadTable),
    /// In a session's settings: the classes whose calls are to be recorded, as the user named them.
    Watch(Vec<String>),
    /// The calls on this class's objects were recorded, if there were any.
    Watched(String),
    Calls(Vec<ObservedCall>),
    /// In a session's settings: its JVM is the explorer, which asks what each call has covered.
    Explorer,
    /// What Maven or Gradle said of the project.
    Build(Build),
    /// These classes were compiled from sources that the build generated.
    Generated(Vec<ClassId>),
    /// How each test class last ran.
    TestClasses(BTreeMap<String, TestClassRun>),
    Files(ProjectFiles),
    /// The scopes that one run recorded, or that a session's JVMs are to record.
    RunScopes(#[serde(with = "crate::scope::by_name")] ScopeSet),
    /// The constants of a Kotlin class that name a library's method or field whose type rules `null` out.
    NeverNull {
        class: ClassId,
        members: BTreeSet<u16>,
    },
    /// In a session's shared file: the plan of flow scope for each class of a program, which a hash of their ids names.
    FlowPlans {
        program: ClassId,
        plans: Vec<(ClassId, FlowPlan)>,
    },
    /// In a session's pool: a class with its table, under a hash of the two.
    Pooled {
        key: ClassId,
        file: StoredClass,
        table: SiteTable,
    },
    /// In a journal: stands for the [`Self::Class`] and the [`Self::Sites`] that the pool has under this key.
    PooledSites {
        class: ClassId,
        first_site: u32,
        key: ClassId,
    },
    /// In a session's settings: the options that its JVMs are to hand to those that they start.
    OptionsForChildren(String),
}
