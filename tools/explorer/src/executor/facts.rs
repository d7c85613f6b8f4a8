//! Turns what the probes of one JVM report into facts, whose ids outlast that JVM.

use std::rc::Rc;

use ducat_collector::{LiveSites, Session};
use ducat_data::{ClassId, Fact, Tag};
use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;

define_index_type! {
    pub struct FactId = u32;
}

/// A fact, and the method that it is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlacedFact {
    pub class: ClassId,
    /// The method's position in its class file.
    pub method: u16,
    pub fact: Fact,
}

/// Marks the site of a hit whose bits are the tag of an origin, as in `DucatHits.java`.
const FLOW: u32 = 1 << 31;

/// What a probe reports. Its meaning holds only in one JVM.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ProbeHit {
    pub probe_site: u32,
    pub bits: u32,
}

#[derive(Default)]
pub struct Facts {
    pub list: IndexVec<FactId, PlacedFact>,
    /// How often a JVM has reported a hit for the first time.
    pub first_hits: usize,
    ids: FxHashMap<PlacedFact, FactId>,
    /// The probe sites of the running JVM.
    probe_sites: Option<LiveSites>,
    proved: FxHashMap<ProbeHit, Rc<[FactId]>>,
}

impl Facts {
    /// The hits that follow come from the JVM that records into this session.
    pub fn follow(&mut self, session: Session) {
        self.probe_sites = Some(LiveSites::of(session));
        self.proved.clear();
    }

    pub fn proved_by(&mut self, hit: ProbeHit) -> &[FactId] {
        self.proved.entry(hit).or_insert_with(|| {
            self.first_hits += 1;
            let facts = match &mut self.probe_sites {
                Some(sites) if hit.probe_site & FLOW != 0 => {
                    Vec::from_iter(sites.flow(hit.probe_site & !FLOW, Tag::from_number(hit.bits as i32)))
                }
                Some(sites) => sites.facts(hit.probe_site, hit.bits).collect(),
                None => Vec::new(),
            };
            let id_of = |(class, method, fact)| {
                let fact = PlacedFact { class, method, fact };
                *self.ids.entry(fact).or_insert_with(|| self.list.push(fact))
            };
            facts.into_iter().map(id_of).collect()
        })
    }

    /// Whether a fact says which way a branch went.
    pub fn is_branch(&self, id: FactId) -> bool {
        matches!(self.list[id].fact, Fact::Left(_))
    }
}
