//! Decides whether a class that is loading is the project's, when the project has *namesakes*: files of its name.

use std::path::{Path, PathBuf};

use ducat_classfile::ClassFile;
use ducat_data::Project;
use ducat_project::{FoundClass, is_for_tests};
use memchr::memmem;

pub(super) enum Owner {
    /// It is this file of the project, or was until JaCoCo added its probes.
    Project(FoundClass),
    /// It was this file until a weaver or the like changed it.
    ProjectChanged(FoundClass),
    /// It comes from this folder or jar, which is not the project's.
    Foreign { location: PathBuf },
}

/// `namesakes` is not empty. `location` gives the folder or jar that the class comes from, if its loader has said.
pub(super) fn owner(
    project: &Project,
    bytes: &[u8],
    mut namesakes: Vec<FoundClass>,
    location: impl FnOnce() -> Option<PathBuf>,
) -> Owner {
    if let Some(identical) = namesakes.iter().position(|file| file.bytes == bytes) {
        return Owner::Project(namesakes.swap_remove(identical));
    }
    match location() {
        Some(location) => owner_by_location(project, bytes, namesakes, location),
        None => changed(namesakes.swap_remove(0), bytes),
    }
}

/// A build tool may itself use a release of the project, with the very same bytes. So there only the location counts.
pub(super) fn owner_in_build_tool(
    project: &Project,
    bytes: &[u8],
    namesakes: Vec<FoundClass>,
    location: impl FnOnce() -> Option<PathBuf>,
) -> Owner {
    match location() {
        Some(location) => owner_by_location(project, bytes, namesakes, location),
        None => Owner::Foreign { location: PathBuf::new() },
    }
}

fn owner_by_location(
    project: &Project,
    bytes: &[u8],
    mut namesakes: Vec<FoundClass>,
    location: PathBuf,
) -> Owner {
    let Some(built_there) = namesakes.iter().position(|file| is_built_with(project, file, bytes, &location))
    else {
        return Owner::Foreign { location };
    };
    match namesakes.iter().position(|file| file.bytes == bytes) {
        Some(identical) => Owner::Project(namesakes.swap_remove(identical)),
        None => changed(namesakes.swap_remove(built_there), bytes),
    }
}

/// The owner of a class that was the project's `file`, but now has other bytes.
fn changed(file: FoundClass, bytes: &[u8]) -> Owner {
    let is_under_jacoco = memmem::find(bytes, b"$jacocoInit").is_some();
    if is_under_jacoco { Owner::Project(file) } else { Owner::ProjectChanged(file) }
}

/// Whether `location` is where `file` is, or another main output of the same build.
fn is_built_with(project: &Project, file: &FoundClass, bytes: &[u8], location: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    let location = real(location);
    let container = file.origin.split_once("!/").map_or(file.origin.as_str(), |(jar, _)| jar);
    if real(&project.resolve(container)).starts_with(&location) {
        return true;
    }
    let Some(build_folder) = build_folder_of(project, container, bytes) else { return false };
    let Ok(in_build_folder) = location.strip_prefix(real(&build_folder)) else { return false };
    // Tests may have a class of the same name, and builds copy libraries into their folders.
    let is_foreign = |part: &str| is_for_tests(part) || matches!(part, "lib" | "dependency");
    file.bytes == bytes || !in_build_folder.iter().any(|part| is_foreign(&part.to_string_lossy()))
}

/// The folder such as `target` that holds a class file, or the jar with it.
fn build_folder_of(project: &Project, container: &str, class: &[u8]) -> Option<PathBuf> {
    if let Some(module) = project.build.module_with_class(container) {
        return module.build_folder.as_ref().map(|folder| project.resolve(folder));
    }
    // A package may have such a name too.
    let name = ClassFile::parse(class).ok()?.name.as_bytes();
    let packages = if container.ends_with(".class") { name.split(|&byte| byte == b'/').count() } else { 0 };
    let container = project.resolve(container);
    let mut folders = container.ancestors().skip(packages);
    folders.find(|folder| folder.ends_with("target") || folder.ends_with("build")).map(PathBuf::from)
}
