//! Gives a class with probes its sites in this JVM, and moves its probes there.

use std::collections::HashMap;
use std::sync::Mutex;

use ducat_data::{ClassId, Note, StoredClass};
use ducat_instrumenter::{Instrumented, relocate};
use jni::JNIEnv;

use crate::recording::{ProbeSite, RAN_UNMEASURED, Recording};
use crate::scopes::Scopes;

/// The reason that a report gives for a class.
const NO_ROOM: &str = "the JVM had no stack or heap left for ducat's probes when it loaded this class";

pub(super) struct Placements {
    recording: &'static Recording,
    scopes: Scopes,
    /// The first site of each class that has been placed, by its id and a hash of its bytes with probes. The lock is
    /// held until the class's table is in the journal, so that no other loader's copy can run before that.
    first_sites: Mutex<HashMap<(ClassId, ClassId), ProbeSite>>,
}

impl Placements {
    pub fn new(recording: &'static Recording, scopes: Scopes) -> Self {
        Self { recording, scopes, first_sites: Mutex::default() }
    }

    /// Returns the class as it can run. The journal gets its table and, if there is one, its `original`.
    ///
    /// Equal classes of several loaders share their sites and their records, unless they have links to fields, which
    /// may lead to different classes.
    pub fn place(
        &self,
        env: &mut JNIEnv,
        class: ClassId,
        original: Option<&StoredClass>,
        instrumented: &Instrumented,
    ) -> Result<Vec<u8>, String> {
        let mut first_sites = self.first_sites.lock().map_err(|_| NO_ROOM)?;
        let key = (class, ClassId::of(&instrumented.bytes));
        let first_site = match first_sites.get(&key) {
            Some(&shared) if instrumented.fields.links.is_empty() => shared,
            _ => {
                let first_site = self.reserve(env, class, instrumented).ok_or(NO_ROOM)?;
                self.recording.journal.write_class(class, original, first_site, &instrumented.table);
                first_sites.insert(key, first_site);
                first_site
            }
        };
        drop(first_sites);
        move_probes(instrumented, first_site).map_err(|error| error.to_string())
    }

    /// Returns a class that is not measured as it can run. Its sites claim nothing, so the journal needs no record.
    pub fn place_unmeasured(
        &self,
        env: &mut JNIEnv,
        class: ClassId,
        instrumented: Instrumented,
    ) -> Option<Vec<u8>> {
        if instrumented.table.sites == 0 {
            return Some(instrumented.bytes);
        }
        let first_site = self.reserve(env, class, &instrumented)?;
        move_probes(&instrumented, first_site).ok()
    }

    fn reserve(&self, env: &mut JNIEnv, class: ClassId, instrumented: &Instrumented) -> Option<ProbeSite> {
        let Some(first_site) = self.recording.sites.reserve(env, &instrumented.complete_masks()) else {
            self.recording.journal.note_once(RAN_UNMEASURED, || Note::Incomplete(RAN_UNMEASURED.into()));
            return None;
        };
        for scope in self.scopes.recorders() {
            scope.add_sites(class, first_site, instrumented);
        }
        Some(first_site)
    }
}

fn move_probes(instrumented: &Instrumented, first_site: ProbeSite) -> ducat_instrumenter::Result<Vec<u8>> {
    relocate(&instrumented.bytes, first_site.page(), first_site.index_in_page())
}
