//! Keeps texts that may name the user's files from the class that is explored, which may write to or delete them.

use std::collections::BTreeSet;

use crate::Explorer;
use crate::expression::Expression;
use crate::subject::classes_named_by;

/// How the names of the JDK's classes for files and processes start.
const FILE_CLASSES: [&str; 4] =
    ["java.io.File", "java.io.RandomAccessFile", "java.nio.file.", "java.lang.Process"];

/// Whether a text, taken as a path, stays inside the JVM's scratch folder.
fn stays_inside(text: &str) -> bool {
    !text.trim_start().starts_with(['/', '\\', '~'])
        && !["..", ":/", ":\\"].iter().any(|part| text.contains(part))
}

/// Whether a class's own code uses files or processes.
pub fn uses_files(bytes: &[u8]) -> bool {
    classes_named_by(bytes).iter().any(|class| FILE_CLASSES.iter().any(|start| class.starts_with(start)))
}

impl Explorer {
    /// Whether the subject's code uses files, or a class of the project that it names does.
    pub(super) fn may_use_files(&self) -> bool {
        let named: BTreeSet<_> =
            self.files_of_subject().iter().flat_map(|file| classes_named_by(&file.bytes)).collect();
        let mut neighbours = self.subject.files.iter().filter(|file| named.contains(&file.name));
        neighbours.any(|file| uses_files(&file.bytes))
    }

    /// Whether made-up texts are safe for a class that uses files.
    pub(crate) fn guards_files(&self) -> bool {
        self.sample_cache.subject_uses_files
    }

    /// Whether a text that ducat has made up may be an argument.
    pub(crate) fn is_harmless(&self, text: &str) -> bool {
        // An empty folder's name puts `folder + "/" + name` at the root.
        let may_be_empty_folder = self.sample_cache.subject_uses_files && text.trim().is_empty();
        stays_inside(text) && !may_be_empty_folder
    }

    /// Whether an argument that a test gave may be given again. Every method will be called on the state that it
    /// leads to.
    pub(crate) fn is_safe_to_repeat(&self, value: &Expression) -> bool {
        match value {
            Expression::Text(text) => !self.sample_cache.subject_uses_files || stays_inside(text),
            other => other.parts().iter().all(|part| self.is_safe_to_repeat(part)),
        }
    }
}
