//! Adds the project's class files to what JVMs recorded, so that classes that never loaded count as missed.

use anyhow::Result;
use ducat_classfile::dotted;
use ducat_collector::{ClassFile, Coverage, Note, Record};
use ducat_instrumenter::Stage;
use ducat_project::{FoundClass, Project, class_name_of, read_classes};

/// The selected classes of a project, as they are on disk now.
pub fn read(project: &Project) -> Result<Vec<ClassFile>> {
    let selection = project.selection();
    let mut files = Vec::new();
    for root in project.class_roots() {
        files.extend(
            read_classes(project, &root)?.into_iter().map(named).filter(|it| selection.has(&it.name)),
        );
    }
    Ok(files)
}

/// A damaged class goes by its file's name.
fn named(FoundClass { origin, bytes }: FoundClass) -> ClassFile {
    let name = match ducat_classfile::ClassFile::parse(&bytes) {
        Ok(class) => dotted(class.name),
        Err(_) => class_name_of(&origin).unwrap_or(&origin).replace('/', "."),
    };
    ClassFile { name, origin, mismatch: false, inlined_from: Vec::new(), bytes }
}

pub fn add_to(coverage: &mut Coverage, project: &Project) -> Result<()> {
    let (rewritten, originals): (Vec<_>, _) =
        read(project)?.into_iter().partition(|file| Stage::of(&file.bytes) != Stage::Original);
    originals.into_iter().for_each(|file| coverage.add(Record::Class(file)));
    if let Some(file) = rewritten.first() {
        let warning = format!(
            "{} is the output of `ducat instrument`. --classes must name the originals.",
            file.origin
        );
        coverage.add(Record::Note(Note::Warning(warning)));
    }
    let orphans = coverage.classes.values().filter(|class| class.file.is_none()).count();
    let is_narrowed = !project.include.is_empty() || !project.exclude.is_empty();
    if orphans > 0 && rewritten.is_empty() && !is_narrowed {
        let warning = format!(
            "{orphans} of the instrumented classes that ran are left out, since their originals were not found. \
             Name those with --classes."
        );
        coverage.add(Record::Note(Note::Warning(warning)));
    }
    Ok(())
}
