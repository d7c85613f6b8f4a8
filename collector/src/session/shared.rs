//! Records that one JVM of a session works out for all.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use ducat_data::{ClassChanges, ClassId, Record};

use super::{SHARED, Session};
use crate::data_file;
use crate::frames::{self, Contents};

/// One JVM's view of the changes of state scope among the records.
pub struct SharedChanges {
    path: PathBuf,
    /// How much of the file has been read.
    read: u64,
    /// The records stay encoded, since few classes of a large module load.
    encoded: HashMap<ClassId, Box<[u8]>>,
}

impl Session {
    /// Shows `work` the records so far, and adds those that it returns. Other JVMs wait meanwhile.
    ///
    /// If the file cannot be read or written, each JVM does the work for itself.
    pub fn share(&self, work: impl FnOnce(&[Record]) -> Vec<Record>) {
        let Ok(mut file) = open(&self.folder().join(SHARED)) else {
            work(&[]);
            return;
        };
        let _ = file.lock();
        let mut known = Vec::new();
        let _ = file.read_to_end(&mut known);
        let new_records = work(&Contents::decode(&known).unwrap_or_default().records);
        let _ = append(&mut file, &new_records);
    }

    pub fn shared_changes(&self) -> SharedChanges {
        SharedChanges { path: self.folder().join(SHARED), read: 0, encoded: HashMap::new() }
    }

    pub(super) fn shared_records(&self) -> Vec<Record> {
        data_file::read(&self.folder().join(SHARED)).unwrap_or_default().records
    }
}

impl SharedChanges {
    /// Makes other JVMs wait until the result is dropped. `None` if the file cannot be written.
    pub fn lock(&self) -> Option<File> {
        let file = open(&self.path).ok()?;
        let _ = file.lock();
        Some(file)
    }

    /// Reads what has been published since the last call. It needs the lock.
    pub fn catch_up(&mut self) {
        let Ok(mut file) = File::open(&self.path) else { return };
        let mut unseen = Vec::new();
        let _ = file.seek(SeekFrom::Start(self.read)).and_then(|_| file.read_to_end(&mut unseen));
        self.read += unseen.len() as u64;
        let payloads = frames::payloads(&unseen).flatten();
        self.learn(payloads.filter_map(|payload| postcard::from_bytes(payload).ok()));
    }

    /// Adds records for all JVMs. It needs the lock, in this process or in one that waits for it.
    pub fn publish(&self, records: &[Record]) -> io::Result<()> {
        append(&mut open(&self.path)?, records)
    }

    /// Adds records for this JVM. A class keeps its first changes.
    pub fn learn(&mut self, records: impl IntoIterator<Item = Record>) {
        for record in records {
            if let Record::Changes { class, changes } = record
                && let Ok(encoded) = postcard::to_stdvec(&changes)
            {
                self.encoded.entry(class).or_insert_with(|| encoded.as_slice().into());
            }
        }
    }

    pub fn has(&self, class: ClassId) -> bool {
        self.encoded.contains_key(&class)
    }

    pub fn get(&self, class: ClassId) -> Option<ClassChanges> {
        postcard::from_bytes(self.encoded.get(&class)?).ok()
    }
}

fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).open(path)
}

fn append(file: &mut File, records: &[Record]) -> io::Result<()> {
    let mut added = if file.metadata()?.len() == 0 { frames::header() } else { Vec::new() };
    frames::append(&mut added, records)?;
    file.write_all(&added)
}
