//! The result of the flow analysis, and the questions that it answers.

use std::ops::Range;

use ducat_classfile::{Instruction, Label};
use ducat_data::{Exit, Fact};
use index_vec::IndexVec;
use smallvec::SmallVec;

use super::accesses::{Definition, Location};
use super::decisions::Decision;
use super::graph::{Block, Graph};
use super::risk::Risk;
use crate::Method;
use crate::edge::Edge;
use crate::idioms::{Idioms, Suspension};
use crate::indices::{DecisionIndex, DefinitionIndex, LocationIndex, UseIndex, VariableIndex};
use crate::inlining::Owner;

/// Past this many pairs, only a method's branches and lines are measured.
pub const MAX_PAIRS: usize = 250_000;

/// The definitions that reach a read, in ascending order.
pub type Reaching = SmallVec<[DefinitionIndex; 2]>;

/// Definitions that meet at a use. One variable of the source may be several of these.
#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub location: LocationIndex,
    /// Whether the name is only a slot number, because the class has no debug table.
    pub is_anonymous: bool,
    /// Whether it belongs to a copy of an inline function.
    pub is_inlined: bool,
    /// Whether a change to its object is among its definitions.
    pub is_changed: bool,
}

#[derive(Debug)]
pub struct Use {
    pub at: Label,
    pub variable: VariableIndex,
    /// Every definition that could be the latest here, whichever instruction throws.
    pub reaching: Reaching,
    /// For a p-use, the decision that it feeds.
    pub decision: Option<DecisionIndex>,
}

pub struct Flow<'a> {
    pub method: Method<'a>,
    pub graph: Graph,
    /// Whether each instruction can throw.
    pub risks: Vec<Risk>,
    /// The decisions that the source shows, in code order.
    pub decisions: IndexVec<DecisionIndex, Decision>,
    pub locations: IndexVec<LocationIndex, Location<'a>>,
    pub variables: IndexVec<VariableIndex, Variable>,
    /// The definitions at entry, then the others in code order.
    pub definitions: IndexVec<DefinitionIndex, Definition>,
    /// The uses that the source shows, in code order.
    pub uses: IndexVec<UseIndex, Use>,
    /// The points at which a coroutine may suspend, in code order.
    pub suspensions: Vec<Suspension>,
    /// Set if the method has more than [`MAX_PAIRS`]. It then has no definitions and uses.
    pub too_many_pairs: bool,
    /// The hash of the changes to objects that are among its definitions.
    pub changes: Option<u16>,
    pub(crate) idioms: Idioms,
}

impl Flow<'_> {
    /// Whether an instruction can run and stands for something in the source.
    pub fn is_written(&self, label: Label) -> bool {
        !self.idioms.is_ignored(label) && self.graph.block_at(label).reachable
    }

    /// Whether it is written in this method, and not in a function that was inlined here.
    pub fn is_own(&self, label: Label) -> bool {
        self.is_written(label) && self.method.inlined.owner(label) == Owner::Method
    }

    /// The first of the instructions that the compiler made of the same source, as it does for `finally`.
    pub fn first_copy(&self, label: Label) -> Label {
        self.idioms.first_copy(label)
    }

    /// The start of the block that the source shows around `label`, which generated tests may have split.
    pub fn start_of_written_block(&self, mut label: Label) -> Label {
        loop {
            let start = self.graph.block_at(label).labels.start;
            match self.idioms.detour_to(start) {
                Some(detour) => label = detour,
                None => return start,
            }
        }
    }

    /// If a lock is held at `label` with no handler to release it: the instruction after which it is free.
    pub fn end_of_unguarded_release(&self, label: Label) -> Option<Label> {
        let rest_of_block = label..self.graph.block_at(label).labels.end;
        rest_of_block.take_while(|&at| self.idioms.is_unguarded_release(at)).last()
    }

    pub(crate) fn decision_index_at(&self, label: Label) -> Option<DecisionIndex> {
        self.decisions.binary_search_by_key(&label, |decision| decision.at).ok()
    }

    pub(crate) fn decision_at(&self, label: Label) -> Option<&Decision> {
        Some(&self.decisions[self.decision_index_at(label)?])
    }

    /// The decisions of this method's own source that have more than one outcome.
    pub(crate) fn branching_decisions(&self) -> impl Iterator<Item = &Decision> {
        self.decisions.iter().filter(|decision| self.is_own(decision.at) && decision.arms.len() > 1)
    }

    /// A block's edges as the source has them: a coroutine goes on from where it returned.
    pub fn onward(&self, block: &Block) -> impl Iterator<Item = Edge> {
        let resumption = Edge::fall_through(block.last());
        let edges = self.graph.exits(block).iter().copied().filter(|edge| !self.idioms.resumes_at(edge.to));
        edges.chain(self.idioms.resumes_at(resumption.to).then_some(resumption))
    }

    /// The labels at which a coroutine resumes, in order.
    pub(crate) fn resumptions(&self) -> Vec<Label> {
        self.suspensions.iter().map(|suspension| suspension.resumes_at).collect()
    }

    /// Whether all the edges of a p-use's decision leave the block that has the use.
    pub fn decides_in_its_block(&self, read: &Use) -> bool {
        let last = self.graph.block_at(read.at).last();
        let arms = read.decision.iter().flat_map(|&decision| &self.decisions[decision].arms);
        arms.flat_map(|arm| &arm.edges).all(|edge| edge.from == last)
    }

    /// Whether any of these instructions defines a location.
    pub fn defines(&self, labels: &Range<Label>, location: LocationIndex) -> bool {
        self.definitions_in(labels).iter().any(|definition| definition.location == location)
    }

    /// The way out of a block that has only one, if the source shows the block.
    pub fn plain_exit(&self, block: &Block) -> Option<Edge> {
        let &edge = self.graph.exits(block).first()?;
        let stands_for_return = |label| self.method.weave.stand_in(label).is_some_and(Instruction::is_return);
        let is_plain = !self.method.instructions()[block.last()].is_decision()
            && block.labels.clone().any(|label| self.is_written(label))
            && !block.labels.clone().any(stands_for_return);
        is_plain.then_some(edge)
    }

    /// Whether two c-uses of one block are certainly one use in the source, so that the first speaks for both.
    pub fn is_same_use(&self, one: &Use, other: &Use) -> bool {
        let distance_to_original = |read: &Use| read.at - self.idioms.first_copy(read.at);
        one.reaching == other.reaching
            && one.decision.is_none() && other.decision.is_none()
            && self.method.compiled_line(one.at) == self.method.compiled_line(other.at)
            && distance_to_original(one) == distance_to_original(other)
            // Either may be in a field initialiser, which belongs to another constructor.
            && self.method.declared_name() != b"<init>"
    }

    /// The uses among these instructions.
    pub fn uses_in(&self, labels: &Range<Label>) -> impl ExactSizeIterator<Item = UseIndex> + Clone + use<> {
        let from = |label| self.uses.raw.partition_point(|read| read.at < label);
        (from(labels.start)..from(labels.end)).map(UseIndex::new)
    }

    /// The use that an instruction is, if the source shows one there.
    pub fn use_at(&self, label: Label) -> Option<UseIndex> {
        self.uses.binary_search_by_key(&label, |read| read.at).ok()
    }

    /// The location whose value a use reads.
    pub(crate) fn location_of(&self, read: &Use) -> LocationIndex {
        self.variables[read.variable].location
    }

    /// What an instruction defines. A call may change several objects.
    pub(crate) fn definitions_at(&self, label: Label) -> &[Definition] {
        self.definitions_in(&(label..label + 1))
    }

    pub fn definitions_in(&self, labels: &Range<Label>) -> &[Definition] {
        let from = |label| self.definitions.raw.partition_point(|definition| definition.at < Some(label));
        &self.definitions.raw[from(labels.start)..from(labels.end)]
    }

    /// The first of these instructions that defines a location, and so kills its earlier definitions.
    pub(crate) fn first_kill(&self, labels: &Range<Label>, location: LocationIndex) -> Option<Label> {
        self.definitions_in(labels).iter().find(|definition| definition.location == location)?.at
    }

    /// An edge as stored data names it.
    pub fn exit(&self, edge: Edge) -> Exit {
        Exit { from: self.method.offset(edge.from), to: edge.jumps.then(|| self.method.offset(edge.to)) }
    }

    /// The fact that an instruction started to run.
    pub fn started(&self, label: Label) -> Fact {
        let offset = self.method.offset(label);
        Fact::Ran { first: offset, last: offset }
    }

    /// What shows that `read` saw `definition` and took `edge`. If no other definition reaches it, it is enough that it ran.
    pub(crate) fn proof_of_use(&self, read: &Use, definition: DefinitionIndex, edge: Option<Edge>) -> Fact {
        match (read.reaching.len(), edge) {
            (1, None) => self.started(read.at),
            (1, Some(edge)) => Fact::Left(self.exit(edge)),
            _ => self.reached(read, definition, edge),
        }
    }

    /// The fact that `read` saw `definition` and, for a p-use, that its decision then took `edge`.
    pub fn reached(&self, read: &Use, definition: DefinitionIndex, edge: Option<Edge>) -> Fact {
        let is_changed = self.variables[read.variable].is_changed;
        let read = self.method.offset(read.at);
        let exit = edge.map(|edge| self.exit(edge));
        let written = self.definitions[definition].at.map(|at| self.method.offset(at));
        match self.changes {
            Some(changes) if is_changed => Fact::ReachedState { changes, read, written, exit },
            _ => Fact::Reached { read, written, exit },
        }
    }
}
