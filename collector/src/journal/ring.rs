//! A ring of events in a memory-mapped file, which outlives a JVM that is killed.
//!
//! The file is little-endian 32-bit words: a header, then the ring. An event is a word with its tag and
//! its length, then that many words. The head moves only after an event is whole, and the tail only
//! after the journal has it. So a kill at any moment loses no event, and at worst leaves one in both files.
//!
//! ```text
//! header:  "dur1"  head  tail  lost
//! hit:     tag << 16 | length    probe site    bits
//! ```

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

const FILE_BYTES: usize = (HEADER_WORDS + RING_WORDS as usize) * 4;

const HIT_TAG: u32 = 1;
const HIT_WORDS: u32 = 3;

/// `M` is the mapped file for the JVM that writes, and a copy of it for a reader. Its user does the locking.
pub(crate) struct Ring<M> {
    memory: M,
}

impl<M: AsRef<[u8]>> Ring<M> {
    /// Reads a ring from a copy of its file. `None` if that is cut short or is no ring.
    pub fn recover(memory: M) -> Option<Self> {
        let ring = Self { memory };
        let is_whole = ring.memory.as_ref().len() == FILE_BYTES;
        if is_whole && ring.word(0) == MAGIC && ring.used() <= RING_WORDS { Some(ring) } else { None }
    }

    fn word(&self, index: usize) -> u32 {
        let (words, _) = self.memory.as_ref().as_chunks();
        u32::from_le_bytes(words[index])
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

    /// The position after the last event.
    pub fn head(&self) -> u32 {
        self.word(HEAD)
    }

    /// The probe sites and bits that are waiting. Events with other tags are skipped.
    pub fn hits(&self) -> Vec<(u32, u32)> {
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
        hits
    }
}

impl Ring<MmapMut> {
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut file = File::options().read(true).write(true).create_new(true).open(path)?;
        // Real zeros, not a hole: on a full disk, a store to a page with no block would kill the JVM.
        let mut bytes = vec![0; FILE_BYTES];
        bytes[..4].copy_from_slice(&MAGIC.to_le_bytes());
        file.write_all(&bytes)?;
        #[allow(unsafe_code)]
        // SAFETY: this process has just created the file, and ducat never writes to or cuts another's ring.
        let memory = unsafe { MmapMut::map_mut(&file)? };
        Ok(Self { memory })
    }

    fn set_word(&mut self, index: usize, value: u32) {
        let (words, _) = self.memory.as_chunks_mut();
        words[index] = value.to_le_bytes();
    }

    /// Adds an event. The ring must not be full.
    pub fn push_hit(&mut self, site: u32, bits: u32) {
        let head = self.word(HEAD);
        for (offset, word) in (0..).zip([HIT_TAG << 16 | (HIT_WORDS - 1), site, bits]) {
            self.set_word(slot(head.wrapping_add(offset)), word);
        }
        // A reader that sees the new head must see the whole event.
        fence(Ordering::Release);
        self.set_word(HEAD, head.wrapping_add(HIT_WORDS));
    }

    /// Frees the room of the events before an earlier [head](Self::head).
    pub fn release_until(&mut self, position: u32) {
        self.set_word(TAIL, position);
    }

    pub fn mark_data_lost(&mut self) {
        self.set_word(LOST, 1);
    }
}

/// The index in the file of the word at a position.
fn slot(position: u32) -> usize {
    HEADER_WORDS + (position % RING_WORDS) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    fn new_ring() -> (Ring<MmapMut>, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        (Ring::create(&folder.path().join("ring")).unwrap(), folder)
    }

    #[test]
    fn its_file_has_the_events_that_were_not_released() {
        let (mut ring, folder) = new_ring();
        ring.push_hit(1, 1);
        ring.release_until(ring.head());
        ring.push_hit(7, 0b101);
        let bytes = std::fs::read(folder.path().join("ring")).unwrap();
        assert_eq!(bytes[..16], *b"dur1\x06\0\0\0\x03\0\0\0\0\0\0\0");
        assert_eq!(bytes[28..40], [2, 0, 1, 0, 7, 0, 0, 0, 5, 0, 0, 0]);
        assert_eq!(Ring::recover(bytes).unwrap().hits(), [(7, 0b101)]);
    }

    #[test]
    fn a_full_ring_keeps_every_event_where_its_counts_wrap_around() {
        let (mut ring, _folder) = new_ring();
        ring.set_word(HEAD, u32::MAX - 4);
        ring.set_word(TAIL, u32::MAX - 4);
        let mut pushed = Vec::new();
        while !ring.is_full() {
            let site = pushed.len() as u32;
            ring.push_hit(site, !site);
            pushed.push((site, !site));
        }
        assert_eq!(pushed.len(), 32_768 / 3);
        assert_eq!(ring.hits(), pushed);
    }

    #[test]
    fn a_damaged_file_is_no_ring() {
        let (ring, _folder) = new_ring();
        let intact = ring.memory.to_vec();
        let with_byte = |position: usize| {
            let mut bytes = intact.clone();
            bytes[position] = 0x40;
            bytes
        };
        let other_magic = with_byte(0);
        let far_head = with_byte(7);
        for bytes in [intact[..FILE_BYTES - 4].to_vec(), other_magic, far_head] {
            assert!(Ring::recover(bytes).is_none());
        }
        assert!(Ring::recover(intact).is_some());
    }
}
