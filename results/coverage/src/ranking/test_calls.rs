//! Which methods the tests call themselves, by the compiled tests in the build's outputs.
//!
//! Much of a library is public only so that its other packages can call it. A method that the tests call is one whose
//! arguments a test can surely choose. One that only runs for other code is *fed* by that code.

use std::hash::BuildHasher;
use std::path::PathBuf;

use ducat_classfile::{ClassFile, ClassName, Code, Hierarchy, MemberRef};
use ducat_data::Project;
use ducat_method::frameworks::is_bean;
use ducat_method::inlining::SourceMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::application::has_library_supertype;
use super::callers::{Callers, MethodId};

/// How often the tests name each method. It is empty if they are not there, or if their class files do not show that.
#[derive(Default)]
pub(super) struct TestCalls(FxHashMap<u64, usize>);

impl TestCalls {
    /// `is_measured` tells the classes of the project's main code.
    pub fn of(project: &Project, is_measured: impl Fn(&ClassName) -> bool + Sync) -> Self {
        // A module without tests has no such folder.
        let read = |output: PathBuf| ducat_project::read_classes(project, &output).unwrap_or_default();
        let tests = outputs_of_tests(project).into_par_iter().flat_map(read);
        let keys: Option<Vec<_>> = tests.map(|test| keys_in(&test.bytes, &is_measured)).collect();
        let mut calls = Self::default();
        for key in keys.into_iter().flatten().flatten() {
            *calls.0.entry(key).or_default() += 1;
        }
        calls
    }

    fn count(&self, owner: Option<&ClassName>, name: &[u8], descriptor: &[u8]) -> usize {
        [descriptor, b""].iter().filter_map(|descriptor| self.0.get(&key(owner, name, descriptor))).sum()
    }
}

fn outputs_of_tests(project: &Project) -> Vec<PathBuf> {
    let modules = &project.build.modules;
    if modules.is_empty() {
        project.modules.iter().map(|module| project.folder.join(module).join("target/test-classes")).collect()
    } else if modules.iter().any(|module| module.mixes_outputs()) {
        Vec::new()
    } else {
        modules
            .iter()
            .flat_map(|module| &module.other_outputs)
            .map(|output| project.resolve(output))
            .collect()
    }
}

/// A library's class is no `owner`, since its hierarchy is not known.
fn key(owner: Option<&ClassName>, name: &[u8], descriptor: &[u8]) -> u64 {
    FxBuildHasher.hash_one((owner, name, descriptor))
}

/// `None` for a class of Groovy's, which finds its callees as it runs.
fn keys_in(bytes: &[u8], is_measured: &impl Fn(&ClassName) -> bool) -> Option<Vec<u64>> {
    let Ok(file) = ClassFile::parse(bytes) else { return Some(Vec::new()) };
    if file.supertypes().any(|name| name == b"groovy/lang/GroovyObject") {
        return None;
    }
    let keys = written_members(&file).into_iter().filter(|member| member.is_method()).map(|callee| {
        let owner = Some(callee.owner).filter(|owner| is_measured(owner));
        match callee.name.strip_suffix(b"$default") {
            Some(name) => key(owner, name, b""),
            None => key(owner, callee.name, callee.descriptor),
        }
    });
    Some(keys.collect())
}

/// The members that a class names, other than in its copies of Kotlin's inline functions.
fn written_members<'a>(file: &ClassFile<'a>) -> Vec<MemberRef<'a>> {
    let Some(map) = SourceMap::of(file) else {
        return file.pool.iter().filter_map(|(index, _)| file.pool.member(index).ok()).collect();
    };
    let mut members = Vec::new();
    for code in file.methods.iter().filter_map(|method| Code::of(file, method).ok()?) {
        let written = code.instructions.iter().zip(code.lines()).filter(|&(_, line)| !map.is_copied(line));
        members.extend(written.filter_map(|(instruction, _)| file.pool.member_of(instruction)));
    }
    members
}

impl Callers<'_> {
    /// Whether a test names a method on its class or on a subtype.
    pub fn is_called_by_tests(&self, id: MethodId) -> bool {
        let Some(method) = self.member(id) else { return false };
        let class = self.classes[&id.0].file.name;
        let has = |owner| self.test_calls.count(Some(owner), method.name, method.descriptor) > 0;
        if method.name != b"<init>" {
            return has(class) || self.dispatch.subtypes_of(class).any(has);
        }
        // Kotlin's constructor for default arguments may stand between.
        let stubs = self.classes[&id.0].file.methods.iter().filter(|stub| stub.is_synthetic());
        let mut stubs = stubs.filter(|stub| stub.name == method.name);
        let start = method.descriptor.strip_suffix(b")V").unwrap_or_default();
        has(class)
            || stubs.any(|stub| {
                stub.descriptor.starts_with(start)
                    && self.test_calls.count(Some(class), stub.name, stub.descriptor) > 0
            })
    }

    /// How often the tests name a method on its class or on one of the project's supertypes.
    pub fn calls_by_tests(&self, id: MethodId) -> usize {
        let Some(method) = self.member(id) else { return 0 };
        let class = self.classes[&id.0].file.name;
        let owners =
            if method.name == b"<init>" { vec![class] } else { self.dispatch.classes.ancestors(class) };
        owners
            .into_iter()
            .map(|owner| self.test_calls.count(Some(owner), method.name, method.descriptor))
            .sum()
    }

    /// Whether only the project's own code or a library calls a method, as far as the tests show. A container calls a
    /// bean for its users.
    pub fn is_fed(&self, id: MethodId) -> bool {
        let Some(method) = self.member(id).filter(|_| !self.test_calls.0.is_empty()) else { return false };
        let file = &self.classes[&id.0].file;
        let may_be_callback = method.name != b"<init>" && has_library_supertype(&self.dispatch.classes, file);
        let is_called = self.is_called_by_tests(id)
            || self.calls_by_tests(id) > 0
            || (may_be_callback && self.test_calls.count(None, method.name, method.descriptor) > 0);
        (self.is_named_in_run(id) || may_be_callback || !self.is_callable(id))
            && !is_called
            && !is_bean(file, |_| None)
            && self.endpoint(id).is_none()
    }
}
