//! The test classes that are selected, and why.

use std::collections::{BTreeMap, BTreeSet};

use super::reason::Reason;
use crate::checkout::Checkout;
use crate::checkout::sources::Sources;

#[derive(Default)]
pub struct Choice {
    /// Every test class, with the reasons to run it. One that has none can be skipped.
    pub tests: BTreeMap<String, Vec<Reason>>,
    /// The changed files that no test is known to read.
    pub unread: Vec<String>,
    /// For each selected class, the names of its `@Nested` classes. A `*` stands for those that are not compiled yet.
    pub inner_tests: BTreeMap<String, Vec<String>>,
}

impl Choice {
    /// Has the checkout's test classes, and selects none.
    pub(super) fn of_none(checkout: &Checkout) -> Self {
        Self {
            tests: checkout.test_classes().map(|class| (class.into(), Vec::new())).collect(),
            ..Self::default()
        }
    }

    pub fn selected(&self) -> impl Iterator<Item = (&str, &[Reason])> {
        let selected = self.tests.iter().filter(|(_, reasons)| !reasons.is_empty());
        selected.map(|(class, reasons)| (class.as_str(), reasons.as_slice()))
    }

    pub(super) fn select_all(&mut self, reason: &Reason) {
        for reasons in self.tests.values_mut() {
            reasons.push(reason.clone());
        }
    }

    /// Selects test classes that are in no class file yet, each for only this reason.
    pub(super) fn add_uncompiled_tests(&mut self, tests: &BTreeMap<String, Reason>) {
        self.tests.extend(tests.iter().map(|(class, reason)| (class.clone(), vec![reason.clone()])));
    }

    pub(super) fn add_inner_tests(&mut self, checkout: &Checkout, sources: &Sources) {
        // By its main class, each source that may have inner tests which are not compiled yet.
        let uncompiled =
            sources.files.iter().filter(|file| file.is_newer_than_classes() && file.has_word("Nested"));
        let uncompiled: BTreeMap<_, _> =
            uncompiled.filter_map(|file| Some((file.main_class()?, &file.shown))).collect();
        let inner_tests_of = |(class, reasons): (&str, &[Reason])| {
            let mut inner: Vec<_> = checkout.inner_tests(class).into_iter().map(String::from).collect();
            let own_classes =
                checkout.code_of_test(class).into_iter().map(|own| checkout.class(own).name.as_str());
            for outer in BTreeSet::from_iter(own_classes.chain([class])) {
                if uncompiled
                    .get(outer)
                    .is_some_and(|&file| reasons.contains(&Reason::NotCompiled(file.clone())))
                {
                    inner.push(format!("{outer}$*"));
                }
            }
            (class.to_owned(), inner)
        };
        self.inner_tests = self.selected().map(inner_tests_of).collect();
    }
}
