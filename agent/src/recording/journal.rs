//! This JVM's journal and ring. They are made on first need, so that a JVM with nothing to say leaves no file.
//!
//! No write here returns an error: the recorder notes a failure in the ring, where the session finds it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use ducat_collector::{ClassPool, Recorder, Session};
use ducat_data::{Claim, ClassId, Depth, MethodSites, Note, Record, SiteTable, StoredClass};

use super::ProbeSite;
use crate::jvm::warn;

pub struct Journal {
    session_folder: PathBuf,
    /// `None` inside if the files could not be made.
    recorder: OnceLock<Option<Arc<Recorder>>>,
    /// The explorer follows its one JVM by the journal alone.
    uses_pool: bool,
    /// `None` inside if it could not be opened.
    pool: OnceLock<Option<Mutex<ClassPool>>>,
    noted_topics: Mutex<BTreeSet<&'static str>>,
}

impl Journal {
    pub(super) fn new(session_folder: PathBuf, uses_pool: bool) -> Self {
        Self {
            session_folder,
            recorder: OnceLock::new(),
            uses_pool,
            pool: OnceLock::new(),
            noted_topics: Mutex::default(),
        }
    }

    fn recorder(&self) -> Option<&Arc<Recorder>> {
        let create = || match Recorder::create(&self.session_folder) {
            Ok(recorder) => Some(recorder),
            Err(error) => {
                warn(format_args!("cannot record into {}: {error}", self.session_folder.display()));
                None
            }
        };
        self.recorder.get_or_init(create).as_ref()
    }

    /// Whether this JVM has had anything to record.
    pub fn is_started(&self) -> bool {
        self.recorder.get().is_some()
    }

    pub fn write(&self, records: &[Record]) {
        if let Some(recorder) = self.recorder() {
            let _ = recorder.write(records);
        }
    }

    /// Stores a class and its table: in the session's pool if that can be done, and else here.
    pub fn write_class(
        &self,
        class: ClassId,
        file: Option<&StoredClass>,
        first_site: ProbeSite,
        table: &SiteTable,
    ) {
        let first_site = first_site.number();
        if let Some(key) = file.and_then(|file| self.pool()?.lock().ok()?.add(file, table).ok()) {
            return self.write(&[Record::PooledSites { class, first_site, key }]);
        }
        let mut records: Vec<_> = file.cloned().map(Record::Class).into_iter().collect();
        records.push(Record::Sites { class, first_site, table: table.clone() });
        self.write(&records);
    }

    fn pool(&self) -> Option<&Mutex<ClassPool>> {
        let open = || Session::at(self.session_folder.clone()).open_class_pool().ok().map(Mutex::new);
        if self.uses_pool { self.pool.get_or_init(open).as_ref() } else { None }
    }

    /// Adds a claim to a table that starts at `first_site`. `method` is a position in the class file.
    pub fn write_late_claim(&self, class: ClassId, first_site: ProbeSite, method: u16, claim: Claim) {
        let methods = vec![MethodSites { method, depth: Depth::Pairs, claims: vec![claim] }];
        let table = SiteTable { sites: 0, methods };
        self.write(&[Record::Sites { class, first_site: first_site.number(), table }]);
    }

    /// Puts an event into the ring. Returns whether there is one.
    pub(super) fn write_hit(&self, site: ProbeSite, bits: u32) -> bool {
        let Some(recorder) = self.recorder() else { return false };
        recorder.hit(site.number(), bits);
        true
    }

    pub fn warn(&self, warning: String) {
        self.write(&[Record::Note(Note::Warning(warning))]);
    }

    /// Writes a note, unless there has been one on the same topic.
    pub fn note_once(&self, topic: &'static str, note: impl FnOnce() -> Note) {
        if self.noted_topics.lock().is_ok_and(|mut topics| topics.insert(topic)) {
            self.write(&[Record::Note(note())]);
        }
    }

    /// Marks the journal as complete.
    pub fn finish(&self) {
        if let Some(Some(recorder)) = self.recorder.get() {
            let _ = recorder.finish();
        }
    }
}
