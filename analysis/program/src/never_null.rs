//! Finds what libraries promise about `null` to the project's Kotlin classes.

use std::collections::BTreeSet;

use ducat_classfile::ClassName;
use ducat_method::Class;
use ducat_method::nullness::Declarations;

use crate::ClassPath;

/// For each of `classes`: its constants that name a member which is never `null`, if it takes a library to know that.
pub fn never_null_in_libraries<'c>(classes: &[Class<'c>], class_path: &'c ClassPath) -> Vec<BTreeSet<u16>> {
    let find_any = |name: &ClassName| Some(class_path.find(name)?.0);
    let find_own = |name: &ClassName| class_path.find_own(name);
    let mut with_libraries = Declarations::new(&find_any);
    let mut without = Declarations::new(&find_own);
    let of_class =
        |class| &with_libraries.certain_in(class).never_null - &without.certain_in(class).never_null;
    classes.iter().map(of_class).collect()
}
