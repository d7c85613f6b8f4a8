//! Reads the sources of a report's classes, and tells whether they are still the text that was measured.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use ducat_data::Project;
use ducat_data::{ClassData, ClassId, ExecutionData, IgnoreComment, SourceStamp};
use ducat_project::SourceFile;
use ducat_sources::SourceState;
use ducat_text::{first_few, first_of};
use rayon::prelude::*;

use crate::{ClassReport, Report};

const NAMED_FILES: usize = 3;

pub(super) struct Sources {
    /// The files that could be read, in order of path.
    files: Vec<ReadFile>,
    /// For each class whose source is current, an index into `files`.
    file_of: HashMap<ClassId, usize>,
}

struct ReadFile {
    file: SourceFile,
    state: SourceState,
    classes: Vec<ClassId>,
}

impl Sources {
    pub fn read(report: &Report) -> Self {
        let mut by_file = HashMap::<&SourceFile, Vec<_>>::new();
        for class in &report.classes {
            if let Some(file) = &class.source_file {
                by_file.entry(file).or_default().push(class.id);
            }
        }
        let mut files: Vec<_> = by_file
            .into_par_iter()
            .filter_map(|(file, classes)| {
                Some(ReadFile { file: file.clone(), state: SourceState::read(file).ok()?, classes })
            })
            .collect();
        files.sort_by(|one, other| one.file.path.cmp(&other.file.path));
        let mut file_of = HashMap::new();
        for (position, read) in files.iter().enumerate() {
            file_of.extend(read.classes.iter().map(|&class| (class, position)));
        }
        Self { files, file_of }
    }

    /// Names the files with bytes that are no text in their encoding.
    pub fn encoding_warning(&self, project: &Project) -> Option<String> {
        let garbled: Vec<_> =
            self.files.iter().filter(|read| !read.state.fits_encoding).map(|read| &read.file).collect();
        let encoding = garbled.first()?.encoding;
        let paths: Vec<_> = garbled
            .iter()
            .filter(|file| file.encoding == encoding)
            .map(|file| project.describe(&file.path))
            .collect();
        Some(format!(
            "{} has bytes that are not {} text, which show as \u{fffd}. Name the encoding with --encoding, \
             or with `encoding` in ducat.toml.",
            first_of(&paths)?,
            encoding.name()
        ))
    }

    /// Takes its source from each class that has not got the right one, and warns of those.
    pub fn verify(&mut self, report: &mut Report, data: &ExecutionData, folder: &Path) {
        let is_current = |class: &ClassReport| {
            let now = &self.files[*self.file_of.get(&class.id)?].state;
            Some(is_source_of(now, class, &data.classes[&class.id], folder))
        };
        let verdicts: Vec<_> = report.classes.par_iter().map(is_current).collect();
        let mut missing = BTreeSet::new();
        let mut changed = BTreeSet::new();
        for (class, is_current) in report.classes.iter_mut().zip(verdicts) {
            let files = match is_current {
                Some(true) => continue,
                Some(false) => &mut changed,
                None => &mut missing,
            };
            // A class that names no source was compiled without debug tables, which has its own warning.
            files.extend(class.source.clone());
            class.source_file = None;
            self.file_of.remove(&class.id);
        }
        let mut problems = Vec::new();
        if !changed.is_empty() {
            let files = first_few(changed, NAMED_FILES);
            problems.push(format!("changed since the run: {files}. Build and measure again."));
        }
        if !missing.is_empty() {
            let files = first_few(missing, NAMED_FILES);
            problems.push(format!("not found: {files}. Name their folder with --sources."));
        }
        if !problems.is_empty() {
            report
                .warnings
                .push(format!("the report has no source for files {}", problems.join(" Nor for files ")));
        }
    }

    /// The comments of a class's file if it is current, and else those that it had in the run, whose lines are the
    /// right ones.
    pub fn ignore_comments<'s>(&'s self, class: ClassId, data: &'s ExecutionData) -> &'s [IgnoreComment] {
        let stamp = match self.file_of.get(&class) {
            Some(&position) => Some(&self.files[position].state.stamp),
            None => data.classes.get(&class).and_then(|stored| stored.sources.first()),
        };
        stamp.map_or(&[], |stamp| &stamp.ignore_comments)
    }

    pub fn into_stamps(self) -> Vec<(SourceStamp, Vec<ClassId>)> {
        self.files.into_iter().map(|read| (read.state.stamp, read.classes)).collect()
    }
}

fn is_source_of(now: &SourceState, class: &ClassReport, stored: &ClassData, folder: &Path) -> bool {
    // The file may have been edited after the build, and before the run.
    let mut last_lines = class.methods.iter().filter_map(|method| method.last_line());
    let is_java = class.source.as_ref().is_some_and(|source| source.ends_with(".java"));
    if is_java && last_lines.any(|line| u32::from(line) > now.stamp.lines) {
        return false;
    }
    if !stored.sources.is_empty() {
        return stored.sources.iter().any(|then| now.matches(then));
    }
    // The data of `ducat agent` and of early releases has no hashes. A recompile is the only sign then.
    let is_recompiled =
        || std::fs::read(folder.join(&class.file)).is_ok_and(|bytes| ClassId::of(&bytes) != class.id);
    class.mismatch || !is_recompiled()
}
