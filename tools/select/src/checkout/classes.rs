//! Reads all classes of a project and its tests, and finds them by name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ducat_classfile::{ClassFile, ClassNameBuf, Hierarchy};
use ducat_project::{FoundClass, Result, class_name_of, read_classes};
use index_vec::{IndexVec, define_index_type};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::class::Class;
use super::files::modified;
use super::layout::Layout;
use super::masks::Unmasker;

define_index_type! {
    /// A class of a [`Checkout`].
    pub struct ClassIndex = u32;
}

pub struct Checkout {
    pub layout: Layout,
    /// In order of name.
    pub(crate) classes: IndexVec<ClassIndex, Class>,
    pub(crate) unmasker: Unmasker,
    indices: FxHashMap<String, ClassIndex>,
    ancestors: IndexVec<ClassIndex, Vec<ClassIndex>>,
    resource_folders: Vec<PathBuf>,
}

/// The files of one name. Modules, or the releases of a jar, may each have one.
#[derive(Default)]
struct Namesakes {
    files: Vec<FoundClass>,
    may_be_test: bool,
}

impl Checkout {
    pub fn read(layout: Layout) -> Result<Self> {
        let mut by_name = BTreeMap::<_, Namesakes>::new();
        let main_outputs = layout.main_outputs();
        for root in &layout.roots {
            for file in read_classes(&layout.project, root)? {
                let namesakes = by_name.entry(name_of(&file, root, &layout)).or_default();
                namesakes.files.push(file);
                namesakes.may_be_test |= !main_outputs.contains(root);
            }
        }
        let read = |(name, namesakes)| class_of(name, namesakes, &layout.project.folder);
        let classes = IndexVec::from_vec(by_name.into_par_iter().map(read).collect());
        let resource_folders = layout.resource_folders();
        let mut checkout = Self {
            indices: classes.iter_enumerated().map(|(index, class)| (class.name.clone(), index)).collect(),
            classes,
            unmasker: Unmasker::new(layout.project.folder.clone(), resource_folders.clone()),
            ancestors: IndexVec::new(),
            resource_folders,
            layout,
        };
        checkout.ancestors = checkout.classes.indices().map(|class| checkout.ancestors(class)).collect();
        Ok(checkout)
    }

    /// The class files of the project and of its tests.
    pub fn class_files(&self) -> impl Iterator<Item = &[u8]> {
        self.classes.iter().flat_map(|class| &class.files).map(|file| file.bytes.as_slice())
    }

    pub(crate) fn index_of(&self, name: &str) -> Option<ClassIndex> {
        self.indices.get(name).copied()
    }

    /// The indices of these classes, as far as they are the project's.
    pub(crate) fn indices_of<'n>(
        &self,
        names: impl IntoIterator<Item = &'n String>,
    ) -> impl Iterator<Item = ClassIndex> {
        names.into_iter().filter_map(|name| self.index_of(name))
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Class> {
        self.index_of(name).map(|index| self.class(index))
    }

    pub(crate) fn class(&self, index: ClassIndex) -> &Class {
        &self.classes[index]
    }

    /// The class itself and its supertypes, as far as they are the project's.
    pub(crate) fn ancestors_of(&self, class: ClassIndex) -> &[ClassIndex] {
        &self.ancestors[class]
    }

    /// The classes of [`Self::ancestors_of`].
    pub(crate) fn ancestor_classes(&self, class: ClassIndex) -> impl Iterator<Item = &Class> {
        self.ancestors_of(class).iter().map(|&ancestor| self.class(ancestor))
    }

    /// The classes whose names start with this text.
    pub(crate) fn starting_with(&self, start: &str) -> impl Iterator<Item = ClassIndex> + use<> {
        let first = self.classes.raw.partition_point(|class| class.name.as_str() < start);
        let count = self.classes.raw[first..].partition_point(|class| class.name.starts_with(start));
        (first..first + count).map(ClassIndex::from_usize)
    }

    /// The classes in a class, at any depth.
    pub(crate) fn nested_in(&self, class: ClassIndex) -> impl Iterator<Item = ClassIndex> + use<> {
        self.starting_with(&format!("{}$", self.class(class).name))
    }

    /// The paths at which a resource of this name would be found.
    pub(crate) fn places_of_resource(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        self.resource_folders.iter().map(move |folder| folder.join(name.trim_start_matches('/')))
    }
}

impl Hierarchy for Checkout {
    type Class = ClassIndex;

    fn superclass(&self, &class: &ClassIndex) -> Option<ClassIndex> {
        self.index_of(&self.class(class).superclass)
    }

    /// The superclasses of namesakes count among these.
    fn interfaces(&self, &class: &ClassIndex) -> impl IntoIterator<Item = ClassIndex> {
        let class = self.class(class);
        self.indices_of(class.supertypes.iter().filter(|&supertype| *supertype != class.superclass))
    }
}

/// A file that does not parse goes by its path.
fn name_of(file: &FoundClass, root: &Path, layout: &Layout) -> String {
    if let Ok(class) = ClassFile::parse(&file.bytes) {
        return class.name.dotted();
    }
    let in_root = file.origin.strip_prefix(&layout.project.describe(root)).unwrap_or(&file.origin);
    ClassNameBuf::parse(class_name_of(in_root.trim_start_matches(['/', '!'])).unwrap_or(in_root)).dotted()
}

fn class_of(name: String, Namesakes { files, may_be_test }: Namesakes, project_folder: &Path) -> Class {
    let mut class = Class { name, may_be_test, ..Class::default() };
    for file in files {
        let on_disk = file.origin.split_once("!/").map_or(&*file.origin, |(jar, _)| jar);
        class.modified = class.modified.into_iter().chain(modified(&project_folder.join(on_disk))).min();
        if class.files.iter().any(|known| known.bytes == file.bytes) {
            continue;
        }
        // Any change to a damaged class is one to its declarations.
        if ClassFile::parse(&file.bytes).and_then(|parsed| class.add(&parsed)).is_err() {
            class.declarations = class.declarations.wrapping_add(xxh3_64(&file.bytes));
        }
        class.files.push(file);
    }
    class
}
