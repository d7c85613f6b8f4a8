//! Class scope: the pairs of fields and arguments, in place of what each method knows of its fields.

mod clusters;
mod copies;
mod origins;
mod pairs;
mod predictions;
mod uses;

pub use clusters::{Cluster, ClusterKind};
pub(crate) use predictions::Predictions;

use ducat_collector::{ClassCoverage, ClassFile, ClassId, Coverage};
use ducat_method::Class;
use ducat_method::members::{Outline, WriterIds};
use ducat_method::requirements::EnumSizes;
use ducat_program::units::Program;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::FindSource;
use crate::build::{enum_sizes, source_of};

/// A class with more is not measured in class scope.
pub const MAX_CLASS_PAIRS: usize = 100_000;

/// The classes of some data, in the order that their [`Program`] has.
pub struct Outlines<'c> {
    outlines: Vec<Outline>,
    stored: Vec<Stored<'c>>,
}

struct Stored<'c> {
    id: ClassId,
    file: &'c ClassFile,
    known: &'c ClassCoverage,
    module: &'c str,
    source: Option<String>,
    writer_ids: WriterIds,
}

impl<'c> Outlines<'c> {
    pub fn of(coverage: &'c Coverage) -> Self {
        let enums = enum_sizes(coverage);
        Self::with(coverage, &|name| enums.get(name).copied(), &|_, _| None)
    }

    pub(crate) fn with(coverage: &'c Coverage, enum_sizes: EnumSizes, find_source: FindSource) -> Self {
        let files =
            coverage.classes.iter().filter_map(|(&id, known)| Some((id, known.file.as_ref()?, known)));
        let files: Vec<_> = files.filter(|(_, file, _)| file.inlined_from.is_empty()).collect();
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for &(_, file, _) in files.iter() {
            by_name.entry(file.name.as_str()).or_default().push(file);
        }
        let outlined = files.par_iter().filter_map(|&(id, file, known)| {
            let class = Class::parse(&file.bytes).ok()?;
            let module = coverage.project.module_of(&file.origin);
            let find_class = |name: &str| {
                let namesakes = by_name.get(name.replace('/', ".").as_str())?.iter();
                Some(
                    namesakes
                        .min_by_key(|it| coverage.project.module_of(&it.origin) != module)?
                        .bytes
                        .clone(),
                )
            };
            let [found, in_package] = source_of(&class, &file.origin, find_source);
            Some((
                Outline::of(&class, enum_sizes, &find_class),
                Stored {
                    id,
                    file,
                    known,
                    module,
                    writer_ids: WriterIds::of(&file.bytes),
                    source: found.or(in_package),
                },
            ))
        });
        let (outlines, stored) = outlined.unzip();
        Self { outlines, stored }
    }

    pub fn program(&self) -> Program<'_> {
        Program::new(&self.outlines, self.stored.iter().map(|it| it.module).collect())
    }

    /// The index that a class has in the program.
    pub fn position_of(&self, class: ClassId) -> Option<usize> {
        self.stored.binary_search_by_key(&class, |it| it.id).ok()
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = (ClassId, String)> {
        self.stored.iter().filter_map(|it| Some((it.id, it.source.clone()?)))
    }

    pub fn id_of(&self, class: usize) -> ClassId {
        self.stored[class].id
    }
}
