//! Turns one JVM's journal and ring into evidence.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use ducat_data::SiteTable;

use crate::frames::Contents;
use crate::journal::Journal;
use crate::ring::Ring;
use crate::timeline::Timeline;
use crate::{ExecutionData, MethodEvidence, ReadTable, Record, Result};

/// What a JVM's files say of it, besides what it covered.
pub(crate) struct Replayed {
    pub is_running: bool,
    /// Whether it got to the end of an orderly exit.
    pub has_exited: bool,
    /// Whether it has loaded a class with probes.
    pub has_classes: bool,
    pub has_ring: bool,
    pub has_lost_data: bool,
    pub is_damaged: bool,
}

pub(crate) fn replay(journal: &Journal, coverage: &mut ExecutionData) -> Result<Replayed> {
    let is_running = journal.is_in_use();
    // The ring first: what a live JVM drains from it meanwhile is then in the journal.
    let ring = std::fs::read(journal.ring()).ok().and_then(Ring::recover);
    let contents = Contents::read(&journal.path)?;
    let jvm = Replayed {
        is_running,
        has_exited: contents.is_finished(),
        has_classes: contents.records.iter().any(|record| matches!(record, Record::Sites { .. })),
        has_ring: ring.is_some(),
        has_lost_data: ring.as_ref().is_some_and(Ring::has_lost_data),
        is_damaged: contents.damaged,
    };

    let mut hits = ring.map_or_else(Vec::new, |ring| ring.hits().0);
    let mut tables = Vec::<(_, _, SiteTable)>::new();
    let mut timeline = Timeline::default();
    let mut positions = HashMap::<_, usize>::new();
    let mut reads = ReadTable::default();
    for record in contents.records {
        match record {
            Record::Hits(more) => hits.extend(more),
            // Class scope adds claims to a table as its reads meet writers.
            Record::Sites { class, first_site, table } => match positions.entry((class, first_site)) {
                Entry::Occupied(known) => tables[*known.get()].2.methods.extend(table.methods),
                Entry::Vacant(new) => {
                    new.insert(tables.len());
                    tables.push((class, first_site, table));
                }
            },
            Record::Boundary { hits, boundary } => timeline.advance(&hits, boundary),
            Record::Reads(more) => reads.append(more),
            other => coverage.add(other),
        }
    }
    coverage.add(Record::Reads(reads));
    if !timeline.is_empty() {
        coverage.add(Record::Tests(timeline.finish(&tables)));
    }
    let mut reported = HashMap::<u32, u32>::with_capacity(hits.len());
    for (site, bits) in hits {
        *reported.entry(site).or_default() |= bits;
    }
    for (class, first_site, table) in tables {
        let bits_at = |site: u16| reported.get(&first_site.wrapping_add(site.into())).copied().unwrap_or(0);
        coverage.add(Record::Evidence { class, methods: evidence(table, bits_at) });
    }
    Ok(jvm)
}

fn evidence(table: SiteTable, bits_at: impl Fn(u16) -> u32) -> Vec<MethodEvidence> {
    let methods = table.methods.into_iter().map(|sites| MethodEvidence {
        method: sites.method,
        depth: sites.depth,
        facts: sites.claims.iter().map(|claim| (claim.fact, claim.holds(bits_at(claim.site)))).collect(),
    });
    methods.collect()
}
