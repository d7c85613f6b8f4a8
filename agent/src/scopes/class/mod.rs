//! Class scope: keeps track of the shadows of fields, and of the code outside the project that must erase them.

mod jdk;
mod natives;
mod writers;

pub(super) use natives::declaring_class;

use std::sync::{Mutex, OnceLock};

use ducat_classfile::{ClassFile, ClassName, ClassNameBuf, Constant};
use ducat_data::{ClassId, Scope, SiteTable, StoredClass};
use ducat_instrumenter::{Instrumented, Options, ProjectClasses, Role, erase_clones, instrument_class};
use jni::JNIEnv;

use super::{ScopeRecorder, Started};
use crate::jvm::jvmti::LoadingClass;
use crate::jvm::{in_frame, objects};
use crate::recording::{ProbeSite, Recording};
use writers::Writers;

pub(super) use jdk::define_with_unsafe;

pub(super) const CANNOT_START: &str = "a JVM did not record class scope or context scope. Either its heap is too \
    small, so raise its -Xmx, or it does not let ducat hide its fields from reflection.";

static RECORDER: OnceLock<ClassRecorder> = OnceLock::new();

pub struct ClassRecorder {
    recording: &'static Recording,
    project: ProjectClasses<'static>,
    writers: Mutex<Writers>,
}

/// No class gets shadows unless the JDK hides them.
pub(super) fn start(env: &mut JNIEnv, recording: &'static Recording) -> Started {
    if !in_frame(env, jdk::hide_and_erase_shadows).unwrap_or(false) {
        return Err(CANNOT_START);
    }
    let project =
        ProjectClasses::new(|name| Some(recording.files.find_measured(&ClassNameBuf::parse(name))?.bytes));
    Ok(RECORDER.get_or_init(|| ClassRecorder { recording, project, writers: Mutex::default() }))
}

/// `None` unless this JVM records class scope.
pub fn recorder() -> Option<&'static ClassRecorder> {
    RECORDER.get()
}

impl ScopeRecorder for ClassRecorder {
    fn fill_in_options(
        &'static self,
        _: &mut JNIEnv,
        _: &LoadingClass,
        _: &StoredClass,
        options: &mut Options<'static>,
    ) {
        options.project = Some(&self.project);
    }

    fn add_sites(&self, class: ClassId, first_site: ProbeSite, instrumented: &Instrumented) {
        if let Ok(mut writers) = self.writers.lock() {
            writers.add_sites(class, first_site, &instrumented.fields);
        }
    }

    fn add_class(
        &self,
        env: &mut JNIEnv,
        class: &LoadingClass,
        id: ClassId,
        instrumented: &Instrumented,
        _: Role,
    ) {
        self.warn_of_methods_without_room(class.name, instrumented);
        let shadows = &instrumented.fields.shadows;
        if !shadows.is_empty()
            && let Ok(loader) = objects::weak(env, class.loader)
            && let Ok(mut writers) = self.writers.lock()
        {
            writers.add_class(class.name, loader, id, shadows);
        }
    }

    fn write_late_claims(&self, site: ProbeSite, bit: u32) {
        let found = self.writers.lock().ok().and_then(|writers| writers.claim_of(site, bit));
        if let Some((placed, claim)) = found {
            self.recording.journal.write_late_claim(
                placed.class,
                placed.first_site,
                placed.read.method,
                claim,
            );
        }
    }
}

impl ClassRecorder {
    /// Makes a class that is not measured erase the shadows of what it writes or clones. `None` if it can stay as it is.
    pub fn add_erasures(&'static self, class: &LoadingClass) -> Option<Instrumented> {
        let parsed = ClassFile::parse(class.bytes).ok()?;
        if !self.may_write_project_fields(&parsed) {
            return Some(Instrumented::new(
                erase_clones(&parsed)?,
                SiteTable { sites: 0, methods: Vec::new() },
            ));
        }
        let scopes = Scope::Class.into();
        let options =
            Options { scopes, role: Role::Unmeasured, project: Some(&self.project), ..Options::default() };
        let instrumented = instrument_class(class.bytes, &options).ok()?;
        if instrumented.bytes == class.bytes {
            return None;
        }
        self.warn_of_methods_without_room(class.name, &instrumented);
        Some(instrumented)
    }

    /// Only a class that names one in a package of the project can.
    fn may_write_project_fields(&self, class: &ClassFile) -> bool {
        let constants = class.pool.iter().filter(|(_, constant)| matches!(constant, Constant::Class(_)));
        let names = constants.filter_map(|(index, _)| class.pool.class_name(index).ok());
        let outside_jdk = names.filter(|name| !name.is_array() && !name.as_bytes().starts_with(b"java/"));
        self.recording.files.has_package_of_any(outside_jdk)
    }

    fn warn_of_methods_without_room(&self, class: &ClassName, instrumented: &Instrumented) {
        for method in &instrumented.fields.methods_without_room {
            self.recording.journal.warn(format!(
                "{class}.{method} has no room for probes, so class scope does not see it overwrite a field."
            ));
        }
    }
}
