//! Lets simple loops run without probes once they have nothing more to show.
//!
//! A *circuit* is a loop with one way round. The first round shows what came from outside it, the second
//! shows what the first defined, and every later round repeats the second. So after two rounds a copy with
//! no probes takes over, which the JIT unrolls and vectorises as it would the original. The ways out keep
//! their probes, and nothing waits to be published, so an exception or a kill loses nothing.

use ducat_classfile::opcode::{MONITORENTER, MONITOREXIT, NEW};
use ducat_classfile::{Label, Patch, Place};
use ducat_method::Flow;
use ducat_method::flow::{Block, Edge};

use crate::plan::on_edge;

/// The arrival at the head that follows two whole rounds.
const ARRIVALS_WITH_PROBES: i16 = 3;

pub(crate) struct Circuit<'f> {
    /// From the head on.
    blocks: Vec<&'f Block>,
    /// From the last block to the head.
    closing: Edge,
}

pub(crate) fn of<'f>(flow: &'f Flow) -> Vec<Circuit<'f>> {
    let code = &flow.method.code;
    let joins = flow.graph.reachable_blocks().filter(|block| !block.has_one_way_in);
    let mut circuits: Vec<_> = joins.filter_map(|head| circuit_from(flow, head)).collect();
    // An exception would come in past the code that starts the count.
    circuits.retain(|circuit| code.handlers.iter().all(|handler| handler.target != circuit.closing.to));
    circuits
}

/// Searches the blocks that can be reached only through `head`, which form a tree.
fn circuit_from<'f>(flow: &'f Flow, head: &'f Block) -> Option<Circuit<'f>> {
    let mut path = Vec::new();
    let mut unvisited = vec![(head, 0)];
    let mut found = None;
    while let Some((block, depth)) = unvisited.pop() {
        path.truncate(depth);
        path.push(block);
        for &edge in flow.graph.exits(block) {
            let next = flow.graph.block_at(edge.to);
            if next.has_one_way_in {
                unvisited.push((next, depth + 1));
            } else if edge.to == head.labels.start
                && found.replace(Circuit { blocks: path.clone(), closing: edge }).is_some()
            {
                return None;
            }
        }
    }
    found.filter(|circuit| circuit.labels().all(|label| is_worth_copying(flow, label)))
}

/// The JIT would inline a call into both copies, and pairs the two ends of a lock. Frames name a `new`.
fn is_worth_copying(flow: &Flow, label: Label) -> bool {
    let instruction = &flow.method.instructions()[label];
    !instruction.is_call()
        && instruction.switch().is_none()
        && !matches!(instruction.opcode, MONITORENTER | MONITOREXIT | NEW)
}

impl Circuit<'_> {
    pub fn labels(&self) -> impl Iterator<Item = Label> {
        self.blocks.iter().flat_map(|block| block.labels.clone())
    }
}

/// Adds the copies, and starts the count on every way into a circuit.
pub(crate) fn add_copies(flow: &Flow, circuits: &[Circuit], patch: &mut Patch) {
    if circuits.is_empty() {
        return;
    }
    // Circuits do not nest, so one count serves them all.
    let countdown = patch.add_local();
    let with_head = |label| circuits.binary_search_by_key(&label, |circuit| circuit.closing.to).ok();
    let edges = flow.graph.reachable_blocks().flat_map(|block| flow.graph.exits(block));
    let ways_in = edges.filter(|&&edge| with_head(edge.to).is_some_and(|it| circuits[it].closing != edge));
    // The store at the entry also lets every frame declare it.
    for place in [Place::Entry].into_iter().chain(ways_in.copied().map(on_edge)) {
        patch.at(place).push(ARRIVALS_WITH_PROBES).store(countdown);
    }
    for circuit in circuits {
        patch.copy_loop(circuit.blocks.iter().map(|block| block.labels.clone()).collect(), countdown);
    }
}
