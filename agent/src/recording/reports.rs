//! What each probe site has reported: in the whole run and, with `--per-test`, since the last test boundary.

use jni::JNIEnv;

use super::ProbeSite;
use crate::jvm::runtime::IntArray;

/// Sites that are cleared with one JNI call lie within this many.
const STRETCH: usize = 256;

#[derive(Clone, Copy, Default)]
struct SiteBits {
    seen: u32,
    /// Once these are seen, the site has nothing new to report.
    complete: u32,
    since_boundary: u32,
}

#[derive(Default)]
pub(super) struct Reports {
    /// By the number of the site.
    bits: Vec<SiteBits>,
    /// The `SEEN` array of each page, by its number. Only a run that tells tests apart has them.
    seen_arrays: Vec<Option<IntArray>>,
    hit_since_boundary: Vec<ProbeSite>,
}

impl Reports {
    /// `first` is beyond all sites so far.
    pub fn add_sites(&mut self, first: ProbeSite, complete_masks: &[u32]) {
        self.bits.resize(first.number() as usize, SiteBits::default());
        self.bits.extend(complete_masks.iter().map(|&complete| SiteBits { complete, ..SiteBits::default() }));
    }

    /// From now on the agent writes the page's array, and clears it at each test boundary.
    pub fn take_over_page(&mut self, page: u32, seen: IntArray) {
        self.seen_arrays.resize_with(page as usize, || None);
        self.seen_arrays.push(Some(seen));
    }

    /// Whether any of the bits is new to the run. `None` if there is no such site.
    pub fn is_new(&self, site: ProbeSite, bits: u32) -> Option<bool> {
        Some(bits & !self.bits.get(site.number() as usize)?.seen != 0)
    }

    /// Notes an event. Returns the bits that the runtime should add to `SEEN`.
    pub fn add(&mut self, env: &mut JNIEnv, site: ProbeSite, bits: u32) -> u32 {
        let known = &mut self.bits[site.number() as usize];
        known.seen |= bits;
        let Some(Some(seen_array)) = self.seen_arrays.get(site.page() as usize) else {
            let is_complete = known.complete & !known.seen == 0;
            return if is_complete { u32::MAX } else { known.seen };
        };
        if known.since_boundary == 0 && bits != 0 {
            self.hit_since_boundary.push(site);
        }
        known.since_boundary |= bits;
        // Here, under the lock. A store by the runtime could come after a boundary had cleared the site.
        seen_array.write(env, site.index_in_page().into(), &[known.since_boundary as i32]);
        0
    }

    /// The numbers of the sites that have reported since the last boundary, with their bits. They are cleared.
    pub fn take_hits_of_test(&mut self, env: &mut JNIEnv) -> Vec<(u32, u32)> {
        self.hit_since_boundary.sort_unstable();
        let stretch_of = |site: &ProbeSite| site.number() as usize / STRETCH;
        for neighbours in self.hit_since_boundary.chunk_by(|one, other| stretch_of(one) == stretch_of(other))
        {
            let first = neighbours[0];
            let length = neighbours[neighbours.len() - 1].number() - first.number() + 1;
            if let Some(Some(seen_array)) = self.seen_arrays.get(first.page() as usize) {
                seen_array.write(env, first.index_in_page().into(), &[0; STRETCH][..length as usize]);
            }
        }
        let numbers = self.hit_since_boundary.drain(..).map(ProbeSite::number);
        numbers
            .map(|number| (number, std::mem::take(&mut self.bits[number as usize].since_boundary)))
            .collect()
    }
}
