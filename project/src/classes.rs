//! Reads the class files under a folder or in a jar.

use std::collections::BTreeSet;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use ducat_classfile::{ClassFile, MAX_CLASS_BYTES};
use ducat_data::Project;
use ducat_rewritten::{has_jacoco_probes, is_form_of, restore};
use walkdir::WalkDir;

use crate::archive::Archive;
use crate::{Error, Result};

/// Where class files sit in a jar or folder, besides at its root.
const CLASS_FOLDERS: [&str; 2] = ["BOOT-INF/classes/", "WEB-INF/classes/"];

const BOOT_LAUNCHER: &str = "org/springframework/boot/loader/";

pub struct FoundClass {
    /// The path of the file, as [`Project::describe`] gives it, with `!/` before a path inside a jar.
    pub origin: String,
    /// The class as its compiler wrote it.
    pub bytes: Vec<u8>,
    /// What the file holds instead, if a later step of the build has rewritten it.
    pub rewritten: Option<Vec<u8>>,
}

impl FoundClass {
    pub fn new(origin: String, content: Vec<u8>) -> Self {
        match restore(&content) {
            Some(bytes) => Self { origin, bytes, rewritten: Some(content) },
            None => Self { origin, bytes: content, rewritten: None },
        }
    }

    pub(crate) fn read(project: &Project, file: &Path) -> Result<Self> {
        let found = Self::new(project.describe(file), read_class(project, file)?);
        match found.rewritten.as_deref().and_then(|content| original_kept_by_jacoco(project, file, content)) {
            Some(kept) => Ok(Self { bytes: restore(&kept).unwrap_or(kept), ..found }),
            None => Ok(found),
        }
    }

    /// What a JVM reads from the file.
    pub fn content(&self) -> &[u8] {
        self.rewritten.as_deref().unwrap_or(&self.bytes)
    }
}

/// JaCoCo's Maven plugin sets the originals aside, and puts them back after the tests. They must count as the same
/// classes before and after.
fn original_kept_by_jacoco(project: &Project, file: &Path, content: &[u8]) -> Option<Vec<u8>> {
    if !has_jacoco_probes(content) {
        return None;
    }
    let name = ClassFile::parse(content).ok()?.name.internal();
    let build_folder = file.ancestors().nth(name.split('/').count() + 1)?;
    let kept =
        read_class(project, &build_folder.join(format!("generated-classes/jacoco/{name}.class"))).ok()?;
    is_form_of(content, &kept).then_some(kept)
}

/// The internal name of the class that an entry of a jar holds, if it holds one.
pub fn class_name_of(entry: &str) -> Option<&str> {
    let entry = CLASS_FOLDERS.iter().find_map(|folder| entry.strip_prefix(folder)).unwrap_or(entry);
    let versioned = entry.strip_prefix("META-INF/versions/").and_then(|rest| Some(rest.split_once('/')?.1));
    let name = versioned.unwrap_or(entry).strip_suffix(".class")?;
    // macOS leaves a `._` file of metadata beside each file that it copies or zips.
    (!name.rsplit('/').next()?.starts_with("._")).then_some(name)
}

/// The entries of a jar that are the project's classes. Those of Spring Boot's launcher are not.
pub(crate) fn class_entries(archive: &Archive<impl Read + Seek>) -> Vec<String> {
    let mut entries = archive.names();
    let is_fat = entries.iter().any(|entry| CLASS_FOLDERS.iter().any(|folder| entry.starts_with(folder)));
    entries.retain(|entry| class_name_of(entry).is_some() && !(is_fat && entry.starts_with(BOOT_LAUNCHER)));
    entries
}

/// Reads a folder, a jar or one class file. The libraries nested in a jar are not the project's.
pub fn read_classes(project: &Project, root: &Path) -> Result<Vec<FoundClass>> {
    let mut found = Vec::new();
    read_classes_while(project, root, |class| {
        found.push(class);
        true
    })?;
    Ok(found)
}

/// Hands each class that [`read_classes`] has to `wants_more`, until that returns false.
pub fn read_classes_while(
    project: &Project,
    root: &Path,
    mut wants_more: impl FnMut(FoundClass) -> bool,
) -> Result<()> {
    for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.loop_ancestor().is_some() => continue,
            Err(error) => {
                return Err(Error::Io { path: error.path().unwrap_or(root).into(), source: error.into() });
            }
        };
        let path = entry.path();
        let name = entry.file_name().to_string_lossy();
        if !entry.file_type().is_file() {
            continue;
        }
        if class_name_of(&name).is_some() {
            if !wants_more(FoundClass::read(project, path)?) {
                break;
            }
        } else if entry.depth() == 0 {
            return read_archive(Archive::open(path, project.describe(path))?, wants_more);
        }
    }
    Ok(())
}

/// The folders at or under `folder` at which packages start, for one such as `build/classes` that has several.
pub fn package_roots(folder: &Path) -> Vec<PathBuf> {
    let mut roots = BTreeSet::new();
    let mut looked_in = BTreeSet::new();
    for file in WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path) {
        let is_class = file.file_name().is_some_and(|name| class_name_of(&name.to_string_lossy()).is_some());
        if is_class && looked_in.insert(file.with_file_name("")) {
            roots.extend(package_root(&file).filter(|root| root.starts_with(folder)));
        }
    }
    if roots.is_empty() || roots.contains(folder) { vec![folder.into()] } else { roots.into_iter().collect() }
}

fn package_root(class_file: &Path) -> Option<PathBuf> {
    let bytes = read_class(&Project::default(), class_file).ok()?;
    let depth = ClassFile::parse(&bytes).ok()?.name.internal().split('/').count();
    class_file.ancestors().nth(depth).map(Path::to_path_buf)
}

pub fn read_class(project: &Project, path: &Path) -> Result<Vec<u8>> {
    if path.metadata().map_err(Error::io(path))?.len() > MAX_CLASS_BYTES as u64 {
        let problem = ducat_classfile::Error::ClassTooLarge.to_string();
        return Err(Error::PastLimit { path: project.describe(path), problem });
    }
    std::fs::read(path).map_err(Error::io(path))
}

fn read_archive(
    mut archive: Archive<impl Read + Seek>,
    mut wants_more: impl FnMut(FoundClass) -> bool,
) -> Result<()> {
    for name in &class_entries(&archive) {
        if !wants_more(FoundClass::new(archive.path_of(name), archive.read(name)?)) {
            break;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_names_its_class_wherever_a_jar_keeps_it() {
        for folder in ["", "BOOT-INF/classes/", "WEB-INF/classes/", "META-INF/versions/17/"] {
            assert_eq!(class_name_of(&format!("{folder}shop/Cart.class")), Some("shop/Cart"), "{folder}");
        }
        assert_eq!(["shop/._Cart.class", "shop/Cart.java"].map(class_name_of), [None, None]);
    }
}
