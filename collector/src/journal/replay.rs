//! Turns one JVM's journal and ring into evidence, which speaks of facts and no longer of probe sites.

use std::collections::HashMap;

use ducat_data::{ClassId, ExecutionData, MethodEvidence, ReadTable, Record, SiteTable};
use indexmap::IndexMap;

use super::Journal;
use super::ring::Ring;
use super::timeline::Timeline;
use crate::session::PooledClasses;
use crate::{Result, data_file};

/// What a JVM's files say of it, besides what it covered.
pub(crate) struct JvmState {
    pub is_running: bool,
    /// Whether it got to the end of an orderly exit.
    pub has_exited: bool,
    /// Whether it has loaded a class with probes.
    pub has_classes: bool,
    pub has_ring: bool,
    pub has_lost_data: bool,
    pub is_damaged: bool,
}

/// Adds what a JVM has recorded so far.
pub(crate) fn replay(
    journal: &Journal,
    pool: &mut PooledClasses,
    data: &mut ExecutionData,
) -> Result<JvmState> {
    let is_running = journal.is_in_use();
    // The ring first: what a live JVM drains from it meanwhile is then in the journal.
    let ring = std::fs::read(journal.ring()).ok().and_then(Ring::recover);
    let contents = data_file::read(&journal.path)?;
    let mut jvm = JvmState {
        is_running,
        has_exited: contents.is_finished(),
        has_classes: contents
            .records
            .iter()
            .any(|record| matches!(record, Record::Sites { .. } | Record::PooledSites { .. })),
        has_ring: ring.is_some(),
        has_lost_data: ring.as_ref().is_some_and(Ring::has_lost_data),
        is_damaged: contents.is_damaged,
    };

    let mut replay = Replay::default();
    if let Some(ring) = ring {
        replay.add_hits(ring.hits());
    }
    for record in contents.records {
        match record {
            Record::Hits(hits) => replay.add_hits(hits),
            Record::Sites { class, first_site, table } => replay.add_table(class, first_site, table),
            Record::PooledSites { class, first_site, key } => match pool.load(key, data) {
                Some(table) => replay.add_table(class, first_site, table),
                None => jvm.is_damaged = true,
            },
            Record::Boundary { hits, boundary } => replay.timeline.advance(&hits, boundary),
            Record::Reads(reads) => replay.reads.append(reads),
            other => data.add(other),
        }
    }
    replay.finish(data);
    Ok(jvm)
}

/// The records that have meaning only within their journal.
#[derive(Default)]
struct Replay {
    /// For each probe site, the OR of all that it reported.
    reported: HashMap<u32, u32>,
    /// By class and first probe site. A class that two loaders have defined has two.
    tables: IndexMap<(ClassId, u32), SiteTable>,
    timeline: Timeline,
    reads: ReadTable,
}

impl Replay {
    fn add_hits(&mut self, hits: Vec<(u32, u32)>) {
        for (site, bits) in hits {
            *self.reported.entry(site).or_default() |= bits;
        }
    }

    fn add_table(&mut self, class: ClassId, first_site: u32, table: SiteTable) {
        match self.tables.get_mut(&(class, first_site)) {
            // Class scope adds claims to a table as its reads meet writers.
            Some(known) => known.methods.extend(table.methods),
            None => {
                self.tables.insert((class, first_site), table);
            }
        }
    }

    fn finish(self, data: &mut ExecutionData) {
        data.add(Record::Reads(self.reads));
        if !self.timeline.is_empty() {
            data.add(Record::Tests(self.timeline.finish(&self.tables)));
        }
        for ((class, first_site), table) in self.tables {
            let bits_at =
                |site: u16| self.reported.get(&first_site.wrapping_add(site.into())).copied().unwrap_or(0);
            data.add(Record::Evidence { class, methods: evidence(table, bits_at) });
        }
    }
}

fn evidence(table: SiteTable, bits_at: impl Fn(u16) -> u32) -> Vec<MethodEvidence> {
    let methods = table.methods.into_iter().map(|sites| MethodEvidence {
        method: sites.method,
        depth: sites.depth,
        facts: sites.claims.iter().map(|claim| (claim.fact, claim.holds(bits_at(claim.site)))).collect(),
    });
    methods.collect()
}
