//! Asks which annotations a class or a member has.

use ducat_classfile::{Attribute, ClassFile, ClassName};

pub(crate) struct Annotations<'a>(Vec<&'a ClassName>);

impl<'a> Annotations<'a> {
    /// Those among the attributes of a class or of one of its members.
    pub fn among(attributes: &[Attribute<'a>], file: &ClassFile<'a>) -> Self {
        Self(file.annotations(attributes).into_iter().filter_map(ClassName::from_descriptor).collect())
    }

    pub fn simple_names(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|name| name.simple_name())
    }

    /// Whether one has any of these names, in whichever package. Frameworks copy each other's names.
    pub fn has(&self, simple_names: &[&str]) -> bool {
        self.simple_names().any(|name| simple_names.contains(&name.as_str()))
    }

    /// Those in some packages and their subpackages, as in `jakarta/persistence/`.
    pub fn in_packages(&self, packages: &[&str]) -> Self {
        let is_in = |name: &&ClassName| packages.iter().any(|package| name.starts_with(package.as_bytes()));
        Self(self.0.iter().copied().filter(is_in).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
