//! Lets a debugger or another agent swap the code of a class. A JVM refuses that unless the fields stay the same, so
//! the new version needs the shadows that the first one got, whatever has become of the project's files since.

use std::collections::HashMap;

use ducat_classfile::{ClassEditor, ClassFile, access};
use ducat_collector::Note;
use ducat_instrumenter::SHADOW_SUFFIX;

use super::{Loading, Measurer};
use crate::jni::Weak;

/// The first version of each measured class, by its internal name and then by its loader.
#[derive(Default)]
pub(super) struct FirstVersions(HashMap<String, Vec<(Weak, FirstVersion)>>);

#[derive(Clone)]
pub(super) struct FirstVersion {
    /// The project's file for it.
    origin: String,
    /// Empty unless the run has class scope.
    fields: Vec<Field>,
}

#[derive(Clone, PartialEq)]
struct Field {
    access: u16,
    name: Vec<u8>,
    descriptor: Vec<u8>,
}

impl FirstVersion {
    /// The new version, for when the project has no file for it, as during a rebuild.
    pub fn successor(&self, name: &str, loading: &Loading) -> ducat_collector::ClassFile {
        ducat_collector::ClassFile {
            name: name.replace('/', "."),
            origin: self.origin.clone(),
            mismatch: true,
            inlined_from: Vec::new(),
            bytes: loading.bytes.into(),
        }
    }
}

impl Field {
    fn is_shadow(&self) -> bool {
        self.access & access::SYNTHETIC != 0 && self.name.ends_with(SHADOW_SUFFIX.as_bytes())
    }
}

fn fields_of(class: &ClassFile) -> Vec<Field> {
    let fields = class.fields.iter();
    fields
        .map(|it| Field { access: it.access, name: it.name.into(), descriptor: it.descriptor.into() })
        .collect()
}

impl Measurer {
    /// `probed` is what the JVM is about to load.
    pub(super) fn remember(
        &self,
        name: &str,
        origin: String,
        loading: &Loading,
        probed: &[u8],
    ) -> Option<()> {
        let mut fields = Vec::new();
        if self.wants_class_scope {
            fields = fields_of(&ClassFile::parse(probed).ok()?);
        }
        let loader = loading.jni.weak(loading.loader)?;
        let mut versions = self.first_versions.lock().ok()?;
        versions.0.entry(name.into()).or_default().push((loader, FirstVersion { origin, fields }));
        Some(())
    }

    /// `None` unless the class is being redefined, and was measured.
    pub(super) fn first_version(&self, name: &str, loading: &Loading) -> Option<FirstVersion> {
        if !loading.is_redefinition {
            return None;
        }
        let versions = self.first_versions.lock().ok()?;
        // An earlier attempt to load it may have failed.
        let mut latest_first = versions.0.get(name)?.iter().rev();
        let (_, version) = latest_first.find(|(loader, _)| loading.jni.refers_to(loader, loading.loader))?;
        Some(version.clone())
    }

    /// The bytes to redefine a class with: `probed` if it has the right shadows, and else the class with nothing but those.
    pub(super) fn with_fields_of(
        &self,
        first: &FirstVersion,
        loading: &Loading,
        probed: Option<Vec<u8>>,
    ) -> Option<Vec<u8>> {
        let fields = fields_of(&ClassFile::parse(probed.as_deref().unwrap_or(loading.bytes)).ok()?);
        let (shadows, declared): (Vec<_>, Vec<_>) = fields.iter().partition(|it| it.is_shadow());
        let (wanted, declared_first): (Vec<_>, Vec<_>) = first.fields.iter().partition(|it| it.is_shadow());
        // Fields that the user has changed are for the JVM to judge, as they are without ducat.
        if shadows == wanted || declared != declared_first {
            return probed;
        }
        self.note("redefinition", || {
            Note::Incomplete(format!("{} was swapped for code that ducat could not measure.", first.origin))
        });
        let class = ClassFile::parse(loading.bytes).ok()?;
        let mut editor = ClassEditor::new(&class);
        for shadow in wanted {
            match &shadow.descriptor[..] {
                b"B" => editor.add_byte_field(shadow.access, &shadow.name, 0).ok()?,
                _ => editor.add_int_field(shadow.access, &shadow.name).ok()?,
            };
        }
        Some(editor.finish())
    }
}
