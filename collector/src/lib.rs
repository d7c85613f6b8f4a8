//! Carries what probes observe from a JVM to the data folder, and reads it back. It starts no JVM, uses
//! no JNI, and knows nothing of reports.
//!
//! ```text
//! Recorder ──► ring ──► journal ──► Session::collect ──► ExecutionData ──► Store
//! ```
//!
//! Everything on disk is a sequence of checksummed [`Record`]s, so a damaged file still gives what is intact.

mod completeness;
mod deprecated;
mod frames;
mod journal;
mod live;
mod marker;
mod other_users;
mod recorder;
mod replay;
mod ring;
mod session;
mod shared;
mod status;
mod store;
mod timeline;
pub mod user_folders;

pub use deprecated::*; // TEMPORARY
pub use ducat_data::*; // TEMPORARY
pub use frames::StagedFile;
pub use journal::is_signal_handler;
pub use live::LiveSites;
pub use marker::Marker;
pub use other_users::use_alarm;
pub use recorder::Recorder;
pub use session::Session;
pub use store::{LatestData, RunLock, Store};

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: std::io::Error },
    #[error("{} has format {version}, which needs a newer ducat. Upgrade, or measure again.", path.display())]
    Newer { path: PathBuf, version: u16 },
    #[error("another ducat run is using {}. Wait for it, or give this one its own --data folder.", .0.display())]
    Busy(PathBuf),
    #[error("ducat did not make {}, and needs that name. Move it, or name another folder with --data.", .0.display())]
    Foreign(PathBuf),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    fn io(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { action, path: path.into(), source }
    }
}
