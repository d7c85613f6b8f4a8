//! The folders outside a project in which ducat keeps files for the current user.

use std::io;
use std::path::{Path, PathBuf};

pub use system::{is_private, is_reachable_by_all, set_mode};

/// In order of preference. They need not exist.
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

/// These are the same in every environment, and no build cleans them.
pub fn in_system_temp() -> Vec<PathBuf> {
    let parents =
        ["/var/tmp", "/tmp"].map(Path::new).into_iter().filter(|it| it.is_absolute() && it.is_dir());
    parents.map(|parent| parent.join(system::own_name())).collect()
}

/// Creates a folder in which nobody else can put a file, or checks that it is one.
pub fn create(folder: &Path) -> io::Result<()> {
    system::create(folder)?;
    if is_private(folder) { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

#[cfg(unix)]
mod system {
    use std::fs::{self, DirBuilder, Permissions};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
    use std::path::Path;

    use rustix::process::geteuid;

    pub fn own_name() -> String {
        format!("ducat-{}", geteuid().as_raw())
    }

    pub fn create(folder: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o755).create(folder)
    }

    /// Whether it is this user's own folder, which only this user can change.
    pub fn is_private(folder: &Path) -> bool {
        folder.symlink_metadata().is_ok_and(|it| it.uid() == geteuid().as_raw() && it.mode() & 0o022 == 0)
    }

    /// Whether every user can pass the folders above this one, and none of them can swap it for another.
    pub fn is_reachable_by_all(folder: &Path) -> bool {
        let is_safe = |above: &Path| {
            above.metadata().is_ok_and(|it| {
                let is_trusted = it.uid() == 0 || it.uid() == geteuid().as_raw();
                let is_sticky = it.mode() & 0o1000 != 0;
                is_trusted && it.mode() & 0o011 == 0o011 && (is_sticky || it.mode() & 0o002 == 0)
            })
        };
        let Ok(real) = folder.canonicalize() else { return false };
        folder.ancestors().skip(1).chain(real.ancestors().skip(1)).all(is_safe)
    }

    /// Whatever the umask is.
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
