//! The layout of a data file: a header, then records that can each be found and checked alone.
//!
//! ```text
//! header:  "ducat\0"  version: u16
//! record:  MARK  length: u32  CRC-32: u32  postcard payload        (little-endian)
//! ```

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use memchr::memmem;
use tempfile::NamedTempFile;

use crate::{Error, Record, Result};

pub(crate) const MAGIC: &[u8; 6] = b"ducat\0";
const VERSION: u16 = 1;
const MARK: &[u8; 4] = b"\xd0\xca\x7e\x01";

pub(crate) const DRAFT_PREFIX: &str = ".tmp-ducat-draft-";

/// Each failed checksum may have cost a pass over the rest of the file.
const MAX_FAILED_CHECKSUMS: usize = 256;

pub(crate) fn header() -> Vec<u8> {
    [MAGIC.as_slice(), &VERSION.to_le_bytes()].concat()
}

pub(crate) fn append(out: &mut Vec<u8>, record: &Record) -> io::Result<()> {
    let payload = postcard::to_stdvec(record).map_err(io::Error::other)?;
    out.extend_from_slice(MARK);
    out.extend_from_slice(&u32::try_from(payload.len()).map_err(io::Error::other)?.to_le_bytes());
    out.extend_from_slice(&crc32fast::hash(&payload).to_le_bytes());
    out.extend_from_slice(&payload);
    Ok(())
}

/// Replaces a file with one of these records and an end, or leaves it as it is.
pub(crate) fn write_file(path: &Path, records: impl IntoIterator<Item = Record>) -> Result<()> {
    StagedFile::write(path, records)?.publish([])
}

/// A whole file that is safely on disk, but not yet in its place.
pub struct StagedFile {
    file: NamedTempFile,
    path: PathBuf,
}

impl StagedFile {
    pub(crate) fn write(path: &Path, records: impl IntoIterator<Item = Record>) -> Result<Self> {
        let write = || {
            let mut bytes = header();
            records.into_iter().chain([Record::End]).try_for_each(|record| append(&mut bytes, &record))?;
            let mut file = tempfile::Builder::new()
                .prefix(DRAFT_PREFIX)
                .make_in(path.parent().unwrap_or(path), |it| std::fs::File::create_new(it))?;
            file.write_all(&bytes)?;
            file.as_file().sync_data()?;
            Ok(Self { file, path: path.into() })
        };
        write().map_err(Error::io("write", path))
    }

    /// The `extras` are not worth another wait for the disk.
    pub(crate) fn publish(self, extras: impl IntoIterator<Item = Record>) -> Result<()> {
        let Self { mut file, path } = self;
        let write = || {
            let mut bytes = Vec::new();
            extras.into_iter().try_for_each(|record| append(&mut bytes, &record))?;
            file.write_all(&bytes)?;
            file.persist(&path).map(drop).map_err(|error| error.error)
        };
        write().map_err(Error::io("write", &path))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Contents {
    pub records: Vec<Record>,
    /// Whether some bytes were no record.
    pub damaged: bool,
}

impl Contents {
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_while(path, |_| true)
    }

    /// Stops at the first record that is not wanted.
    pub fn read_while(path: &Path, is_wanted: impl Fn(&Record) -> bool) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(Error::io("read", path))?;
        Self::decode_while(&bytes, is_wanted).map_err(|version| Error::Newer { path: path.into(), version })
    }

    /// Fails, with its version, only on a file of a later format.
    pub fn decode(bytes: &[u8]) -> std::result::Result<Self, u16> {
        Self::decode_while(bytes, |_| true)
    }

    fn decode_while(bytes: &[u8], is_wanted: impl Fn(&Record) -> bool) -> std::result::Result<Self, u16> {
        let mut contents = Self::default();
        let mut rest = match bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk) {
            Some((&version, _)) if u16::from_le_bytes(version) > VERSION => {
                return Err(u16::from_le_bytes(version));
            }
            Some((_, rest)) => rest,
            None => {
                contents.damaged = true;
                bytes
            }
        };
        let mut failures = 0;
        while !rest.is_empty() && failures < MAX_FAILED_CHECKSUMS {
            if let Some((payload, after)) = split_record(rest) {
                // An intact record that does not decode is of a kind that a later release added.
                if let Ok(record) = postcard::from_bytes(payload) {
                    if !is_wanted(&record) {
                        break;
                    }
                    contents.records.push(record);
                }
                rest = after;
            } else {
                contents.damaged = true;
                failures += 1;
                rest = memmem::find(&rest[1..], MARK).map_or(&[], |skipped| &rest[1 + skipped..]);
            }
        }
        Ok(contents)
    }

    pub fn is_finished(&self) -> bool {
        self.records.contains(&Record::End)
    }
}

/// Takes the whole records from the start of a file that is growing, or from where the last call stopped.
pub(crate) fn decode_whole_records(bytes: &mut Vec<u8>) -> Vec<Record> {
    let mut rest = bytes.strip_prefix(&header()[..]).unwrap_or(bytes);
    let mut records = Vec::new();
    while let Some((payload, after)) = split_record(rest) {
        records.extend(postcard::from_bytes::<Record>(payload).ok());
        rest = after;
    }
    bytes.drain(..bytes.len() - rest.len());
    records
}

fn split_record(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.strip_prefix(MARK)?.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let (payload, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    (!payload.is_empty() && crc32fast::hash(payload) == u32::from_le_bytes(*checksum))
        .then_some((payload, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file_of(records: &[Record]) -> Vec<u8> {
        let mut bytes = header();
        for record in records.iter() {
            append(&mut bytes, record).unwrap();
        }
        bytes
    }

    fn samples() -> Vec<Record> {
        (1..=3).map(|site| Record::Hits(vec![(site, 7); 10])).collect()
    }

    #[test]
    fn a_changed_byte_costs_at_most_its_own_record() {
        let intact = file_of(&samples());
        for position in (0..intact.len()).filter(|position| !(6..8).contains(position)) {
            let mut bytes = intact.clone();
            bytes[position] ^= 0x40;
            let contents = Contents::decode(&bytes).unwrap();
            assert!(contents.damaged && contents.records.len() >= 2, "byte {position}");
            assert!(contents.records.iter().all(|record| samples().contains(record)));
        }
    }

    #[test]
    fn a_cut_file_gives_the_records_before_the_cut() {
        let bytes = file_of(&samples());
        let contents = Contents::decode(&bytes[..bytes.len() - 1]).unwrap();
        assert!(contents.damaged);
        assert_eq!(contents.records, samples()[..2]);
    }

    #[test]
    fn a_later_format_is_refused() {
        assert_eq!(Contents::decode(b"ducat\0\x09\0").unwrap_err(), 9);
    }
}
