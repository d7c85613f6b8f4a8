//! Recognises test classes and their tests without running them.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use ducat_classfile::{access, innermost_name};
use ducat_collector::Footprint;
use ducat_project::{Module, RunnerKind};

use super::class::{Class, name_in};
use super::{Checkout, ClassNumber};

const MARKS_OF_METHODS: [&str; 6] =
    ["TestFactory", "TestTemplate", "Testable", "Theory", "Property", "Example"];
const MARKS_OF_CLASSES: [&str; 5] = ["RunWith", "Suite", "Test", "Testable", "Cucumber"];
const JUNIT_3: &str = "junit.framework.TestCase";

/// As build tools and frameworks name them.
pub fn has_name_of_test(class: &str) -> bool {
    let endings = ["Test", "Tests", "TestCase", "IT", "ITCase", "Spec", "Suite"];
    innermost_name(class).starts_with("Test") || endings.iter().any(|ending| class.ends_with(ending))
}

impl Checkout {
    /// Those that a build tool can be asked for. An inner class runs by its outer one.
    pub fn test_classes(&self) -> impl Iterator<Item = &str> {
        let numbers = (0..self.classes.len() as u32).filter(|&number| self.is_test_class(number));
        numbers.map(|number| self.class(number).name.as_str())
    }

    fn is_test_class(&self, number: ClassNumber) -> bool {
        let class = self.class(number);
        let is_nested = class.name.rsplit_once('$').is_some_and(|it| self.named(it.0).is_some());
        // Surefire leaves static nested classes out, and many are samples that are meant to fail.
        let is_maven = || class.files.iter().all(|file| self.is_built_by_maven(&file.origin));
        if !class.may_be_test
            || class.is(access::ABSTRACT | access::INTERFACE)
            || class.is_local
            || (is_nested && (self.is_inner_test(class) || is_maven()))
        {
            return false;
        }
        let has_sign = |it: &Class| {
            let has_foreign_base = self.named(&it.superclass).is_none() && !it.superclass.starts_with("java");
            self.has_mark(&it.annotations, |mark| MARKS_OF_CLASSES.contains(&mark))
                || it.methods.contains_key("suite()Ljunit/framework/Test;")
                || it.methods.values().any(|method| self.has_mark(&method.annotations, marks_test))
                || it.superclass == JUNIT_3
                || (has_foreign_base && has_name_of_test(&class.name))
        };
        self.ancestry(number).iter().any(|&it| has_sign(self.class(it))) || !self.tests_of(number).is_empty()
    }

    fn is_built_by_maven(&self, origin: &str) -> bool {
        match self.module_with_test(origin) {
            Some(module) => module.runners.iter().any(|runner| runner.kind != RunnerKind::Gradle),
            None => origin.contains("target/test-classes/"),
        }
    }

    fn module_with_test(&self, origin: &str) -> Option<&Module> {
        let has_it =
            |module: &&Module| module.other_outputs.iter().any(|it| Path::new(origin).starts_with(it));
        self.layout.project.build.modules.iter().find(has_it)
    }

    /// Whether it has no tests of its own, and runs those that a runner or an engine finds for it.
    pub(crate) fn is_suite(&self, class: &str) -> bool {
        self.number_of(class).is_some_and(|number| {
            self.has_mark(&self.class(number).annotations, |mark| {
                ["RunWith", "Suite", "Cucumber"].contains(&mark)
            }) && self.tests_of(number).is_empty()
        })
    }

    /// The `@Nested` classes that run as part of a test class, also those that it inherits.
    pub(crate) fn inner_tests(&self, class: &str) -> Vec<&str> {
        let classes = self.number_of(class).map(|it| self.with_inner_tests(it)).unwrap_or_default();
        classes.into_iter().skip(1).map(|it| self.class(it).name.as_str()).collect()
    }

    fn with_inner_tests(&self, class: ClassNumber) -> Vec<ClassNumber> {
        let mut classes = vec![class];
        let mut done = 0;
        while let Some(&class) = classes.get(done) {
            for inner in self.ancestry(class).iter().flat_map(|&it| self.nested_in(it)) {
                if self.is_inner_test(self.class(inner)) && !classes.contains(&inner) {
                    classes.push(inner);
                }
            }
            done += 1;
        }
        classes
    }

    /// Whether a run has met every test that the class is seen to have.
    pub(crate) fn has_run_whole(&self, class: &str, footprint: &Footprint) -> bool {
        footprint.tests.as_ref().is_some_and(|ran| {
            let tests = || self.number_of(class).map(|it| self.tests_of(it)).unwrap_or_default();
            ran.contains(Footprint::EVERY_TEST) || tests().iter().all(|&test| ran.contains(test))
        })
    }

    /// The names of its test methods, with the inherited ones and those of inner classes.
    fn tests_of(&self, class: ClassNumber) -> BTreeSet<&str> {
        let mut tests = BTreeSet::new();
        for class in self.with_inner_tests(class) {
            let ancestry = self.ancestry(class);
            let mut overridden = HashSet::new();
            let is_junit_3 = ancestry.iter().any(|&it| self.class(it).superclass == JUNIT_3);
            let owners = ancestry.iter().map(|&it| self.class(it));
            for (owner, (key, method)) in
                owners.flat_map(|owner| owner.methods.iter().map(move |it| (owner, it)))
            {
                let is_visible = method.access & (access::PUBLIC | access::PROTECTED) != 0
                    || owner.package() == self.class(class).package();
                let is_by_name = is_junit_3 && key.starts_with("test") && key.ends_with("()V");
                if is_visible
                    && overridden.insert(key)
                    && method.access & (access::PRIVATE | access::STATIC) == 0
                    && (is_by_name || self.has_mark(&method.annotations, marks_test))
                {
                    tests.insert(name_in(key));
                }
            }
        }
        tests
    }

    fn is_inner_test(&self, class: &Class) -> bool {
        self.has_mark(&class.annotations, |mark| mark == "Nested")
    }

    /// An annotation of the project means what its own annotations do.
    fn has_mark(&self, annotations: &[String], is_mark: impl Fn(&str) -> bool) -> bool {
        let own = self.closure(annotations.iter().filter_map(|it| self.number_of(it)), |it| &it.annotations);
        let all = annotations.iter().chain(own.iter().flat_map(|&it| &self.class(it).annotations));
        all.filter(|it| self.named(it).is_none()).any(|it| is_mark(innermost_name(it)))
    }

    /// A test class with its supertypes and all that is nested in them.
    pub(crate) fn family_of(&self, class: &str) -> Vec<ClassNumber> {
        let ancestry = self.number_of(class).map_or(&[][..], |it| self.ancestry(it));
        ancestry.iter().flat_map(|&it| [it].into_iter().chain(self.nested_in(it))).collect()
    }
}

fn marks_test(annotation: &str) -> bool {
    MARKS_OF_METHODS.contains(&annotation)
        || (annotation.ends_with("Test") && !["BeforeTest", "AfterTest"].contains(&annotation))
}
