//! Carries what probes observe from a JVM to the data folder, and reads it back. It starts no JVM, reads no class file,
//! and knows nothing of reports.
//!
//! ```text
//! Recorder ──► ring ──► journal ──► Session::collect ──► ExecutionData ──► Store
//! ```
//!
//! A [`Session`] is a folder that JVMs record into, and a [`Store`] is a data folder with its sessions and its stored
//! run. Their files are sequences of checksummed records, so a damaged one still gives what is intact.

mod build_output;
mod data_file;
mod error;
mod frames;
mod journal;
mod live;
mod ownership;
mod permissions;
mod recorder;
mod session;
mod store;
#[cfg(test)]
mod tests;
pub mod user_folders;

pub use data_file::StagedFile;
pub use error::{Error, Result};
pub use journal::is_signal_handler;
pub use live::LiveSites;
pub use recorder::Recorder;
pub use session::{ClassPool, Marker, Session, SharedChanges, use_alarm};
pub use store::{LatestData, RunLock, Store, version_of};
