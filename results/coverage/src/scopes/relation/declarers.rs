//! Finds the class that declares a member, which a statement may name through a subclass.

use ducat_classfile::{ClassFile, MemberRef, dotted};
use rustc_hash::{FxHashMap, FxHashSet};

/// The project's classes, by internal name.
pub(super) struct Declarers<'c>(FxHashMap<&'c [u8], ClassFile<'c>>);

impl<'c> Declarers<'c> {
    pub fn among(classes: impl Iterator<Item = &'c [u8]>) -> Self {
        Self(classes.filter_map(|bytes| ClassFile::parse(bytes).ok()).map(|it| (it.name, it)).collect())
    }

    /// Dotted. `None` if it is not the project's.
    pub fn of(&self, member: MemberRef) -> Option<String> {
        let is_method = member.descriptor.starts_with(b"(");
        let mut unvisited = vec![member.owner];
        let mut seen = FxHashSet::default();
        while let Some(name) = unvisited.pop() {
            let Some(class) = self.0.get(name).filter(|_| seen.insert(name)) else { continue };
            let mut members = if is_method { &class.methods } else { &class.fields }.iter();
            if member.name.is_empty()
                || members.any(|it| (it.name, it.descriptor) == (member.name, member.descriptor))
            {
                return Some(dotted(name));
            }
            // The JVM looks for a method in the superclasses first, and for a field in the interfaces.
            let position = unvisited.len() + if is_method { class.interfaces.len() } else { 0 };
            unvisited.extend(class.interfaces.iter().rev());
            unvisited.insert(position, class.super_name);
        }
        None
    }
}
