//! Rewrites single classes, and keeps count for the summary.

use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow, ensure};
use ducat_classfile::{ClassFile, display, dotted};
use ducat_collector::{Coverage, Note, Record};
use ducat_coverage::text::missing_classes;
use ducat_instrumenter::{ClassId, Extras, Stage, instrument_ahead_with};
use ducat_method::Depth;
use ducat_project::{Project, ProjectExt, Selection};

use crate::progress::Progress;
use crate::settings::Settings;
use crate::{effects, snapshot};

#[derive(Default)]
pub struct Tally {
    pub classes_read: usize,
    pub classes_changed: usize,
    pub warnings: Vec<String>,
}

pub struct Rewriter {
    selection: Selection,
    /// Has the changes for state scope, and nothing otherwise.
    analysed: Coverage,
    has_paths: bool,
    tally: Mutex<Tally>,
    progress: Progress,
}

impl Rewriter {
    pub fn new(settings: &Settings, project: &Project) -> Result<Self> {
        let mut analysed = Coverage::default();
        if settings.scopes.state {
            for file in snapshot::read(project)? {
                analysed.add(Record::Class(file));
            }
            effects::add_changes(settings, &mut analysed, |_| effects::last_libraries(settings));
        }
        let missing = analysed.notes.iter().filter_map(|note| match note {
            Note::MissingClass(class) => Some(class),
            _ => None,
        });
        let mut warnings = Vec::from_iter(missing_classes(&missing.collect::<Vec<_>>()));
        let on_load = [
            ("class", settings.class_scope),
            ("relation", settings.relation_scope),
            ("context", settings.context_scope),
        ];
        warnings.extend(on_load.into_iter().filter(|it| it.1).map(|(scope, _)| {
            format!("{scope} scope is added as classes load. Give --scope {scope}, and --classes with the originals, to `run` or `agent`.")
        }));
        let tally = Mutex::new(Tally { warnings, ..Tally::default() });
        let progress = Progress::new("Instrumenting classes", None);
        Ok(Self {
            selection: project.selection(),
            analysed,
            has_paths: settings.scopes.path,
            tally,
            progress,
        })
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
        let changes = self.analysed.changes.get(&ClassId::of(bytes)).and_then(|changes| changes.first());
        let extras = Extras { changes, has_paths: self.has_paths };
        let rewritten = self.selection.has(&name).then(|| instrument_ahead_with(bytes, &extras)).transpose();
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
