//! Rewrites single classes, and keeps count for the summary.

use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow, ensure};
use ducat_classfile::{ClassFile, display};
use ducat_coverage::wording::missing_classes;
use ducat_data::{ClassId, Depth, ExecutionData, Note, Project, Scope, ScopeSet};
use ducat_instrumenter::{Instrumented, Options, Stage, Timing, instrument_class};
use ducat_project::{FoundClass, ProjectExt, Selection};

use crate::{Workspace, classes, effects};

#[derive(Default)]
pub struct Summary {
    pub classes_read: usize,
    pub classes_changed: usize,
    /// Sorted.
    pub warnings: Vec<String>,
}

/// The scopes whose probes can be added ahead of time. The agent adds the others as classes load.
pub fn scopes_ahead_of_time() -> ScopeSet {
    Scope::Method | Scope::State | Scope::Path
}

pub(super) struct Rewriter<'r> {
    selection: Selection,
    scopes: ScopeSet,
    /// Has the changes for state scope, and nothing otherwise.
    analysed: ExecutionData,
    summary: Mutex<Summary>,
    on_class: &'r (dyn Fn() + Sync),
}

impl<'r> Rewriter<'r> {
    pub fn new(
        workspace: &Workspace,
        project: &Project,
        scopes: ScopeSet,
        on_class: &'r (dyn Fn() + Sync),
    ) -> Result<Self> {
        let mut analysed = ExecutionData::default();
        if scopes.contains(Scope::State) {
            analysed = classes::as_data(classes::read(project)?);
            effects::add_changes(&mut analysed, &workspace.overrides, |_| workspace.last_libraries());
        }
        let missing = analysed.notes.iter().filter_map(|note| match note {
            Note::MissingClass(class) => Some(class),
            _ => None,
        });
        let mut summary = Summary::default();
        summary.warnings.extend(missing_classes(&missing.collect::<Vec<_>>()));
        for scope in scopes - scopes_ahead_of_time() {
            summary.warnings.push(format!(
                "{scope} scope is added as classes load. Give --scope {scope}, and --classes with the originals, to `run` or `agent`."
            ));
        }
        Ok(Self { selection: project.selection(), scopes, analysed, summary: Mutex::new(summary), on_class })
    }

    /// The class with probes, or `None` if it stays as it is. `path` is for messages.
    pub fn rewrite(&self, path: &str, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        let found = FoundClass::new(path.into(), bytes.into());
        let class = ClassFile::parse(&found.bytes)
            .map_err(|error| anyhow!("{path} is not a readable class: {error}. Compile it again."))?;
        ensure!(Stage::of(bytes) == Stage::Original, "{path} already has ducat's probes. Name its original.");
        let changed = match self.add_probes(&class, &found) {
            Some(instrumented) if instrumented.table.sites > 0 => Some(instrumented.bytes),
            _ => None,
        };
        self.update(|summary| {
            summary.classes_read += 1;
            summary.classes_changed += usize::from(changed.is_some());
        });
        (self.on_class)();
        Ok(changed)
    }

    /// Warns of all that is selected and gets fewer probes than it should.
    fn add_probes(&self, class: &ClassFile, found: &FoundClass) -> Option<Instrumented> {
        let bytes = &found.bytes;
        let name = class.name.dotted();
        if !self.selection.has(&name) {
            return None;
        }
        let changes = self.analysed.changes.get(&ClassId::of(bytes)).and_then(|changes| changes.first());
        let options = Options {
            scopes: self.scopes & scopes_ahead_of_time(),
            changes: changes.cloned(),
            timing: Timing::AheadOfTime,
            rewritten: found.rewritten.as_deref(),
            ..Options::default()
        };
        let instrumented = match instrument_class(bytes, &options) {
            Ok(instrumented) => instrumented,
            Err(error) => {
                self.warn(format!("{name} is not measured: {error}"));
                return None;
            }
        };
        for sites in &instrumented.table.methods {
            let shortfall = match &sites.depth {
                Depth::Pairs => continue,
                Depth::Branches(reason) => format!("has only its branches and lines measured: {reason}"),
                Depth::Nothing(reason) => format!("is not measured: {reason}"),
            };
            self.warn(format!(
                "{name}.{} {shortfall}",
                display(class.methods[usize::from(sites.method)].name)
            ));
        }
        for method in &instrumented.unmatched_methods {
            self.warn(format!(
                "{name}.{method} is not measured: another tool has rewritten it beyond recognition"
            ));
        }
        Some(instrumented)
    }

    pub fn warn(&self, warning: String) {
        self.update(|summary| summary.warnings.push(warning));
    }

    fn update(&self, change: impl FnOnce(&mut Summary)) {
        change(&mut self.summary.lock().unwrap_or_else(PoisonError::into_inner));
    }

    pub fn finish(self) -> Summary {
        let mut summary = self.summary.into_inner().unwrap_or_else(PoisonError::into_inner);
        summary.warnings.sort();
        summary
    }
}
