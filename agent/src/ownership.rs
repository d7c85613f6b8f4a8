//! Decides whether a class that is loading is the project's, when the project has one of its name.

use std::path::{Path, PathBuf};

use ducat_project::{FoundClass, Project, is_for_tests};
use memchr::memmem;
use percent_encoding::percent_decode_str;

pub enum Owner {
    /// It is this file of the project.
    Project(FoundClass),
    /// It was this file until JaCoCo added its probes.
    ProjectUnderJacoco(FoundClass),
    /// It was this file until a weaver or the like changed it.
    ProjectChanged(FoundClass),
    Stranger {
        location: String,
    },
}

/// `namesakes` is not empty. `location` gives the path of the URL that the class comes from.
pub fn owner(
    project: &Project,
    in_build_tool: bool,
    bytes: &[u8],
    mut namesakes: Vec<FoundClass>,
    location: impl FnOnce() -> Option<String>,
) -> Owner {
    let identical = namesakes.iter().position(|file| file.bytes == bytes);
    if let (Some(index), false) = (identical, in_build_tool) {
        return Owner::Project(namesakes.swap_remove(index));
    }
    let location = location().map(|url_path| file_of(&url_path));
    let source = match &location {
        Some(location) => {
            namesakes.iter().position(|file| is_built_with(project, file, bytes, Path::new(location)))
        }
        None => (!in_build_tool).then_some(0),
    };
    match (identical, source) {
        (_, None) => Owner::Stranger { location: location.unwrap_or_default() },
        (Some(index), _) => Owner::Project(namesakes.swap_remove(index)),
        (None, Some(index)) if memmem::find(bytes, b"$jacocoInit").is_some() => {
            Owner::ProjectUnderJacoco(namesakes.swap_remove(index))
        }
        (None, Some(index)) => Owner::ProjectChanged(namesakes.swap_remove(index)),
    }
}

/// The file or folder in the path of a `file:` URL, or of a `jar:` URL that wraps one.
pub fn file_of(url_path: &str) -> String {
    let path = url_path.split_once("!/").map_or(url_path, |(jar, _)| jar);
    // Spring Boot writes `nested:/a/app.jar/!BOOT-INF/classes/`.
    let path = path.split_once("/!").filter(|_| path.starts_with("nested:")).map_or(path, |(jar, _)| jar);
    let path = ["file:", "nested:"].iter().find_map(|scheme| path.strip_prefix(scheme)).unwrap_or(path);
    let path = percent_decode_str(path).decode_utf8_lossy();
    // As in `/C:/project`.
    let has_drive = path.as_bytes().get(2) == Some(&b':');
    path.strip_prefix('/').filter(|_| has_drive).unwrap_or(&path).into()
}

/// Whether `location` is where `file` is, or another main output of the same build.
fn is_built_with(project: &Project, file: &FoundClass, bytes: &[u8], location: &Path) -> bool {
    let is_copy = file.bytes == bytes;
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    let container = file.origin.split_once("!/").map_or(file.origin.as_str(), |(jar, _)| jar);
    let build_folder = build_folder_of(project, container, bytes).map(|folder| real(&folder));
    let file = real(&project.resolve(container));
    let location = real(location);
    let beside = build_folder.and_then(|folder| location.strip_prefix(folder).ok());
    // Tests may have a class of the same name, and builds copy libraries into their folders.
    let is_foreign = |part: &str| is_for_tests(part) || matches!(part, "lib" | "dependency");
    file.starts_with(&location)
        || beside.is_some_and(|rest| is_copy || !rest.iter().any(|part| is_foreign(&part.to_string_lossy())))
}

/// As `target`, for a class file or the jar that holds it.
fn build_folder_of(project: &Project, container: &str, class: &[u8]) -> Option<PathBuf> {
    if let Some(module) = project.build.module_with_class(container) {
        return module.build_folder.as_ref().map(|folder| project.resolve(folder));
    }
    // A package may have such a name too.
    let name = ducat_classfile::ClassFile::parse(class).ok()?.name;
    let packages = if container.ends_with(".class") { name.split(|&byte| byte == b'/').count() } else { 0 };
    let container = project.resolve(container);
    let mut folders = container.ancestors().skip(packages);
    folders.find(|folder| folder.ends_with("target") || folder.ends_with("build")).map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn url_paths_become_file_paths() {
        assert_eq!(file_of("/a%20b/target/classes/"), "/a b/target/classes/");
        assert_eq!(file_of("file:/a/app.jar!/BOOT-INF/classes!/"), "/a/app.jar");
        assert_eq!(file_of("nested:/a/app.jar/!BOOT-INF/classes/!/"), "/a/app.jar");
        assert_eq!(file_of("/C:/a/classes/"), "C:/a/classes/");
    }
}
