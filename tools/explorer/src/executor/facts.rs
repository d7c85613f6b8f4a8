//! Turns what the probes of one JVM report into facts, whose numbers outlast it.

use std::rc::Rc;

use ducat_collector::{ClassId, LiveSites, Session};
use ducat_method::Fact;
use rustc_hash::FxHashMap;

/// An index into [`Facts::list`].
pub type FactId = usize;

/// With its class and the position of its method.
pub type PlacedFact = (ClassId, u16, Fact);

#[derive(Default)]
pub struct Facts {
    pub list: Vec<PlacedFact>,
    ids: FxHashMap<PlacedFact, FactId>,
    sites: Option<LiveSites>,
    /// By a site and its bits.
    proved: FxHashMap<u64, Rc<[FactId]>>,
    /// How often a JVM has reported something that it had not before.
    pub news: usize,
}

impl Facts {
    pub fn follow(&mut self, session: Session) {
        self.sites = Some(LiveSites::of(session));
        self.proved.clear();
    }

    /// `hit` has a site in its high half, and bits in its low one.
    pub fn proved_by(&mut self, hit: u64) -> &[FactId] {
        self.proved.entry(hit).or_insert_with(|| {
            self.news += 1;
            let facts = self.sites.iter_mut().flat_map(|sites| sites.facts((hit >> 32) as u32, hit as u32));
            let number = |fact| {
                *self.ids.entry(fact).or_insert_with(|| {
                    self.list.push(fact);
                    self.list.len() - 1
                })
            };
            facts.map(number).collect()
        })
    }
}
