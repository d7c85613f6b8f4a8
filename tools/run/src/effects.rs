//! Infers effects outside a JVM: for classes that never loaded, and for commands that run nothing.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use ducat_classfile::ClassNameBuf;
use ducat_data::{ClassId, ExecutionData, Libraries, Note, Override, Project, Record, StoredClass};
use ducat_program::effects::Listing;
use ducat_program::{ClassPath, find_changes};
use rayon::prelude::*;

use crate::{Workspace, classes};

/// The effects of the methods of one class.
pub struct ClassEffects {
    /// The full name.
    pub class: String,
    pub listing: Listing,
}

/// `asked` names a class of the project, of a library or of the JDK.
pub fn of_class(workspace: &Workspace, asked: &str) -> Result<ClassEffects> {
    let run = workspace.store().latest()?.map(|latest| latest.data).unwrap_or_default();
    let project = classes::without_globs(workspace.project()?);
    let mut found = classes::read(&project)?;
    if found.is_empty() {
        found.extend(classes::of_run(&run).cloned());
    }
    let asked = ClassNameBuf::parse(asked.trim()).dotted();
    let (class, module) = match classes::find(&found, &asked)? {
        Some(own) => (own.name.clone(), project.module_of(&own.origin)),
        None => (asked.clone(), ""),
    };
    let modules = ClassesByModule::of(&project, &found);
    let class_path = modules.class_path(module, &workspace.libraries_of(&run));
    let listing = Listing::of(&class_path, &workspace.overrides, &ClassNameBuf::parse(&class));
    let listing = listing.with_context(|| {
        format!("there is no class {asked}. Compile first. A library's needs its package, and perhaps --class-path.")
    })?;
    Ok(ClassEffects { class, listing })
}

/// Gives each class that has none yet the changes that state scope takes for definitions. `libraries` is called only
/// if there is such a class, since finding the JDK may start a JVM.
pub(crate) fn add_changes(
    run: &mut ExecutionData,
    overrides: &[Override],
    libraries: impl FnOnce(&ExecutionData) -> Libraries,
) {
    let modules = ClassesByModule::of(&run.project, classes::of_run(run));
    let is_new = |bytes: &[u8]| !run.changes.contains_key(&ClassId::of(bytes));
    let with_new_classes: Vec<_> =
        modules.bytes.iter().filter(|(_, classes)| classes.iter().any(|bytes| is_new(bytes))).collect();
    if with_new_classes.is_empty() {
        return;
    }
    let libraries = libraries(run);
    let records = with_new_classes.into_par_iter().flat_map_iter(|(module, classes)| {
        let findings = find_changes(&modules.class_path(module, &libraries), overrides);
        let new = classes.iter().zip(findings.classes).filter(|(bytes, _)| is_new(bytes));
        let changes = new.map(|(bytes, changes)| Record::Changes { class: ClassId::of(bytes), changes });
        changes.chain(findings.missing.into_iter().map(|class| Record::Note(Note::MissingClass(class))))
    });
    for record in records.collect::<Vec<_>>() {
        run.add(record);
    }
}

struct ClassesByModule<'c> {
    /// By the module's folder.
    bytes: BTreeMap<&'c str, Vec<&'c [u8]>>,
}

impl<'c> ClassesByModule<'c> {
    fn of(project: &'c Project, classes: impl IntoIterator<Item = &'c StoredClass>) -> Self {
        let mut bytes = BTreeMap::<_, Vec<_>>::new();
        for class in classes.into_iter().filter(|class| class.inlined_from.is_empty()) {
            bytes.entry(project.module_of(&class.origin)).or_default().push(class.bytes.as_slice());
        }
        Self { bytes }
    }

    /// The class path of one module, which has the other modules beside it.
    fn class_path(&self, module: &str, libraries: &Libraries) -> ClassPath<'_> {
        let others = self.bytes.iter().filter(|(folder, _)| **folder != module);
        let others: Vec<_> = others.map(|(_, classes)| classes.clone()).collect();
        ClassPath::new(self.bytes.get(module).map_or(&[], Vec::as_slice), &others, libraries)
    }
}
