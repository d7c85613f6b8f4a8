//! Builds an annotated points-to escape graph for each SCC of the call graph, and pairs the stores and loads on it.
//!
//! The graph has an *inside* node for each object that the SCC or a callee creates. An *outside* node stands for an
//! object that it finds: a parameter, or what a field of another outside node held. Each store and load annotates the
//! nodes that it can access. The SCCs are handled callees first, each in four steps:
//!
//! 1. [`compose`] builds the [`graph`] from the SCC's statements and the [`summary`] of each callee.
//! 2. [`accesses`] puts the SCC's own stores and loads on the nodes, and those of the summaries.
//! 3. [`pairing`] finds on each node the loads that each store can reach, by the [`order`] of the statements. On an
//!    inside node the creation is known too, so that gives an association.
//! 4. [`summarise`] keeps the part of the graph that callers can reach, with all that is left for them to complete.
//!
//! ```text
//! 1  void reset(Cell cell) {     the summary has one outside node, for cell, and on its field n:
//! 2      print(cell.n);              exposed loads   2
//! 3      cell.n = 0;                 pairs           (3, 4), which lacks a creation
//! 4      print(cell.n);              last stores     5
//! 5      cell.n = 1; }               kills           yes: no earlier store gets past the call
//! ```
//!
//! A caller binds that node to its argument, and treats the call as one statement that loads, stores and kills.

mod accesses;
mod compose;
mod graph;
mod numbering;
mod order;
mod pairing;
mod prefixes;
mod scc_graph;
mod summarise;
mod summary;
mod tables;

pub(super) use graph::{EdgeKind, NodeId, NodeRole};
pub(super) use order::{Order, Position};
pub(super) use scc_graph::SccGraph;
pub(super) use tables::Tables;

pub(super) use accesses::{Access, accesses_of};
pub(super) use compose::compose;

use super::call_graph::SccId;
use super::inputs::Inputs;
use crate::budget::Limit;
use summary::{Summaries, Summary};

/// Analyses all SCCs before `end`. Their associations are added to `tables`.
pub(super) fn summarise_below(end: SccId, inputs: &Inputs, tables: &mut Tables) -> Result<Summaries, Limit> {
    let mut summaries = Summaries::with_capacity(end.index());
    for scc in inputs.calls.sccs.indices().take(end.index()) {
        let summary = if inputs.calls.is_oversized(scc) {
            Summary::of_oversized(&inputs.calls, scc)
        } else {
            summarise::summarise(compose(scc, inputs, &summaries, tables), tables)?
        };
        summaries.push(summary);
        inputs.meter.check()?;
    }
    Ok(summaries)
}
