//! Keeps the classes of a large project as method scope has judged them, for the next command on the same run.
//!
//! Those rest only on the class files and the evidence. All that depends on sources or settings is done afterwards, so
//! no edit can make the cache stale. A file that is of other data or of another ducat fails its checksum, and is replaced.

use std::hash::Hash;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use ducat_data::{ClassId, ExecutionData};
use ducat_method::items::Definition;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use crate::{ClassReport, MethodReport};

const HEADER: &[u8] = b"ducat cache\0";

/// What the analysis of a class gives.
#[derive(Deserialize)]
pub(super) struct JudgedClass {
    pub source_in_package: Option<String>,
    pub methods: Vec<MethodReport>,
    pub definitions: Vec<Definition>,
}

pub(super) struct Cache<'c> {
    path: &'c Path,
    key: u64,
    /// Each is an encoded [`JudgedClass`].
    stored: FxHashMap<ClassId, &'c [u8]>,
    added: Mutex<Vec<(ClassId, Vec<u8>)>>,
}

impl<'c> Cache<'c> {
    /// `contents` are those of the file at `path`. `None` if that is not ducat's, and for a run that tells tests apart: its
    /// requirements share their sets of tests, and a file would repeat those.
    pub fn open(path: &'c Path, contents: &'c [u8], data: &ExecutionData, has_paths: bool) -> Option<Self> {
        if !data.tests.list.is_empty() {
            return None;
        }
        let contents = if contents.is_empty() { contents } else { contents.strip_prefix(HEADER)? };
        let key = key_of(data, has_paths)?;
        Some(Self {
            path,
            key,
            stored: entries_in(contents, key).unwrap_or_default(),
            added: Mutex::default(),
        })
    }

    pub fn get(&self, class: ClassId) -> Option<JudgedClass> {
        postcard::from_bytes(self.stored.get(&class)?).ok()
    }

    pub fn add(&self, class: &ClassReport, source_in_package: Option<&str>) {
        if let Ok(encoded) = postcard::to_stdvec(&(source_in_package, &class.methods, &class.definitions.raw))
        {
            self.added.lock().unwrap_or_else(PoisonError::into_inner).push((class.id, encoded));
        }
    }

    /// `None` if it cannot be written, which costs the next command only time.
    pub fn save(self) -> Option<()> {
        let added = self.added.into_inner().ok().filter(|added| !added.is_empty())?;
        let mut draft = BufWriter::new(tempfile::NamedTempFile::new_in(self.path.parent()?).ok()?);
        draft.write_all(HEADER).ok()?;
        let mut checksum = Xxh3::with_seed(self.key);
        for entry in
            self.stored.into_iter().chain(added.iter().map(|(class, encoded)| (*class, &encoded[..])))
        {
            let bytes = postcard::to_stdvec(&entry).ok()?;
            checksum.update(&bytes);
            draft.write_all(&bytes).ok()?;
        }
        draft.write_all(&checksum.digest().to_le_bytes()).ok()?;
        draft.into_inner().ok()?.persist(self.path).ok().map(drop)
    }
}

fn key_of(data: &ExecutionData, has_paths: bool) -> Option<u64> {
    let mut key = Xxh3::new();
    // Two builds of one version may judge differently.
    let program = fs::metadata(env::current_exe().ok()?).ok()?;
    (env!("CARGO_PKG_VERSION"), program.len(), program.modified().ok()?, has_paths, &data.never_null)
        .hash(&mut key);
    for (id, class) in &data.classes {
        let file = class.file.as_ref().map(|file| (&file.name, &file.inlined_from));
        key.update(&postcard::to_stdvec(&(id, file, &class.methods, &class.refusal)).ok()?);
    }
    Some(key.digest())
}

fn entries_in(contents: &[u8], key: u64) -> Option<FxHashMap<ClassId, &[u8]>> {
    let (mut rest, &checksum) = contents.split_last_chunk()?;
    if xxh3_64_with_seed(rest, key) != u64::from_le_bytes(checksum) {
        return None;
    }
    let mut entries = FxHashMap::default();
    while !rest.is_empty() {
        let (class, encoded);
        ((class, encoded), rest) = postcard::take_from_bytes(rest).ok()?;
        entries.insert(class, encoded);
    }
    Some(entries)
}
