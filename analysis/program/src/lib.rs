//! Looks at a whole program: a module's classes, its libraries and the JDK. It knows nothing of probes or reports.

mod assumptions;
mod budget;
mod changes;
mod class_path;
mod constants;
pub mod contexts;
pub mod effects;
mod error;
pub mod flows;
mod interner;
mod jdk;
mod loader;
mod manifest;
mod never_null;
mod points_to;
pub mod relations;
#[cfg(test)]
mod testing;
pub mod units;

pub use changes::{ProgramChanges, find_changes};
pub use class_path::{ClassPath, with_manifest_class_path};
pub use constants::Constants;
pub use error::AnalysisError;
pub use never_null::never_null_in_libraries;
