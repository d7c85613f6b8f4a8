//! Lets simple loops run without probes once they have nothing more to show.
//!
//! A *simple loop* has one way round. The first round shows what came from outside it, the second
//! shows what the first defined, and every later round repeats the second. So after two rounds a copy with
//! no probes takes over, which the JIT unrolls and vectorises as it would the original. The ways out keep
//! their probes, and nothing waits to be published, so an exception or a kill loses nothing.

use ducat_classfile::opcode::{MONITORENTER, MONITOREXIT, NEW};
use ducat_classfile::{Label, Patch, Place};
use ducat_method::Flow;
use ducat_method::flow::{Block, Edge};

use super::plan::on_edge;

/// The arrival at the head that follows two whole rounds.
const ARRIVALS_WITH_PROBES: i16 = 3;

pub(crate) struct SimpleLoop<'f> {
    /// From the head on.
    blocks: Vec<&'f Block>,
    /// From the last block to the head.
    back_edge: Edge,
}

impl SimpleLoop<'_> {
    fn head(&self) -> Label {
        self.back_edge.to
    }

    pub fn contains(&self, label: Label) -> bool {
        self.blocks.iter().any(|block| block.labels.contains(&label))
    }
}

/// The loops that are worth a copy, in the order of their heads.
pub(crate) fn find<'f>(flow: &'f Flow) -> Vec<SimpleLoop<'f>> {
    let joins = flow.graph.reachable_blocks().filter(|block| !block.has_one_way_in);
    joins.filter_map(|head| loop_from(flow, head)).filter(|found| is_worth_copying(flow, found)).collect()
}

/// Searches the blocks that can be reached only through `head`, which form a tree, for exactly one way back to it.
fn loop_from<'f>(flow: &'f Flow, head: &'f Block) -> Option<SimpleLoop<'f>> {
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
            } else if edge.to == head.labels.start {
                if found.is_some() {
                    return None;
                }
                found = Some(SimpleLoop { blocks: path.clone(), back_edge: edge });
            }
        }
    }
    found
}

fn is_worth_copying(flow: &Flow, simple_loop: &SimpleLoop) -> bool {
    // An exception would come in past the code that starts the count.
    if flow.method.code.handlers.iter().any(|handler| handler.target == simple_loop.head()) {
        return false;
    }
    // The JIT would inline a call into both copies, and pairs the two ends of a lock. Frames name a `new`.
    simple_loop.blocks.iter().flat_map(|block| block.labels.clone()).all(|label| {
        let instruction = &flow.method.instructions()[label];
        !instruction.is_call()
            && instruction.switch().is_none()
            && !matches!(instruction.opcode, MONITORENTER | MONITOREXIT | NEW)
    })
}

/// Adds the copies, and starts the count on every way into a loop.
pub(crate) fn add_copies(flow: &Flow, loops: &[SimpleLoop], patch: &mut Patch) {
    if loops.is_empty() {
        return;
    }
    // Simple loops do not nest, so one count serves them all.
    let countdown = patch.add_local();
    // The store at the entry also lets every frame declare it.
    patch.at(Place::Entry).push(ARRIVALS_WITH_PROBES).store(countdown);
    for &edge in flow.graph.reachable_blocks().flat_map(|block| flow.graph.exits(block)) {
        if let Ok(entered) = loops.binary_search_by_key(&edge.to, SimpleLoop::head)
            && loops[entered].back_edge != edge
        {
            patch.at(on_edge(edge)).push(ARRIVALS_WITH_PROBES).store(countdown);
        }
    }
    for simple_loop in loops {
        patch.copy_loop(simple_loop.blocks.iter().map(|block| block.labels.clone()).collect(), countdown);
    }
}
