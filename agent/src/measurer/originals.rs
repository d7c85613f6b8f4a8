//! Finds the class file that a loading class is recorded as.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use ducat_classfile::display;
use ducat_collector::{ClassFile, Note};
use ducat_instrumenter::{ClassId, Prepared};
use ducat_method::Class;
use ducat_method::aspects::inlined_aspects;
use ducat_method::inlining::SourceMap;
use ducat_method::members::CLOSURE;
use memchr::memmem::Finder;

use super::{Loading, Measurer};
use crate::class_scope::ClassScope;
use crate::ownership::{self, Owner};

const JACOCO_AGENT: &str = "org/jacoco/agent/rt/";
const JACOCO_WARNING: &str = "JaCoCo's agent ran beside ducat's. ducat's figures are right, but JaCoCo \
    will show the measured classes as not covered. Run the two separately.";

impl Measurer {
    /// The class to measure for one that is loading, if that is the project's.
    pub(super) fn original(&self, name: &str, loading: &Loading) -> Option<ClassFile> {
        if name.starts_with(JACOCO_AGENT) && !self.in_build_tool {
            self.note("jacoco", || Note::Warning(JACOCO_WARNING.into()));
        }
        let namesakes = Some(self.index.lock().ok()?.find(name)).filter(|found| !found.is_empty())?;
        let name = Some(name.replace('/', ".")).filter(|name| self.selection.has(name))?;
        let location = || loading.jni.code_location(loading.protection_domain?);
        match ownership::owner(&self.project, self.in_build_tool, loading.bytes, namesakes, location) {
            Owner::Project(file) | Owner::ProjectUnderJacoco(file) => Some(ClassFile {
                name,
                origin: file.origin,
                mismatch: false,
                inlined_from: Vec::new(),
                bytes: file.bytes,
            }),
            Owner::ProjectChanged(file) => Some(ClassFile {
                name,
                origin: file.origin,
                mismatch: true,
                inlined_from: Vec::new(),
                bytes: loading.bytes.into(),
            }),
            Owner::Stranger { .. } if self.in_build_tool => None,
            Owner::Stranger { location } => {
                self.note("elsewhere", || Note::LoadedElsewhere { class: name, location });
                None
            }
        }
    }

    /// A class that is not measured for its own sake, if Kotlin or AspectJ inlined the project's code into it.
    pub(super) fn inliner(&self, name: &str, bytes: &[u8]) -> Option<ClassFile> {
        static MARKS: LazyLock<[Finder; 2]> = LazyLock::new(|| ["\n*S Kotlin\n", "$advice"].map(Finder::new));
        (!self.in_build_tool && !name.starts_with("java/"))
            .then(|| MARKS.iter().find_map(|it| it.find(bytes)))??;
        let class = Class::parse(bytes).ok()?;
        let map = SourceMap::of(&class.file);
        let copied = map
            .iter()
            .flat_map(SourceMap::classes)
            .map(Cow::from)
            .chain(inlined_aspects(&class).map(display));
        let declaring: BTreeSet<_> =
            copied.filter(|class| class != name && self.selection.has(&class.replace('/', "."))).collect();
        let mut index = self.index.lock().ok()?;
        let files = declaring.iter().flat_map(|class| index.find(class));
        let inlined_from: Vec<_> = files.map(|file| ClassId::of(&file.bytes)).collect();
        (!inlined_from.is_empty()).then(|| {
            let (name, origin) = (name.replace('/', "."), format!("{name}.class"));
            ClassFile { name, origin, mismatch: false, inlined_from, bytes: bytes.into() }
        })
    }

    /// The probes of class and relation scope are not added ahead of time, so the class is rewritten anew.
    pub(super) fn original_to_rewrite(&self, name: &str, bytes: &[u8]) -> Option<ClassFile> {
        let needs_more = ClassScope::get().is_some() || self.receivers.is_some();
        let original = needs_more.then(|| Prepared::read(bytes).ok())??.original;
        let found =
            self.index.lock().ok()?.find(name).into_iter().find(|it| ClassId::of(&it.bytes) == original)?;
        let name = Some(name.replace('/', ".")).filter(|name| self.selection.has(name))?;
        Some(ClassFile {
            name,
            origin: found.origin,
            mismatch: false,
            inlined_from: Vec::new(),
            bytes: found.bytes,
        })
    }

    /// A load-time weaver's closure has no file. Class scope needs it to tell which method advice proceeds to.
    pub(super) fn closure(&self, name: &str, bytes: &[u8]) -> Option<ClassFile> {
        let (advised, number) = ClassScope::get().and_then(|_| name.split_once(CLOSURE))?;
        let beside = self.index.lock().ok()?.find(advised).into_iter().next()?.origin;
        let origin = format!("{}{CLOSURE}{number}.class", beside.strip_suffix(".class")?);
        let name = Some(name.replace('/', ".")).filter(|name| self.selection.has(name))?;
        Some(ClassFile { name, origin, mismatch: true, inlined_from: Vec::new(), bytes: bytes.into() })
    }
}
