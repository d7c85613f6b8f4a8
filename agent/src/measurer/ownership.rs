//! Decides whether a class that is loading is the project's, when the project has *namesakes*: files of its name.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ducat_classfile::{ClassFile, ClassName};
use ducat_data::Project;
use ducat_project::{FoundClass, is_for_tests};
use ducat_rewritten::{Additions, is_form_of};

use crate::jvm::jvmti::LoadingClass;
use crate::recording::Recording;

/// Copying a build's folder changes the times of its files, in any order.
const TIME_TO_COPY: Duration = Duration::from_secs(2);

pub(super) enum Owner {
    /// It is this file of the project, perhaps after another tool has rewritten it.
    Project(FoundClass),
    /// It stands in place of this file, but was woven or is of another build.
    OtherBuild(FoundClass),
    /// It comes from this folder or jar, which is not the project's.
    Foreign { location: PathBuf },
}

/// `namesakes` is not empty. `location` gives the folder or jar that the class comes from, if its loader has said.
pub(super) fn owner(
    recording: &Recording,
    class: &LoadingClass,
    mut namesakes: Vec<FoundClass>,
    location: impl FnOnce() -> Option<PathBuf>,
) -> Owner {
    // A build tool may itself use a release of the project, with the very same bytes. There only the location counts.
    let trusts_bytes = !recording.is_build_tool;
    let position_of =
        |bytes: &[u8]| namesakes.iter().position(|file| file.content() == bytes || file.bytes == bytes);
    if trusts_bytes && let Some(identical) = position_of(class.bytes) {
        return Owner::Project(namesakes.swap_remove(identical));
    }
    let Some(location) = location() else {
        return if trusts_bytes {
            closest(namesakes, class.bytes)
        } else {
            Owner::Foreign { location: PathBuf::new() }
        };
    };
    let source = LazyCell::new(|| recording.files.source_of(class.name, class.bytes, &location));
    // Another agent has come first, and the bytes that it was given still tell.
    if trusts_bytes
        && let Some(source) = &*source
        && let Some(identical) = position_of(&source.bytes)
    {
        return Owner::Project(namesakes.swap_remove(identical));
    }
    let project = &recording.config.project;
    let is_built_there = |file: &FoundClass| is_built_with(project, file, class.bytes, &location);
    let Some(built_there) = namesakes.iter().position(is_built_there) else {
        return Owner::Foreign { location: location.clone() };
    };
    if let Some(identical) = position_of(class.bytes) {
        return Owner::Project(namesakes.swap_remove(identical));
    }
    let file = namesakes.swap_remove(built_there);
    match &*source {
        Some(copy) if is_stale(project, &file, copy, &file_in(&location, class.name)) => {
            Owner::OtherBuild(file)
        }
        _ => closest(vec![file], class.bytes),
    }
}

/// Whether `copy`, which was read from `path`, has more code than `file` because it was compiled from another text.
///
/// A build step also makes copies with more code, but only after the compiler has run.
fn is_stale(project: &Project, file: &FoundClass, copy: &FoundClass, path: &Path) -> bool {
    match Additions::of(&copy.bytes, &file.bytes) {
        Additions::Nothing => false,
        Additions::ChangingValues => true,
        Additions::Beside => {
            let time_of = |path: &Path| path.metadata().and_then(|data| data.modified()).ok();
            let times = time_of(path).zip(time_of(&project.resolve(container_of(file))));
            times.is_some_and(|(copied, compiled)| copied + TIME_TO_COPY < compiled)
        }
    }
}

/// The class's file if `location` is a folder, or else the jar.
fn file_in(location: &Path, class: &ClassName) -> PathBuf {
    if location.is_dir() { location.join(format!("{}.class", class.internal())) } else { location.into() }
}

/// The path of a class file, or of the jar that has it.
fn container_of(file: &FoundClass) -> &str {
    file.origin.split_once("!/").map_or(&file.origin, |(jar, _)| jar)
}

/// The owner of a class that stands for one of `files`, but has other bytes.
fn closest(mut files: Vec<FoundClass>, bytes: &[u8]) -> Owner {
    match files.iter().position(|file| is_form_of(bytes, &file.bytes)) {
        Some(original) => Owner::Project(files.swap_remove(original)),
        None => Owner::OtherBuild(files.swap_remove(0)),
    }
}

/// Whether `location` is where `file` is, or another main output of the same build.
fn is_built_with(project: &Project, file: &FoundClass, bytes: &[u8], location: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    let location = real(location);
    let container = container_of(file);
    if real(&project.resolve(container)).starts_with(&location) {
        return true;
    }
    let Some(build_folder) = build_folder_of(project, container, bytes) else { return false };
    let Ok(in_build_folder) = location.strip_prefix(real(&build_folder)) else { return false };
    // Tests may have a class of the same name, and builds copy libraries into their folders.
    let is_foreign = |part: &str| is_for_tests(part) || matches!(part, "lib" | "dependency");
    file.content() == bytes || !in_build_folder.iter().any(|part| is_foreign(&part.to_string_lossy()))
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
