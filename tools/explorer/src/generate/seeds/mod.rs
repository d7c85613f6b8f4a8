//! Turns the project's own tests into programs, from which the search starts.
//!
//! They show how to build objects that no sample would, and which values the code accepts. They are read from the
//! tests' class files, so no run has to record anything. [`carver`] reads one test, and [`permits`] says which of its
//! calls may be made.

mod carver;
mod permits;

use std::collections::{BTreeMap, VecDeque};

use ducat_classfile::{ClassFile, ClassSet, Hierarchy, Member, access, display};
use ducat_data::StoredClass;
use rustc_hash::FxHashSet;

use crate::expression::Program;
use crate::subject::{Subject, classes_named_by, is_annotated};
use crate::{Explorer, Result};
use carver::Carver;
use permits::Permits;

const TEST_ANNOTATIONS: [&str; 3] = ["Test", "ParameterizedTest", "RepeatedTest"];
const SET_UP_ANNOTATIONS: [&str; 3] = ["BeforeEach", "Before", "BeforeMethod"];
const STATIC_SET_UP_ANNOTATIONS: [&str; 2] = ["BeforeAll", "BeforeClass"];

pub struct Seeds<'s> {
    classes: ClassSet<'s>,
    /// The classes that are still to be read, the nearest to the subject first.
    waiting: VecDeque<&'s StoredClass>,
    permits: Permits,
}

impl<'s> Seeds<'s> {
    /// `nearest_tests` have names such as `shop.CartTest#adds`.
    pub fn new(test_files: &'s [StoredClass], subject: &Subject, nearest_tests: &[String]) -> Self {
        let classes = ClassSet::parse(test_files.iter().map(|file| file.bytes.as_slice()));
        let distances = distances_to(subject, test_files);
        let mut waiting: Vec<_> =
            test_files.iter().filter(|file| distances.contains_key(&*file.name)).collect();
        waiting.sort_by_cached_key(|file| {
            let is_its_class = |test: &String| test.split('#').next() == Some(&file.name);
            let nearness = nearest_tests.iter().position(is_its_class).unwrap_or(usize::MAX);
            (nearness, !file.name.starts_with(&subject.class), distances[&*file.name], file.name.clone())
        });
        Self { classes, waiting: waiting.into(), permits: Permits::of(subject, test_files) }
    }

    /// The programs of the next class of tests. `None` after the last.
    pub fn next_class(&mut self, explorer: &mut Explorer) -> Result<Option<Vec<Program>>> {
        let Some(file) = self.waiting.pop_front() else { return Ok(None) };
        let parsed = ClassFile::parse(&file.bytes).ok().and_then(|class| self.classes.get(class.name));
        let Some(class) = parsed.filter(|class| !class.is(access::ABSTRACT)) else {
            return Ok(Some(Vec::new()));
        };
        let ancestors =
            self.classes.ancestors(class.name).into_iter().filter_map(|name| self.classes.get(name));
        let mut methods: Vec<_> =
            ancestors.flat_map(|class| class.methods.iter().map(move |method| (class, method))).collect();
        let mut seen = FxHashSet::default();
        methods.retain(|(_, method)| seen.insert((method.name, method.descriptor)));

        // A superclass prepares first.
        let mut set_up: Vec<_> = methods.iter().rev().copied().collect();
        set_up.retain(|&(owner, method)| is_annotated(owner, method, &STATIC_SET_UP_ANNOTATIONS));
        set_up.extend(
            class.methods.iter().find(|method| method.name == b"<init>").map(|method| (class, method)),
        );
        set_up.extend(methods.iter().rev().filter(|&&(owner, method)| is_set_up(owner, method)));

        let mut programs = Vec::new();
        for &(owner, test) in methods.iter().filter(|&&(owner, method)| is_test(owner, method)) {
            let mut carver = Carver::new(explorer, &self.classes, &self.permits, class);
            for &(owner, method) in set_up.iter().chain([&(owner, test)]) {
                carver.run_as_framework(owner, method)?;
            }
            let program = carver.program;
            if !program.is_empty() && !programs.contains(&program) {
                programs.push(program);
            }
        }
        Ok(Some(programs))
    }
}

/// JUnit 3 goes by names.
fn is_test<'a>(class: &ClassFile<'a>, method: &Member<'a>) -> bool {
    is_annotated(class, method, &TEST_ANNOTATIONS)
        || display(method.name).starts_with("test")
            && method.is(access::PUBLIC)
            && method.descriptor == b"()V"
}

fn is_set_up<'a>(class: &ClassFile<'a>, method: &Member<'a>) -> bool {
    is_annotated(class, method, &SET_UP_ANNOTATIONS) || method.name == b"setUp" && method.descriptor == b"()V"
}

/// For each class that leads to the subject: through how many classes that name each other it does. A class leads to
/// its subtypes too, since a call on it may run those.
fn distances_to<'f>(subject: &'f Subject, test_files: &'f [StoredClass]) -> BTreeMap<&'f str, usize> {
    let mut users = BTreeMap::<String, Vec<&str>>::new();
    for file in subject.files.iter().chain(test_files) {
        for named in classes_named_by(&file.bytes) {
            users.entry(named).or_default().push(&file.name);
        }
    }
    let mut queue = VecDeque::new();
    for file in subject.files.iter().filter(|file| subject.is_in_nest(&file.name)) {
        queue.push_back((file.name.as_str(), 0));
        let supertypes: Vec<_> = ClassFile::parse(&file.bytes)
            .iter()
            .flat_map(|class| class.supertypes())
            .map(|name| name.dotted())
            .collect();
        let in_project = subject.files.iter().filter(|other| supertypes.contains(&other.name));
        users.entry(file.name.clone()).or_default().extend(in_project.map(|other| other.name.as_str()));
    }
    let mut distances = BTreeMap::from_iter(queue.iter().copied());
    while let Some((class, distance)) = queue.pop_front() {
        for &user in users.get(class).into_iter().flatten() {
            distances.entry(user).or_insert_with(|| {
                queue.push_back((user, distance + 1));
                distance + 1
            });
        }
    }
    distances
}
