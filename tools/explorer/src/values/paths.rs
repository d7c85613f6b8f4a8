//! Keeps texts that may name the user's files from the class that is explored, which may write to or delete them.

use std::collections::BTreeSet;

use ducat_classfile::{ClassFile, dotted};

use crate::Lab;
use crate::expression::Expression;

const FILE_CLASSES: [&str; 4] =
    ["java.io.File", "java.io.RandomAccessFile", "java.nio.file.", "java.lang.Process"];

fn stays_inside(text: &str) -> bool {
    !text.trim_start().starts_with(['/', '\\', '~'])
        && !["..", ":/", ":\\"].iter().any(|part| text.contains(part))
}

fn classes_named_by(bytes: &[u8]) -> Vec<String> {
    let Ok(class) = ClassFile::parse(bytes) else { return Vec::new() };
    class.pool.iter().filter_map(|(index, _)| class.pool.class_name(index).ok()).map(dotted).collect()
}

impl Lab {
    /// Whether the subject's family uses files, or a class of the project that it names does.
    pub(super) fn may_use_files(&self) -> bool {
        let named = BTreeSet::from_iter(self.family().flat_map(|file| classes_named_by(&file.bytes)));
        let neighbours = self.subject.files.iter().filter(|file| named.contains(&file.name));
        let mut all = neighbours.flat_map(|file| classes_named_by(&file.bytes));
        all.any(|class| FILE_CLASSES.iter().any(|start| class.starts_with(start)))
    }

    /// For a text that ducat has made up. An empty folder's name puts `folder + "/" + name` at the root.
    pub(crate) fn is_harmless(&self, text: &str) -> bool {
        stays_inside(text) && !(self.values.uses_files && text.trim().is_empty())
    }

    /// For an argument of a test's. Every method will be called on the state that it leads to.
    pub(crate) fn is_safe_to_repeat(&self, value: &Expression) -> bool {
        match value {
            Expression::Text(text) => !self.values.uses_files || stays_inside(text),
            other => other.parts().iter().all(|part| self.is_safe_to_repeat(part)),
        }
    }
}
