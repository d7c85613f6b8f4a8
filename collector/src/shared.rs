//! Records that one JVM of a session works out for all.

use std::fs::File;
use std::io::{Read, Write};

use crate::frames::{self, Contents};
use crate::{Record, Session};

pub(crate) const SHARED: &str = "shared.bin";

impl Session {
    /// Shows `work` the records so far, and adds those that it returns. Other JVMs wait meanwhile.
    ///
    /// If the file cannot be read or written, each JVM does the work for itself.
    pub fn share(&self, work: impl FnOnce(&[Record]) -> Vec<Record>) {
        let mut file =
            File::options().read(true).append(true).create(true).open(self.folder().join(SHARED)).ok();
        let mut bytes = Vec::new();
        if let Some(file) = &mut file {
            let _ = (file.lock(), file.read_to_end(&mut bytes));
        }
        let news = work(&Contents::decode(&bytes).unwrap_or_default().records);
        let mut added = if bytes.is_empty() { frames::header() } else { Vec::new() };
        if let (Ok(()), Some(mut file)) =
            (news.iter().try_for_each(|it| frames::append(&mut added, it)), file)
        {
            let _ = file.write_all(&added);
        }
    }

    pub(crate) fn shared(&self) -> Vec<Record> {
        Contents::read(&self.folder().join(SHARED)).unwrap_or_default().records
    }
}
