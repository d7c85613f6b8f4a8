//! Puts a witness into words: its actions as steps, and the test's calls as a call sequence.

mod calls;
mod names;
mod steps;
mod test_object;

pub(super) use calls::{CallWriter, End};
pub use names::{body_of, call_name, variable_name};
pub(super) use names::{is_aspect_constructor, other_source_path};
pub(super) use steps::StepWriter;
