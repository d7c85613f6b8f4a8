//! The folders outside a project in which ducat keeps files for the current user.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ducat_project::entries_of;
pub(crate) use system::is_private;
pub use system::{is_reachable_by_all, set_mode};

/// No run takes this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(30 * 24 * 3600);

/// Every such folder, in order of preference. They need not exist.
pub fn all() -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(in_cache());
    folders.push(std::env::temp_dir().join(system::own_name()));
    folders.extend(in_system_temp());
    folders.extend(dirs::runtime_dir().map(|folder| folder.join("ducat")));
    folders.retain(|folder| folder.is_absolute());
    folders
}

pub fn in_cache() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("ducat"))
}

/// The folders that are the same in every environment, and that no build cleans.
pub fn in_system_temp() -> Vec<PathBuf> {
    let parents = ["/var/tmp", "/tmp"]
        .map(Path::new)
        .into_iter()
        .filter(|parent| parent.is_absolute() && parent.is_dir());
    parents.map(|parent| parent.join(system::own_name())).collect()
}

/// Creates a folder in which nobody else can put a file, or checks that it is one.
pub fn create(folder: &Path) -> io::Result<()> {
    system::create(folder)?;
    if is_private(folder) { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

/// What killed runs have left in one of these folders.
pub(crate) fn abandoned_in(folder: &Path) -> Vec<PathBuf> {
    let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
    let mut paths = entries_of(folder);
    paths.retain(|path| age(path).is_some_and(|age| age > ABANDONED_AFTER));
    paths
}

#[cfg(unix)]
mod system {
    use std::fs::{self, DirBuilder, Permissions};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
    use std::path::Path;

    use rustix::process::geteuid;

    use crate::permissions::unix::{ALL_WRITE, GROUP_WRITES, STICKY};

    pub fn own_name() -> String {
        format!("ducat-{}", geteuid().as_raw())
    }

    pub fn create(folder: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o755).create(folder)
    }

    /// Whether it is this user's own folder, which only this user can change.
    pub fn is_private(folder: &Path) -> bool {
        let Ok(folder) = folder.symlink_metadata() else { return false };
        folder.uid() == geteuid().as_raw() && folder.mode() & (GROUP_WRITES | ALL_WRITE) == 0
    }

    /// Whether every user can pass the folders above this one, and none of them can swap it for another.
    pub fn is_reachable_by_all(folder: &Path) -> bool {
        let is_safe = |above: &Path| {
            let Ok(above) = above.metadata() else { return false };
            let is_trusted = above.uid() == 0 || above.uid() == geteuid().as_raw();
            let lets_all_pass = above.mode() & 0o011 == 0o011;
            let lets_others_swap = above.mode() & ALL_WRITE != 0 && above.mode() & STICKY == 0;
            is_trusted && lets_all_pass && !lets_others_swap
        };
        let Ok(real) = folder.canonicalize() else { return false };
        folder.ancestors().skip(1).chain(real.ancestors().skip(1)).all(is_safe)
    }

    /// Gives a file or folder exactly this mode, whatever the umask is.
    pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        if path.metadata()?.mode() & 0o777 == mode {
            return Ok(());
        }
        fs::set_permissions(path, Permissions::from_mode(mode))
    }
}

/// Each user has a temporary folder of their own.
#[cfg(windows)]
mod system {
    use std::io;
    use std::path::Path;

    pub fn own_name() -> String {
        "ducat-agent".into()
    }

    pub fn create(folder: &Path) -> io::Result<()> {
        std::fs::create_dir_all(folder)
    }

    pub fn is_private(folder: &Path) -> bool {
        folder.is_dir()
    }

    pub fn is_reachable_by_all(_folder: &Path) -> bool {
        false
    }

    pub fn set_mode(_path: &Path, _mode: u32) -> io::Result<()> {
        Ok(())
    }
}
