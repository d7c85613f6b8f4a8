//! The folder that a site is written to, which may hold other files too.
//!
//! Each file starts with a comment that has its own name. Only such a file is ever replaced or removed, so
//! a user's copy of a page is safe, and so is a site that was moved without its hidden files.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// The subfolder for all but the front page.
pub(super) const PARTS: &str = "ducat";
pub(super) const FRONT_PAGE: &str = "index.html";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} is in the way, and ducat did not write it. Move it, or name another folder with --output.", .0.display())]
    Foreign(PathBuf),
    #[error("cannot write {}: {source}. Name a folder that can be written to with --output.", path.display())]
    Io { path: PathBuf, source: io::Error },
}

pub(crate) struct Folder {
    path: PathBuf,
    written: Mutex<HashSet<PathBuf>>,
}

impl Folder {
    pub fn at(path: &Path) -> Result<Self, Error> {
        if path.is_file() {
            return Err(Error::Foreign(path.into()));
        }
        ensure_replaceable(&path.join(FRONT_PAGE))?;
        let parts = path.join(PARTS);
        fs::create_dir_all(&parts).map_err(failure_at(&parts))?;
        Ok(Self { path: path.into(), written: Mutex::default() })
    }

    pub fn write_part(&self, name: &str, text: &str) -> Result<(), Error> {
        let path = self.path.join(PARTS).join(name);
        write(&path, text)?;
        self.written.lock().expect("an insertion does not panic").insert(path);
        Ok(())
    }

    /// Writes the front page, and removes the parts that an earlier site left.
    pub fn finish(self, front_page: &str) -> Result<PathBuf, Error> {
        let path = self.path.join(FRONT_PAGE);
        let parts = self.path.join(PARTS);
        write(&path, front_page)?;
        let written = self.written.into_inner().expect("an insertion does not panic");
        for entry in fs::read_dir(&parts).map_err(failure_at(&parts))? {
            let part = entry.map_err(failure_at(&parts))?.path();
            if !written.contains(&part) && is_ours(&part) {
                fs::remove_file(&part).map_err(failure_at(&part))?;
            }
        }
        Ok(path)
    }
}

fn write(path: &Path, text: &str) -> Result<(), Error> {
    ensure_replaceable(path)?;
    fs::write(path, signature(path) + text).map_err(failure_at(path))
}

/// A full disk or a kill leaves an empty file, which has nothing to lose.
fn ensure_replaceable(path: &Path) -> Result<(), Error> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(failure_at(path)(error)),
        Ok(found) if (found.is_file() && found.len() == 0) || is_ours(path) => Ok(()),
        Ok(_) => Err(Error::Foreign(path.into())),
    }
}

fn is_ours(path: &Path) -> bool {
    let expected = signature(path);
    let mut start = vec![0; expected.trim_end().len()];
    fs::symlink_metadata(path).is_ok_and(|found| found.is_file())
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == expected.trim_end().as_bytes()
}

fn signature(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.ends_with(".html") {
        format!("<!-- ducat wrote {name} -->\n")
    } else {
        format!("/* ducat wrote {name} */\n")
    }
}

fn failure_at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Io { path: path.into(), source }
}
