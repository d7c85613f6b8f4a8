//! What each site has reported: in the whole run and, with `--per-test`, since the last test boundary.

use ducat_instrumenter::{SiteTable, WatchedRead};

use crate::jni::{Ints, Jni};
use crate::pages::Placement;

#[derive(Clone, Copy, Default)]
struct Site {
    seen: u32,
    complete: u32,
    since_boundary: u32,
}

#[derive(Default)]
pub struct Sites {
    sites: Vec<Site>,
    /// The `SEEN` array of each page, by its number. Only a run that tells tests apart has them.
    arrays: Vec<Option<Ints>>,
    /// The sites that have reported since the last boundary.
    touched: Vec<u32>,
}

impl Sites {
    pub fn add(&mut self, placement: Placement, table: &SiteTable, reads: &[WatchedRead]) {
        self.sites.resize(placement.first_site() as usize, Site::default());
        let mut masks = table.complete_masks();
        // A class that has yet to load may write the field.
        for read in reads.iter() {
            masks[read.site.into()..][..read.width.into()].fill(u32::MAX);
        }
        self.sites.extend(masks.into_iter().map(|complete| Site { complete, ..Site::default() }));
    }

    /// Has this page's sites report anew after each boundary.
    pub fn take_over(&mut self, page: u32, seen: Ints) {
        self.arrays.resize_with(page as usize, || None);
        self.arrays.push(Some(seen));
    }

    /// Calls `record` if the bits are new to the run. Returns those that the runtime should add to `SEEN`.
    pub fn report(
        &mut self,
        jni: Jni,
        number: u32,
        bits: u32,
        record: impl FnOnce() -> Option<()>,
    ) -> Option<u32> {
        let site = self.sites.get_mut(number as usize)?;
        if bits & !site.seen != 0 {
            record()?;
            site.seen |= bits;
        }
        let Some(Some(array)) = self.arrays.get(number as usize >> 16) else {
            return Some(if site.complete & !site.seen == 0 { u32::MAX } else { site.seen });
        };
        if site.since_boundary == 0 && bits != 0 {
            self.touched.push(number);
        }
        site.since_boundary |= bits;
        // Here, under the lock. A store by the runtime could come after a boundary had cleared the site.
        jni.set_ints(array, number as u16, &[site.since_boundary as i32]);
        Some(0)
    }

    /// The sites and bits since the last boundary.
    pub fn cross_boundary(&mut self, jni: Jni) -> Vec<(u32, u32)> {
        const STRETCH: usize = 256;
        self.touched.sort_unstable();
        for neighbours in
            self.touched.chunk_by(|&one, &other| one as usize / STRETCH == other as usize / STRETCH)
        {
            if let Some(Some(array)) = self.arrays.get(neighbours[0] as usize >> 16) {
                let length = neighbours[neighbours.len() - 1] - neighbours[0] + 1;
                jni.set_ints(array, neighbours[0] as u16, &[0; STRETCH][..length as usize]);
            }
        }
        let take = |number: u32| (number, std::mem::take(&mut self.sites[number as usize].since_boundary));
        self.touched.drain(..).map(take).collect()
    }
}
