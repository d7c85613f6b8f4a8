//! Opens a session to the JVMs of other users.
//!
//! Such a JVM may record only if its user could change the stored data anyway, by writing to the data folder or the
//! one above it. That data names programs which ducat later starts, so a session that took anybody's journal would
//! give ducat's rights away.

use std::path::Path;

/// Opens a new file or folder to those other users who can write to `model`, if there are any.
#[cfg(unix)]
pub(crate) fn share_like(path: &Path, model: &Path) {
    // If this fails, their JVMs raise the alarm.
    let _ = unix::share_like(path, model);
}

/// Files inherit their folder's rights.
#[cfg(windows)]
pub(crate) fn share_like(_path: &Path, _model: &Path) {}

#[cfg(unix)]
pub(crate) mod unix {
    use std::fs::{File, Permissions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    use std::path::Path;

    use rustix::fs::{Mode, OFlags};
    use rustix::process::geteuid;

    pub const GROUP_WRITES: u32 = 0o020;
    pub const ALL_WRITE: u32 = 0o002;
    /// In a folder, it lets others add files, but not touch those that are not theirs.
    pub const STICKY: u32 = 0o1000;
    /// In a folder, it gives new files the folder's group.
    const SET_GROUP: u32 = 0o2000;

    pub(super) fn share_like(path: &Path, model: &Path) -> io::Result<()> {
        let model = model.metadata()?;
        let is_open = model.mode() & (GROUP_WRITES | ALL_WRITE) != 0 && model.mode() & STICKY == 0;
        let has_other_owner = geteuid().is_root() && model.uid() != 0;
        if !is_open && !has_other_owner {
            return Ok(());
        }
        // Those users could put a link or a pipe in its place.
        let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
        let own = file.metadata()?;
        if !own.is_dir() && own.nlink() > 1 {
            return Ok(());
        }
        if has_other_owner {
            fchown(&file, Some(model.uid()), None)?;
        }
        if is_open {
            let copied_bits = if own.is_dir() { SET_GROUP | 0o777 } else { 0o666 };
            let mut mode = model.mode() & copied_bits;
            let has_models_group = fchown(&file, None, Some(model.gid())).is_ok();
            if !has_models_group && mode & ALL_WRITE == 0 {
                mode &= !(SET_GROUP | GROUP_WRITES);
            }
            file.set_permissions(Permissions::from_mode(mode | 0o600))?;
        }
        Ok(())
    }
}
