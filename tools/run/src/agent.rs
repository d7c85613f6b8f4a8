//! Puts the embedded agent where a JVM can load it, and words the options that do so.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ducat_collector::{Session, user_folders};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use xxhash_rust::xxh3::xxh3_64;

use crate::platform;

static LIBRARY: &[u8] = include_bytes!(env!("DUCAT_AGENT_LIBRARY"));

/// What an option may hold that no shell, build tool or JVM splits or expands.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The agent for one session.
pub struct Agent {
    library: PathBuf,
    /// One word, with nothing in it that needs quoting.
    pub option: String,
}

impl Agent {
    pub fn for_session(session: &Session) -> Result<Self> {
        // The option of `ducat agent` is kept for months. Once a temporary folder has been emptied, anybody could put
        // a library at that path.
        let mut for_all = Vec::from_iter(user_folders::in_cache());
        let mut others = user_folders::all();
        if session.is_run() {
            for_all.extend(user_folders::in_system_temp());
            others.push(session.folder().into());
        } else if !session.may_be_cleaned() {
            for_all.push(session.folder().into());
            others.splice(0..0, for_all.clone());
        }
        let name = file_name(&format!("{DLL_PREFIX}ducat"), DLL_SUFFIX, LIBRARY);
        let library = unpack_into(&for_all, &others, &name, LIBRARY, platform::may_execute)?;

        let mut option = format!("-agentpath:{}={}", library.display(), escaped(session.folder())?);
        if let Some(alarm) = session.set_up_alarm() {
            option = format!("{option},{}", escaped(&alarm)?);
        }
        Ok(Self { library, option })
    }

    /// The option above, and those that let a JVM start although it writes a CDS archive. `agent/src/cds/guard.rs`
    /// says how. Only HotSpot is known to find a library by them.
    pub fn guarded_options(&self) -> Vec<String> {
        let mut options = vec![self.option.clone()];
        if cfg!(target_os = "linux") && !is_openj9_in_use() {
            let folder = self.library.parent().expect("it was written into a folder").display();
            let file = self.library.file_stem().expect("it has a name").to_string_lossy();
            options.push(format!("-Dsun.boot.library.path={folder}"));
            options.push(format!("-Xrun{}", &file[DLL_PREFIX.len()..]));
        }
        options
    }
}

pub fn jvm_option(session: &Session) -> Result<String> {
    Ok(Agent::for_session(session)?.option)
}

fn escaped(path: &Path) -> Result<String> {
    let text = path.to_str().context("the path of the data folder is not Unicode")?;
    Ok(utf8_percent_encode(text, ESCAPED).to_string())
}

/// Whether `JAVA_HOME` or the `java` on the `PATH` is OpenJ9, whose JVM is in a folder named `j9vm`.
fn is_openj9_in_use() -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let java = std::env::split_paths(&path).find_map(|folder| folder.join("java").canonicalize().ok());
    let on_path = java.and_then(|java| Some(java.parent()?.parent()?.to_path_buf()));
    let mut homes = std::env::var_os("JAVA_HOME").map(PathBuf::from).into_iter().chain(on_path);
    homes.any(|home| {
        ["lib/j9vm", "lib/amd64/j9vm", "jre/lib/amd64/j9vm"].iter().any(|it| home.join(it).is_dir())
    })
}

/// Puts an embedded file at a path that needs no quoting.
pub fn unpack(stem: &str, ending: &str, contents: &[u8]) -> Result<PathBuf> {
    let for_all = Vec::from_iter(user_folders::in_cache().into_iter().chain(user_folders::in_system_temp()));
    unpack_into(&for_all, &user_folders::all(), &file_name(stem, ending, contents), contents, |_| true)
}

/// With the content's hash in the name, no release replaces a file that a JVM is using.
fn file_name(stem: &str, ending: &str, contents: &[u8]) -> String {
    format!("{stem}-{:016x}{ending}", xxh3_64(contents))
}

/// Prefers a folder of `for_all` that every user can reach, since a JVM that cannot read its agent does not start.
fn unpack_into(
    for_all: &[PathBuf],
    others: &[PathBuf],
    name: &str,
    contents: &[u8],
    is_usable: fn(&Path) -> bool,
) -> Result<PathBuf> {
    let is_public = |folder: &&PathBuf| {
        is_plain(folder) && user_folders::create(folder).is_ok() && user_folders::is_reachable_by_all(folder)
    };
    let mut folders = for_all.iter().filter(is_public).chain(others.iter().filter(|folder| is_plain(folder)));
    folders.find_map(|folder| write_into(folder, name, contents).ok().filter(|path| is_usable(path))).with_context(|| {
        let variable = if cfg!(windows) { "TMP" } else { "TMPDIR" };
        format!(
            "cannot unpack the agent. Set {variable} to a writable folder that is not mounted noexec, and whose path \
             has only letters, digits and dashes."
        )
    })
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
        platform::may_execute(library)
    }

    #[test]
    fn a_library_goes_where_it_can_be_executed() {
        let top = tempfile::tempdir_in("/tmp").unwrap();
        let folders = ["noexec", "usable"].map(|name| top.path().join(name));
        let unpack = |others| unpack_into(&folders[..1], others, "lib.so", b"code", is_outside_noexec);
        assert_eq!(unpack(&folders).unwrap(), folders[1].join("lib.so"));
        assert!(unpack(&folders[..1]).unwrap_err().to_string().contains("not mounted noexec"));
    }
}
