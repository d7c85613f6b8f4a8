//! The settings of `run`, `agent` and `instrument`: what to record.

use ducat_project::build_tools::Route;
use ducat_run::Workspace;
use ducat_run::record::Recording;

use super::file::SettingsFile;
use super::results::ResultSettings;
use super::selection::unread_of;
use crate::arguments::{RecordingFlags, RunFlags};

pub struct RunSettings {
    pub recording: Recording,
    pub route: Route,
    /// For the figures at the end of the run.
    pub summary: ResultSettings,
}

impl RunSettings {
    pub fn resolve(flags: &RunFlags, file: &SettingsFile, workspace: &Workspace) -> Self {
        let mut recording = recording_of(&flags.recording, file);
        recording.watched = file.states.unless(&flags.states);
        recording.append |= flags.append;
        // A run of a selection keeps the coverage of the other tests, for which it must tell tests apart.
        recording.per_test |= flags.per_test || workspace.store().selection().is_some();
        Self {
            recording,
            route: flags.route.or(file.route).map(Route::from).unwrap_or_default(),
            summary: ResultSettings::of_summary(&flags.program, file),
        }
    }
}

/// What to record for a command whose only such flag is `--scope`.
pub fn recording_of(flags: &RecordingFlags, file: &SettingsFile) -> Recording {
    let scopes = if flags.scope.is_empty() { &file.scope } else { &flags.scope };
    Recording {
        scopes: scopes.iter().copied().collect(),
        per_test: file.per_test,
        append: file.append,
        watched: file.states.as_slice().to_vec(),
        unread: unread_of(file),
    }
}
