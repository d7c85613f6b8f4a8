//! The lines that the latest commits, or uncommitted edits, have given new text.

use ducat_data::ClassId;
use ducat_sources::changes::{Change, Changes, Error, State};
use rustc_hash::FxHashMap;

use crate::diff::ChangedFiles;
use crate::{ClassReport, Report};

/// The first of these that the history has is the last revision that is not recent.
const BASES: [&str; 3] = ["HEAD~20", "HEAD~5", "HEAD"];

/// It is empty without git, and in a report of changes, where everything is recent.
#[derive(Default)]
pub(super) struct RecentChanges(FxHashMap<ClassId, Change>);

impl RecentChanges {
    pub fn of(report: &Report) -> Self {
        let folder = &report.project.folder;
        if report.diff.is_some() || ducat_project::git::top_of_checkout(folder).is_none() {
            return Self::default();
        }
        let attempts = BASES.iter().map(|base| Changes::since(base, folder));
        let changes =
            attempts.into_iter().find(|attempt| !matches!(attempt, Err(Error::UnknownCommit { .. })));
        changes.and_then(|changes| Self::among(&changes.ok()?, report)).unwrap_or_default()
    }

    fn among(changes: &Changes, report: &Report) -> Option<Self> {
        let files = ChangedFiles::of(changes);
        let has_gap = |class: &&ClassReport| {
            class
                .methods
                .iter()
                .flat_map(|method| &method.requirements)
                .any(|requirement| requirement.is_missed())
        };
        let classes = report.classes.iter().filter(|class| class.source_file.is_some()).filter(has_gap);
        let touched: Vec<_> = classes
            .filter_map(|class| Some((class.id, files.entry_of(class)?)))
            .filter(|(_, entry)| matches!(entry.state, State::New | State::Edited(_)))
            .collect();
        let by_file = changes.new_text(touched.iter().map(|&(_, entry)| entry)).ok()?;
        Some(Self(
            touched.iter().map(|&(class, entry)| (class, by_file[entry.path.as_path()].clone())).collect(),
        ))
    }

    pub fn has(&self, class: ClassId, line: u16) -> bool {
        match self.0.get(&class) {
            Some(Change::Edits(edits)) => edits.lines.contains(&line),
            Some(Change::Everything) => true,
            None => false,
        }
    }
}
