//! Tells ducat's files from the user's, since `--data` may name any folder.
//!
//! A name alone proves nothing. A file is ducat's by its contents, or by a name with a timestamp in it.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use ducat_project::entries_of;

use crate::data_file::STAGED_PREFIX;
use crate::frames::{self, Contents};
use crate::{Error, Result};

const IGNORE_FILE: &str = ".gitignore";
const IGNORE_ALL: &str = "*\n";

/// Creates a data folder. One that holds the user's own files must not vanish from their repository.
pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
    if entries_of(folder).is_empty() {
        let ignore = folder.join(IGNORE_FILE);
        fs::write(&ignore, IGNORE_ALL).map_err(Error::io("write", &ignore))?;
    }
    Ok(())
}

/// Whether the folder was empty or missing when ducat first used it.
pub(crate) fn is_own_folder(folder: &Path) -> bool {
    fs::read(folder.join(IGNORE_FILE)).is_ok_and(|text| text == IGNORE_ALL.as_bytes())
}

fn starts_as_data(path: &Path) -> bool {
    let mut start = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(frames::MAGIC.len() as u64).read_to_end(&mut start));
    read.is_ok() && frames::MAGIC.starts_with(&start)
}

/// Whether a file is one of ducat's, even if it is cut short or damaged, or a crash has left it full of zeros.
pub(crate) fn is_data_file(path: &Path) -> bool {
    let has_remains = |bytes: Vec<u8>| {
        bytes.iter().all(|&byte| byte == 0)
            || Contents::decode(&bytes).is_ok_and(|contents| contents.is_finished())
    };
    path.is_file() && (starts_as_data(path) || fs::read(path).is_ok_and(has_remains))
}

/// Fails if writing a data file here would cost the user one of theirs.
pub(crate) fn ensure_replaceable(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok() && !is_data_file(path) {
        return Err(Error::Foreign(path.into()));
    }
    Ok(())
}

/// Fails if something other than a folder has this name.
pub(crate) fn ensure_no_file(folder: &Path) -> Result<()> {
    if folder.symlink_metadata().is_ok() && !folder.is_dir() {
        return Err(Error::Foreign(folder.into()));
    }
    Ok(())
}

/// Leaves a file of the user's in place.
pub(crate) fn remove_data_file(path: &Path) {
    if is_data_file(path) {
        let _ = fs::remove_file(path);
    }
}

/// Removes what a ducat that was killed had begun to write.
pub(crate) fn remove_staged_files(folder: &Path) {
    for path in entries_of(folder) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // The first release gave them the name of any program's temporary file.
        let is_temporary = name.starts_with(".tmp") && name.len() == ".tmp123456".len();
        let has_contents = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        if name.starts_with(STAGED_PREFIX) || (is_temporary && has_contents && starts_as_data(&path)) {
            let _ = fs::remove_file(path);
        }
    }
}
