//! Puts the embedded agent where a JVM can load it, and words the options that do so.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ducat_collector::{Session, user_folders};
use ducat_project::build_tools::EmbeddedFile;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::process;
use crate::unpack::{Embedded, Folders};

/// All characters but those that no shell, build tool or JVM splits or expands.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The agent for one session.
pub(crate) struct Agent {
    library: PathBuf,
    /// One word, with nothing in it that needs quoting.
    pub option: String,
}

impl Agent {
    pub fn for_session(session: &Session, embedded: Embedded) -> Result<Self> {
        let file = EmbeddedFile {
            stem: &format!("{DLL_PREFIX}ducat"),
            ending: DLL_SUFFIX,
            contents: embedded.agent,
        };
        let library = folders_for(session).unpack(&file, process::may_execute)?;

        let mut option = format!("-agentpath:{}={}", library.display(), escaped(session.folder())?);
        if let Some(alarm) = session.set_up_alarm() {
            option = format!("{option},{}", escaped(&alarm)?);
        }
        Ok(Self { library, option })
    }

    /// [`Self::option`], and those that let a JVM start although it writes a CDS archive. `agent/src/cds/guard.rs`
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

fn folders_for(session: &Session) -> Folders {
    if session.is_run() {
        let mut folders = Folders::usual();
        folders.others.push(session.folder().into());
        return folders;
    }
    // The option of `ducat agent` is kept for months. Once a temporary folder has been emptied, anybody could put a
    // library at that path.
    let mut lasting: Vec<_> = user_folders::in_cache().into_iter().collect();
    if session.config().is_some_and(|config| session.is_in_output_of(&config.project)) {
        return Folders { for_all_users: lasting, others: user_folders::all() };
    }
    lasting.push(session.folder().into());
    Folders { others: [lasting.clone(), user_folders::all()].concat(), for_all_users: lasting }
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
        ["lib/j9vm", "lib/amd64/j9vm", "jre/lib/amd64/j9vm"].iter().any(|folder| home.join(folder).is_dir())
    })
}
