//! Adds the project's class files to what JVMs recorded, so that classes that never loaded count as missed.

use anyhow::{Result, bail, ensure};
use ducat_classfile::dotted;
use ducat_collector::{ClassFile, Coverage, Note, Record};
use ducat_instrumenter::Stage;
use ducat_project::{FoundClass, Project, class_name_of, may_name, read_classes};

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

/// The same for a command that runs nothing, and so has no use for a class that it cannot read.
pub fn read_to_analyse(project: &Project) -> Result<Vec<ClassFile>> {
    let files = read(project)?;
    ensure!(
        !files.is_empty(),
        "found no class to analyse. Compile first, or name a folder of classes or a jar with --classes."
    );
    for file in &files {
        if let Err(error) = ducat_classfile::ClassFile::parse(&file.bytes) {
            bail!("{} is not a readable class: {error}. Compile it again.", file.origin);
        }
        ensure!(
            Stage::of(&file.bytes) == Stage::Original,
            "{} has ducat's probes. Name its original.",
            file.origin
        );
    }
    Ok(files)
}

/// A class of the project by its name, with or without its package, and with `.` or `$` before a nested name.
pub fn find<'f>(files: &'f [ClassFile], asked: &str) -> Result<Option<&'f ClassFile>> {
    let mut found: Vec<_> = files.iter().filter(|file| may_name(asked, &file.name)).collect();
    found.dedup_by_key(|file| &file.name);
    match (found.iter().find(|file| may_name(&file.name, asked)), found.as_slice()) {
        (Some(&only), _) | (None, &[only]) => Ok(Some(only)),
        (None, []) => Ok(None),
        (None, several) => {
            let names: Vec<_> = several.iter().map(|file| file.name.as_str()).collect();
            bail!("{asked} may mean {}. Name one in full.", names.join(" or "))
        }
    }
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
