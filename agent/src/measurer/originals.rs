//! Finds the class file that a loading class is recorded as, and on which its probes are planned.
//!
//! Mostly that is the project's file, and the JVM is loading the same bytes or a rewritten form of them. But a weaver
//! may have changed them, and a class that is not the project's may hold its code.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use ducat_classfile::{ClassName, ClassNameBuf};
use ducat_data::{ClassId, Note, Scope, ScopeSet, StoredClass};
use ducat_instrumenter::{Timing, read_ahead_of_time};
use ducat_method::Class;
use ducat_method::aspects::inlined_aspects;
use ducat_method::inlining::SourceMap;
use ducat_method::members::CLOSURE;
use ducat_project::FoundClass;
use ducat_rewritten::restore;
use jni::JNIEnv;
use memchr::memmem::Finder;

use super::ownership::{self, Owner};
use super::redefinitions::FirstVersion;
use crate::jvm::jvmti::LoadingClass;
use crate::jvm::locations;
use crate::recording::Recording;

/// A class into which Kotlin or AspectJ has inlined code has one of these texts.
static SIGNS_OF_INLINING: LazyLock<[Finder; 2]> =
    LazyLock::new(|| ["\n*S Kotlin\n", "$advice"].map(Finder::new));

pub(super) struct Originals {
    recording: &'static Recording,
    scopes: ScopeSet,
}

impl Originals {
    pub fn new(recording: &'static Recording, scopes: ScopeSet) -> Self {
        Self { recording, scopes }
    }

    /// `None` for a class that is not measured.
    pub fn find(
        &self,
        env: &mut JNIEnv,
        class: &LoadingClass,
        first_version: Option<&FirstVersion>,
    ) -> Option<StoredClass> {
        self.in_project(env, class)
            // During a rebuild the project may have no file for a class that is being redefined.
            .or_else(|| Some(as_loaded(class, first_version?.file.clone())))
            .or_else(|| self.with_inlined_code(env, class))
            .or_else(|| self.woven_closure(class))
    }

    fn in_project(&self, env: &mut JNIEnv, class: &LoadingClass) -> Option<StoredClass> {
        let Recording { files, journal, is_build_tool, .. } = self.recording;
        let namesakes = files.find(class.name);
        if namesakes.is_empty() || !files.is_selected(class.name) {
            return None;
        }
        match ownership::owner(self.recording, class, namesakes, || location_of(env, class)) {
            Owner::Project(file) => Some(as_on_disk(class, file)),
            Owner::OtherBuild(file) => Some(as_loaded(class, file.origin)),
            Owner::Foreign { .. } if *is_build_tool => None,
            Owner::Foreign { location } => {
                let location = location.to_string_lossy().into_owned();
                journal.note_once("elsewhere", || Note::LoadedElsewhere {
                    class: class.name.dotted(),
                    location,
                });
                None
            }
        }
    }

    /// A class that is not measured for its own sake, if Kotlin or AspectJ inlined the project's code into it.
    pub fn with_inlined_code(&self, env: &mut JNIEnv, class: &LoadingClass) -> Option<StoredClass> {
        if self.recording.is_build_tool
            || class.name.as_bytes().starts_with(b"java/")
            || SIGNS_OF_INLINING.iter().all(|sign| sign.find(class.bytes).is_none())
        {
            return None;
        }
        let parsed = Class::parse(class.bytes).ok()?;
        let mut declaring: BTreeSet<ClassNameBuf> = BTreeSet::new();
        if let Some(map) = SourceMap::of(&parsed.file) {
            declaring.extend(map.classes().map(ClassNameBuf::parse));
        }
        declaring.extend(inlined_aspects(&parsed).map(ClassName::to_owned));
        declaring.remove(class.name);

        let files = &self.recording.files;
        let found = declaring.iter().filter(|name| files.is_selected(name)).flat_map(|name| files.find(name));
        let inlined_from: Vec<_> = found.map(|file| ClassId::of(&file.bytes)).collect();
        if inlined_from.is_empty() {
            return None;
        }
        let file = format!("{}.class", class.name.internal());
        let mut stored = StoredClass { mismatch: false, inlined_from, ..as_loaded(class, file) };
        // Another agent's probes would hide the copies.
        if let Some(source) =
            location_of(env, class).and_then(|location| files.source_of(class.name, class.bytes, &location))
        {
            stored.bytes = source.bytes;
        }
        Some(stored)
    }

    /// A load-time weaver's closure has no file. Class scope needs it to tell which method advice proceeds to.
    fn woven_closure(&self, class: &LoadingClass) -> Option<StoredClass> {
        if !self.scopes.contains(Scope::Class) {
            return None;
        }
        let name = class.name.internal();
        let (advised, number) = name.split_once(CLOSURE)?;
        let files = &self.recording.files;
        let beside = files.find(&ClassNameBuf::parse(advised)).into_iter().next()?.origin;
        let file = format!("{}{CLOSURE}{number}.class", beside.strip_suffix(".class")?);
        files.is_selected(class.name).then(|| as_loaded(class, file))
    }

    /// The file of a class that got its probes ahead of time, if this run has a scope that cannot be probed then.
    pub fn to_instrument_anew(&self, class: &LoadingClass) -> Option<FoundClass> {
        let files = &self.recording.files;
        if self.scopes.is_subset(Timing::AheadOfTime.possible_scopes()) || !files.is_selected(class.name) {
            return None;
        }
        let original = read_ahead_of_time(class.bytes).ok()?.original_id;
        files.find(class.name).into_iter().find(|file| ClassId::of(&file.bytes) == original)
    }
}

/// The folder or jar that a class comes from, if its loader has said.
fn location_of(env: &mut JNIEnv, class: &LoadingClass) -> Option<PathBuf> {
    Some(locations::code_location(env, class.protection_domain).ok()?.file())
}

/// Records a class as the project's compiler wrote it.
pub(super) fn as_on_disk(class: &LoadingClass, file: FoundClass) -> StoredClass {
    let FoundClass { origin, bytes, .. } = file;
    StoredClass { name: class.name.dotted(), origin, mismatch: false, inlined_from: Vec::new(), bytes }
}

/// Records a class with the bytes that are loading, under the name of a file that has others.
fn as_loaded(class: &LoadingClass, file: String) -> StoredClass {
    let bytes = restore(class.bytes).unwrap_or_else(|| class.bytes.into());
    StoredClass { name: class.name.dotted(), origin: file, mismatch: true, inlined_from: Vec::new(), bytes }
}
