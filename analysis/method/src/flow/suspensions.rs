//! The points at which a coroutine may return to its caller, to be invoked again and go on.

use ducat_classfile::Label;

use super::reaching::{self, Paths, Read};
use super::{Edge, Flow, Location};

#[derive(Debug, Clone)]
pub struct Suspension {
    /// The slot of the object that keeps the coroutine's state.
    pub continuation: u16,
    /// An instruction before the call that may suspend, with no definition between the two.
    pub before: Label,
    /// Taken when the call did not suspend.
    pub straight_on: Edge,
    /// Where a later invocation goes on.
    pub resumes_at: Label,
    /// Each location whose value outlives the suspension, with the definitions that can be its latest.
    pub carried: Vec<(usize, Vec<usize>)>,
}

/// `None` if there are too many definitions to follow.
pub(super) fn of(flow: &Flow) -> Option<Vec<Suspension>> {
    let mut suspensions = flow.idioms.suspensions().to_vec();
    let mut reads = Vec::new();
    for at in suspensions.iter().map(|suspension| suspension.resumes_at) {
        let reloads = flow.graph.block_at(at).labels.clone().filter(|&label| flow.idioms.is_reload(label));
        let slots: Vec<_> = reloads.filter_map(|label| flow.method.instructions()[label].slot()).collect();
        let is_carried = |&location: &usize| match flow.locations[location] {
            Location::Slot(slot) => slots.contains(&slot),
            _ => true,
        };
        reads.extend((0..flow.locations.len()).filter(is_carried).map(|location| Read { at, location }));
    }
    if !reads.is_empty() {
        for (read, definitions) in reads.iter().zip(reaching::solve(flow, &reads, Paths::Possible)?) {
            let index = suspensions.partition_point(|suspension| suspension.resumes_at < read.at);
            suspensions[index].carried.push((read.location, definitions.into_vec()));
        }
    }
    Some(suspensions)
}
