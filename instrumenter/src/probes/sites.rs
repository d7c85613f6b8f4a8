//! Numbers the probe sites of one method, and notes what each proves.

use ducat_data::{Claim, Fact};

use rustc_hash::FxHashMap;

use crate::{Error, Result};

/// How many bits a site can report. A probe that tells more cases apart has several sites in a row.
pub(crate) const BITS_IN_SITE: u16 = 32;

/// The deeper scopes take no sites beyond this many. The rest are kept for the method scope of later methods.
const MAX_SITES_WITH_DEEPER_SCOPES: u16 = 50_000;

/// A fact that holds if a probe passes a certain bit.
#[derive(Clone, Copy)]
pub(crate) struct BitClaim {
    /// Counted through all the sites of the probe.
    pub bit: u16,
    pub fact: Fact,
}

pub(crate) struct SiteAllocator {
    claims: Vec<Claim>,
    first: u16,
    next: u16,
}

impl SiteAllocator {
    pub fn starting_at(first: u16) -> Self {
        Self { claims: Vec::new(), first, next: first }
    }

    /// The first site that is still free.
    pub fn next(&self) -> u16 {
        self.next
    }

    /// Takes sites that claim nothing yet, and returns the first.
    pub fn reserve(&mut self, count: u16) -> Result<u16> {
        let first = self.next;
        self.next = first.checked_add(count).ok_or(Error::TooManySites)?;
        Ok(first)
    }

    /// Takes the sites of one probe, and returns the first. `certain` holds whenever the probe runs.
    pub fn claim(&mut self, certain: &[Fact], by_bit: impl IntoIterator<Item = BitClaim>) -> Result<u16> {
        let first = self.next;
        let mut last = first;
        self.claims.extend(certain.iter().map(|&fact| Claim { site: first, mask: 0, fact }));
        for BitClaim { bit, fact } in by_bit {
            let site = first.checked_add(bit / BITS_IN_SITE).ok_or(Error::TooManySites)?;
            let mask = 1 << (bit % BITS_IN_SITE);
            match self.claims.last_mut() {
                Some(previous) if previous.site == site && previous.fact == fact => previous.mask |= mask,
                _ => self.claims.push(Claim { site, mask, fact }),
            }
            last = last.max(site);
        }
        self.next = last.checked_add(1).ok_or(Error::TooManySites)?;
        Ok(first)
    }

    /// Makes each claim of a fact also claim those that follow from it.
    pub fn add_implied(&mut self, implied: &FxHashMap<Fact, Vec<Fact>>) {
        for index in 0..self.claims.len() {
            let known = self.claims[index];
            self.claims
                .extend(implied.get(&known.fact).into_iter().flatten().map(|&fact| Claim { fact, ..known }));
        }
    }

    /// Adds facts that tell a report which probes the method had. It does not matter whether they are observed.
    pub fn add_markers(&mut self, markers: &[Fact]) {
        self.claims.extend(markers.iter().map(|&fact| Claim { site: self.first, mask: 0, fact }));
    }

    pub fn ensure_room_for_later_methods(&self) -> Result<()> {
        if self.next > MAX_SITES_WITH_DEEPER_SCOPES { Err(Error::TooManySites) } else { Ok(()) }
    }

    pub fn into_claims(self) -> Vec<Claim> {
        self.claims
    }
}
