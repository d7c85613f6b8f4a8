//! Follows the journal of a JVM that is running, to tell what its probe sites prove.

use std::fs::File;
use std::io::Read;

use ducat_data::{Claim, ClassId, Fact, Record, Tag};
use rustc_hash::FxHashMap;

use crate::Session;
use crate::frames::decode_whole_records;

/// The probe sites of the one JVM of a session.
pub struct LiveSites {
    session: Session,
    journal: Option<File>,
    /// What has been read of a record that is still being written.
    pending: Vec<u8>,
    /// By probe site.
    claims: FxHashMap<u32, Vec<MethodClaim>>,
}

struct MethodClaim {
    class: ClassId,
    method: u16,
    claim: Claim,
}

impl LiveSites {
    pub fn of(session: Session) -> Self {
        Self { session, journal: None, pending: Vec::new(), claims: FxHashMap::default() }
    }

    /// What these bits of a probe site prove, each with its class and the position of its method.
    pub fn facts(&mut self, site: u32, bits: u32) -> impl Iterator<Item = (ClassId, u16, Fact)> {
        // A claim is in the journal before its site can report.
        self.catch_up();
        let claims = self.claims.get(&site).into_iter().flatten();
        let proved = claims.filter(move |known| known.claim.holds(bits));
        proved.map(|known| (known.class, known.method, known.claim.fact))
    }

    /// What it proves that a site of flow scope has met an origin. All claims of such a site are about one use.
    pub fn flow(&mut self, site: u32, origin: Tag) -> Option<(ClassId, u16, Fact)> {
        self.catch_up();
        let known = self.claims.get(&site)?.first()?;
        let Fact::Flowed { to, exit, .. } = known.claim.fact else { return None };
        Some((known.class, known.method, Fact::Flowed { to, exit, origin }))
    }

    fn catch_up(&mut self) {
        if self.journal.is_none()
            && let Some(newest) = self.session.journals().last()
        {
            self.journal = File::open(&newest.path).ok();
        }
        let Some(journal) = &mut self.journal else { return };
        // After an error, the next call reads on.
        let _ = journal.read_to_end(&mut self.pending);
        for record in decode_whole_records(&mut self.pending) {
            let Record::Sites { class, first_site, table } = record else { continue };
            for sites in table.methods {
                for claim in sites.claims {
                    let site = first_site.wrapping_add(claim.site.into());
                    self.claims.entry(site).or_default().push(MethodClaim {
                        class,
                        method: sites.method,
                        claim,
                    });
                }
            }
        }
    }
}
