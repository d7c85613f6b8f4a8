//! What a class's probes mean.
//!
//! A probe reports the number of its *probe site*, and some bits. The class's [`SiteTable`] says which facts that
//! proves.

use serde::{Deserialize, Serialize};

use crate::{ClassId, Depth, Fact};

/// `fact` holds once `site` has reported a bit of `mask` or, if `mask` is 0, anything.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub site: u16,
    pub mask: u32,
    pub fact: Fact,
}

impl Claim {
    /// `reported` is the OR of all that the site has reported.
    pub fn holds(&self, reported: u32) -> bool {
        if self.mask == 0 { reported != 0 } else { reported & self.mask != 0 }
    }
}

/// What the probe sites of one method prove.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MethodSites {
    /// The method's position in the class file.
    pub method: u16,
    pub depth: Depth,
    pub claims: Vec<Claim>,
}

/// What the probe sites of one class prove. They are numbered from 0.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SiteTable {
    /// How many sites the class has.
    pub sites: u16,
    pub methods: Vec<MethodSites>,
}

impl SiteTable {
    /// For each site, the bits after which it has nothing new to report.
    pub fn complete_masks(&self) -> Vec<u32> {
        let mut masks = vec![0; self.sites.into()];
        for claim in self.methods.iter().flat_map(|method| &method.claims) {
            if let Some(mask) = masks.get_mut(usize::from(claim.site)) {
                *mask |= claim.mask;
            }
        }
        masks
    }
}

/// What a class that was rewritten ahead of time carries in an attribute.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct EmbeddedTable {
    pub original: ClassId,
    pub table: SiteTable,
}
