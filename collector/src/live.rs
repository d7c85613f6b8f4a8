//! Follows the journal of a JVM that is running, to tell what its sites prove.

use std::fs::File;
use std::io::Read;

use ducat_data::{Claim, ClassId, Fact};
use rustc_hash::FxHashMap;

use crate::frames::decode_whole_records;
use crate::{Record, Session};

/// For a session with one JVM.
pub struct LiveSites {
    session: Session,
    journal: Option<File>,
    /// What has been read of a record that is still being written.
    pending: Vec<u8>,
    claims: FxHashMap<u32, Vec<(ClassId, u16, Claim)>>,
}

impl LiveSites {
    pub fn of(session: Session) -> Self {
        Self { session, journal: None, pending: Vec::new(), claims: FxHashMap::default() }
    }

    /// What these bits of a site prove, each with its class and the position of its method.
    pub fn facts(&mut self, site: u32, bits: u32) -> impl Iterator<Item = (ClassId, u16, Fact)> {
        self.catch_up();
        let claims = self.claims.get(&site).into_iter().flatten();
        claims.filter(move |it| it.2.holds(bits)).map(|&(class, method, claim)| (class, method, claim.fact))
    }

    /// A claim is in the journal before its site can report.
    fn catch_up(&mut self) -> Option<()> {
        if self.journal.is_none() {
            self.journal = File::open(&self.session.journals().last()?.path).ok();
        }
        self.journal.as_mut()?.read_to_end(&mut self.pending).ok()?;
        for record in decode_whole_records(&mut self.pending) {
            let Record::Sites { class, first_site, table } = record else { continue };
            for method in table.methods {
                for claim in method.claims {
                    let site = first_site.wrapping_add(claim.site.into());
                    self.claims.entry(site).or_default().push((class, method.method, claim));
                }
            }
        }
        Some(())
    }
}
