//! Decides where probes stand and what each one proves.
//!
//! A *run* is a stretch of a block in which only the last instruction can throw. Whatever enters a run
//! reaches its end, so one probe at its start proves all of it. A run that cannot throw needs none of its
//! own: what it proves stays *pending* for a later probe, as long as every way onward leads to one that nothing
//! else leads to. So probes stand only before a throw or return, before a join, and before a shadow that
//! a pending use depends on is overwritten.
//!
//! ```java
//! int y = x + 1;    // cannot throw, so it stays pending
//! if (y > 0) {
//!     f(y);         // a probe before the call proves the first line, this branch and this line
//! }                 // a probe on the other branch, which leads to a join, proves the first line and that branch
//! ```

use std::ops::Range;

use ducat_classfile::{Label, Place};
use ducat_data::Fact;
use ducat_method::Flow;
use ducat_method::flow::{Block, DecisionIndex, Edge, LocationIndex, Risk, Use, UseIndex};
use index_vec::{IndexVec, index_vec};

/// What is pending is repeated on each way out of a decision. Past these sizes, a probe before it is smaller.
const MAX_PENDING_SHADOWS: usize = 2;
const MAX_PENDING_FACTS: usize = 16;

/// How far back a block is searched for a line or a use that it has already proved. A repeat only costs a probe.
const RECENT_LINES: usize = 8;
const RECENT_USES: usize = 32;

/// Which uses the probes prove, besides lines and branches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// Every use.
    Pairs,
    /// The uses of the variables whose objects are changed.
    State,
    /// No use.
    Branches,
}

impl Detail {
    fn includes(self, flow: &Flow, read: &Use) -> bool {
        match self {
            Self::Pairs => true,
            Self::State => flow.variables[read.variable].is_changed,
            Self::Branches => false,
        }
    }
}

pub(crate) struct Probe {
    pub place: Place,
    pub proves: Observations,
}

/// What is known to have happened when control gets to a place.
#[derive(Debug, Default, Clone)]
pub(crate) struct Observations {
    /// These hold whatever the shadows say.
    pub certain: Vec<Fact>,
    pub shadowed_uses: Vec<ShadowedUse>,
}

/// A use that several definitions can reach, so that only a shadow tells its pair.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ShadowedUse {
    pub index: UseIndex,
    pub shadow: Shadow,
    /// For a p-use, the way that its decision took.
    pub edge: Option<Edge>,
}

/// A local that tells which definition of a variable is the latest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Shadow {
    /// The shadow of this location, as it is now.
    Live(LocationIndex),
    /// A copy from the time of this p-use, whose variable may be redefined before the decision.
    SavedAt(UseIndex),
}

impl Shadow {
    /// The live shadow of the variable that a use reads.
    pub fn live(flow: &Flow, read: &Use) -> Self {
        Self::Live(flow.variables[read.variable].location)
    }

    fn for_p_use(flow: &Flow, index: UseIndex) -> Self {
        let read = &flow.uses[index];
        let rest_of_block = read.at..flow.graph.block_at(read.at).last();
        let is_redefined = flow.defines(&rest_of_block, flow.variables[read.variable].location);
        if flow.decides_in_its_block(read) && !is_redefined {
            Self::live(flow, read)
        } else {
            Self::SavedAt(index)
        }
    }
}

impl Observations {
    pub fn is_empty(&self) -> bool {
        self.certain.is_empty() && self.shadowed_uses.is_empty()
    }

    fn is_large(&self) -> bool {
        let mut shadows: Vec<_> = self.shadowed_uses.iter().map(|read| read.shadow).collect();
        shadows.sort_unstable();
        shadows.dedup();
        shadows.len() > MAX_PENDING_SHADOWS
            || self.certain.len() + self.shadowed_uses.len() > MAX_PENDING_FACTS
    }
}

struct Planner<'f, 'a> {
    flow: &'f Flow<'a>,
    detail: Detail,
    /// Each edge of a decision's arms with that decision, sorted.
    decisions_by_edge: Vec<(Edge, DecisionIndex)>,
    /// For each decision, its p-uses that need a shadow. They have no edge yet.
    p_uses: IndexVec<DecisionIndex, Vec<ShadowedUse>>,
    /// Blocks with one way in, each with what is pending on that way.
    unvisited: Vec<(&'f Block, Observations)>,
    probes: Vec<Probe>,
}

/// Plans the probes of a method. Nothing is pending at a join, so each join starts a tree of blocks afresh.
pub(crate) fn probes(flow: &Flow, detail: Detail) -> Vec<Probe> {
    let mut planner = Planner::new(flow, detail);
    for join in flow.graph.reachable_blocks().filter(|block| !block.has_one_way_in) {
        planner.unvisited.push((join, Observations::default()));
        while let Some((block, pending)) = planner.unvisited.pop() {
            planner.visit(block, pending);
        }
    }
    planner.probes
}

impl<'f, 'a> Planner<'f, 'a> {
    fn new(flow: &'f Flow<'a>, detail: Detail) -> Self {
        let mut decisions_by_edge = Vec::new();
        for (index, decision) in flow.decisions.iter_enumerated() {
            decisions_by_edge
                .extend(decision.arms.iter().flat_map(|arm| &arm.edges).map(|&edge| (edge, index)));
        }
        decisions_by_edge.sort_unstable();
        let mut p_uses = index_vec![Vec::new(); flow.decisions.len()];
        for (index, read) in flow.uses.iter_enumerated() {
            if let Some(decision) = read.decision
                && detail.includes(flow, read)
                && read.reaching.len() > 1
            {
                p_uses[decision].push(ShadowedUse {
                    index,
                    shadow: Shadow::for_p_use(flow, index),
                    edge: None,
                });
            }
        }
        Self { flow, detail, decisions_by_edge, p_uses, unvisited: Vec::new(), probes: Vec::new() }
    }

    fn visit(&mut self, block: &'f Block, mut pending: Observations) {
        let flow = self.flow;
        let exits = flow.graph.exits(block);
        let mut plain_exit = flow.plain_exit(block).map(|edge| Fact::Left(flow.exit(edge)));
        let mut proved_lines = Vec::new();
        for run in runs(flow, block) {
            let has_new_line = note_lines(flow, &run, &mut proved_lines);
            let has_new_use = self.note_c_uses(block, &run, &mut pending);
            if has_new_line || has_new_use {
                pending.certain.push(ran(flow, &run));
            }
            let can_throw = flow.risks[run.end - 1] != Risk::None;
            let ends_block = run.end == block.labels.end;
            if ends_block && !can_throw {
                pending.certain.extend(plain_exit.take());
            }
            let overwrite = first_overwrite(flow, &run, &pending);
            if can_throw || overwrite.is_some() || (ends_block && !self.can_wait(&pending, exits)) {
                let first_written = run.clone().find(|&label| flow.is_written(label));
                let at = first_written.into_iter().chain(overwrite).min().unwrap_or(run.start);
                self.add_probe(before(flow, at), std::mem::take(&mut pending));
            }
        }
        pending.certain.extend(plain_exit);
        for &edge in exits {
            self.follow(edge, pending.clone());
        }
    }

    /// Adds the c-uses of a run that need a shadow. Returns whether it has any that its block has not had before.
    fn note_c_uses(&self, block: &Block, run: &Range<Label>, pending: &mut Observations) -> bool {
        let flow = self.flow;
        let Some(first_in_block) = flow.uses_in(&block.labels).next() else { return false };
        let mut has_new_use = false;
        for index in flow.uses_in(run) {
            let read = &flow.uses[index];
            let mut earlier = flow.uses[first_in_block..index].iter().rev().take(RECENT_USES);
            if !self.detail.includes(flow, read)
                || read.decision.is_some()
                || earlier.any(|other| flow.is_same_use(other, read))
            {
                continue;
            }
            has_new_use = true;
            if read.reaching.len() > 1 {
                pending.shadowed_uses.push(ShadowedUse {
                    index,
                    shadow: Shadow::live(flow, read),
                    edge: None,
                });
            }
        }
        has_new_use
    }

    /// Whether what is pending is better carried along these exits than proved before them.
    fn can_wait(&self, pending: &Observations, exits: &[Edge]) -> bool {
        let is_decided = |edge| self.decisions_of(edge).next().is_some();
        match *exits {
            [] => false,
            [only] => self.flow.graph.block_at(only.to).has_one_way_in,
            [first, _] => is_decided(first) && !pending.is_large(),
            [first, ..] => is_decided(first) && pending.shadowed_uses.is_empty() && !pending.is_large(),
        }
    }

    fn follow(&mut self, edge: Edge, mut pending: Observations) {
        let flow = self.flow;
        for decision in self.decisions_of(edge) {
            pending.certain.push(Fact::Left(flow.exit(edge)));
            for &read in &self.p_uses[decision] {
                pending.shadowed_uses.push(ShadowedUse { edge: Some(edge), ..read });
            }
        }
        let target = flow.graph.block_at(edge.to);
        if target.has_one_way_in {
            self.unvisited.push((target, pending));
        } else {
            self.add_probe(on_edge(edge), pending);
        }
    }

    fn decisions_of(&self, edge: Edge) -> impl Iterator<Item = DecisionIndex> + '_ {
        let first = self.decisions_by_edge.partition_point(|&(other, _)| other < edge);
        let entries = self.decisions_by_edge[first..].iter().take_while(move |&&(other, _)| other == edge);
        entries.map(|&(_, decision)| decision)
    }

    fn add_probe(&mut self, place: Place, proves: Observations) {
        if !proves.is_empty() {
            self.probes.push(Probe { place, proves });
        }
    }
}

/// Adds the lines of a run to those that its block has proved. Returns whether any is new.
fn note_lines(flow: &Flow, run: &Range<Label>, proved_lines: &mut Vec<u16>) -> bool {
    let known = proved_lines.len();
    for label in run.clone().filter(|&label| flow.is_written(label)) {
        let line = flow.method.compiled_line(label);
        if !proved_lines.iter().rev().take(RECENT_LINES).any(|&proved| proved == line) {
            proved_lines.push(line);
        }
    }
    proved_lines.len() > known
}

/// The first definition in a run that overwrites a shadow which a pending use depends on.
fn first_overwrite(flow: &Flow, run: &Range<Label>, pending: &Observations) -> Option<Label> {
    let is_needed = |location| pending.shadowed_uses.iter().any(|read| read.shadow == Shadow::Live(location));
    flow.definitions_in(run).iter().find(|definition| is_needed(definition.location))?.at
}

/// The runs of a block, in order.
pub(crate) fn runs<'f>(flow: &'f Flow, block: &'f Block) -> impl Iterator<Item = Range<Label>> + 'f {
    let mut start = block.labels.start;
    let lasts =
        block.labels.clone().filter(|&label| label == block.last() || flow.risks[label] != Risk::None);
    lasts.map(move |last| {
        let run = start..last + 1;
        start = run.end;
        run
    })
}

/// The fact that a run was entered.
pub(crate) fn ran(flow: &Flow, run: &Range<Label>) -> Fact {
    Fact::Ran { first: flow.method.offset(run.start), last: flow.method.offset(run.end - 1) }
}

/// The place of a probe for an edge.
pub(crate) fn on_edge(edge: Edge) -> Place {
    if edge.jumps { Place::Jump { to: edge.to, from: edge.from } } else { Place::FallThrough(edge.from) }
}

/// The place of a probe for an instruction. A probe may overflow the stack, so it waits until a lock that no handler
/// guards is free.
pub(crate) fn before(flow: &Flow, at: Label) -> Place {
    flow.end_of_unguarded_release(at).map_or(Place::Before(at), Place::FallThrough)
}

/// The outcomes that a use is probed for: each edge of its decision or, for a c-use, only `None`.
pub(crate) fn outcomes_of(flow: &Flow, read: &Use) -> Vec<Option<Edge>> {
    match read.decision {
        Some(decision) => {
            flow.decisions[decision].arms.iter().flat_map(|arm| &arm.edges).copied().map(Some).collect()
        }
        None => vec![None],
    }
}
