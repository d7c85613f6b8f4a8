//! The settings of every command: where the project, its sources and its data are.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ducat_coverage::baseline::Accepted;
use ducat_project::{encoding_named, entries_of};
use ducat_run::stored::Classes;
use ducat_run::{DEFAULT_DATA, Workspace, baselines, existing};

use super::file::SettingsFile;
use crate::arguments::ProjectFlags;
use crate::terminal::quoted;

pub struct ProjectSettings {
    pub workspace: Workspace,
    /// The `--data` flag as it was typed, to repeat in advice.
    pub data_flag: Option<PathBuf>,
    /// Which classes of a stored run are shown. Only the `--classes` flag narrows them, and not the file's `classes`.
    pub shown_classes: Classes,
    pub include_generated: bool,
    /// It is read with the settings, so that a mistake in it shows before the tests run.
    pub accepted: Accepted,
}

impl ProjectSettings {
    /// `folder` is the current one.
    pub fn resolve(flags: &ProjectFlags, file: &SettingsFile, folder: PathBuf) -> Result<Self> {
        let encoding = flags.encoding.clone().or(file.encoding.clone());
        if let Some(name) = &encoding {
            ensure!(
                encoding_named(name).is_some(),
                "ducat knows no encoding `{name}`. Name one as in UTF-8, ISO-8859-1, GBK or Shift_JIS."
            );
        }
        let sources = file.sources.unless(&flags.sources);
        let accepted = baselines::accepted(&folder)?;
        let workspace = Workspace {
            data: Self::data_folder(flags, file, &folder),
            folder,
            classes: file.classes.unless(&flags.classes),
            class_path: class_path(&file.class_path.unless(&flags.class_path))?,
            sources: sources
                .iter()
                .map(|path| existing(path, "Correct --sources."))
                .collect::<Result<_>>()?,
            include: file.include.unless(&flags.include),
            exclude: file.exclude.unless(&flags.exclude),
            encoding,
            overrides: file.effects.clone(),
        };
        Ok(Self {
            workspace,
            accepted,
            data_flag: flags.data.clone(),
            shown_classes: if flags.classes.is_empty() { Classes::OfRun } else { Classes::OfWorkspace },
            include_generated: flags.include_generated || file.include_generated,
        })
    }

    pub fn data_folder(flags: &ProjectFlags, file: &SettingsFile, folder: &Path) -> PathBuf {
        folder
            .join(flags.data.clone().or(file.data.clone().map(PathBuf::from)).unwrap_or(DEFAULT_DATA.into()))
    }

    /// The data folder of the run before the last, as a word for `--data`.
    pub fn previous_data(&self) -> String {
        let previous = self.workspace.store().previous();
        quoted(&self.workspace.shortened(previous.folder()).to_string_lossy())
    }
}

/// Each value is a class path as `java` takes it.
fn class_path(values: &[PathBuf]) -> Result<Vec<PathBuf>> {
    const REMEDY: &str = "Correct --class-path.";
    let mut paths = Vec::new();
    for entry in values.iter().flat_map(std::env::split_paths).filter(|entry| !entry.as_os_str().is_empty()) {
        match entry.parent() {
            Some(folder) if entry.ends_with("*") => {
                paths.extend(entries_of(&existing(&Path::new(".").join(folder), REMEDY)?));
            }
            _ => paths.push(existing(&entry, REMEDY)?),
        }
    }
    Ok(paths)
}
