//! Remembers the files that ducat has written among the project's, so that `select` does not take them for changes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ducat_project::{is_source_file, path_inside, with_slashes};
use walkdir::WalkDir;

use crate::Workspace;

/// A file in the data folder, with a path on each line.
const LIST: &str = "select-outputs";
const HEADING: &str = "# Written by ducat: its own files, which `ducat select` passes over.";

/// A file's time comes from a coarser clock than a process reads.
const TICK: Duration = Duration::from_millis(20);

pub(crate) fn list(workspace: &Workspace) -> BTreeSet<PathBuf> {
    let mut files = noted(workspace).unwrap_or_default();
    files.extend(redirections());
    // The data folder may be the project's own.
    files.extend([LIST, "selected", "select.gradle"].map(|name| workspace.data.join(name)));
    files
}

/// Notes what a command has written when it is dropped, and so however the command ends. Where that fails, `select`
/// only chooses more.
pub struct Watch<'w> {
    workspace: &'w Workspace,
    /// The file or folder of the command's result.
    output: Option<&'w Path>,
    started: SystemTime,
}

impl<'w> Watch<'w> {
    pub fn start(workspace: &'w Workspace, output: Option<&'w Path>) -> Self {
        Self { workspace, output, started: SystemTime::now() }
    }

    fn is_new(&self, file: &Path) -> bool {
        let modified = file.metadata().and_then(|metadata| metadata.modified());
        file.is_file() && modified.is_ok_and(|modified| modified + TICK >= self.started)
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let Workspace { folder, data, .. } = self.workspace;
        if !self.workspace.store().has_saved_run() {
            return;
        }
        let Some(mut files) = noted(self.workspace) else { return };
        let known = files.len();
        let outputs = self.output.into_iter().flat_map(WalkDir::new).flatten().map(|entry| entry.into_path());
        let written = outputs.filter(|file| self.is_new(file)).chain(redirections());
        for file in written.filter_map(|file| dunce::canonicalize(file).ok()) {
            // Generated tests are the user's own from then on.
            if file.starts_with(folder) && !file.starts_with(data) && !is_source_file(&file) {
                files.insert(file);
            }
        }
        if files.len() > known {
            let line =
                |file: &PathBuf| path_inside(file, folder).unwrap_or_else(|| with_slashes(file)) + "\n";
            let lines: String = files.iter().map(line).collect();
            let _ = fs::write(data.join(LIST), format!("{HEADING}\n{lines}"));
        }
    }
}

/// The files that a shell has redirected this process's output to. Only Linux tells.
fn redirections() -> impl Iterator<Item = PathBuf> {
    let targets =
        ["/proc/self/fd/1", "/proc/self/fd/2"].into_iter().filter_map(|link| fs::read_link(link).ok());
    targets.filter(|target| target.is_file())
}

/// `None` if the list cannot be read, or is a file of the user's.
fn noted(workspace: &Workspace) -> Option<BTreeSet<PathBuf>> {
    let path = workspace.data.join(LIST);
    if !path.exists() {
        return Some(BTreeSet::new());
    }
    let text = fs::read_to_string(path).ok()?;
    Some(text.strip_prefix(HEADING)?.lines().skip(1).map(|line| workspace.folder.join(line)).collect())
}
