//! `ducat lsp`: shows the last run in an editor.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use ducat_coverage::baseline::Accepted;
use ducat_lsp::{Project, Results, Version};
use ducat_run::{Store, version_of};

use crate::arguments::{LspFlags, ProjectFlags, ResultFlags};
use crate::reporter::{Purpose, Reporter};
use crate::settings::{ProjectSettings, ResultSettings, SETTINGS_FILE, SettingsFile};

/// It reads the settings anew each time, since they may be edited while the server runs.
struct EditedProject<'p> {
    flags: &'p ProjectFlags,
    result: ResultFlags,
    folder: PathBuf,
    ducat: PathBuf,
}

pub fn lsp(project: &ProjectFlags, flags: &LspFlags) -> Result<()> {
    let ducat = std::env::current_exe().context("cannot find ducat's own file")?;
    ducat_lsp::serve(|folder| {
        // Editors start a server in any folder, and the paths of settings are relative to the project's.
        let folder = folder.unwrap_or(Path::new("."));
        let folder =
            dunce::canonicalize(folder).with_context(|| format!("cannot read {}", folder.display()))?;
        std::env::set_current_dir(&folder)?;
        let result = ResultFlags { scope: flags.scope, ..ResultFlags::default() };
        Ok(EditedProject { flags: project, result, folder, ducat })
    })
}

impl Project for EditedProject<'_> {
    fn version(&self) -> Option<Version> {
        // Loading tells of a mistake in the file.
        let file = &SettingsFile::read(&self.folder).unwrap_or_default();
        let run = Store::at(ProjectSettings::data_folder(self.flags, file, &self.folder)).version()?;
        let settings = version_of([SETTINGS_FILE, Accepted::FILE].map(|name| self.folder.join(name)));
        Some(Version { run, settings })
    }

    fn load(&self) -> Result<Option<Results>> {
        let file = &SettingsFile::read(&self.folder)?;
        let project = &ProjectSettings::resolve(self.flags, file, self.folder.clone())?;
        if !project.workspace.data.is_dir() {
            return Ok(None);
        }
        let reporter = Reporter { project, settings: &ResultSettings::of_one_place(&self.result, file)? };
        let data = reporter.load(&[])?;
        let report = reporter.of_selected(&data, Purpose::Reading)?;
        Ok(Some(Results { folder: project.workspace.folder_of(&data).into(), report, data }))
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.ducat);
        command.args(self.flags.as_words());
        command
    }
}
