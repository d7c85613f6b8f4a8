//! The search over a method's blocks, from the copies of one definition up to the writes that kill it.

use std::ops::Range;

use ducat_classfile::Label;
use ducat_method::Flow;
use ducat_method::flow::{BlockIndex, Definition};
use rustc_hash::FxHashMap;

use super::graph::{Transfer, WeightedEdge, WeightedGraph};
use crate::dijkstra::{ShortestPaths, Successor};
use crate::steps::Step;

/// A loop can lead back to the top of the definition's own block, so that block may be two nodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    /// A block that is entered at its top.
    Block(BlockIndex),
    /// The rest of the block in which the search starts, by its position in [`ClearPaths::starts`].
    Start(usize),
}

/// The cheapest definition-clear paths from one definition to all that it reaches.
pub(crate) struct ClearPaths {
    /// For each copy of the definition, the instructions from there to the end of the block.
    starts: Vec<Range<Label>>,
    paths: ShortestPaths<Node, Transfer>,
    /// The first write of the variable in each node that has one.
    kills: FxHashMap<Node, Label>,
}

impl ClearPaths {
    /// The paths from the method's entry, which follow no variable and so end at no write.
    pub fn from_entry(graph: &WeightedGraph) -> Self {
        Self::search(graph, vec![graph.flow.graph.block_at(0).labels.clone()], |_| false)
    }

    /// The paths from any of the copies of one definition.
    pub fn from_definition(graph: &WeightedGraph, copies: &[&Definition]) -> Self {
        let rest_of_block = |copy: &&Definition| match copy.at {
            Some(write) => write + 1..graph.flow.graph.block_at(write).labels.end,
            None => graph.flow.graph.block_at(0).labels.clone(),
        };
        let starts = copies.iter().map(rest_of_block).collect();
        Self::search(graph, starts, |write| write.location == copies[0].location)
    }

    fn search(
        graph: &WeightedGraph,
        starts: Vec<Range<Label>>,
        is_kill: impl Fn(&Definition) -> bool,
    ) -> Self {
        let flow = graph.flow;
        let successor = |edge: WeightedEdge| Successor {
            node: Node::Block(flow.graph.index_at(edge.to)),
            label: edge.transfer,
            cost: edge.cost,
        };
        let mut kills = FxHashMap::default();
        let paths = ShortestPaths::search((0..starts.len()).map(Node::Start), |node, successors| {
            let mut live = instructions_of(flow, &starts, node);
            let kill = flow.definitions_in(&live).iter().find(|write| is_kill(write));
            match kill.and_then(|kill| kill.at) {
                // Only an exception leaves the block with the value. The write itself throws before it takes effect.
                Some(kill) => {
                    kills.insert(node, kill);
                    live.end = kill + 1;
                }
                None => {
                    successors.extend(graph.normal_edges(flow.graph.block_at(live.end - 1)).map(successor))
                }
            }
            successors.extend(graph.exception_edges(live).into_iter().map(successor));
        });
        Self { starts, paths, kills }
    }

    /// The writes at which paths end, in no order.
    pub fn kills(&self) -> impl Iterator<Item = Label> {
        self.kills.values().copied()
    }

    /// The steps of the cheapest path to any of some instructions, if there is a path.
    pub fn steps_to(&self, graph: &WeightedGraph, goals: &[Label]) -> Option<Vec<Step>> {
        Some(graph.steps(&self.transfers_to(graph, goals)?))
    }

    pub(super) fn transfers_to(&self, graph: &WeightedGraph, goals: &[Label]) -> Option<Vec<Transfer>> {
        let nodes = goals.iter().flat_map(|&goal| self.nodes_live_at(graph.flow, goal));
        let reached = nodes.filter_map(|node| Some((node, self.paths.cost(node)?)));
        let (cheapest, _) = reached.min_by_key(|&(_, cost)| cost)?;
        Some(self.paths.edges_to(cheapest).iter().map(|edge| edge.label).collect())
    }

    /// The nodes that run an instruction with no kill before it.
    fn nodes_live_at(&self, flow: &Flow, at: Label) -> impl Iterator<Item = Node> {
        let candidates =
            (0..self.starts.len()).map(Node::Start).chain([Node::Block(flow.graph.index_at(at))]);
        candidates.filter(move |&node| {
            instructions_of(flow, &self.starts, node).contains(&at)
                && self.kills.get(&node).is_none_or(|&kill| at <= kill)
        })
    }
}

fn instructions_of(flow: &Flow, starts: &[Range<Label>], node: Node) -> Range<Label> {
    match node {
        Node::Block(block) => flow.graph.blocks[block].labels.clone(),
        Node::Start(start) => starts[start].clone(),
    }
}
