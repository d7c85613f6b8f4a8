//! Puts the files that ducat carries inside itself on a disk, at paths that need no quoting.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ducat_collector::user_folders;
use ducat_project::build_tools::EmbeddedFile;
use xxhash_rust::xxh3::xxh3_64;

/// The files that only the build of the binary can make.
#[derive(Clone, Copy)]
pub struct Embedded {
    /// The JVMTI library.
    pub agent: &'static [u8],
    /// The jar through which Maven and Gradle describe their modules.
    pub model_jar: &'static [u8],
}

/// The folders to try, in order.
pub(crate) struct Folders {
    /// Those that serve only if every user can reach them. They come first, since a JVM that cannot read its agent
    /// does not start.
    pub for_all_users: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
}

pub(crate) fn for_build_tool(file: &EmbeddedFile) -> io::Result<PathBuf> {
    Folders::usual().unpack(file, |_| true)
}

impl Folders {
    pub fn usual() -> Self {
        let for_all_users =
            user_folders::in_cache().into_iter().chain(user_folders::in_system_temp()).collect();
        Self { for_all_users, others: user_folders::all() }
    }

    /// Writes a file into the first folder in which it `is_usable`.
    pub fn unpack(&self, file: &EmbeddedFile, is_usable: fn(&Path) -> bool) -> io::Result<PathBuf> {
        // With the content's hash in the name, no release replaces a file that a JVM is using.
        let name = format!("{}-{:016x}{}", file.stem, xxh3_64(file.contents), file.ending);
        let is_public =
            |folder: &Path| user_folders::create(folder).is_ok() && user_folders::is_reachable_by_all(folder);
        let public = self.for_all_users.iter().filter(|folder| is_plain(folder) && is_public(folder));
        for folder in public.chain(self.others.iter().filter(|folder| is_plain(folder))) {
            if let Ok(path) = write_into(folder, &name, file.contents)
                && is_usable(&path)
            {
                return Ok(path);
            }
        }
        let variable = if cfg!(windows) { "TMP" } else { "TMPDIR" };
        Err(io::Error::other(format!(
            "cannot unpack the agent. Set {variable} to a writable folder that is not mounted noexec, and whose path \
             has only letters, digits and dashes."
        )))
    }
}

/// The JVM ends the library's path at the first `=`, and there is no way to escape one.
fn is_plain(folder: &Path) -> bool {
    let signs = if cfg!(windows) { r"/\:._-~" } else { "/._-~" };
    let is_safe = |letter: char| letter.is_ascii_alphanumeric() || signs.contains(letter);
    folder.is_absolute() && folder.to_str().is_some_and(|path| path.chars().all(is_safe))
}

fn write_into(folder: &Path, name: &str, contents: &[u8]) -> io::Result<PathBuf> {
    user_folders::create(folder)?;
    let path = folder.join(name);
    if fs::read(&path).ok().as_deref() != Some(contents) {
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        draft.write_all(contents)?;
        draft.persist(&path)?;
    }
    // These fail on a read-only volume, where the file may be of use all the same.
    let _ = user_folders::set_mode(&path, 0o755);
    if user_folders::all().iter().any(|own| own == folder) {
        let _ = user_folders::set_mode(folder, 0o755);
    }
    Ok(path)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// A test cannot count on the right to mount a volume, so this takes away the file's own right to be executed.
    fn is_outside_noexec(library: &Path) -> bool {
        if library.parent().unwrap().ends_with("noexec") {
            user_folders::set_mode(library, 0o644).unwrap();
        }
        crate::process::may_execute(library)
    }

    #[test]
    fn a_library_goes_where_it_can_be_executed() {
        let top = tempfile::tempdir_in("/tmp").unwrap();
        let folders = ["noexec", "usable"].map(|name| top.path().join(name));
        let file = EmbeddedFile { stem: "lib", ending: ".so", contents: b"code" };
        let unpack = |others: &[PathBuf]| {
            Folders { for_all_users: folders[..1].into(), others: others.into() }
                .unpack(&file, is_outside_noexec)
        };
        assert_eq!(unpack(&folders).unwrap().parent().unwrap(), folders[1]);
        assert!(unpack(&folders[..1]).unwrap_err().to_string().contains("not mounted noexec"));
    }
}
