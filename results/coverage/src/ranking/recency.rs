//! The lines that the latest commits, or uncommitted edits, have given new text.

use ducat_data::ClassId;
use ducat_sources::changes::{Change, Changes, State};
use rustc_hash::FxHashMap;

use crate::diff::ChangedFiles;
use crate::{ClassReport, Report};

/// How many commits may be recent: the first of these that the history exceeds.
const DEPTHS: [usize; 2] = [20, 5];
/// A commit is old if `HEAD` is so many seconds later. The clock has no say, so that one checkout has one ranking.
const OLDEST: i64 = 90 * 24 * 60 * 60;

/// It is empty without git, and in a report of changes, where everything is recent.
#[derive(Default)]
pub(super) struct RecentChanges(FxHashMap<ClassId, Change>);

impl RecentChanges {
    pub fn of(report: &Report) -> Self {
        let folder = &report.project.folder;
        if report.diff.is_some() || ducat_project::git::top_of_checkout(folder).is_none() {
            return Self::default();
        }
        let times = ducat_project::git::commit_times(folder, DEPTHS[0] + 1);
        let changes = Changes::since(&format!("HEAD~{}", recent_commits(&times)), folder);
        changes.ok().and_then(|changes| Self::among(&changes, report)).unwrap_or_default()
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

/// `times` has those of the commits, the latest first.
fn recent_commits(times: &[i64]) -> usize {
    let depth = DEPTHS.into_iter().find(|&depth| depth < times.len()).unwrap_or(0);
    times[..depth].iter().take_while(|&&time| times[0].saturating_sub(time) < OLDEST).count()
}

#[cfg(test)]
mod tests {
    use super::recent_commits;

    #[test]
    fn a_commit_is_recent_by_its_place_and_its_age() {
        let every = |days: i64, count: i64| Vec::from_iter((0..count).map(|number| -number * days * 86_400));
        let histories = [every(1, 21), every(1, 20), every(1, 5), every(1, 0), every(40, 21)];
        assert_eq!(histories.map(|times| recent_commits(&times)), [20, 5, 0, 0, 3]);
    }
}
