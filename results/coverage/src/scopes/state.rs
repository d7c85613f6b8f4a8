//! State scope: a call or a write that changes an object also defines the variable that holds it.

use ducat_data::{ClassChanges, ClassId, ExecutionData, Layer};

use super::{ScopeRules, method};
use crate::build::{Builder, Extension};
use crate::judge::{Judge, is_watched};
use crate::{ClassReport, Report, Result};

pub(super) const RULES: ScopeRules = ScopeRules { has_method_pairs: false, build, ..method::RULES };

fn build(builder: &Builder) -> Result<Report> {
    Ok(builder.judge_classes(&StoredChanges(builder.data)))
}

/// Merged runs may have inferred different changes for one class, as with another JDK.
struct StoredChanges<'d>(&'d ExecutionData);

impl StoredChanges<'_> {
    fn candidates(&self, class: ClassId) -> impl Iterator<Item = &ClassChanges> {
        self.0.changes.get(&class).into_iter().flatten()
    }

    /// For how many of the methods with these changes some JVM had the probes.
    fn probed_methods(&self, class: ClassId, changes: &ClassChanges) -> usize {
        let stored = &self.0.classes[&class];
        if stored.methods.is_none() {
            return 0;
        }
        changes
            .iter()
            .filter(|&(&method, changes)| is_watched(stored, method.into(), Layer::State(changes.hash())))
            .count()
    }

    fn fully_probed(&self, class: ClassId) -> impl Iterator<Item = &ClassChanges> {
        self.candidates(class).filter(move |changes| {
            !changes.is_empty() && self.probed_methods(class, changes) == changes.len()
        })
    }
}

impl Extension for StoredChanges<'_> {
    /// The changes that the probes tell most about.
    fn changes(&self, class: ClassId) -> ClassChanges {
        let partly_probed = self.candidates(class).filter(|changes| self.probed_methods(class, changes) > 0);
        let mut best_first = self.fully_probed(class).chain(partly_probed).chain(self.candidates(class));
        best_first.next().cloned().unwrap_or_default()
    }

    fn amend(&self, class: &mut ClassReport, _: &mut Judge) {
        class.has_other_changes = self.fully_probed(class.id).count() > 1;
    }
}
