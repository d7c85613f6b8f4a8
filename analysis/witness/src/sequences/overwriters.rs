//! Finds the methods that a test must not call between the call that writes a field and the call that reads it.

use std::collections::BTreeSet;

use ducat_method::members::Base;
use ducat_program::units::{MemberId, Writer};
use rustc_hash::FxHashSet;

use super::supergraph::Supergraph;
use crate::cost::Cost;

/// The methods that tests usually call, and that may lead to a write of the field other than `writer`. The easiest to
/// call come first.
pub(super) fn overwriters(graph: &Supergraph, field: MemberId, writer: Writer) -> Vec<MemberId> {
    let is_static = graph.unit.program.field(field).is_static;
    let other_writes = graph.writes_of(field).iter().filter(|write| write.writer != Some(writer));
    let mut unvisited: Vec<_> =
        other_writes.map(|write| (write.access.at.method, write.access.base)).collect();
    let mut seen = FxHashSet::default();
    let mut by_cost = BTreeSet::new();
    while let Some((method, base)) = unvisited.pop() {
        // An initialiser cannot run again on an object or a class that already has the value.
        let initialises =
            if is_static { graph.name(method) == "<clinit>" } else { graph.constructs(method, base) };
        if initialises || !seen.insert((method, base == Base::This)) {
            continue;
        }
        if let Some(cost) = graph.entry_cost(method)
            && cost < Cost::HIDDEN_ENTRY
        {
            by_cost.insert((cost, method));
        }
        for &call in graph.callers(method) {
            unvisited.push((call.method, graph.base_in_caller(base, call)));
        }
    }
    by_cost.into_iter().map(|(_, method)| graph.id(method)).collect()
}
