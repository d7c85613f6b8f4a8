//! Adds the project's class files to what JVMs recorded, so that classes that never loaded count as missed.

mod modules;

pub use modules::mark_generated;

use anyhow::{Result, bail, ensure};
use ducat_classfile::{display, dotted};
use ducat_collector::{ClassFile, Coverage, Note, Record};
use ducat_instrumenter::Stage;
use ducat_project::{FoundClass, Project, ProjectExt, class_name_of, matches_any, may_name, read_classes};

use modules::{drop_tests, note_lost_modules};

/// The selected classes of a project, as they are on disk now.
pub fn read(project: &Project) -> Result<Vec<ClassFile>> {
    let mut files = read_unselected(project)?;
    let selection = project.selection();
    files.retain(|file| selection.has(&file.name));
    Ok(files)
}

fn read_unselected(project: &Project) -> Result<Vec<ClassFile>> {
    let mut files = Vec::new();
    for root in project.class_roots() {
        files.extend(read_classes(project, &root)?.into_iter().map(named));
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
    let mut files = read_unselected(project)?;
    note_lost_modules(coverage, project, &files);
    if !files.is_empty() {
        let names = files.iter().map(|file| file.name.as_str());
        coverage.notes.extend(idle_globs(&project.include, &project.exclude, names));
    }
    let selection = project.selection();
    files.retain(|file| selection.has(&file.name));
    let (rewritten, originals): (Vec<_>, _) =
        files.into_iter().partition(|file| Stage::of(&file.bytes) != Stage::Original);
    for file in originals {
        coverage.add(Record::Class(file));
    }
    drop_tests(coverage, project);
    mark_generated(coverage, project);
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

/// A note for each glob that matches none of these classes.
pub fn idle_globs<'g>(
    include: &'g [String],
    exclude: &'g [String],
    classes: impl Iterator<Item = &'g str> + Clone,
) -> impl Iterator<Item = Note> {
    let include = include.iter().map(|glob| ("include", glob));
    let globs = include.chain(exclude.iter().map(|glob| ("exclude", glob)));
    let idle = globs.filter(move |(_, glob)| !matches_any(glob, classes.clone()));
    idle.map(|(setting, glob)| Note::IdleGlob { setting: setting.into(), glob: glob.clone() })
}

/// As in `shop/Cart.java`. A class that was compiled without its source's name has Java's rule to go by.
pub fn source_in_package(file: &ClassFile) -> String {
    let path = file.name.replace('.', "/");
    let (package, class) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let named = ducat_classfile::ClassFile::parse(&file.bytes).ok().and_then(|it| it.source_file());
    let by_rule = || format!("{}.java", class.split('$').next().unwrap_or(class));
    format!("{package}{}", named.map_or_else(by_rule, |name| display(name).into()))
}
