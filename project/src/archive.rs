//! Reads jars within limits that keep a small file from unpacking into a huge one.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use zip::ZipArchive;
use zip::result::ZipError;

use crate::{Error, Result};

/// A jar in a war in an ear is nested three deep.
pub const MAX_NESTING: usize = 4;

/// What ducat unpacks from one archive, and those nested in it, together.
const MAX_UNPACKED_BYTES: u64 = 2 << 30;

pub struct Archive<R> {
    pub zip: ZipArchive<R>,
    /// For messages, as in `app.war!/WEB-INF/lib/core.jar`.
    pub path: String,
    depth: usize,
    unpacked: Arc<AtomicU64>,
}

pub fn is_archive(name: &str) -> bool {
    [".jar", ".war", ".ear"].iter().any(|ending| name.ends_with(ending))
}

impl Archive<BufReader<File>> {
    pub fn open(file: &Path, path: String) -> Result<Self> {
        Self::new(BufReader::new(File::open(file).map_err(Error::io(file))?), path)
    }
}

impl<R: Read + Seek> Archive<R> {
    fn new(reader: R, path: String) -> Result<Self> {
        let zip = ZipArchive::new(reader).map_err(|error| damaged(&path, error))?;
        Ok(Self { zip, path, depth: 1, unpacked: Arc::default() })
    }

    pub fn names(&self) -> Vec<String> {
        self.zip.file_names().map(String::from).collect()
    }

    pub fn path_of(&self, entry: &str) -> String {
        format!("{}!/{entry}", self.path)
    }

    /// Unpacks an entry. A class file that states a size past its limit is refused unread.
    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let path = self.path_of(name);
        let entry = self.zip.by_name(name).map_err(|error| damaged(&path, error))?;
        let size = entry.size();
        if name.ends_with(".class") && size > ducat_classfile::MAX_CLASS_BYTES as u64 {
            return Err(Error::PastLimit {
                path,
                problem: ducat_classfile::Error::ClassTooLarge.to_string(),
            });
        }
        if size > MAX_UNPACKED_BYTES
            || self.unpacked.fetch_add(size, Ordering::Relaxed) + size > MAX_UNPACKED_BYTES
        {
            let problem =
                format!("its archive unpacks to more than the limit of {} GiB", MAX_UNPACKED_BYTES >> 30);
            return Err(Error::PastLimit { path, problem });
        }
        let mut bytes = Vec::with_capacity(size.min(1 << 20) as usize);
        entry.take(size + 1).read_to_end(&mut bytes).map_err(|error| damaged(&path, error.into()))?;
        if bytes.len() as u64 != size {
            return Err(Error::BadArchive { path, problem: "it does not have its stated size".into() });
        }
        Ok(bytes)
    }

    pub fn nested(&mut self, name: &str) -> Result<Archive<Cursor<Vec<u8>>>> {
        let path = self.path_of(name);
        if self.depth == MAX_NESTING {
            let problem = format!("archives are nested deeper than the limit of {MAX_NESTING}");
            return Err(Error::PastLimit { path, problem });
        }
        let inner = Archive::new(Cursor::new(self.read(name)?), path)?;
        Ok(Archive { depth: self.depth + 1, unpacked: Arc::clone(&self.unpacked), ..inner })
    }
}

fn damaged(path: &str, error: ZipError) -> Error {
    Error::BadArchive { path: path.into(), problem: error.to_string() }
}
