//! A project's source files: where they are, and what they say.

mod comments;
mod declarations;
mod finder;
mod generated;
mod index;
pub mod lexer;
mod stamp;
mod statements;

pub use declarations::TYPE_KEYWORDS;
pub use finder::SourceFinder;
pub use generated::GeneratedSources;
pub(crate) use generated::is_generated;
pub use stamp::{IGNORE_MARKER, SourceState, with_plain_line_ends};
pub use statements::{Statement, Statements, Surroundings};

use std::io;
use std::path::{Path, PathBuf};

use ducat_data::Project;
use encoding_rs::{Encoding, UTF_8};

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

/// A source file with the encoding that the user or the build gives it, which by default is UTF-8.
pub(crate) fn source_file(project: &Project, path: &Path) -> SourceFile {
    let mut file = SourceFile { path: path.into(), encoding: UTF_8 };
    let of_module = || project.build.module_with_source(&project.describe(path))?.encoding.as_ref();
    // Kotlin's compiler reads nothing but UTF-8.
    if lexer::Language::of(path) != lexer::Language::Kotlin
        && let Some(name) = project.build.encoding.as_ref().or_else(of_module)
    {
        file.encoding = encoding_named(name).unwrap_or(UTF_8);
    }
    file
}
