//! Finds the classes whose source has changed.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use ducat_collector::ClassFile;
use ducat_project::SourceFinder;
use ducat_text::first_of;

use super::Changes;
use crate::settings::Settings;
use crate::snapshot::source_in_package;
use ducat_project::changes::{Entry, State};

impl Changes {
    pub fn classes_among<'f>(
        &self,
        files: &'f [ClassFile],
        settings: &Settings,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<&'f ClassFile>> {
        let project = settings.project_at(&[])?;
        let finder = SourceFinder::new(&project, &settings.sources);
        let entries = self.files.changed_sources()?;
        let mut changed = Vec::new();
        let mut matched = BTreeSet::new();
        for file in files {
            let in_package = source_in_package(file);
            let found = finder.find(&file.origin, &in_package);
            let found = found.and_then(|path| dunce::canonicalize(settings.folder.join(path)).ok());
            let is_its = |entry: &&&Entry| match &found {
                Some(path) => path.starts_with(&entry.path),
                None => entry.path.ends_with(&in_package),
            };
            if let Some(entry) = entries.iter().find(is_its) {
                changed.push(file);
                matched.insert(&entry.path);
            }
        }
        let is_of_project = |path: &Path| {
            let within = path.strip_prefix(&settings.folder).map(|it| it.to_string_lossy().to_lowercase());
            within.is_ok_and(|it| !it.contains("test") && !it.ends_with("-info.java"))
        };
        let others = entries.iter().filter(|it| matches!(it.state, State::New | State::Edited(_)));
        let others = others.filter(|it| !matched.contains(&it.path) && is_of_project(&it.path));
        warnings
            .extend(first_of(&Vec::from_iter(others.map(|it| self.files.describe(&it.path)))).map(|files| {
            format!(
                "{files} has changed and has no class here, so it is assumed to affect none. Compile first."
            )
        }));
        Ok(changed)
    }
}
