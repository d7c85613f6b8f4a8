//! `--diff`: finds which lines of the measured sources have changed since a revision.

mod classes;
mod git;
mod lines;
mod unmeasured;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ducat_collector::Coverage;
use ducat_coverage::{Change, ClassReport, Diff, Edits, Report};
use ducat_project::Project;
use ducat_text::first_of;
use rayon::prelude::*;

use crate::reporting::project_here;
use crate::settings::Settings;
use git::{Entry, Repository, State};
use lines::Text;

pub struct Changes {
    repository: Repository,
    diff: Diff,
    entries: Vec<Entry>,
}

impl Changes {
    pub fn since(revision: &str, folder: &Path) -> Result<Self> {
        let repository = Repository::around(folder)?;
        let base = repository.fork_point(revision)?;
        let entries = repository.entries(&base)?;
        Ok(Self { repository, diff: Diff { revision: revision.into(), base }, entries })
    }

    pub fn narrow(self, report: &mut Report, coverage: &Coverage, settings: &Settings) -> Result<()> {
        let mut by_name = HashMap::<&OsStr, Vec<&Entry>>::new();
        for entry in self.entries.iter().filter(|entry| !matches!(entry.state, State::Deleted(_))) {
            by_name.entry(entry.path.file_name().unwrap_or_default()).or_default().push(entry);
        }
        let nested: Vec<_> = self.entries.iter().filter(|entry| entry.state == State::Nested).collect();
        let links: Vec<_> = self.entries.iter().filter(|entry| entry.state == State::Link).collect();
        let entry_of = |class: &ClassReport| match &class.source_file {
            Some(file) => {
                if let Some(link) = links.iter().find(|link| file.path.starts_with(&link.path)) {
                    return Some(*link);
                }
                let path = dunce::canonicalize(&file.path).ok()?;
                let mut namesakes = path.file_name().and_then(|name| by_name.get(name)).into_iter().flatten();
                let entry = namesakes.find(|entry| entry.path == path);
                entry.or_else(|| nested.iter().find(|entry| path.starts_with(&entry.path))).copied()
            }
            None => {
                let place = place_of(class);
                by_name.get(place.file_name()?)?.iter().find(|entry| entry.path.ends_with(&place)).copied()
            }
        };
        let touched: Vec<_> = report.classes.par_iter().filter_map(|it| Some((it, entry_of(it)?))).collect();
        let project = project_here(settings, coverage);
        let changes = self.compare(&project, touched.iter().map(|&(_, entry)| entry))?;

        let mut of_class = HashMap::new();
        let mut outdated = BTreeSet::new();
        let mut opaque = BTreeSet::new();
        for (class, entry) in &touched {
            let change = &changes[entry.path.as_path()];
            if entry.state == State::Nested {
                opaque.insert(self.describe(&entry.path));
            } else if *change == Change::Edits(Edits::default()) {
                continue;
            } else if class.source_file.is_none() {
                outdated.extend(class.source.as_ref().map(|_| self.describe(&entry.path)));
            }
            of_class.insert(class.id, if class.source_file.is_some() { change } else { &Change::Everything });
        }
        let measured: HashSet<_> = touched.iter().map(|(_, entry)| entry.path.as_path()).collect();
        let others =
            by_name.values().flatten().map(|it| it.path.as_path()).filter(|it| !measured.contains(it));
        let unmeasured = unmeasured::among(others, &project, report, coverage, settings);
        let unmeasured: Vec<_> = unmeasured.into_iter().map(|path| self.describe(path)).collect();

        report.narrow(self.diff.clone(), coverage, settings.p_use, |class| of_class.get(&class.id).copied());
        let doubts = [
            first_of(&Vec::from_iter(outdated)).map(|files| {
                format!("{files} has changed and is not the text that was measured, so all of it counts")
            }),
            first_of(&unmeasured).map(|files| format!("{files} has changed, and the run has no class of it")),
        ];
        for doubt in doubts.into_iter().flatten() {
            report.warnings.push(format!("{doubt}."));
            report.doubts.push(doubt);
        }
        let opaque = first_of(&Vec::from_iter(opaque));
        report.warnings.extend(
            opaque.map(|it| format!("{it} is a repository of its own, so all of it counts as changed.")),
        );
        Ok(())
    }

    fn compare<'e>(
        &self,
        project: &Project,
        entries: impl Iterator<Item = &'e Entry>,
    ) -> Result<HashMap<&'e Path, Change>> {
        let entries: Vec<_> =
            entries.map(|it| (&it.path, it)).collect::<HashMap<_, _>>().into_values().collect();
        let edited = entries.iter().filter_map(|entry| match &entry.state {
            State::Edited(id) => Some(id.as_str()),
            _ => None,
        });
        let edited: Vec<_> = edited.collect();
        let earlier: HashMap<_, _> = edited.iter().copied().zip(self.texts(&edited)?).collect();
        // Git follows a rename only once the new file has been added.
        let new: HashSet<_> =
            entries.iter().filter(|it| it.state == State::New).map(|it| it.path.extension()).collect();
        let deleted = self.entries.iter().filter_map(|entry| match &entry.state {
            State::Deleted(id) if new.contains(&entry.path.extension()) => Some(id.as_str()),
            _ => None,
        });
        let deleted = self.texts(&deleted.collect::<Vec<_>>())?;
        let compare = |entry: &'e Entry| {
            if matches!(entry.state, State::Nested | State::Link) {
                return Ok((entry.path.as_path(), Change::Everything));
            }
            let bytes = std::fs::read(&entry.path)
                .with_context(|| format!("cannot read {}", entry.path.display()))?;
            let text = Text::of(bytes);
            let before = match &entry.state {
                State::Edited(id) => earlier.get(id.as_str()),
                _ => text.predecessor(&deleted),
            };
            Ok((
                entry.path.as_path(),
                before.map_or(Change::Everything, |it| {
                    Change::Edits(text.edits_since(it, &project.source_file(&entry.path)))
                }),
            ))
        };
        entries.into_par_iter().map(compare).collect()
    }

    fn texts(&self, ids: &[&str]) -> Result<Vec<Text>> {
        let blobs = if ids.is_empty() { Vec::new() } else { self.repository.blobs(ids)? };
        Ok(blobs.into_iter().map(Text::of).collect())
    }

    fn describe(&self, path: &Path) -> String {
        path.strip_prefix(&self.repository.top).unwrap_or(path).display().to_string()
    }
}

/// How the path of a class's source ends. One that was compiled without its name has Java's rule to go by.
fn place_of(class: &ClassReport) -> PathBuf {
    let outermost = || class.name.split('$').next().unwrap_or_default().replace('.', "/") + ".java";
    class.source.clone().unwrap_or_else(outermost).into()
}
