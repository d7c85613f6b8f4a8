//! A project as it is on disk at this moment.

pub(crate) mod class;
mod files;
mod hashes;
mod layout;
mod masks;
mod outline;
pub(crate) mod sources;
mod test_classes;

pub(crate) use hashes::{ABSENT, UNKNOWN, contents};
pub use layout::{Layout, Unread};
pub(crate) use test_classes::has_name_of_test;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ducat_classfile::{ClassFile, dotted};
use ducat_project::{FoundClass, Result, class_name_of, read_classes};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use class::Class;

/// A position in [`Checkout::classes`].
pub(crate) type ClassNumber = u32;

pub struct Checkout {
    pub layout: Layout,
    /// In the order of their names.
    pub(crate) classes: Vec<Class>,
    numbers: FxHashMap<String, ClassNumber>,
    /// For each class: itself and its supertypes, as far as they are the project's.
    ancestries: Vec<Vec<ClassNumber>>,
    resource_folders: Vec<PathBuf>,
    listings: masks::Listings,
}

pub(crate) fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

impl Checkout {
    pub fn read(layout: Layout) -> Result<Self> {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        let main_outputs = layout.main_outputs();
        for root in &layout.roots {
            for file in read_classes(&layout.project, root)? {
                let name =
                    ClassFile::parse(&file.bytes).map(|class| dotted(class.name)).unwrap_or_else(|_| {
                        let in_root =
                            file.origin.strip_prefix(&layout.project.describe(root)).unwrap_or(&file.origin);
                        class_name_of(in_root.trim_start_matches(['/', '!']))
                            .unwrap_or(in_root)
                            .replace('/', ".")
                    });
                files.entry(name).or_default().push((file, !main_outputs.contains(root)));
            }
        }
        let classes: Vec<_> =
            files.into_par_iter().map(|(name, files)| outline(name, files, &layout.project.folder)).collect();
        let numbers = classes.iter().map(|class| class.name.clone()).zip(0..).collect();
        let resource_folders = layout.resource_folders();
        let listings = masks::Listings::default();
        let mut checkout =
            Self { layout, classes, numbers, ancestries: Vec::new(), resource_folders, listings };
        let ancestry = |class| checkout.closure([class], |it| &it.supertypes);
        checkout.ancestries = (0..checkout.classes.len() as u32).map(ancestry).collect();
        Ok(checkout)
    }

    /// Those of the tests too.
    pub fn class_files(&self) -> impl Iterator<Item = &[u8]> {
        self.classes.iter().flat_map(|class| &class.files).map(|file| file.bytes.as_slice())
    }

    pub(crate) fn number_of(&self, name: &str) -> Option<ClassNumber> {
        self.numbers.get(name).copied()
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Class> {
        self.number_of(name).map(|number| self.class(number))
    }

    pub(crate) fn class(&self, number: ClassNumber) -> &Class {
        &self.classes[number as usize]
    }

    pub(crate) fn ancestry(&self, class: ClassNumber) -> &[ClassNumber] {
        &self.ancestries[class as usize]
    }

    /// The classes whose names start with this one's and a `$`.
    pub(crate) fn nested_in(&self, class: ClassNumber) -> std::ops::Range<ClassNumber> {
        let from = |mark| {
            let start = format!("{}{mark}", self.class(class).name);
            self.classes.partition_point(|it| it.name < start) as u32
        };
        from('$')..from('%')
    }

    /// The classes of a package and of those below it.
    pub(crate) fn under_package(&self, package: &str) -> std::ops::Range<ClassNumber> {
        let from = |start: String| self.classes.partition_point(|it| it.name < start) as u32;
        from(format!("{package}."))..from(format!("{package}/"))
    }

    /// These classes, and all of the project that `next` leads to from them.
    pub(crate) fn closure<'c, N: IntoIterator<Item = &'c String>>(
        &'c self,
        start: impl IntoIterator<Item = ClassNumber>,
        next: impl Fn(&'c Class) -> N,
    ) -> Vec<ClassNumber> {
        let mut found = Vec::from_iter(start);
        let mut done = 0;
        while let Some(&class) = found.get(done) {
            for number in next(self.class(class)).into_iter().filter_map(|name| self.number_of(name)) {
                if !found.contains(&number) {
                    found.push(number);
                }
            }
            done += 1;
        }
        found
    }
}

fn outline(name: String, files: Vec<(FoundClass, bool)>, folder: &Path) -> Class {
    let mut class = Class { name, ..Class::default() };
    for (file, may_be_test) in files {
        class.may_be_test |= may_be_test;
        let time = modified(&folder.join(file.origin.split_once("!/").map_or(&*file.origin, |it| it.0)));
        class.modified = class.modified.into_iter().chain(time).min();
        if class.files.iter().all(|known| known.bytes != file.bytes) {
            // Any change to a damaged class is one to its declarations.
            if ClassFile::parse(&file.bytes).and_then(|parsed| class.add(&parsed)).is_err() {
                class.declarations = class.declarations.wrapping_add(xxh3_64(&file.bytes));
            }
            class.files.push(file);
        }
    }
    class
}
