//! Class scope: the pairs of fields and arguments, in place of what each method knows of its fields.

mod origins;
mod pairs;

use std::sync::Arc;

use ducat_analysis::members::{MAX_WRITERS, Outline, WriterId};
use ducat_analysis::requirements::EnumSizes;
use ducat_analysis::{Class, Fact};
use ducat_collector::{ClassCoverage, ClassFile, Coverage};
use ducat_instrumenter::ClassId;
use ducat_program::units::{Link, MemberId, Program, Unit, Writer};
use ducat_project::module_of;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::build::{enum_sizes, source_of};
use crate::{FindSource, Origin};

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
    source: Option<String>,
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
        files.iter().for_each(|&(_, file, _)| by_name.entry(file.name.as_str()).or_default().push(file));
        let outlined = files.par_iter().filter_map(|&(id, file, known)| {
            let class = Class::parse(&file.bytes).ok()?;
            let find_class = |name: &str| {
                let namesakes = by_name.get(name.replace('/', ".").as_str())?.iter();
                Some(
                    namesakes
                        .min_by_key(|it| module_of(&it.origin) != module_of(&file.origin))?
                        .bytes
                        .clone(),
                )
            };
            let [found, in_package] = source_of(&class, &file.origin, find_source);
            Some((
                Outline::of(&class, enum_sizes, &find_class),
                Stored { id, file, known, source: found.or(in_package) },
            ))
        });
        let (outlines, stored) = outlined.unzip();
        Self { outlines, stored }
    }

    pub fn program(&self) -> Program<'_> {
        Program::new(&self.outlines, self.stored.iter().map(|it| module_of(&it.file.origin)).collect())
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

/// What is known of the whole project before any class is reported.
pub(crate) struct Predictions<'p> {
    stored: &'p [Stored<'p>],
    program: Program<'p>,
    /// For each class, those of its reads. Several units may give the same.
    links: Vec<Vec<Link>>,
    writers: FxHashMap<WriterId, Writer>,
    origins: FxHashMap<Writer, Arc<Origin>>,
    /// Those that reach any read, as predicted or as observed.
    used: FxHashSet<Writer>,
    observed: FxHashSet<Writer>,
    /// The fields with more than [`MAX_WRITERS`].
    crowded: FxHashSet<MemberId>,
}

impl<'p> Predictions<'p> {
    pub fn of(outlines: &'p Outlines) -> Self {
        let (program, stored) = (outlines.program(), &outlines.stored[..]);
        let mut links = vec![Vec::new(); stored.len()];
        let found = program.nests().into_par_iter().flat_map_iter(|nest| Unit::of(&program, nest).links());
        found.collect::<Vec<_>>().into_iter().for_each(|link| links[link.read.class].push(link));
        let (writers, origins, used, observed, crowded) = Default::default();
        let mut all = Self { stored, program, links, writers, origins, used, observed, crowded };
        all.add_writers();
        let evidence =
            stored.iter().flat_map(|class| class.known.methods.iter().flat_map(|methods| methods.values()));
        all.observed.extend(evidence.flat_map(|method| &method.facts).filter_map(|fact| match fact {
            (Fact::Met { writer, .. }, true) => all.writers.get(writer),
            _ => None,
        }));
        all.used =
            all.links.iter().flatten().map(|link| link.writer).chain(all.observed.iter().copied()).collect();
        all
    }

    fn add_writers(&mut self) {
        let mut copies = FxHashMap::<MemberId, usize>::default();
        for (class, outline) in self.program.classes.iter().enumerate() {
            let fields =
                (0..outline.fields.len()).filter(|&index| outline.fields[index].source_name.is_some());
            let defaults = fields.map(|index| Writer::Default(MemberId { class, index }));
            for writer in defaults
                .chain((0..outline.writes.len()).map(|index| Writer::Write(MemberId { class, index })))
            {
                self.writers.extend(self.ids_of(writer).iter().map(|&id| (id, writer)));
                self.origins.insert(writer, Arc::new(self.origin_of(writer)));
            }
            for write in &outline.writes {
                self.program
                    .field_of(class, &write.target)
                    .into_iter()
                    .for_each(|it| *copies.entry(it).or_default() += write.ids.len());
            }
        }
        self.crowded =
            copies.into_iter().filter(|&(_, count)| count > MAX_WRITERS).map(|(field, _)| field).collect();
    }

    fn ids_of(&self, writer: Writer) -> &'p [WriterId] {
        match writer {
            Writer::Default(field) => std::slice::from_ref(&self.program.field(field).default_value),
            Writer::Write(write) => &self.program.classes[write.class].writes[write.index].ids,
        }
    }
}
