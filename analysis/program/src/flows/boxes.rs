//! Links the writes of each variable that closures share to its reads, by following the box that holds it.

use std::collections::{BTreeMap, BTreeSet};

use ducat_method::values::{BoxAccess, SinkKind, SourceKind};
use rustc_hash::FxHashMap;

use super::program::{Program, SinkId, SourceId};
use super::search::{Search, Visitor};

#[derive(Default)]
pub(super) struct Links {
    /// The reads that each write can meet.
    pub reads: FxHashMap<SinkId, Vec<SourceId>>,
    /// For each read, all the writes of its variable.
    pub writes: FxHashMap<SourceId, Vec<SinkId>>,
}

/// For each box, the sinks that read or write it.
struct Handles<'h, 'o> {
    program: &'h Program<'o>,
    of_box: BTreeMap<SourceId, BTreeSet<SinkId>>,
}

impl Visitor for Handles<'_, '_> {
    /// Which box it is.
    type Knowledge = SourceId;

    fn arrive(&mut self, _: usize, _: SourceId, sink: SinkId, &new_box: &SourceId) -> Option<SourceId> {
        if matches!(self.program.sink(sink).kind, SinkKind::BoxHandle(_)) {
            self.of_box.entry(new_box).or_default().insert(sink);
        }
        Some(new_box)
    }
}

pub(super) fn link(program: &Program) -> Links {
    let new_boxes = program.methods().flat_map(|(method, ends)| {
        let sources = ends.sources.iter_enumerated().filter(|(_, source)| source.kind == SourceKind::NewBox);
        sources.map(move |(source, _)| SourceId { method, source })
    });
    let mut handles = Handles { program, of_box: BTreeMap::new() };
    Search::from_sources(program, new_boxes.map(|new_box| (new_box, new_box)), &mut handles);

    let mut links = Links::default();
    for handles in handles.of_box.values() {
        let accesses = handles.iter().filter_map(|&handle| match &program.sink(handle).kind {
            SinkKind::BoxHandle(access) => Some((handle.method, &**access)),
            _ => None,
        });
        let writes = accesses.clone().filter_map(|(method, access)| match *access {
            BoxAccess::Write(sink) => Some(SinkId { method, sink }),
            BoxAccess::Read { .. } => None,
        });
        let writes: Vec<_> = writes.collect();
        for (method, access) in accesses {
            let BoxAccess::Read { source, local } = access else { continue };
            let read = SourceId { method, source: *source };
            let can_meet = |write: &&SinkId| match local {
                Some(local) if write.method == method => local.own.contains(&write.sink),
                // The initialiser of an anonymous object runs as the object is made.
                Some(local) => local.may_be_closure || program.method(write.method).is_constructor,
                None => true,
            };
            for &write in writes.iter().filter(can_meet) {
                links.reads.entry(write).or_default().push(read);
            }
            links.writes.entry(read).or_default().extend(&writes);
        }
    }
    links
}
