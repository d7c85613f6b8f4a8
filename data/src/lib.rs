//! Every type that ducat stores, and how the data of several runs adds up. It does no I/O and no analysis.
//!
//! Each data file is a sequence of [`Record`]s. Those of a run add up to an [`ExecutionData`], and those of a
//! session's settings to an [`AgentConfig`].
//!
//! # Changing a stored type
//!
//! Whatever derives `Serialize` here is stored with postcard, which writes no names. So a type, a field or a variant
//! may be renamed, but no field may be added, removed, moved or given another type, and a new variant goes last. To
//! store more, add a variant to [`Record`]: earlier releases skip a record that they cannot decode. A record that is no
//! longer written keeps its place, and `migration.rs` turns it into its successor.

mod agent_config;
mod build;
mod calls;
mod changes;
mod class;
mod effects;
mod execution_data;
mod fact;
mod flow;
mod merge;
mod migration;
mod note;
mod paths;
mod per_test;
mod project;
mod reads;
mod record;
mod scope;
mod sites;
mod stamp;
#[cfg(test)]
mod tests;

pub use agent_config::AgentConfig;
pub use build::{Build, Module, Runner, RunnerKind};
pub use calls::{ARGUMENT_CLASS, ObservedCall, WITHHELD};
pub use changes::{Change, ClassChanges, MethodChanges};
pub use class::{ClassData, ClassId, MethodEvidence, StoredClass};
pub use effects::{Libraries, Override};
pub use execution_data::ExecutionData;
pub use fact::{Depth, Exit, Fact, Layer, NameHash, WriterId};
pub use flow::{FlowPlan, MethodFlowPlan, OperandAt, Tag};
pub use migration::StateAndPath;
pub use note::{JvmProblem, Note};
pub use paths::{is_outside, is_within, join, with_slashes};
pub use per_test::{Footprint, Footprints, Input, ProjectFiles, RunTimes, SourceOutline, TestClassRun};
pub use per_test::{RuntimeAccess, SegmentOwner, Trace, TraceSegment, TracedClass, is_mask, mask};
pub use per_test::{Test, TestBoundary, TestOutcome, TestedFacts, Tests};
pub use project::Project;
pub use reads::{FieldName, IndexedRead, ObservedRead, ReadTable, ReadTableBuilder, StackFrame};
pub use record::Record;
pub use scope::{Scope, ScopeSet, UnknownScope};
pub use sites::{Claim, EmbeddedTable, MethodSites, SiteTable};
pub use stamp::{IgnoreComment, SourceStamp};
