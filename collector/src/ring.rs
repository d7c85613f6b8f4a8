//! A ring of events in a memory-mapped file, which outlives a JVM that is killed.
//!
//! The file is little-endian 32-bit words: a header, then the ring. An event is a word with its tag and
//! its length, then that many words. The head moves only after an event is whole, and the tail only
//! after the journal has it.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{Ordering, fence};

use memmap2::MmapMut;

const MAGIC: u32 = u32::from_le_bytes(*b"dur1");

/// The words of the header, after the magic. Head and tail count words, and wrap around at 2^32.
const HEAD: usize = 1;
const TAIL: usize = 2;
const LOST: usize = 3;
const HEADER_WORDS: usize = 4;

/// A power of two, so that positions stay right when the counts wrap.
const RING_WORDS: u32 = 1 << 15;

const HIT_TAG: u32 = 1;
const HIT_WORDS: u32 = 3;

pub(crate) struct Ring<M> {
    memory: M,
}

impl<M: AsRef<[u8]>> Ring<M> {
    /// Reads a ring from a copy of its file.
    pub fn recover(memory: M) -> Option<Self> {
        let ring = Self { memory };
        let is_whole = ring.memory.as_ref().len() == (HEADER_WORDS + RING_WORDS as usize) * 4;
        (is_whole && ring.word(0) == MAGIC && ring.used() <= RING_WORDS).then_some(ring)
    }

    fn word(&self, index: usize) -> u32 {
        u32::from_le_bytes(self.memory.as_ref().as_chunks().0[index])
    }

    fn used(&self) -> u32 {
        self.word(HEAD).wrapping_sub(self.word(TAIL))
    }

    pub fn is_half_full(&self) -> bool {
        self.used() >= RING_WORDS / 2
    }

    pub fn is_full(&self) -> bool {
        self.used() + HIT_WORDS > RING_WORDS
    }

    /// Whether the JVM could not write some of its data.
    pub fn has_lost_data(&self) -> bool {
        self.word(LOST) != 0
    }

    /// The sites and bits that are waiting, and the position after them.
    pub fn hits(&self) -> (Vec<(u32, u32)>, u32) {
        let event_word = |offset: u32| self.word(slot(self.word(TAIL).wrapping_add(offset)));
        let mut hits = Vec::new();
        let mut offset = 0;
        while offset < self.used() {
            let tag = event_word(offset) >> 16;
            let length = event_word(offset) & 0xFFFF;
            if tag == HIT_TAG {
                hits.push((event_word(offset + 1), event_word(offset + 2)));
            }
            offset += 1 + length;
        }
        (hits, self.word(HEAD))
    }
}

impl Ring<MmapMut> {
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut file = File::options().read(true).write(true).create_new(true).open(path)?;
        // Real zeros, not a hole: on a full disk, a store to a page with no block would kill the JVM.
        let mut bytes = vec![0; (HEADER_WORDS + RING_WORDS as usize) * 4];
        bytes[..4].copy_from_slice(&MAGIC.to_le_bytes());
        file.write_all(&bytes)?;
        #[allow(unsafe_code)]
        // SAFETY: this process has just created the file, and ducat never writes to or cuts another's ring.
        let memory = unsafe { MmapMut::map_mut(&file)? };
        Ok(Self { memory })
    }

    fn set_word(&mut self, index: usize, value: u32) {
        self.memory.as_chunks_mut().0[index] = value.to_le_bytes();
    }

    /// The ring must not be full.
    pub fn push_hit(&mut self, site: u32, bits: u32) {
        let head = self.word(HEAD);
        for (offset, word) in (0..).zip([HIT_TAG << 16 | (HIT_WORDS - 1), site, bits]) {
            self.set_word(slot(head.wrapping_add(offset)), word);
        }
        fence(Ordering::Release);
        self.set_word(HEAD, head.wrapping_add(HIT_WORDS));
    }

    pub fn release_until(&mut self, position: u32) {
        self.set_word(TAIL, position);
    }

    pub fn mark_data_lost(&mut self) {
        self.set_word(LOST, 1);
    }
}

fn slot(position: u32) -> usize {
    HEADER_WORDS + (position % RING_WORDS) as usize
}
