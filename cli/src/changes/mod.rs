//! `--diff`: finds which lines of the measured sources have changed since a revision.

mod classes;
mod unmeasured;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ducat_collector::Coverage;
use ducat_coverage::{Change, ClassReport, Diff, Edits, Report};
use ducat_text::first_of;
use rayon::prelude::*;

use crate::reporting::project_here;
use crate::settings::Settings;
use ducat_project::changes::{self, Entry, State};

pub struct Changes {
    files: changes::Changes,
    diff: Diff,
}

fn converted(change: changes::Change) -> Change {
    let changes::Change::Edits(edits) = change else { return Change::Everything };
    let deletions =
        edits.deletions.into_iter().map(|changes::Deletion { before_line, surroundings, variables }| {
            ducat_coverage::Deletion { before_line, surroundings, variables }
        });
    Change::Edits(Edits { lines: edits.lines, deletions: deletions.collect() })
}

impl Changes {
    pub fn since(revision: &str, folder: &Path) -> Result<Self> {
        let files = changes::Changes::since(revision, folder)?;
        Ok(Self { diff: Diff { revision: revision.into(), base: files.base.clone() }, files })
    }

    pub fn narrow(self, report: &mut Report, coverage: &Coverage, settings: &Settings) -> Result<()> {
        let mut by_name = HashMap::<&OsStr, Vec<&Entry>>::new();
        for entry in self.files.entries.iter().filter(|entry| !matches!(entry.state, State::Deleted(_))) {
            by_name.entry(entry.path.file_name().unwrap_or_default()).or_default().push(entry);
        }
        let nested: Vec<_> = self.files.entries.iter().filter(|entry| entry.state == State::Nested).collect();
        let links: Vec<_> = self.files.entries.iter().filter(|entry| entry.state == State::Link).collect();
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
        let changes = self.files.compare(&project, touched.iter().map(|&(_, entry)| entry))?;
        let changes: HashMap<_, _> =
            changes.into_iter().map(|(path, change)| (path, converted(change))).collect();

        let mut of_class = HashMap::new();
        let mut outdated = BTreeSet::new();
        let mut opaque = BTreeSet::new();
        for (class, entry) in &touched {
            let change = &changes[entry.path.as_path()];
            if entry.state == State::Nested {
                opaque.insert(self.files.describe(&entry.path));
            } else if *change == Change::Edits(Edits::default()) {
                continue;
            } else if class.source_file.is_none() {
                outdated.extend(class.source.as_ref().map(|_| self.files.describe(&entry.path)));
            }
            of_class.insert(class.id, if class.source_file.is_some() { change } else { &Change::Everything });
        }
        let measured: HashSet<_> = touched.iter().map(|(_, entry)| entry.path.as_path()).collect();
        let others =
            by_name.values().flatten().map(|it| it.path.as_path()).filter(|it| !measured.contains(it));
        let unmeasured = unmeasured::among(others, &project, report, coverage, settings);
        let unmeasured: Vec<_> = unmeasured.into_iter().map(|path| self.files.describe(path)).collect();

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
}

/// How the path of a class's source ends. One that was compiled without its name has Java's rule to go by.
fn place_of(class: &ClassReport) -> PathBuf {
    let outermost = || class.name.split('$').next().unwrap_or_default().replace('.', "/") + ".java";
    class.source.clone().unwrap_or_else(outermost).into()
}
