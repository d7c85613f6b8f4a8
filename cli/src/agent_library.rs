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
    let library = unpack(&format!("{DLL_PREFIX}ducat"), DLL_SUFFIX, LIBRARY)?;
    let folder = session.folder().to_str().context("the path of the data folder is not Unicode")?;
    Ok(format!("-agentpath:{}={}", library.display(), utf8_percent_encode(folder, ESCAPED)))
}

/// Puts an embedded file at a path that needs no quoting.
pub fn unpack(stem: &str, ending: &str, contents: &[u8]) -> Result<PathBuf> {
    // With the content's hash in the name, no release replaces a file that a JVM is using.
    let name = format!("{stem}-{:016x}{ending}", xxh3_64(contents));
    let folders = [
        dirs::cache_dir().map(|cache| cache.join("ducat")),
        Some(std::env::temp_dir().join(format!("ducat-{}", platform::user_tag()))),
        Some(Path::new("/tmp").join(format!("ducat-{}", platform::user_tag()))),
    ];
    let mut usable = folders.into_iter().flatten().filter(|folder| folder.is_absolute() && is_plain(folder));
    usable.find_map(|folder| write_into(&folder, &name, contents).ok()).context(
        "cannot unpack the agent. Set TMPDIR to a writable folder whose path has only letters, digits and dashes.",
    )
}

/// The JVM ends the library's path at the first `=`, and there is no way to escape one.
fn is_plain(folder: &Path) -> bool {
    let is_safe = |letter: char| letter.is_ascii_alphanumeric() || r"/\:._-~".contains(letter);
    folder.to_str().is_some_and(|path| path.chars().all(is_safe))
}

fn write_into(folder: &Path, name: &str, contents: &[u8]) -> io::Result<PathBuf> {
    platform::create_private_folder(folder)?;
    let path = folder.join(name);
    if fs::read(&path).ok().as_deref() != Some(contents) {
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        draft.write_all(contents)?;
        draft.persist(&path)?;
    }
    Ok(path)
}
