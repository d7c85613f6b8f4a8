//! The reads, writes and calls of every class of some data, from which class scope links its program.

use std::collections::BTreeMap;

use ducat_classfile::ClassNameBuf;
use ducat_data::{ClassData, ClassId, ExecutionData, StoredClass};
use ducat_method::Class;
use ducat_method::items::EnumSizes;
use ducat_method::members::{Outline, WriterIds};
use ducat_program::units::Program;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::build::{Builder, enum_sizes};

/// The classes of some data, in the order that their [`Program`] has.
pub struct Outlines<'c> {
    outlines: Vec<Outline>,
    pub(super) classes: Vec<OutlinedClass<'c>>,
}

/// What the data has of an outlined class.
pub(super) struct OutlinedClass<'c> {
    pub id: ClassId,
    pub file: &'c StoredClass,
    pub stored: &'c ClassData,
    module: &'c str,
    pub source: Option<String>,
    pub writer_ids: WriterIds,
}

impl<'c> Outlines<'c> {
    /// Outlines the classes without looking for their sources.
    pub fn of(data: &'c ExecutionData) -> Self {
        let enums = enum_sizes(data);
        Self::new(data, &|name| enums.get(name).copied(), |_, _| None)
    }

    pub(super) fn with_sources(builder: &Builder<'c>) -> Self {
        Self::new(builder.data, &|name| builder.enum_size(name), |file, class| {
            builder.source_path(file, class)
        })
    }

    fn new(
        data: &'c ExecutionData,
        enum_sizes: EnumSizes,
        source_path: impl Fn(&StoredClass, &Class) -> Option<String> + Sync,
    ) -> Self {
        let files = data.classes.iter().filter_map(|(&id, stored)| Some((id, stored.file.as_ref()?, stored)));
        let files: Vec<_> = files.filter(|(_, file, _)| file.inlined_from.is_empty()).collect();
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for &(_, file, _) in &files {
            by_name.entry(file.name.as_str()).or_default().push(file);
        }
        let outlined = files.par_iter().filter_map(|&(id, file, stored)| {
            let class = Class::parse(&file.bytes).ok()?;
            let module = data.project.module_of(&file.origin);
            // Of several classes with one name, that of the same module is meant.
            let find_class = |name: &str| {
                let namesakes = by_name.get(ClassNameBuf::parse(name).dotted().as_str())?;
                let nearest =
                    namesakes.iter().min_by_key(|other| data.project.module_of(&other.origin) != module)?;
                Some(nearest.bytes.clone())
            };
            let source = source_path(file, &class);
            let writer_ids = WriterIds::of(&file.bytes);
            Some((
                Outline::of(&class, enum_sizes, &find_class),
                OutlinedClass { id, file, stored, module, source, writer_ids },
            ))
        });
        let (outlines, classes) = outlined.unzip();
        Self { outlines, classes }
    }

    pub fn program(&self) -> Program<'_> {
        Program::new(&self.outlines, self.classes.iter().map(|class| class.module).collect())
    }

    /// The index that a class has in the program.
    pub fn position_of(&self, class: ClassId) -> Option<usize> {
        self.classes.binary_search_by_key(&class, |class| class.id).ok()
    }

    pub fn id_of(&self, class: usize) -> ClassId {
        self.classes[class].id
    }

    pub(super) fn source_paths(&self) -> BTreeMap<ClassId, String> {
        self.classes.iter().filter_map(|class| Some((class.id, class.source.clone()?))).collect()
    }
}
