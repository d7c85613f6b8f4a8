//! Rewrites single classes, and keeps count for the summary.

use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow, ensure};
use ducat_analysis::Depth;
use ducat_classfile::{ClassFile, display, dotted};
use ducat_instrumenter::{Stage, instrument_ahead};
use ducat_project::Selection;

use crate::progress::Progress;

#[derive(Default)]
pub struct Tally {
    pub classes_read: usize,
    pub classes_changed: usize,
    pub warnings: Vec<String>,
}

pub struct Rewriter {
    selection: Selection,
    tally: Mutex<Tally>,
    progress: Progress,
}

impl Rewriter {
    pub fn new(selection: Selection) -> Self {
        Self { selection, tally: Mutex::default(), progress: Progress::new("Instrumenting classes", None) }
    }

    /// The class with probes, or `None` if it stays as it is.
    pub fn rewrite(&self, origin: &str, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        let class = ClassFile::parse(bytes)
            .map_err(|error| anyhow!("{origin} is not a readable class: {error}. Compile it again."))?;
        ensure!(
            Stage::of(bytes) == Stage::Original,
            "{origin} already has ducat's probes. Name its original."
        );
        let name = dotted(class.name);
        let rewritten = self.selection.has(&name).then(|| instrument_ahead(bytes)).transpose();
        let rewritten = rewritten.unwrap_or_else(|error| {
            self.warn(format!("{name} is not measured: {error}"));
            None
        });
        for sites in rewritten.iter().flat_map(|it| &it.table.methods) {
            let method = || display(class.methods[usize::from(sites.method)].name);
            match &sites.depth {
                Depth::Pairs => {}
                Depth::Branches(reason) => self
                    .warn(format!("{name}.{} has only its branches and lines measured: {reason}", method())),
                Depth::Nothing(reason) => self.warn(format!("{name}.{} is not measured: {reason}", method())),
            }
        }
        let changed = rewritten.filter(|it| it.table.sites > 0).map(|it| it.bytes);
        self.update(|tally| {
            tally.classes_read += 1;
            tally.classes_changed += usize::from(changed.is_some());
        });
        self.progress.step();
        Ok(changed)
    }

    pub fn warn(&self, warning: String) {
        self.update(|tally| tally.warnings.push(warning));
    }

    fn update(&self, change: impl FnOnce(&mut Tally)) {
        change(&mut self.tally.lock().unwrap_or_else(PoisonError::into_inner));
    }

    pub fn finish(self) -> Tally {
        let mut tally = self.tally.into_inner().unwrap_or_else(PoisonError::into_inner);
        tally.warnings.sort();
        tally
    }
}
