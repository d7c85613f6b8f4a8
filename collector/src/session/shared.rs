//! Records that one JVM of a session works out for all.

use std::fs::File;
use std::io::{Read, Write};

use ducat_data::Record;

use super::{SHARED, Session};
use crate::data_file;
use crate::frames::{self, Contents};

impl Session {
    /// Shows `work` the records so far, and adds those that it returns. Other JVMs wait meanwhile.
    ///
    /// If the file cannot be read or written, each JVM does the work for itself.
    pub fn share(&self, work: impl FnOnce(&[Record]) -> Vec<Record>) {
        let opened = File::options().read(true).append(true).create(true).open(self.folder().join(SHARED));
        let Ok(mut file) = opened else {
            work(&[]);
            return;
        };
        let _ = file.lock();
        let mut known = Vec::new();
        let _ = file.read_to_end(&mut known);
        let new_records = work(&Contents::decode(&known).unwrap_or_default().records);
        let mut added = if known.is_empty() { frames::header() } else { Vec::new() };
        if frames::append(&mut added, new_records).is_ok() {
            let _ = file.write_all(&added);
        }
    }

    pub(super) fn shared_records(&self) -> Vec<Record> {
        data_file::read(&self.folder().join(SHARED)).unwrap_or_default().records
    }
}
