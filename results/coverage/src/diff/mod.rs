//! `--diff`: narrows a report to the code that has changed since a git revision.

pub(crate) mod narrow;
mod unmeasured;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::PathBuf;

use ducat_data::ExecutionData;
use ducat_sources::changes::{Change, Changes, Edits, Entry, State};
use ducat_text::first_of;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{ClassReport, Diff, Options, Report, Result};

/// Finds what has changed in the source of each class, and keeps only the code that it touches.
pub(crate) fn narrow(
    report: &mut Report,
    revision: &str,
    changes: &Changes,
    data: &ExecutionData,
    options: &Options,
) -> Result<()> {
    let files = ChangedFiles::of(changes);
    let touched: Vec<_> =
        report.classes.par_iter().filter_map(|class| Some((class, files.entry_of(class)?))).collect();
    let by_file = changes.compare(options.project, touched.iter().map(|&(_, entry)| entry))?;

    let mut by_class = FxHashMap::default();
    let mut outdated = BTreeSet::new();
    let mut nested = BTreeSet::new();
    for &(class, entry) in &touched {
        let change = &by_file[entry.path.as_path()];
        if entry.state == State::Nested {
            nested.insert(changes.describe(&entry.path));
        } else if *change == Change::Edits(Edits::default()) {
            continue;
        } else if class.source_file.is_none() && class.source.is_some() {
            outdated.insert(changes.describe(&entry.path));
        }
        let has_lines = class.source_file.is_some() && class.methods.iter().any(|method| method.line != 0);
        by_class.insert(class.id, if has_lines { change } else { &Change::Everything });
    }
    let measured: HashSet<_> = touched.iter().map(|(_, entry)| entry.path.as_path()).collect();
    let others = files
        .by_name
        .values()
        .flatten()
        .map(|entry| entry.path.as_path())
        .filter(|path| !measured.contains(path));
    let unmeasured: Vec<_> = unmeasured::among(others, report, data, options)
        .into_iter()
        .map(|path| changes.describe(path))
        .collect();

    narrow::to_changes(report, &by_class, data);
    report.diff = Some(Diff { revision: revision.into(), base: changes.base.clone() });
    if let Some(files) = first_of(&Vec::from_iter(outdated)) {
        report.add_doubt(format!(
            "{files} has changed and is not the text that was measured, so all of it counts"
        ));
    }
    if let Some(files) = first_of(&unmeasured) {
        report.add_doubt(format!("{files} has changed, and the run has no class of it"));
    }
    if let Some(folders) = first_of(&Vec::from_iter(nested)) {
        report
            .warnings
            .push(format!("{folders} is a repository of its own, so all of it counts as changed."));
    }
    Ok(())
}

/// The changed files that still exist, arranged for looking up a class's source.
#[derive(Default)]
pub(crate) struct ChangedFiles<'c> {
    by_name: HashMap<&'c OsStr, Vec<&'c Entry>>,
    /// Repositories inside this one, and symbolic links. Each stands for all the files below it.
    nested: Vec<&'c Entry>,
    links: Vec<&'c Entry>,
}

impl<'c> ChangedFiles<'c> {
    pub fn of(changes: &'c Changes) -> Self {
        let mut files = Self::default();
        for entry in &changes.entries {
            match entry.state {
                State::Deleted(_) => continue,
                State::Nested => files.nested.push(entry),
                State::Link => files.links.push(entry),
                _ => {}
            }
            files.by_name.entry(entry.path.file_name().unwrap_or_default()).or_default().push(entry);
        }
        files
    }

    pub fn entry_of(&self, class: &ClassReport) -> Option<&'c Entry> {
        let Some(file) = &class.source_file else {
            let ending = PathBuf::from(class.source_or_default());
            return self
                .by_name
                .get(ending.file_name()?)?
                .iter()
                .copied()
                .find(|entry| entry.path.ends_with(&ending));
        };
        if let Some(link) = self.links.iter().find(|link| file.path.starts_with(&link.path)) {
            return Some(link);
        }
        let path = dunce::canonicalize(&file.path).ok()?;
        let mut namesakes = self.by_name.get(path.file_name()?).into_iter().flatten();
        let entry = namesakes.find(|entry| entry.path == path);
        entry.or_else(|| self.nested.iter().find(|entry| path.starts_with(&entry.path))).copied()
    }
}
