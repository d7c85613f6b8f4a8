//! Keeps the last whole run while the latest is incomplete, or is that of a few tests.

use std::collections::{BTreeMap, BTreeSet};

use ducat_data::{ClassData, ExecutionData, Fact};

use super::{COVERAGE, Store};
use crate::{Error, Result, data_file, ownership};

/// A run that has lost this share of what an earlier one covered is taken for a part of the tests.
const MUCH_LESS_PERCENT: usize = 10;

impl Store {
    /// A data folder of its own, with the last whole run, if the latest is not.
    pub fn previous(&self) -> Self {
        Self::at(self.folder.join("previous"))
    }

    fn complete_run(&self) -> Option<ExecutionData> {
        self.saved_run().ok().flatten().filter(ExecutionData::is_complete)
    }

    /// To be called before a complete run is saved. If it covers much less than the last complete one, that becomes
    /// the previous run, and the result is true.
    pub fn keep_fuller_run(&self, data: &ExecutionData) -> Result<bool> {
        match self.complete_run() {
            Some(stored) if covers_much_less(data, &stored) => {
                self.keep(&stored)?;
                Ok(true)
            }
            Some(_) => Ok(false),
            None => Ok(self.has_fuller_previous(data)),
        }
    }

    pub(super) fn keep_last_complete_run(&self) -> Result<()> {
        self.complete_run().map_or(Ok(()), |stored| self.keep(&stored))
    }

    /// Makes a run the previous one, unless that covers much more: a run of one test does not take the place of a
    /// suite's.
    fn keep(&self, run: &ExecutionData) -> Result<()> {
        if self.has_fuller_previous(run) {
            return Ok(());
        }
        let folder = self.previous().folder;
        ownership::ensure_replaceable(&folder.join(COVERAGE))?;
        std::fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
        data_file::write(&folder.join(COVERAGE), run.records())
    }

    fn has_fuller_previous(&self, data: &ExecutionData) -> bool {
        self.previous().complete_run().is_some_and(|previous| covers_much_less(data, &previous))
    }

    /// Deletes the previous run, unless it covers much more than the complete one that has just been saved.
    pub(super) fn drop_outdated_previous(&self, data: &ExecutionData) {
        if !self.has_fuller_previous(data) {
            ownership::remove_data_file(&self.previous().folder.join(COVERAGE));
        }
    }
}

/// Whether the later run covers less, and has lost much of what the earlier one covered.
///
/// It counts stretches of code and branches, which every run records. A recompiled class has only their number to go
/// by.
fn covers_much_less(later: &ExecutionData, earlier: &ExecutionData) -> bool {
    let now = &later.project;
    let before = &earlier.project;
    // Where both looked in the same places, a class that is absent has been deleted.
    let has_same_classes =
        now.classes == before.classes && now.include == before.include && now.exclude == before.exclude;
    let files = later.classes.values().filter_map(|class| class.file.as_ref());
    let modules: BTreeSet<_> = files.map(|file| now.module_of(&file.origin)).collect();
    // A build of some modules does not look at the others.
    let is_deleted = |class_file| {
        let module = before.module_of(class_file);
        has_same_classes && (modules.contains(module) || !now.resolve(module).exists())
    };
    let mut covered_by_name = BTreeMap::<&str, usize>::new();
    for class in later.classes.values() {
        if let Some(file) = &class.file {
            *covered_by_name.entry(&file.name).or_default() += covered(class).count();
        }
    }
    let mut total = 0;
    let mut lost = 0;
    for (id, class) in &earlier.classes {
        let Some(file) = &class.file else { continue };
        let count = covered(class).count();
        lost += match (later.classes.get(id), covered_by_name.get(file.name.as_str())) {
            (Some(same), _) => covered(class).filter(|&(method, fact)| !covers(same, method, fact)).count(),
            (None, Some(&recompiled)) => count.saturating_sub(recompiled),
            (None, None) if is_deleted(&file.origin) => continue,
            (None, None) => count,
        };
        total += count;
    }
    covered_by_name.values().sum::<usize>() < total && lost * 100 >= total * MUCH_LESS_PERCENT
}

/// The stretches of code and the branches that ran, each with the position of its method.
fn covered(class: &ClassData) -> impl Iterator<Item = (u16, Fact)> {
    class.methods.iter().flatten().flat_map(|(&method, evidence)| {
        let observed = evidence.facts.iter().filter(|(_, is_observed)| *is_observed);
        let flow = observed.filter(|(fact, _)| matches!(fact, Fact::Ran { .. } | Fact::Left(_)));
        flow.map(move |&(fact, _)| (method, fact))
    })
}

fn covers(class: &ClassData, method: u16, fact: Fact) -> bool {
    let evidence = class.methods.as_ref().and_then(|methods| methods.get(&method));
    evidence.and_then(|evidence| evidence.observed(fact)) == Some(true)
}
