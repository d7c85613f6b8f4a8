//! The classes that a session's JVMs have loaded, with their tables of sites. Each is stored once, however many JVMs
//! load it, and a journal has only its key.
//!
//! The index lets a JVM learn what is there without reading it. After a header it has an entry for each class: the key,
//! and the length that the file of classes then had. An entry is written after its class, so it never names one that
//! a kill has cut short.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use ducat_data::{ClassId, ExecutionData, Record, SiteTable, StoredClass};

use super::{CLASS_INDEX, CLASSES, Session};
use crate::{data_file, frames};

const KEY_BYTES: usize = 16;
const ENTRY_BYTES: usize = KEY_BYTES + size_of::<u64>();

/// One JVM's way into the pool.
pub struct ClassPool {
    classes: File,
    /// Its lock guards both files.
    index: File,
    /// How much of the index has been read.
    read: u64,
    keys: HashSet<[u8; KEY_BYTES]>,
}

/// What the keys in journals stand for.
pub(crate) struct PooledClasses {
    path: PathBuf,
    /// The length of the file when it was last read.
    length: u64,
    by_key: HashMap<ClassId, (StoredClass, SiteTable)>,
}

impl Session {
    pub fn open_class_pool(&self) -> io::Result<ClassPool> {
        let open = |name| {
            File::options().read(true).write(true).create(true).truncate(false).open(self.folder().join(name))
        };
        Ok(ClassPool { classes: open(CLASSES)?, index: open(CLASS_INDEX)?, read: 0, keys: HashSet::new() })
    }
}

impl ClassPool {
    /// Stores a class unless some JVM has, and returns its key.
    pub fn add(&mut self, file: &StoredClass, table: &SiteTable) -> io::Result<ClassId> {
        let key = ClassId::of(&postcard::to_stdvec(&(file, table)).map_err(io::Error::other)?);
        if !self.keys.contains(&key.to_bytes()) {
            self.index.lock()?;
            let added = self.add_while_locked(key, file, table);
            self.index.unlock()?;
            added?;
        }
        Ok(key)
    }

    fn add_while_locked(&mut self, key: ClassId, file: &StoredClass, table: &SiteTable) -> io::Result<()> {
        let length = self.classes.seek(SeekFrom::End(0))?;
        self.catch_up(length)?;
        if self.keys.contains(&key.to_bytes()) {
            return Ok(());
        }
        let mut bytes = if length == 0 { frames::header() } else { Vec::new() };
        frames::append(&mut bytes, [Record::Pooled { key, file: file.clone(), table: table.clone() }])?;
        self.classes.write_all(&bytes)?;
        let end = length + bytes.len() as u64;
        self.index.write_all(&[&key.to_bytes()[..], &end.to_le_bytes()].concat())
    }

    /// Learns what has been added since the last call, and leaves the index ready for another entry. It cuts off the
    /// entries that are not whole, or that lie past the `length` of a file of classes that has lost its end.
    fn catch_up(&mut self, length: u64) -> io::Result<()> {
        if self.read == 0 {
            self.index.rewind()?;
            self.index.write_all(&frames::header())?;
            self.read = frames::header().len() as u64;
        }
        let mut entries = Vec::new();
        self.index.seek(SeekFrom::Start(self.read))?;
        self.index.read_to_end(&mut entries)?;
        let end_of_index = self.read + entries.len() as u64;
        for entry in entries.as_chunks::<ENTRY_BYTES>().0 {
            let (key, end) = entry.split_first_chunk().expect("an entry starts with a key");
            if u64::from_le_bytes(end.try_into().expect("the rest is a length")) > length {
                break;
            }
            self.keys.insert(*key);
            self.read += ENTRY_BYTES as u64;
        }
        if self.read < end_of_index {
            self.index.set_len(self.read)?;
            self.index.seek(SeekFrom::Start(self.read))?;
        }
        Ok(())
    }
}

impl PooledClasses {
    pub fn of(session: &Session) -> Self {
        Self { path: session.folder().join(CLASSES), length: 0, by_key: HashMap::new() }
    }

    /// Adds a class that a JVM has loaded to the data, and gives its table. `None` if the pool has lost it.
    pub fn load(&mut self, key: ClassId, data: &mut ExecutionData) -> Option<SiteTable> {
        if !self.by_key.contains_key(&key) {
            self.read_if_grown();
        }
        let (file, table) = self.by_key.get(&key)?;
        data.add(Record::Class(file.clone()));
        Some(table.clone())
    }

    /// JVMs may still be running.
    fn read_if_grown(&mut self) {
        let length = self.path.metadata().map_or(0, |file| file.len());
        if length == std::mem::replace(&mut self.length, length) {
            return;
        }
        for record in data_file::read(&self.path).unwrap_or_default().records {
            if let Record::Pooled { key, file, table } = record {
                self.by_key.insert(key, (file, table));
            }
        }
    }
}
