//! Damages files, mostly in ways that get past the first checks.

use std::ops::Range;

use ducat_classfile::ClassFile;
use fastrand::Rng;

/// The size of a data file's header, and of a record's: a mark, a length and a checksum.
const FILE_HEADER: usize = 8;
const RECORD_HEADER: usize = 12;

fn scramble(bytes: &mut [u8], rng: &mut Rng) {
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..bytes.len());
        let from = rng.usize(..bytes.len());
        let length = rng.usize(1..9).min(bytes.len() - at.max(from));
        match rng.u8(..6) {
            0 => bytes[at] ^= 1 << rng.u8(..8),
            1 => bytes[at] = bytes[at].wrapping_add_signed(rng.i8(-4..5)),
            2 => bytes[at..at + length].fill(rng.choice([0, 0x7F, 0x80, 0xFF]).unwrap()),
            3 => bytes.copy_within(from..from + length, at),
            _ => bytes[at] = rng.u8(..),
        }
    }
}

fn anywhere(intact: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = intact.to_vec();
    // Most of a ring is empty, so its start gets its share.
    let end = if rng.bool() { bytes.len() } else { bytes.len().min(256) };
    scramble(&mut bytes[..end], rng);
    bytes.truncate(if rng.u8(..8) == 0 { rng.usize(..bytes.len()) } else { bytes.len() });
    bytes
}

pub fn class(intact: &[u8], rng: &mut Rng) -> Vec<u8> {
    let class = ClassFile::parse(intact).unwrap();
    let bodies: Vec<_> = class.methods.iter().filter_map(|method| method.attribute("Code")).collect();
    match rng.choice(bodies).filter(|_| rng.u8(..4) > 0) {
        Some(body) => {
            let mut bytes = intact.to_vec();
            scramble(&mut bytes[class.position_of(body)..][..body.len()], rng);
            bytes
        }
        None => anywhere(intact, rng),
    }
}

/// Gives the damaged record a checksum that fits, so that it is decoded.
pub fn data(intact: &[u8], rng: &mut Rng) -> Vec<u8> {
    let Some(payload) = rng.choice(payloads(intact)).filter(|_| rng.u8(..4) > 0) else {
        return anywhere(intact, rng);
    };
    let mut bytes = intact.to_vec();
    scramble(&mut bytes[payload.clone()], rng);
    let checksum = crc32fast::hash(&bytes[payload.clone()]);
    bytes[payload.start - 4..payload.start].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

fn payloads(file: &[u8]) -> Vec<Range<usize>> {
    let mut payloads = Vec::new();
    let mut start = FILE_HEADER + RECORD_HEADER;
    while file.starts_with(b"ducat") && start < file.len() {
        let length = u32::from_le_bytes(file[start - 8..start - 4].try_into().unwrap()) as usize;
        payloads.push(start..start + length);
        start += length + RECORD_HEADER;
    }
    payloads
}
