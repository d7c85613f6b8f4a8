//! The settings of `relations`, `firewall` and `order`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use ducat_data::Scope;
use ducat_run::relations::Changed;
use ducat_run::whole_program::WholeProgram;

use super::analysis::AnalysisSettings;
use super::file::SettingsFile;
use crate::arguments::{ChangedFlags, DiagramFlags, FirewallFlags, OrderFlags, RelationsFlags};

pub struct RelationSettings {
    /// The class files, folders and jars to analyse. With none, the project's classes.
    pub paths: Vec<PathBuf>,
    pub program: WholeProgram,
    pub changed: Changed,
    pub extended: bool,
    pub top_down: bool,
}

impl RelationSettings {
    pub fn of_relations(flags: &RelationsFlags, file: &SettingsFile) -> Self {
        Self { extended: flags.extended || file.extended, ..Self::resolve(&flags.diagram, file) }
    }

    /// The file's `diff` serves if no flag says what has changed.
    pub fn of_firewall(flags: &FirewallFlags, file: &SettingsFile) -> Result<Self> {
        let mut changed = changed(&flags.changed);
        if changed.is_empty() {
            changed.since.clone_from(&file.diff);
        }
        ensure!(
            !changed.is_empty(),
            "say what has changed, as in --changed shop.Cart or --diff origin/main."
        );
        Ok(Self { changed, ..Self::resolve(&flags.diagram, file) })
    }

    /// Without a flag it is the order of all classes, whatever `diff` the file has.
    pub fn of_order(flags: &OrderFlags, file: &SettingsFile) -> Self {
        let top_down = flags.top_down || file.top_down;
        Self { changed: changed(&flags.changed), top_down, ..Self::resolve(&flags.diagram, file) }
    }

    fn resolve(flags: &DiagramFlags, file: &SettingsFile) -> Self {
        Self {
            paths: flags.paths.clone(),
            program: AnalysisSettings::resolve(&flags.program, file).in_scope(Scope::Relation),
            changed: Changed::default(),
            extended: false,
            top_down: false,
        }
    }
}

fn changed(flags: &ChangedFlags) -> Changed {
    Changed { classes: flags.changed.clone(), since: flags.diff.clone() }
}
