//! Finds the definitions that a coroutine carries over each point at which it may suspend.

use super::accesses::{Location, Read};
use super::model::Flow;
use super::reaching::{self, ExceptionEdges};
use crate::idioms::Suspension;
use crate::indices::LocationIndex;

/// `None` if there are too many definitions to follow.
pub(super) fn of(flow: &Flow) -> Option<Vec<Suspension>> {
    let mut suspensions = flow.idioms.suspensions().to_vec();
    let mut reads = Vec::new();
    for at in suspensions.iter().map(|suspension| suspension.resumes_at) {
        let reloads = flow.graph.block_at(at).labels.clone().filter(|&label| flow.idioms.is_reload(label));
        let slots: Vec<_> = reloads.filter_map(|label| flow.method.instructions()[label].slot()).collect();
        let is_carried = |&location: &LocationIndex| match flow.locations[location] {
            Location::Slot(slot) => slots.contains(&slot),
            _ => true,
        };
        reads.extend(flow.locations.indices().filter(is_carried).map(|location| Read { at, location }));
    }
    if !reads.is_empty() {
        for (read, definitions) in reads.iter().zip(reaching::solve(flow, &reads, ExceptionEdges::Possible)?)
        {
            let index = suspensions.partition_point(|suspension| suspension.resumes_at < read.at);
            suspensions[index].carried.push((read.location, definitions.into_vec()));
        }
    }
    Some(suspensions)
}
