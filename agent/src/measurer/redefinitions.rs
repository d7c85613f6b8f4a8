//! Lets a debugger or another agent swap the code of a class. A JVM refuses that unless the fields stay the same, so
//! the new version needs the shadows that the first one got, whatever has become of the project's files since.

use std::collections::HashMap;
use std::sync::Mutex;

use ducat_classfile::{ClassEditor, ClassFile, ClassNameBuf, access};
use ducat_data::{Note, Scope};
use ducat_instrumenter::SHADOW_SUFFIX;
use jni::JNIEnv;
use jni::objects::WeakRef;

use crate::jvm::jvmti::LoadingClass;
use crate::jvm::objects;
use crate::recording::{Journal, Recording};

/// Each measured class as it first loaded.
pub(super) struct FirstVersions {
    /// Only class scope adds fields, so only then are they worth remembering.
    needs_fields: bool,
    /// The latest last, since an earlier attempt to load the class may have failed.
    by_name: Mutex<HashMap<ClassNameBuf, Vec<FirstVersion>>>,
}

#[derive(Clone)]
pub(super) struct FirstVersion {
    loader: WeakRef,
    /// The project's file for it.
    pub file: String,
    fields: Fields,
}

#[derive(Clone, Default)]
struct Fields {
    declared: Vec<Field>,
    shadows: Vec<Field>,
}

#[derive(Clone, PartialEq)]
struct Field {
    access: u16,
    name: Vec<u8>,
    descriptor: Vec<u8>,
}

impl FirstVersions {
    pub fn new(recording: &Recording) -> Self {
        Self { needs_fields: recording.config.scopes.contains(Scope::Class), by_name: Mutex::default() }
    }

    /// `probed` is what the JVM is about to load.
    pub fn remember(&self, env: &mut JNIEnv, class: &LoadingClass, file: &str, probed: &[u8]) {
        let fields = if self.needs_fields { Fields::of(probed) } else { Some(Fields::default()) };
        if let Some(fields) = fields
            && let Ok(loader) = objects::weak(env, class.loader)
            && let Ok(mut by_name) = self.by_name.lock()
        {
            by_name.entry(class.name.to_owned()).or_default().push(FirstVersion {
                loader,
                file: file.into(),
                fields,
            });
        }
    }

    /// `None` unless the class is being redefined, and was measured.
    pub fn of_redefined(&self, env: &JNIEnv, class: &LoadingClass) -> Option<FirstVersion> {
        if !class.is_redefinition {
            return None;
        }
        let by_name = self.by_name.lock().ok()?;
        let mut versions = by_name.get(class.name)?.iter();
        versions.rfind(|version| objects::refers_to(env, &version.loader, class.loader)).cloned()
    }
}

impl FirstVersion {
    /// The bytes to redefine the class with: `probed` if that has the right shadows, and else the class with those
    /// shadows and no probes.
    pub fn keep_fields(
        &self,
        class: &LoadingClass,
        probed: Option<Vec<u8>>,
        journal: &Journal,
    ) -> Option<Vec<u8>> {
        let fields = Fields::of(probed.as_deref().unwrap_or(class.bytes))?;
        // Fields that the user has changed are for the JVM to judge, as they are without ducat.
        if fields.shadows == self.fields.shadows || fields.declared != self.fields.declared {
            return probed;
        }
        journal.note_once("redefinition", || {
            Note::Incomplete(format!("{} was swapped for code that ducat could not measure.", self.file))
        });
        let parsed = ClassFile::parse(class.bytes).ok()?;
        let mut editor = ClassEditor::new(&parsed);
        for shadow in &self.fields.shadows {
            match &shadow.descriptor[..] {
                b"B" => editor.add_byte_field(shadow.access, &shadow.name, 0).ok()?,
                _ => editor.add_int_field(shadow.access, &shadow.name).ok()?,
            };
        }
        Some(editor.finish())
    }
}

impl Fields {
    fn of(class: &[u8]) -> Option<Self> {
        let mut fields = Self::default();
        for member in &ClassFile::parse(class).ok()?.fields {
            let field = Field {
                access: member.access,
                name: member.name.into(),
                descriptor: member.descriptor.into(),
            };
            if member.is(access::SYNTHETIC) && member.name.ends_with(SHADOW_SUFFIX.as_bytes()) {
                fields.shadows.push(field);
            } else {
                fields.declared.push(field);
            }
        }
        Some(fields)
    }
}
