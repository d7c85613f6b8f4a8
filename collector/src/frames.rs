//! The layout of a data file: a header, then records that can each be found and checked alone.
//!
//! ```text
//! header:  "ducat\0"  version: u16
//! frame:   MARK  length: u32  CRC-32: u32  a record in postcard        (little-endian)
//! ```
//!
//! After a damaged frame, a reader searches for the next mark.

use std::borrow::Borrow;
use std::io;

use ducat_data::Record;
use memchr::memmem;

pub(crate) const MAGIC: &[u8; 6] = b"ducat\0";
const VERSION: u16 = 1;
const MARK: &[u8; 4] = b"\xd0\xca\x7e\x01";

/// Each failed checksum may have cost a pass over the rest of the file.
const MAX_FAILED_CHECKSUMS: usize = 256;

pub(crate) fn header() -> Vec<u8> {
    [MAGIC.as_slice(), &VERSION.to_le_bytes()].concat()
}

/// Adds a frame for each record to the bytes of a file.
pub(crate) fn append(
    out: &mut Vec<u8>,
    records: impl IntoIterator<Item = impl Borrow<Record>>,
) -> io::Result<()> {
    for record in records {
        let payload = postcard::to_stdvec(record.borrow()).map_err(io::Error::other)?;
        let length = u32::try_from(payload.len()).map_err(io::Error::other)?;
        out.extend_from_slice(MARK);
        out.extend_from_slice(&length.to_le_bytes());
        out.extend_from_slice(&crc32fast::hash(&payload).to_le_bytes());
        out.extend_from_slice(&payload);
    }
    Ok(())
}

/// What is intact of a file.
#[derive(Debug, Default)]
pub(crate) struct Contents {
    pub records: Vec<Record>,
    /// Whether some bytes were no record.
    pub is_damaged: bool,
}

/// A file has a format version that only a later release can read.
#[derive(Debug, PartialEq)]
pub(crate) struct LaterVersion(pub u16);

impl Contents {
    pub fn decode(bytes: &[u8]) -> Result<Self, LaterVersion> {
        Self::decode_while(bytes, |_| true)
    }

    /// Stops at the first record that is not wanted.
    pub fn decode_while(bytes: &[u8], is_wanted: impl Fn(&Record) -> bool) -> Result<Self, LaterVersion> {
        let mut contents = Self::default();
        let mut rest = bytes;
        match split_header(bytes) {
            Some((version, _)) if version > VERSION => return Err(LaterVersion(version)),
            Some((_, after)) => rest = after,
            None => contents.is_damaged = true,
        }
        for payload in payloads(rest) {
            let Some(payload) = payload else {
                contents.is_damaged = true;
                continue;
            };
            // An intact record that does not decode is of a kind that a later release added.
            let Ok(record) = postcard::from_bytes(payload) else { continue };
            if !is_wanted(&record) {
                break;
            }
            contents.records.push(record);
        }
        Ok(contents)
    }

    /// Whether its writer got to the end.
    pub fn is_finished(&self) -> bool {
        self.records.contains(&Record::End)
    }
}

/// The payload of each frame, or `None` for a stretch of bytes that are no frame.
pub(crate) fn payloads(mut rest: &[u8]) -> impl Iterator<Item = Option<&[u8]>> {
    let mut failures = 0;
    std::iter::from_fn(move || {
        if rest.is_empty() || failures == MAX_FAILED_CHECKSUMS {
            return None;
        }
        let Some((payload, after)) = split_frame(rest) else {
            failures += 1;
            rest = skip_to_next_mark(rest);
            return Some(None);
        };
        rest = after;
        Some(Some(payload))
    })
}

/// Takes the whole records from the start of a file that is growing, or from where the last call stopped.
pub(crate) fn decode_whole_records(bytes: &mut Vec<u8>) -> Vec<Record> {
    let mut rest = bytes.strip_prefix(&header()[..]).unwrap_or(bytes);
    let mut records = Vec::new();
    while let Some((payload, after)) = split_frame(rest) {
        records.extend(postcard::from_bytes::<Record>(payload).ok());
        rest = after;
    }
    bytes.drain(..bytes.len() - rest.len());
    records
}

/// The version of a file, and the bytes after its header.
fn split_header(bytes: &[u8]) -> Option<(u16, &[u8])> {
    let (version, rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    Some((u16::from_le_bytes(*version), rest))
}

/// The payload of the frame that the bytes start with, if that is whole and intact, and the bytes after it.
fn split_frame(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.strip_prefix(MARK)?.split_first_chunk()?;
    let (checksum, rest) = rest.split_first_chunk()?;
    let (payload, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    if payload.is_empty() || crc32fast::hash(payload) != u32::from_le_bytes(*checksum) {
        return None;
    }
    Some((payload, rest))
}

fn skip_to_next_mark(damaged: &[u8]) -> &[u8] {
    let onward = &damaged[1..];
    memmem::find(onward, MARK).map_or(&[], |start| &onward[start..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file_of(records: &[Record]) -> Vec<u8> {
        let mut bytes = header();
        append(&mut bytes, records).unwrap();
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
            assert!(contents.is_damaged && contents.records.len() >= 2, "byte {position}");
            assert!(contents.records.iter().all(|record| samples().contains(record)));
        }
    }

    #[test]
    fn a_cut_file_gives_the_records_before_the_cut() {
        let bytes = file_of(&samples());
        let contents = Contents::decode(&bytes[..bytes.len() - 1]).unwrap();
        assert!(contents.is_damaged);
        assert_eq!(contents.records, samples()[..2]);
    }

    #[test]
    fn a_later_format_is_refused() {
        assert_eq!(Contents::decode(b"ducat\0\x09\0").unwrap_err(), LaterVersion(9));
    }

    #[test]
    fn a_frame_has_its_mark_its_length_and_its_checksum() {
        // D202EF8D is the CRC-32 of one zero byte.
        assert_eq!(file_of(&[Record::End]), b"ducat\0\x01\0\xd0\xca\x7e\x01\x01\0\0\0\x8d\xef\x02\xd2\0");
    }

    #[test]
    fn a_kind_of_record_that_a_later_release_adds_is_skipped_and_is_no_damage() {
        let payload = [120, 1, 2];
        let mut bytes =
            [&header()[..], MARK, &[3, 0, 0, 0], &crc32fast::hash(&payload).to_le_bytes(), &payload].concat();
        append(&mut bytes, [Record::End]).unwrap();
        let contents = Contents::decode(&bytes).unwrap();
        assert_eq!((contents.records, contents.is_damaged), (vec![Record::End], false));
    }

    #[test]
    fn a_growing_file_gives_each_record_once() {
        let mut pending = Vec::new();
        let mut records = Vec::new();
        for byte in file_of(&samples()) {
            pending.push(byte);
            records.extend(decode_whole_records(&mut pending));
        }
        assert_eq!((records, pending), (samples(), Vec::new()));
    }
}
