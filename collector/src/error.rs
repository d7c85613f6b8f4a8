//! What can go wrong with a data folder.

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
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { action, path: path.into(), source }
    }
}
