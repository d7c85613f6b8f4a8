//! What a run that tells tests apart records: which tests observed which facts, and what each test class depends on.

mod files;
mod footprints;
mod masks;
mod results;
mod trace;

pub use files::{ProjectFiles, SourceOutline};
pub use footprints::{Footprint, Footprints, Input, RunTimes, TestClassRun};
pub use masks::{is_mask, mask};
pub use results::{Test, TestBoundary, TestOutcome, TestedFacts, Tests};
pub use trace::{RuntimeAccess, SegmentOwner, Trace, TraceSegment, TracedClass};
