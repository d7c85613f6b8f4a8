//! Finds the classes whose source has changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ducat_collector::ClassFile;
use ducat_project::{SOURCE_EXTENSIONS, SourceFinder};
use ducat_text::first_of;

use super::Changes;
use super::git::{Entry, State};
use super::lines::Text;
use crate::settings::Settings;
use crate::snapshot::source_in_package;

impl Changes {
    pub fn classes_among<'f>(
        &self,
        files: &'f [ClassFile],
        settings: &Settings,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<&'f ClassFile>> {
        let project = settings.project_at(&[])?;
        let finder = SourceFinder::new(&project, &settings.sources);
        let entries = self.changed_sources()?;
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
        warnings.extend(first_of(&Vec::from_iter(others.map(|it| self.describe(&it.path)))).map(|files| {
            format!(
                "{files} has changed and has no class here, so it is assumed to affect none. Compile first."
            )
        }));
        Ok(changed)
    }

    /// Git also lists a file that was only touched.
    fn changed_sources(&self) -> Result<Vec<&Entry>> {
        let is_source = |path: &PathBuf| {
            path.extension().is_some_and(|it| SOURCE_EXTENSIONS.iter().any(|known| it == *known))
        };
        let sources = self.entries.iter().filter(|it| it.state == State::Nested || is_source(&it.path));
        let (edited, mut changed): (Vec<_>, Vec<_>) =
            sources.partition(|it| matches!(it.state, State::Edited(_)));
        let ids = edited.iter().filter_map(|entry| match &entry.state {
            State::Edited(id) => Some(id.as_str()),
            _ => None,
        });
        for (entry, earlier) in edited.iter().zip(self.texts(&Vec::from_iter(ids))?) {
            changed.extend(
                (!std::fs::read(&entry.path).is_ok_and(|now| Text::of(now).is_same_as(&earlier)))
                    .then_some(entry),
            );
        }
        Ok(changed)
    }
}
