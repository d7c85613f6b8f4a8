//! A project's source files, and how their bytes become text.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use ducat_data::Project;
use encoding_rs::{Encoding, UTF_8};

use crate::modules::{generated_folders_of, is_build_folder};

pub const SOURCE_EXTENSIONS: [&str; 5] = ["java", "kt", "scala", "groovy", "aj"];

/// Whether a path has the extension of a JVM language.
pub fn is_source_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| SOURCE_EXTENSIONS.iter().any(|known| extension == *known))
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct SourceFile {
    pub path: PathBuf,
    pub encoding: &'static Encoding,
}

/// The encoding with this name, as the web or as Java spells it.
pub fn encoding_named(name: &str) -> Option<&'static Encoding> {
    let find = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    find(name).or_else(|| find(name.strip_prefix("x-")?))
}

impl SourceFile {
    /// Bytes that do not fit the encoding become U+FFFD, which moves no line.
    pub fn read(&self) -> io::Result<String> {
        Ok(self.encoding.decode(&std::fs::read(&self.path)?).0.into_owned())
    }
}

/// The text with `\n` at the end of each line, as compilers count lines.
pub fn with_plain_line_ends(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// A source file with the encoding that the user or the build gives it, which by default is UTF-8.
pub(crate) fn source_file(project: &Project, path: &Path) -> SourceFile {
    let mut file = SourceFile { path: path.into(), encoding: UTF_8 };
    let of_module = || project.build.module_with_source(&project.describe(path))?.encoding.as_ref();
    // Kotlin's compiler reads nothing but UTF-8.
    if path.extension().is_none_or(|extension| extension != "kt" && extension != "kts")
        && let Some(name) = project.build.encoding.as_ref().or_else(of_module)
    {
        file.encoding = encoding_named(name).unwrap_or(UTF_8);
    }
    file
}

/// Whether the build made a source file, by its path as [`Project::describe`] gives it.
pub(crate) fn is_generated(project: &Project, path: &str) -> bool {
    if project.build.modules.iter().any(|module| module.generates(path)) {
        return true;
    }
    let file = project.resolve(path);
    let is_usual = |folder: &Path| {
        is_build_folder(folder)
            && folder.starts_with(&project.folder)
            && !folder
                .ancestors()
                .take_while(|outer| *outer != project.folder)
                .any(|outer| outer.ends_with("src"))
            && generated_folders_of(folder).iter().any(|generated| file.starts_with(generated))
    };
    file.ancestors().any(is_usual)
}
