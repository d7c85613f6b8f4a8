//! Matches the classes of one source file to it, when the first of them is asked about.
//!
//! Most reports put only a few classes into words, so most files are never parsed.

use std::sync::{Arc, OnceLock};

use ducat_data::{ClassId, ExecutionData};
use ducat_method::Class;
use ducat_method::alignment::Alignment;
use ducat_project::SourceFile;
use ducat_syntax::Quotes;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{ClassReport, Report};

#[derive(Debug)]
pub(crate) struct AlignedFile {
    file: SourceFile,
    /// A report outlives the data that it was made of, so these are copies.
    classes: Vec<(ClassId, Vec<u8>)>,
    alignments: OnceLock<FxHashMap<ClassId, Arc<Alignment>>>,
    /// They take a parse of their own, since results for scripts need only the alignments.
    quotes: OnceLock<Option<Quotes>>,
}

/// What a report has learnt from its sources, for a report of the same data in another scope.
#[derive(Default)]
pub struct AlignedSources(Arc<FxHashMap<ClassId, Arc<AlignedFile>>>);

impl AlignedFile {
    pub fn alignment_of(&self, class: ClassId) -> Option<&Arc<Alignment>> {
        self.alignments.get_or_init(|| self.align().unwrap_or_default()).get(&class)
    }

    pub fn quotes(&self) -> Option<&Quotes> {
        self.quotes.get_or_init(|| Some(Quotes::of(&ducat_sources::parse(&self.file)?))).as_ref()
    }

    fn align(&self) -> Option<FxHashMap<ClassId, Arc<Alignment>>> {
        let syntax = ducat_sources::parse(&self.file)?;
        let parsed = self.classes.iter().filter_map(|(id, bytes)| Some((*id, Class::parse(bytes).ok()?)));
        let (ids, classes): (Vec<_>, Vec<_>) = parsed.unzip();
        let alignments = ducat_alignment::align(&syntax, &Vec::from_iter(&classes));
        Some(ids.into_iter().zip(alignments.into_iter().map(Arc::new)).collect())
    }
}

impl Report {
    /// Gives each class that has its source the means to be matched to it.
    pub(crate) fn prepare_alignment(&mut self, data: &ExecutionData) {
        let mut by_file = FxHashMap::<_, Vec<_>>::default();
        for class in &self.classes {
            if let Some(file) = class.source_file.clone() {
                by_file.entry(file).or_default().push(class);
            }
        }
        let mut files = FxHashMap::default();
        for (file, reports) in by_file {
            let classes = reports.iter().map(|class| (class.id, data.bytes_of(class.id).to_vec())).collect();
            let aligned =
                Arc::new(AlignedFile { file, classes, alignments: OnceLock::new(), quotes: OnceLock::new() });
            files.extend(reports.iter().map(|class| (class.id, Arc::clone(&aligned))));
        }
        let files = Arc::new(files);
        for class in &mut self.classes {
            class.aligned_files = Arc::clone(&files);
        }
    }

    pub fn aligned_sources(&self) -> AlignedSources {
        AlignedSources(self.classes.first().map(|class| Arc::clone(&class.aligned_files)).unwrap_or_default())
    }

    /// Saves parsing a file again that another report has matched to the same classes.
    pub fn reuse(&mut self, AlignedSources(earlier): &AlignedSources) {
        let ids = |file: &AlignedFile| Vec::from_iter(file.classes.iter().map(|&(id, _)| id));
        let choose = |(&id, own): (&ClassId, &Arc<AlignedFile>)| {
            let same = earlier.get(&id).filter(|other| other.file == own.file && ids(other) == ids(own));
            (id, Arc::clone(same.unwrap_or(own)))
        };
        let files = Arc::new(self.aligned_sources().0.iter().map(choose).collect());
        for class in &mut self.classes {
            class.aligned_files = Arc::clone(&files);
        }
    }

    /// Parses the sources of these classes in parallel, for a caller that will ask about them one by one.
    pub fn align(&self, is_wanted: impl Fn(&ClassReport) -> bool + Sync) {
        self.classes.par_iter().filter(|class| is_wanted(class)).for_each(|class| {
            class.alignment();
        });
    }
}
