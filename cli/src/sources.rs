//! Reads the sources of a report's classes, and tells whether they are still the text that was measured.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use ducat_collector::{ClassCoverage, Coverage, Record};
use ducat_coverage::{ClassReport, Report};
use ducat_instrumenter::ClassId;
use ducat_project::{IgnoreComment, Project, SourceFile, SourceState};
use ducat_text::first_of;
use rayon::prelude::*;

const NAMED_FILES: usize = 3;

pub struct Sources {
    /// The files that could be read, as they are now.
    files: Vec<(SourceState, Vec<ClassId>)>,
    file_of: HashMap<ClassId, usize>,
    /// Those with bytes that are no text in their encoding.
    garbled: Vec<SourceFile>,
}

impl Sources {
    pub fn read(report: &Report) -> Self {
        let mut by_path = HashMap::<&SourceFile, Vec<_>>::new();
        for class in &report.classes {
            for path in class.source_file.iter() {
                by_path.entry(path).or_default().push(class.id);
            }
        }
        let read =
            |(file, classes): (&SourceFile, _)| Some((file.clone(), SourceState::read(file).ok()?, classes));
        let mut read: Vec<(_, _, Vec<_>)> = by_path.into_par_iter().filter_map(read).collect();
        read.sort_by(|one, other| one.0.path.cmp(&other.0.path));
        let garbled =
            read.iter().filter(|(_, state, _)| !state.fits_encoding).map(|it| it.0.clone()).collect();
        let files: Vec<_> = read.into_iter().map(|(_, state, classes)| (state, classes)).collect();
        let positions =
            files.iter().enumerate().flat_map(|(at, (_, classes))| classes.iter().map(move |&id| (id, at)));
        Self { file_of: positions.collect(), files, garbled }
    }

    pub fn encoding_warning(&self, project: &Project) -> Option<String> {
        let encoding = self.garbled.first()?.encoding;
        let files = self.garbled.iter().filter(|file| file.encoding == encoding);
        let files = first_of(&Vec::from_iter(files.map(|file| project.describe(&file.path))))?;
        Some(format!(
            "{files} has bytes that are not {} text, which show as \u{fffd}. Name the encoding with --encoding, \
             or with `encoding` in ducat.toml.",
            encoding.name()
        ))
    }

    /// Takes its source from each class that has not got the right one, and gives the warning about those.
    pub fn verify(&mut self, report: &mut Report, coverage: &Coverage, folder: &Path) -> Option<String> {
        let is_current = |class: &ClassReport| {
            let now = &self.files[*self.file_of.get(&class.id)?].0;
            Some(is_source_of(now, class, &coverage.classes[&class.id], folder))
        };
        let verdicts: Vec<_> = report.classes.par_iter().map(is_current).collect();
        let mut missing = BTreeSet::new();
        let mut changed = BTreeSet::new();
        for (class, verdict) in report.classes.iter_mut().zip(verdicts).filter(|(_, it)| *it != Some(true)) {
            class.source_file = None;
            self.file_of.remove(&class.id);
            // A class that names no source was compiled without debug tables, which has its own warning.
            if verdict.is_some() { &mut changed } else { &mut missing }.extend(class.source.as_deref());
        }
        let problems = [
            listed(&changed).map(|files| format!("changed since the run: {files}. Build and measure again.")),
            listed(&missing).map(|files| format!("not found: {files}. Name their folder with --sources.")),
        ];
        let problems: Vec<_> = problems.into_iter().flatten().collect();
        (!problems.is_empty())
            .then(|| format!("the report has no source for files {}", problems.join(" Nor for files ")))
    }

    /// Those of the file if it is current, and else those that it had in the run, whose lines are the right ones.
    pub fn ignore_comments<'s>(&'s self, class: ClassId, coverage: &'s Coverage) -> &'s [IgnoreComment] {
        let now = self.file_of.get(&class).map(|&at| &self.files[at].0.stamp);
        now.or_else(|| coverage.classes.get(&class)?.sources.first()).map_or(&[], |it| &it.ignore_comments)
    }

    /// A class that only earlier runs have keeps its stamp, since its source may have moved on.
    pub fn into_records(self, coverage: &Coverage) -> Vec<Record> {
        let record = |(SourceState { stamp, .. }, mut classes): (SourceState, Vec<ClassId>)| {
            classes.retain(|class| coverage.classes[class].sources.is_empty());
            (!classes.is_empty()).then_some(Record::Source { classes, stamp })
        };
        self.files.into_iter().filter_map(record).collect()
    }
}

fn is_source_of(now: &SourceState, class: &ClassReport, known: &ClassCoverage, folder: &Path) -> bool {
    // The file may have been edited after the build, and before the run.
    let mut last_lines = class.methods.iter().filter_map(|method| method.lines.keys().next_back());
    let is_java = class.source.as_ref().is_some_and(|source| source.ends_with(".java"));
    if is_java && last_lines.any(|&line| u32::from(line) > now.stamp.lines) {
        return false;
    }
    if !known.sources.is_empty() {
        return known.sources.iter().any(|then| now.matches(then));
    }
    // The data of `ducat agent` and of early releases has no hashes. A recompile is the only sign then.
    let on_disk = std::fs::read(folder.join(&class.origin));
    class.mismatch || !on_disk.is_ok_and(|bytes| ClassId::of(&bytes) != class.id)
}

fn listed(files: &BTreeSet<&str>) -> Option<String> {
    let named = files.iter().take(NAMED_FILES).copied().collect::<Vec<_>>().join(", ");
    match files.len() {
        0 => None,
        1..=NAMED_FILES => Some(named),
        count => Some(format!("{named} and {} more", count - NAMED_FILES)),
    }
}
