//! The search for a path from the method's entry that the prover cannot refute.
//!
//! The cheapest path by the graph alone may take both outcomes of one condition. This search carries what is known
//! along each path, and drops one that contradicts itself. So it cannot merge two paths to a block, and tries only the
//! cheapest few.

use ducat_classfile::Label;
use ducat_method::feasibility::{Walk, Walker};
use ducat_method::flow::{Definition, Edge};
use rustc_hash::FxHashMap;

use super::graph::{Transfer, WeightedGraph};
use crate::cost::Cost;
use crate::dijkstra::{Dijkstra, Ties};

/// How many paths to one place are followed further.
const PATHS_TO_PLACE: usize = 12;

/// With this many paths the search gives up. Each has a state of its own.
const MAX_PATHS: usize = 2000;

/// What a path must do.
#[derive(Clone, Copy)]
pub(super) struct Goal<'g> {
    /// The copies of the definition. With none, a path must only get to the use.
    pub writes: &'g [&'g Definition],
    /// The copies of the use.
    pub reads: &'g [Label],
    /// For a p-use, whether an edge out of the use's block has the right outcome.
    pub is_outcome: &'g dyn Fn(Edge) -> bool,
}

/// The transfers up to the definition, and those from there to the use.
#[derive(Default)]
pub(super) struct Transfers {
    pub approach: Vec<Transfer>,
    pub between: Vec<Transfer>,
}

impl Transfers {
    /// The same with a detour in the place of one transfer.
    pub fn replacing(&self, old: Transfer, detour: &[Transfer]) -> Self {
        let replace = |part: &Vec<Transfer>| {
            let mut part = part.clone();
            if let Some(at) = part.iter().position(|&transfer| transfer == old) {
                part.splice(at..=at, detour.iter().copied());
            }
            part
        };
        Self { approach: replace(&self.approach), between: replace(&self.between) }
    }
}

struct Node {
    /// The instruction that runs next.
    at: Label,
    /// Whether the definition has been made.
    has_value: bool,
    walk: Walk,
    /// The node before it, and the transfer from there unless that is the definition.
    before: Option<(usize, Option<Transfer>)>,
}

pub(super) struct FeasibleSearch<'s, 'f, 'a> {
    pub graph: &'s WeightedGraph<'f, 'a>,
    pub walker: &'s Walker<'f>,
    pub goal: Goal<'s>,
}

impl FeasibleSearch<'_, '_, '_> {
    /// The cheapest such path. With `only`, it takes no other transfers than those.
    pub fn run(&self, only: Option<&Transfers>) -> Option<Transfers> {
        let flow = self.graph.flow;
        let has_value =
            self.goal.writes.is_empty() || self.goal.writes.iter().any(|write| write.at.is_none());
        let mut nodes = vec![Node { at: 0, has_value, walk: self.walker.entry(), before: None }];
        let mut queue = Dijkstra::new(Ties::FirstFound);
        queue.relax(0, Cost::ZERO, ());
        let mut visits = FxHashMap::<_, usize>::default();
        while nodes.len() < MAX_PATHS {
            let (index, cost, _) = queue.settle()?;
            let &Node { at, has_value, .. } = &nodes[index];
            let count = visits.entry((at, has_value)).or_default();
            *count += 1;
            if *count > PATHS_TO_PLACE {
                continue;
            }
            if has_value && self.arrives(&nodes[index]) {
                return Some(transfers_to(&nodes, index));
            }
            let allowed = only.map(|only| if has_value { &only.between } else { &only.approach });
            let is_allowed = |transfer| allowed.is_none_or(|allowed| allowed.contains(&transfer));
            for (next, transfer, price) in self.successors(&nodes[index], is_allowed) {
                if next.at < flow.method.labels().end {
                    queue.relax(nodes.len(), cost + price, ());
                    nodes.push(Node { before: Some((index, transfer)), ..next });
                }
            }
        }
        None
    }

    /// The instruction in the rest of a node's block that overwrites the value, if it has one.
    fn kill(&self, node: &Node) -> Option<Label> {
        let flow = self.graph.flow;
        let rest = node.at..flow.graph.block_at(node.at).labels.end;
        let location = self.goal.writes.first().filter(|_| node.has_value)?.location;
        flow.definitions_in(&rest).iter().find(|write| write.location == location)?.at
    }

    fn arrives(&self, node: &Node) -> bool {
        let graph = &self.graph.flow.graph;
        let block = graph.block_at(node.at);
        let live = node.at..=self.kill(node).unwrap_or(block.last());
        self.goal.reads.iter().filter(|&read| live.contains(read)).any(|&read| {
            let mut outcomes =
                graph.exits(block).iter().filter(|&&edge| (self.goal.is_outcome)(edge)).peekable();
            if outcomes.peek().is_none() {
                return self.walker.run(node.walk.clone(), node.at..read).is_some();
            }
            let at_end = self.walker.run(node.walk.clone(), node.at..block.labels.end);
            at_end.is_some_and(|walk| outcomes.any(|&edge| self.walker.take(walk.clone(), edge).is_some()))
        })
    }

    fn successors(
        &self,
        node: &Node,
        is_allowed: impl Fn(Transfer) -> bool,
    ) -> Vec<(Node, Option<Transfer>, Cost)> {
        let &Node { at, has_value, .. } = node;
        let block = self.graph.flow.graph.block_at(at);
        let kill = self.kill(node);
        let until = |end: Label| self.walker.run(node.walk.clone(), at..end);
        let mut successors = Vec::new();
        let writes = self.goal.writes.iter().filter_map(|write| write.at);
        for write in writes.filter(|write| !has_value && (at..block.labels.end).contains(write)) {
            let defined =
                until(write + 1).map(|walk| Node { at: write + 1, has_value: true, walk, before: None });
            successors.extend(defined.map(|next| (next, None, Cost::ZERO)));
        }
        let at_end = if kill.is_none() { until(block.labels.end) } else { None };
        let thrown = self.graph.exception_edges(at..kill.map_or(block.labels.end, |kill| kill + 1));
        for edge in self.graph.normal_edges(block).chain(thrown).filter(|edge| is_allowed(edge.transfer)) {
            let walk = match edge.transfer {
                Transfer::Normal(edge) => at_end.clone().and_then(|walk| self.walker.take(walk, edge)),
                Transfer::Exception { at, .. } => until(at).map(|walk| self.walker.catch(walk)),
            };
            let next = walk.map(|walk| Node { at: edge.to, has_value, walk, before: None });
            successors.extend(next.map(|next| (next, Some(edge.transfer), edge.cost)));
        }
        successors
    }
}

fn transfers_to(nodes: &[Node], mut index: usize) -> Transfers {
    let mut path = Transfers::default();
    while let Some((before, transfer)) = nodes[index].before {
        let part = if nodes[before].has_value { &mut path.between } else { &mut path.approach };
        part.extend(transfer);
        index = before;
    }
    path.approach.reverse();
    path.between.reverse();
    path
}
