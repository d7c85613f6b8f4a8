//! Stores what libraries promise about `null`, so that a report on Kotlin needs no library.

use std::path::PathBuf;

use ducat_data::{ExecutionData, Libraries, Record};
use ducat_method::{Class, Language};
use ducat_program::{ClassPath, never_null_in_libraries};
use memchr::memmem::Finder;

use crate::classes;

/// `class_path` is asked only if the data has a Kotlin class.
pub(crate) fn add_to(data: &mut ExecutionData, class_path: impl FnOnce(&ExecutionData) -> Vec<PathBuf>) {
    let own: Vec<_> = classes::of_run(data).map(|class| &class.bytes[..]).collect();
    let sign_of_kotlin = Finder::new("Lkotlin/Metadata;");
    let candidates = own.iter().filter(|bytes| sign_of_kotlin.find(bytes).is_some());
    let parsed = candidates.filter_map(|bytes| Class::parse(bytes).ok());
    let in_kotlin: Vec<_> = parsed.filter(|class| class.language == Language::Kotlin).collect();
    if in_kotlin.is_empty() {
        return;
    }
    let class_path = ClassPath::new(&own, &[], &Libraries { java_home: None, class_path: class_path(data) });
    let found = in_kotlin.iter().zip(never_null_in_libraries(&in_kotlin, &class_path));
    let records: Vec<_> = found
        .filter(|(_, members)| !members.is_empty())
        .map(|(class, members)| Record::NeverNull {
            class: ducat_data::ClassId::of(class.file.bytes),
            members,
        })
        .collect();
    drop(class_path);
    for record in records {
        data.add(record);
    }
}

/// The folders and jars that the JVMs of a run had.
pub(crate) fn recorded_class_path(run: &ExecutionData) -> Vec<PathBuf> {
    run.libraries.iter().flat_map(|libraries| &libraries.class_path).cloned().collect()
}
