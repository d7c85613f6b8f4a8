//! Remembers the files that ducat has written among the project's, so that `select` does not take them for changes.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use ducat_project::{Project, SOURCE_EXTENSIONS};
use walkdir::WalkDir;

use crate::settings::Settings;

/// In the data folder, with a path on each line.
const LIST: &str = "select-outputs";
const HEADING: &str = "# Written by ducat: its own files, which `ducat select` passes over.";

/// A file's time comes from a coarser clock than a process reads.
const TICK: Duration = Duration::from_millis(20);

/// The files that a shell has redirected this process's output to. Only Linux tells.
fn redirections() -> impl Iterator<Item = PathBuf> {
    ["/proc/self/fd/1", "/proc/self/fd/2"]
        .into_iter()
        .filter_map(|link| fs::read_link(link).ok())
        .filter(|it| it.is_file())
}

fn noted(settings: &Settings) -> Option<BTreeSet<PathBuf>> {
    let path = settings.data.join(LIST);
    if !path.exists() {
        return Some(BTreeSet::new());
    }
    let text = fs::read_to_string(path).ok()?;
    Some(text.strip_prefix(HEADING)?.lines().skip(1).map(|line| settings.folder.join(line)).collect())
}

pub fn list(settings: &Settings) -> BTreeSet<PathBuf> {
    let mut files = noted(settings).unwrap_or_default();
    files.extend(redirections());
    // The data folder may be the project's own.
    files.extend([LIST, "selected", "select.gradle"].map(|name| settings.data.join(name)));
    files
}

/// Notes what a command has written, however it ends.
pub struct Watch<'s> {
    settings: &'s Settings,
    started: SystemTime,
}

impl<'s> Watch<'s> {
    pub fn start(settings: &'s Settings) -> Self {
        Self { settings, started: SystemTime::now() }
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        note(self.settings, self.started);
    }
}

/// Adds what the command has written since it started. Where that fails, `select` only chooses more.
fn note(settings: &Settings, started: SystemTime) {
    let Some(known) = noted(settings).filter(|_| settings.store().has_saved_run()) else { return };
    let is_new = |file: &PathBuf| {
        file.metadata()
            .and_then(|it| it.modified())
            .is_ok_and(|modified| file.is_file() && modified + TICK >= started)
    };
    let outputs = settings.output.iter().flat_map(WalkDir::new).flatten().map(|it| it.into_path());
    let mut files = known.clone();
    for file in outputs.filter(is_new).chain(redirections()).filter_map(|it| dunce::canonicalize(it).ok()) {
        // Generated tests are the user's own from then on.
        let is_source =
            file.extension().is_some_and(|it| SOURCE_EXTENSIONS.iter().any(|&source| it == source));
        if file.starts_with(&settings.folder) && !file.starts_with(&settings.data) && !is_source {
            files.insert(file);
        }
    }
    if files != known {
        let project = Project { folder: settings.folder.clone(), ..Project::default() };
        let lines: String = files.iter().map(|file| project.describe(file) + "\n").collect();
        let _ = fs::write(settings.data.join(LIST), format!("{HEADING}\n{lines}"));
    }
}
