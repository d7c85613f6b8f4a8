//! The packages of a diagram's classes.

use std::collections::BTreeSet;

use ducat_program::relations::Diagram;

pub(crate) struct Packages<'d> {
    /// In alphabetical order.
    pub names: Vec<&'d str>,
    /// For each class, the position of its package in `names`.
    pub of_class: Vec<usize>,
}

impl<'d> Packages<'d> {
    pub fn of(diagram: &'d Diagram) -> Self {
        let packages = diagram.classes.iter().map(|class| split_package(class).0);
        let names = Vec::from_iter(BTreeSet::from_iter(packages.clone()));
        let of_class = packages.map(|package| names.partition_point(|&name| name < package)).collect();
        Self { names, of_class }
    }

    /// The classes of a package, which goes by its position.
    pub fn classes_in(&self, package: usize) -> impl Iterator<Item = usize> {
        (0..self.of_class.len()).filter(move |&class| self.of_class[class] == package)
    }

    /// The start that all the names share, up to and with a dot.
    pub fn common_prefix(&self) -> &'d str {
        let first = self.names.first().copied().unwrap_or_default();
        let mut prefixes = first.rmatch_indices('.').map(|(dot, _)| &first[..=dot]);
        prefixes.find(|prefix| self.names.iter().all(|name| name.starts_with(prefix))).unwrap_or_default()
    }
}

/// The package of a class as a reader is shown it, and the rest of the class's name.
pub(crate) fn split_package(class: &str) -> (&str, &str) {
    class.rsplit_once('.').unwrap_or(("(default package)", class))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_common_prefix_leaves_each_package_a_name() {
        for (names, expected) in
            [("a.b.c a.b.d", "a.b."), ("a.b a.b.c", "a."), ("a.bc a.bd", "a."), ("a b", "")]
        {
            let packages = Packages { names: names.split(' ').collect(), of_class: Vec::new() };
            assert_eq!(packages.common_prefix(), expected);
        }
    }
}
