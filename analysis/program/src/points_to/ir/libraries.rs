//! Decides which libraries are read, and which are only modelled from their signatures.

use ducat_classfile::ClassName;
use rustc_hash::FxHashSet;

use crate::class_path::ClassPath;
use crate::loader::{ClassLoader, LoadedClass};

/// Like the JDK, these are large, reflect a lot, and have signatures that say what they do with an object.
const ALWAYS_MODELLED: [&str; 8] = [
    "org/junit/",
    "org/testng/",
    "org/mockito/",
    "org/easymock/",
    "net/bytebuddy/",
    "org/slf4j/",
    "org/apache/logging/log4j/",
    "ch/qos/logback/",
];

/// Commons Lang has fewer classes. A framework has many more, which would take far longer than the project itself.
const MAX_CLASSES_READ_IN_JARS: usize = 1000;

/// Whether the models were made for a class, so that what its signatures leave open can be guessed.
pub(super) fn is_always_modelled(class: &LoadedClass) -> bool {
    class.location.is_jdk
        || ALWAYS_MODELLED.iter().any(|package| class.file.name.starts_with(package.as_bytes()))
}

/// Whether the project and its tests lead to too many classes in jars. It does not depend on the analysis or the entry
/// points, so that all of them see the same program.
pub(super) fn are_jars_too_large<'a>(
    class_path: &ClassPath,
    loader: &ClassLoader<'a>,
    project: impl Iterator<Item = &'a LoadedClass<'a>>,
) -> bool {
    if !class_path.has_jar() {
        return false;
    }
    let in_folders = class_path.classes_in_folders();
    let mut unvisited: Vec<_> =
        project.chain(in_folders.iter().filter_map(|name| loader.class(name))).collect();
    let mut seen = FxHashSet::<&ClassName>::default();
    let mut count = 0;
    while let Some(LoadedClass { file, .. }) = unvisited.pop() {
        let names = file.pool.iter().filter_map(|(index, _)| file.pool.class_name(index).ok());
        let new_names = names.filter(|name| !name.starts_with(b"java/") && seen.insert(name));
        for class in new_names.filter_map(|name| loader.class(name)) {
            if class.location.is_jar && !is_always_modelled(class) {
                unvisited.push(class);
                count += 1;
            }
        }
        if count > MAX_CLASSES_READ_IN_JARS {
            return true;
        }
    }
    false
}
