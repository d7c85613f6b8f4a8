//! Decides where probes stand and what each one proves.
//!
//! A *run* is a stretch of a block in which only the last instruction can throw. Whatever enters a run
//! reaches its end, so one probe at its start proves all of it. A run that cannot throw needs none of its
//! own: its news stays *pending* for a later probe, as long as every way onward leads to one that nothing
//! else leads to. So probes stand only before a throw or return, before a join, and before a shadow that
//! pending news depends on is overwritten.

use std::ops::Range;

use ducat_classfile::{Label, Place};
use ducat_method::flow::{Block, Edge, Risk, Use};
use ducat_method::{Fact, Flow};

/// Pending news is repeated on each way out of a decision. Past these sizes, a probe before it is smaller.
const MAX_PENDING_SHADOWS: usize = 2;
const MAX_PENDING_FACTS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    Pairs,
    /// Only the pairs of the variables whose objects are changed.
    State,
    Branches,
}

impl Detail {
    fn has(self, flow: &Flow, read: &Use) -> bool {
        self == Self::Pairs || (self == Self::State && flow.variables[read.variable].is_changed)
    }
}

/// A local that tells which definition of a variable is the latest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Shadow {
    /// That of a location, as it is now.
    Live(usize),
    /// As it was at a p-use, whose variable may be redefined before the decision.
    SavedAt(usize),
}

/// A use that has several definitions.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Question {
    pub shadow: Shadow,
    /// An index into [`Flow::uses`].
    pub read: usize,
    pub edge: Option<Edge>,
}

#[derive(Debug, Default, Clone)]
pub(crate) struct News {
    pub certain: Vec<Fact>,
    pub questions: Vec<Question>,
}

impl News {
    pub fn is_empty(&self) -> bool {
        self.certain.is_empty() && self.questions.is_empty()
    }

    fn is_large(&self) -> bool {
        let mut shadows: Vec<_> = self.questions.iter().map(|question| question.shadow).collect();
        shadows.sort_unstable();
        shadows.dedup();
        shadows.len() > MAX_PENDING_SHADOWS || self.certain.len() + self.questions.len() > MAX_PENDING_FACTS
    }
}

struct Planner<'f, 'a> {
    flow: &'f Flow<'a>,
    detail: Detail,
    /// Each edge of a decision's arms with that decision, sorted.
    decided: Vec<(Edge, usize)>,
    /// For each decision, its p-uses that have several definitions.
    questions: Vec<Vec<(Shadow, usize)>>,
    unvisited: Vec<(&'f Block, News)>,
    probes: Vec<(Place, News)>,
}

pub(crate) fn probes(flow: &Flow, detail: Detail) -> Vec<(Place, News)> {
    let mut planner = Planner::new(flow, detail);
    for block in flow.graph.reachable_blocks().filter(|block| !block.has_one_way_in) {
        planner.unvisited.push((block, News::default()));
        while let Some((block, pending)) = planner.unvisited.pop() {
            planner.visit(block, pending);
        }
    }
    planner.probes
}

impl<'f, 'a> Planner<'f, 'a> {
    fn new(flow: &'f Flow<'a>, detail: Detail) -> Self {
        let mut decided = Vec::new();
        for (index, decision) in flow.decisions.iter().enumerate() {
            decided.extend(decision.arms.iter().flat_map(|arm| &arm.edges).map(|&edge| (edge, index)));
        }
        decided.sort_unstable();
        let mut questions = vec![Vec::new(); flow.decisions.len()];
        for (index, read) in flow.uses.iter().enumerate() {
            if let Some(decision) =
                read.decision.filter(|_| detail.has(flow, read) && read.reaching.len() > 1)
            {
                questions[decision].push((shadow_for_p_use(flow, index), index));
            }
        }
        Self { flow, detail, decided, questions, unvisited: Vec::new(), probes: Vec::new() }
    }

    fn visit(&mut self, block: &'f Block, mut pending: News) {
        let flow = self.flow;
        let exits = flow.graph.exits(block);
        let mut plain_exit = flow.plain_exit(block).map(|edge| Fact::Left(flow.exit(edge)));
        let mut lines = Vec::new();
        for run in runs(flow, block) {
            self.note_run(block, &run, &mut lines, &mut pending);
            let can_throw = flow.risks[run.end - 1] != Risk::None;
            let ends_block = run.end == block.labels.end;
            if ends_block && !can_throw {
                pending.certain.extend(plain_exit.take());
            }
            let overwrite = first_overwrite(flow, &run, &pending);
            if can_throw || overwrite.is_some() || (ends_block && !self.can_wait(&pending, exits)) {
                let first_written = run.clone().find(|&label| flow.is_written(label));
                let at = first_written.into_iter().chain(overwrite).min().unwrap_or(run.start);
                self.place(before(flow, at), std::mem::take(&mut pending));
            }
        }
        pending.certain.extend(plain_exit);
        for &edge in exits.iter() {
            self.follow(edge, pending.clone());
        }
    }

    /// Adds what a run proves. `lines` has those that its block has already proved.
    fn note_run(&self, block: &Block, run: &Range<Label>, lines: &mut Vec<u16>, pending: &mut News) {
        let flow = self.flow;
        let mut has_news = false;
        for line in
            run.clone().filter(|&label| flow.is_written(label)).map(|label| flow.method.compiled_line(label))
        {
            if !lines.iter().rev().take(8).any(|&known| known == line) {
                lines.push(line);
                has_news = true;
            }
        }
        let first_in_block = flow.uses_in(&block.labels).start;
        for index in flow.uses_in(run).filter(|&it| self.detail.has(flow, &flow.uses[it])) {
            let read = &flow.uses[index];
            let mut earlier = flow.uses[first_in_block..index].iter().rev().take(32);
            if read.decision.is_some() || earlier.any(|other| flow.is_same_use(other, read)) {
                continue;
            }
            has_news = true;
            if read.reaching.len() > 1 {
                let shadow = Shadow::Live(flow.variables[read.variable].location);
                pending.questions.push(Question { shadow, read: index, edge: None });
            }
        }
        if has_news {
            let first = flow.method.offset(run.start);
            let last = flow.method.offset(run.end - 1);
            pending.certain.push(Fact::Ran { first, last });
        }
    }

    /// Whether pending news is better carried along these exits than proved before them.
    fn can_wait(&self, pending: &News, exits: &[Edge]) -> bool {
        match exits {
            [] => false,
            [only] => self.flow.graph.block_at(only.to).has_one_way_in,
            [first, _] => self.decisions_of(*first).count() > 0 && !pending.is_large(),
            [first, ..] => {
                self.decisions_of(*first).count() > 0 && pending.questions.is_empty() && !pending.is_large()
            }
        }
    }

    fn follow(&mut self, edge: Edge, mut pending: News) {
        let flow = self.flow;
        for decision in self.decisions_of(edge) {
            pending.certain.push(Fact::Left(flow.exit(edge)));
            let question = |&(shadow, read)| Question { shadow, read, edge: Some(edge) };
            pending.questions.extend(self.questions[decision].iter().map(question));
        }
        let target = flow.graph.block_at(edge.to);
        if target.has_one_way_in {
            self.unvisited.push((target, pending));
        } else {
            self.place(on_edge(edge), pending);
        }
    }

    fn decisions_of(&self, edge: Edge) -> impl Iterator<Item = usize> + '_ {
        let candidates = &self.decided[self.decided.partition_point(|&(other, _)| other < edge)..];
        candidates.iter().take_while(move |&&(other, _)| other == edge).map(|&(_, decision)| decision)
    }

    fn place(&mut self, place: Place, news: News) {
        if !news.is_empty() {
            self.probes.push((place, news));
        }
    }
}

pub(crate) fn on_edge(edge: Edge) -> Place {
    if edge.jumps { Place::Jump { to: edge.to, from: edge.from } } else { Place::FallThrough(edge.from) }
}

/// A probe may overflow the stack, so it waits until a lock that no handler guards is free.
pub(crate) fn before(flow: &Flow, at: Label) -> Place {
    flow.end_of_unguarded_release(at).map_or(Place::Before(at), Place::FallThrough)
}

pub(crate) fn runs<'f>(flow: &'f Flow, block: &'f Block) -> impl Iterator<Item = Range<Label>> + 'f {
    let ends = block.labels.clone().filter(|&label| label == block.last() || flow.risks[label] != Risk::None);
    ends.scan(block.labels.start, |start, last| Some(std::mem::replace(start, last + 1)..last + 1))
}

/// The first definition in a run that overwrites a shadow which pending news depends on.
fn first_overwrite(flow: &Flow, run: &Range<Label>, pending: &News) -> Option<Label> {
    let is_needed = |location| pending.questions.iter().any(|it| it.shadow == Shadow::Live(location));
    flow.definitions_in(run).iter().find(|definition| is_needed(definition.location))?.at
}

fn shadow_for_p_use(flow: &Flow, index: usize) -> Shadow {
    let read = &flow.uses[index];
    let location = flow.variables[read.variable].location;
    let is_kept = !flow.defines(&(read.at..flow.graph.block_at(read.at).last()), location);
    if flow.decides_in_its_block(read) && is_kept { Shadow::Live(location) } else { Shadow::SavedAt(index) }
}
