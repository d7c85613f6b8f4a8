//! The du-paths of a method: the paths from a definition to a use that enter no block twice.
//!
//! The paths of one definition share their beginnings, so they form a tree of [`Prefix`]es. A depth-first search
//! from the definition builds it. The search enters only blocks where the variable is live, stops at a kill, and
//! prunes each branch that found no use. No path follows an exception.

use std::ops::Range;

use ducat_classfile::Label;
use ducat_data::Fact;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Flow;
use crate::flow::{BlockIndex, DefinitionIndex, Edge, Liveness, UseIndex};

/// A method with more is capped. The two outcomes of a p-use count as one.
pub const MAX_PATHS: usize = 2_000;

/// The search may meet many dead ends for each path that it finds.
const MAX_PREFIXES: usize = 50 * MAX_PATHS;

/// Why a method has no du-paths.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum NoPaths {
    #[error("it is capped, with more than {MAX_PATHS} du-paths")]
    Capped,
    #[error("it can suspend")]
    Suspends,
    #[error("it ran without the probes for paths")]
    Unwatched,
}

/// The beginning of some du-paths.
#[derive(Debug)]
pub struct Prefix {
    pub definition: DefinitionIndex,
    /// The shorter prefix, and the edge from it. The root of a tree has none.
    pub via: Option<(usize, Edge)>,
    /// Whether nothing but this prefix leads to its last block.
    pub is_forced: bool,
}

#[derive(Debug, Default)]
pub struct DuPaths {
    /// Each comes after the one that it extends.
    pub prefixes: Vec<Prefix>,
    /// Each path, as its use and the prefix that gets there. They are in order.
    pub ends: Vec<(UseIndex, usize)>,
}

struct Search<'s, 'a> {
    flow: &'s Flow<'a>,
    /// The blocks that are worth entering: the variable is live there, and no exception leads there.
    open: &'s mut FixedBitSet,
    paths: &'s mut DuPaths,
    steps: &'s mut usize,
}

enum Task {
    Enter {
        parent: usize,
        edge: Edge,
    },
    /// Forgets a prefix if no path has been found since it was made.
    Leave {
        block: BlockIndex,
        prefix: usize,
        ends: usize,
    },
}

impl DuPaths {
    pub fn of(flow: &Flow) -> Result<Self, NoPaths> {
        if !flow.suspensions.is_empty() {
            return Err(NoPaths::Suspends);
        }
        let liveness = Liveness::of(flow);
        let mut paths = Self::default();
        let mut steps = 0;
        let mut open_to = FxHashMap::default();
        for (index, definition) in flow.definitions.iter_enumerated() {
            let Some(variable) = definition.variable else { continue };
            let open = open_to.entry(variable).or_insert_with(|| {
                let mut open = liveness.of_variable(variable);
                for handler in flow.method.code.handlers.iter() {
                    open.remove(flow.graph.index_at(handler.target).index());
                }
                open
            });
            Search { flow, open, paths: &mut paths, steps: &mut steps }.start_at(index)?;
        }
        paths.ends.sort_unstable();
        Ok(paths)
    }

    /// Whether any path is not covered just by covering its pair.
    pub fn needs_probes(&self) -> bool {
        self.ends.iter().any(|&(_, prefix)| !self.prefixes[prefix].is_forced)
    }

    /// The prefixes that lead from a definition to a use.
    pub fn between(&self, definition: DefinitionIndex, read: UseIndex) -> impl Iterator<Item = usize> {
        let ends = &self.ends[self.ends.partition_point(|&(other, _)| other < read)..];
        let prefixes = ends.iter().take_while(move |&&(other, _)| other == read).map(|&(_, prefix)| prefix);
        prefixes.filter(move |&prefix| self.prefixes[prefix].definition == definition)
    }

    /// The edges of a prefix, the last first.
    pub fn edges(&self, prefix: usize) -> impl Iterator<Item = Edge> {
        let back =
            std::iter::successors(self.prefixes[prefix].via, |&(shorter, _)| self.prefixes[shorter].via);
        back.map(|(_, edge)| edge)
    }

    /// What shows that a use ended a prefix and, for a p-use, that its decision then took `last`.
    pub fn proof(&self, flow: &Flow, read: UseIndex, prefix: usize, last: Option<Edge>) -> Fact {
        let read = &flow.uses[read];
        let Prefix { definition, is_forced, .. } = &self.prefixes[prefix];
        if *is_forced {
            return flow.proof_of_use(read, *definition, last);
        }
        let exits = last.into_iter().chain(self.edges(prefix)).map(|edge| flow.exit(edge));
        let offsets = exits.flat_map(|exit| [Some(exit.from), exit.to]);
        let offsets = offsets.chain([flow.definitions[*definition].at.map(|at| flow.method.offset(at))]);
        let bytes: Vec<_> = offsets.flat_map(|offset| offset.unwrap_or(u16::MAX).to_le_bytes()).collect();
        let hash = xxh3_64(&bytes);
        Fact::Took {
            read: flow.method.offset(read.at),
            trail: [0, 16, 32, 48].map(|shift| (hash >> shift) as u16),
        }
    }
}

impl Search<'_, '_> {
    fn start_at(mut self, definition: DefinitionIndex) -> Result<(), NoPaths> {
        let graph = &self.flow.graph;
        let at = self.flow.definitions[definition].at;
        // A path may come back to the block of its definition, but the entry is before the first block.
        let first_was_open = at.is_none() && self.open[0];
        self.open.set(0, self.open[0] && at.is_some());
        let is_forced = at.is_some() || graph.reachable_edges().all(|edge| edge.to != 0);
        let mut tasks = Vec::new();
        let labels = at.map_or(0, |at| at + 1)..graph.block_at(at.unwrap_or(0)).labels.end;
        self.extend(Prefix { definition, via: None, is_forced }, labels, &mut tasks);
        while let Some(task) = tasks.pop() {
            match task {
                Task::Enter { parent, edge } if self.open[graph.index_at(edge.to).index()] => {
                    let block = graph.index_at(edge.to);
                    let entered = graph.block_at(edge.to);
                    self.open.remove(block.index());
                    tasks.push(Task::Leave {
                        block,
                        prefix: self.paths.prefixes.len(),
                        ends: self.paths.ends.len(),
                    });
                    let is_forced = self.paths.prefixes[parent].is_forced && entered.has_one_way_in;
                    let prefix = Prefix { definition, via: Some((parent, edge)), is_forced };
                    self.extend(prefix, entered.labels.clone(), &mut tasks);
                }
                Task::Enter { .. } => {}
                Task::Leave { block, prefix, ends } => {
                    self.open.insert(block.index());
                    if self.paths.ends.len() == ends {
                        self.paths.prefixes.truncate(prefix);
                    }
                }
            }
            if self.paths.ends.len() > MAX_PATHS || *self.steps > MAX_PREFIXES {
                return Err(NoPaths::Capped);
            }
        }
        self.open.set(0, self.open[0] || first_was_open);
        if self.paths.ends.len() > MAX_PATHS { Err(NoPaths::Capped) } else { Ok(()) }
    }

    /// Adds a prefix that goes on with `labels`, which are the rest of a block.
    fn extend(&mut self, prefix: Prefix, labels: Range<Label>, tasks: &mut Vec<Task>) {
        let flow = self.flow;
        let parent = self.paths.prefixes.len();
        let definition = &flow.definitions[prefix.definition];
        let kill = flow.first_kill(&labels, definition.location);
        let reads = flow.uses_in(&(labels.start..kill.map_or(labels.end, |at| at + 1)));
        let is_end = |&read: &UseIndex| {
            Some(flow.uses[read].variable) == definition.variable && flow.is_own(flow.uses[read].at)
        };
        self.paths.ends.extend(reads.filter(is_end).map(|read| (read, parent)));
        self.paths.prefixes.push(prefix);
        *self.steps += 1;
        if kill.is_none() {
            let exits = flow.graph.exits(flow.graph.block_at(labels.end - 1));
            tasks.extend(exits.iter().rev().map(|&edge| Task::Enter { parent, edge }));
        }
    }
}
