//! Tells which types the objects of a record or another final class cannot have.

use std::sync::OnceLock;

use ducat_classfile::{ClassName, ClassSet, Hierarchy, access};
use ducat_data::ExecutionData;

/// Few projects ask, so the classes are parsed at the first question.
pub(super) struct FinalClasses<'d> {
    data: &'d ExecutionData,
    classes: OnceLock<ClassSet<'d>>,
}

impl<'d> FinalClasses<'d> {
    pub fn of(data: &'d ExecutionData) -> Self {
        Self { data, classes: OnceLock::new() }
    }

    /// Whether it is certain that no object of `class` is an instance of `other`.
    pub fn is_disjoint(&self, class: &ClassName, other: &ClassName) -> bool {
        let classes = self.classes.get_or_init(|| {
            ClassSet::parse(
                self.data.classes.values().filter_map(|class| Some(&class.file.as_ref()?.bytes[..])),
            )
        });
        let (Some(class), Some(other)) = (classes.get(class), classes.get(other)) else { return false };
        let ancestors = classes.ancestors(class.name);
        // A supertype that was not measured may extend any interface, unless it is the JDK's.
        let is_known =
            |ancestor: &&ClassName| classes.get(ancestor).is_some() || ancestor.starts_with(b"java/");
        class.is(access::FINAL)
            && !ancestors.contains(&other.name)
            && (other.is(access::FINAL) || ancestors.iter().all(is_known))
    }
}
