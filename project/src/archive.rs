//! Reads jars within limits that keep a small file from unpacking into a huge one.

use std::cell::Cell;
use std::io::{Cursor, Read, Seek};

use zip::ZipArchive;
use zip::result::ZipError;

use crate::{Error, Result};

/// A jar in a war in an ear is nested three deep.
pub const MAX_NESTING: usize = 4;

/// What ducat unpacks from one archive, and those nested in it, together.
pub const MAX_UNPACKED_BYTES: u64 = 2 << 30;

pub struct Archive<'b, R> {
    pub zip: ZipArchive<R>,
    /// For messages, as in `app.war!/WEB-INF/lib/core.jar`.
    pub path: String,
    depth: usize,
    unpacked: &'b Cell<u64>,
}

pub fn is_archive(name: &str) -> bool {
    [".jar", ".war", ".ear"].iter().any(|ending| name.ends_with(ending))
}

impl<'b, R: Read + Seek> Archive<'b, R> {
    /// `unpacked` counts the bytes read, and starts at 0.
    pub fn open(reader: R, path: String, unpacked: &'b Cell<u64>) -> Result<Self> {
        let zip = ZipArchive::new(reader).map_err(|error| damaged(&path, error))?;
        Ok(Self { zip, path, depth: 1, unpacked })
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
            return Err(Error::PastLimit { path, problem: ducat_classfile::Error::ClassTooLarge.to_string() });
        }
        self.unpacked.set(self.unpacked.get().saturating_add(size));
        if self.unpacked.get() > MAX_UNPACKED_BYTES {
            let problem = format!("its archive unpacks to more than the limit of {} GiB", MAX_UNPACKED_BYTES >> 30);
            return Err(Error::PastLimit { path, problem });
        }
        let mut bytes = Vec::with_capacity(size.min(1 << 20) as usize);
        entry.take(size + 1).read_to_end(&mut bytes).map_err(|error| damaged(&path, error.into()))?;
        if bytes.len() as u64 != size {
            return Err(Error::BadArchive { path, problem: "it does not have its stated size".into() });
        }
        Ok(bytes)
    }

    pub fn nested(&mut self, name: &str) -> Result<Archive<'b, Cursor<Vec<u8>>>> {
        let path = self.path_of(name);
        if self.depth == MAX_NESTING {
            let problem = format!("archives are nested deeper than the limit of {MAX_NESTING}");
            return Err(Error::PastLimit { path, problem });
        }
        let inner = Archive::open(Cursor::new(self.read(name)?), path, self.unpacked)?;
        Ok(Archive { depth: self.depth + 1, ..inner })
    }
}

fn damaged(path: &str, error: ZipError) -> Error {
    Error::BadArchive { path: path.into(), problem: error.to_string() }
}
