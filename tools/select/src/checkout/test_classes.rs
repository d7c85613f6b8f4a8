//! Recognises test classes and their tests without running them. Annotations go by their simple names.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use ducat_classfile::{access, innermost_name};
use ducat_data::{Footprint, Module, RunnerKind};
use pathfinding::directed::bfs::bfs_reach;

use super::class::{Class, method_name};
use super::classes::{Checkout, ClassIndex};

/// Besides these, any annotation whose name ends in `Test` makes a method a test.
const TEST_METHOD_ANNOTATIONS: [&str; 6] =
    ["TestFactory", "TestTemplate", "Testable", "Theory", "Property", "Example"];
const TEST_CLASS_ANNOTATIONS: [&str; 5] = ["RunWith", "Suite", "Test", "Testable", "Cucumber"];
const SUITE_ANNOTATIONS: [&str; 3] = ["RunWith", "Suite", "Cucumber"];

const JUNIT_3: &str = "junit.framework.TestCase";
const JUNIT_3_SUITE: &str = "suite()Ljunit/framework/Test;";

/// Whether a class is named as build tools and frameworks expect of a test.
pub fn has_name_of_test(class: &str) -> bool {
    let endings = ["Test", "Tests", "TestCase", "IT", "ITCase", "Spec", "Suite"];
    innermost_name(class).starts_with("Test") || endings.iter().any(|ending| class.ends_with(ending))
}

fn marks_test_method(annotation: &str) -> bool {
    TEST_METHOD_ANNOTATIONS.contains(&annotation)
        || annotation.ends_with("Test") && !["BeforeTest", "AfterTest"].contains(&annotation)
}

impl Checkout {
    /// The test classes that a build tool can be asked for. An inner test class runs by its outer one.
    pub fn test_classes(&self) -> impl Iterator<Item = &str> {
        let tests = self.classes.indices().filter(|&class| self.is_test_class(class));
        tests.map(|class| self.class(class).name.as_str())
    }

    fn is_test_class(&self, index: ClassIndex) -> bool {
        let class = self.class(index);
        self.can_run_alone(class)
            && (self.ancestor_classes(index).any(|ancestor| self.makes_test_of(ancestor, class))
                || !self.tests_of(index).is_empty())
    }

    fn can_run_alone(&self, class: &Class) -> bool {
        if !class.may_be_test || class.is(access::ABSTRACT | access::INTERFACE) || class.is_local {
            return false;
        }
        let is_nested = class.name.rsplit_once('$').is_some_and(|(outer, _)| self.named(outer).is_some());
        // Surefire leaves static nested classes out, and many are samples that are meant to fail.
        let is_maven = || class.files.iter().all(|file| self.is_built_by_maven(&file.origin));
        !is_nested || !self.is_inner_test(class) && !is_maven()
    }

    /// Whether something in `ancestor` shows that `class` is a test class.
    fn makes_test_of(&self, ancestor: &Class, class: &Class) -> bool {
        // A framework such as Spock or Kotest has a base class, and no annotations.
        let extends_library =
            self.named(&ancestor.superclass).is_none() && !ancestor.superclass.starts_with("java");
        self.has_annotation(&ancestor.annotations, |name| TEST_CLASS_ANNOTATIONS.contains(&name))
            || ancestor.methods.contains_key(JUNIT_3_SUITE)
            || ancestor
                .methods
                .values()
                .any(|method| self.has_annotation(&method.annotations, marks_test_method))
            || ancestor.superclass == JUNIT_3
            || extends_library && has_name_of_test(&class.name)
    }

    fn is_built_by_maven(&self, class_file: &str) -> bool {
        let has_file = |module: &&Module| {
            module.other_outputs.iter().any(|output| Path::new(class_file).starts_with(output))
        };
        match self.layout.project.build.modules.iter().find(has_file) {
            Some(module) => module.runners.iter().any(|runner| runner.kind != RunnerKind::Gradle),
            None => class_file.contains("target/test-classes/"),
        }
    }

    /// Whether a class has no tests of its own, and runs those that a runner or an engine finds for it.
    pub(crate) fn is_suite(&self, class: &str) -> bool {
        let Some(class) = self.index_of(class) else { return false };
        self.has_annotation(&self.class(class).annotations, |name| SUITE_ANNOTATIONS.contains(&name))
            && self.tests_of(class).is_empty()
    }

    /// The `@Nested` classes that run as part of a test class, also those that it inherits.
    pub(crate) fn inner_tests(&self, class: &str) -> Vec<&str> {
        let Some(class) = self.index_of(class) else { return Vec::new() };
        self.with_inner_tests(class).skip(1).map(|inner| self.class(inner).name.as_str()).collect()
    }

    /// The class itself comes first.
    fn with_inner_tests(&self, class: ClassIndex) -> impl Iterator<Item = ClassIndex> {
        bfs_reach(class, |&outer| {
            let nested = self.ancestors_of(outer).iter().flat_map(|&ancestor| self.nested_in(ancestor));
            nested.filter(|&inner| self.is_inner_test(self.class(inner)))
        })
    }

    fn is_inner_test(&self, class: &Class) -> bool {
        self.has_annotation(&class.annotations, |name| name == "Nested")
    }

    /// Whether a run has met every test that the class is seen to have.
    pub(crate) fn has_run_whole(&self, class: &str, footprint: &Footprint) -> bool {
        let Some(ran) = &footprint.tests else { return false };
        ran.contains(Footprint::EVERY_TEST)
            || self
                .index_of(class)
                .is_none_or(|class| self.tests_of(class).iter().all(|&test| ran.contains(test)))
    }

    /// The names of a class's test methods, with those of its inner test classes.
    fn tests_of(&self, class: ClassIndex) -> BTreeSet<&str> {
        self.with_inner_tests(class).flat_map(|class| self.test_methods_of(class)).collect()
    }

    /// The names of the test methods that a class declares or inherits.
    fn test_methods_of(&self, class: ClassIndex) -> Vec<&str> {
        let is_junit_3 = self.ancestor_classes(class).any(|ancestor| ancestor.superclass == JUNIT_3);
        let mut declared_below = HashSet::new();
        let mut tests = Vec::new();
        for ancestor in self.ancestor_classes(class) {
            let is_in_package = ancestor.package() == self.class(class).package();
            for (key, method) in &ancestor.methods {
                let is_visible = is_in_package || method.is(access::PUBLIC | access::PROTECTED);
                if !is_visible || !declared_below.insert(key) || method.is(access::PRIVATE | access::STATIC) {
                    continue;
                }
                let is_test_by_name = is_junit_3 && key.starts_with("test") && key.ends_with("()V");
                if is_test_by_name || self.has_annotation(&method.annotations, marks_test_method) {
                    tests.push(method_name(key));
                }
            }
        }
        tests
    }

    /// An annotation of the project means what its own annotations do.
    fn has_annotation(&self, annotations: &[String], is_wanted: impl Fn(&str) -> bool) -> bool {
        let meta_annotations = |name: &&String| self.named(name).into_iter().flat_map(|own| &own.annotations);
        let mut all = annotations.iter().flat_map(|annotation| bfs_reach(annotation, meta_annotations));
        all.any(|name| self.named(name).is_none() && is_wanted(innermost_name(name)))
    }

    /// The classes that make up a test class: itself, its supertypes, and all that is nested in them.
    pub(crate) fn code_of_test(&self, class: &str) -> Vec<ClassIndex> {
        let Some(class) = self.index_of(class) else { return Vec::new() };
        let mut classes = Vec::new();
        for &ancestor in self.ancestors_of(class) {
            classes.push(ancestor);
            classes.extend(self.nested_in(ancestor));
        }
        classes
    }
}
