//! The sites of one method's rewrite, which are dropped if the result does not fit.

use ducat_method::Fact;

use crate::{Claim, Error, Result, Wiring};

pub(crate) struct Draft {
    pub claims: Vec<Claim>,
    /// How many the class has, with these.
    pub sites: u16,
    pub wiring: Wiring,
}

impl Draft {
    pub fn after(sites: u16) -> Self {
        Self { claims: Vec::new(), sites, wiring: Wiring::default() }
    }

    /// Takes sites that claim nothing yet, and returns the first.
    pub fn reserve(&mut self, count: u16) -> Result<u16> {
        let sites = self.sites.checked_add(count).ok_or(Error::TooManySites)?;
        Ok(std::mem::replace(&mut self.sites, sites))
    }

    /// Takes the sites for one call, and returns the first.
    pub fn claim(&mut self, certain: &[Fact], answers: impl IntoIterator<Item = (u16, Fact)>) -> Result<u16> {
        let first = self.sites;
        let mut last = first;
        self.claims.extend(certain.iter().map(|&fact| Claim { site: first, mask: 0, fact }));
        for (mark, fact) in answers {
            let site = first.checked_add(mark / 32).ok_or(Error::TooManySites)?;
            match self.claims.last_mut().filter(|claim| (claim.site, claim.fact) == (site, fact)) {
                Some(same) => same.mask |= 1 << (mark % 32),
                None => self.claims.push(Claim { site, mask: 1 << (mark % 32), fact }),
            }
            last = last.max(site);
        }
        self.sites = last.checked_add(1).ok_or(Error::TooManySites)?;
        Ok(first)
    }
}
