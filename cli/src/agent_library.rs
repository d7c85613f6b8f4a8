//! Puts the embedded agent where a JVM can load it, and words the option that does so.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ducat_collector::Session;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use xxhash_rust::xxh3::xxh3_64;

use crate::platform;

static LIBRARY: &[u8] = include_bytes!(env!("DUCAT_AGENT_LIBRARY"));

/// What an option may hold that no shell, build tool or JVM splits or expands.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// One word, with nothing in it that needs quoting.
pub fn jvm_option(session: &Session) -> Result<String> {
    let folders = [
        dirs::cache_dir().map(|cache| cache.join("ducat")),
        Some(std::env::temp_dir().join(format!("ducat-{}", platform::user_tag()))),
        Some(Path::new("/tmp").join(format!("ducat-{}", platform::user_tag()))),
    ];
    let mut usable = folders.into_iter().flatten().filter(|folder| folder.is_absolute() && is_plain(folder));
    let library = usable.find_map(|folder| unpack(&folder).ok()).context(
        "cannot unpack the agent. Set TMPDIR to a writable folder whose path has only letters, digits and dashes.",
    )?;
    let folder = session.folder().to_str().context("the path of the data folder is not Unicode")?;
    Ok(format!("-agentpath:{}={}", library.display(), utf8_percent_encode(folder, ESCAPED)))
}

/// The JVM ends the library's path at the first `=`, and there is no way to escape one.
fn is_plain(folder: &Path) -> bool {
    let is_safe = |letter: char| letter.is_ascii_alphanumeric() || r"/\:._-~".contains(letter);
    folder.to_str().is_some_and(|path| path.chars().all(is_safe))
}

/// The name has the content's hash, so that no release replaces a library that a JVM has loaded.
fn unpack(folder: &Path) -> io::Result<PathBuf> {
    platform::create_private_folder(folder)?;
    let path = folder.join(format!("{DLL_PREFIX}ducat-{:016x}{DLL_SUFFIX}", xxh3_64(LIBRARY)));
    if fs::read(&path).ok().as_deref() != Some(LIBRARY) {
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        draft.write_all(LIBRARY)?;
        draft.persist(&path)?;
    }
    Ok(path)
}
