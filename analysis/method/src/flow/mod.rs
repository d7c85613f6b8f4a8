//! The control and data flow of one method, as its bytecode has it.

mod accesses;
mod decisions;
mod graph;
mod liveness;
mod predicates;
pub(crate) mod reaching;
pub(crate) mod receiver;
mod risk;
mod suspensions;
mod variables;

pub use accesses::Location;
pub use decisions::{Arm, Decision};
pub use graph::{Block, Edge, Graph};
pub use liveness::Liveness;
pub use risk::Risk;
pub use suspensions::Suspension;
pub use variables::Variable;

use std::ops::Range;

use ducat_classfile::{Label, Member};
use smallvec::SmallVec;

use crate::idioms::Idioms;
use crate::inlining::Owner;
use crate::{Class, Exit, Fact, Method, MethodChanges, Result};
use accesses::Accesses;
use reaching::Paths;

/// Past this many pairs, only a method's branches and lines are measured.
pub const MAX_PAIRS: usize = 250_000;

/// Ascending indexes into [`Flow::definitions`].
pub type Reaching = SmallVec<[usize; 2]>;

#[derive(Debug)]
pub struct Definition {
    /// `None` at the method's entry.
    pub at: Option<Label>,
    /// An index into [`Flow::locations`].
    pub location: usize,
    /// An index into [`Flow::variables`], or `None` if only the compiler knows the variable.
    pub variable: Option<usize>,
    /// For a change to an object: the load of the variable that holds it. It takes effect as `at` completes.
    pub through: Option<Label>,
}

#[derive(Debug)]
pub struct Use {
    pub at: Label,
    pub variable: usize,
    /// Every definition that could be the latest here, whichever instruction throws.
    pub reaching: Reaching,
    /// For a p-use, the index of the decision that it feeds.
    pub decision: Option<usize>,
}

pub struct Flow<'a> {
    pub method: Method<'a>,
    pub graph: Graph,
    /// One for each instruction.
    pub risks: Vec<Risk>,
    /// The decisions that the source shows, in code order.
    pub decisions: Vec<Decision>,
    pub locations: Vec<Location<'a>>,
    pub variables: Vec<Variable>,
    /// Those at entry, then the others in code order.
    pub definitions: Vec<Definition>,
    /// The uses that the source shows, in code order.
    pub uses: Vec<Use>,
    /// In code order.
    pub suspensions: Vec<Suspension>,
    /// Set if the method has more than [`MAX_PAIRS`]. It then has no definitions and uses.
    pub too_many_pairs: bool,
    /// The hash of the changes that are among its definitions.
    pub changes: Option<u16>,
    pub(crate) idioms: Idioms,
}

impl<'a> Flow<'a> {
    pub fn of(class: &'a Class<'a>, member: &'a Member<'a>) -> Result<Self> {
        Self::with_changes(class, member, class.changes_of(member))
    }

    /// With these changes in place of the class's.
    pub fn with_changes(
        class: &'a Class<'a>,
        member: &'a Member<'a>,
        changes: Option<&MethodChanges>,
    ) -> Result<Self> {
        let method = Method::decode(class, member)?;
        let graph = Graph::of(&method)?;
        let idioms = Idioms::of(&method);
        let on_this = receiver::accesses_on_this(&method, &graph, &idioms)?;
        let risks = risk::of_each_instruction(&method, &on_this);
        let decisions = decisions::of(&method, &graph, &idioms);
        let mut accesses = Accesses::of(&method, &graph, &idioms, &on_this)?;
        if let Some(changes) = changes {
            accesses.add_changes(&method, changes);
        }
        let Accesses { locations, definitions, reads } = accesses;
        let mut flow = Self {
            method,
            graph,
            risks,
            decisions,
            locations,
            variables: Vec::new(),
            definitions,
            uses: Vec::new(),
            suspensions: Vec::new(),
            too_many_pairs: false,
            changes: changes.map(MethodChanges::hash),
            idioms,
        };
        match reaching::solve(&flow, &reads, Paths::Possible).zip(suspensions::of(&flow)) {
            Some((reaching, suspensions)) => {
                flow.suspensions = suspensions;
                variables::name(&mut flow, &reads, reaching);
                if let Some(MethodChanges { blind_loads, .. }) = changes {
                    flow.uses.retain(|read| blind_loads.binary_search(&flow.method.offset(read.at)).is_err());
                }
                predicates::mark(&mut flow)?;
            }
            None => {
                flow.too_many_pairs = true;
                flow.definitions.clear();
            }
        }
        Ok(flow)
    }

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

    pub(crate) fn decision_at(&self, label: Label) -> Option<&Decision> {
        Some(&self.decisions[self.decisions.binary_search_by_key(&label, |decision| decision.at).ok()?])
    }

    /// A block's edges as the source has them: a coroutine goes on from where it returned.
    pub fn onward(&self, block: &Block) -> impl Iterator<Item = Edge> {
        let resumption = Edge { from: block.last(), to: block.labels.end, jumps: false };
        let edges = self.graph.exits(block).iter().copied().filter(|edge| !self.idioms.resumes_at(edge.to));
        edges.chain(self.idioms.resumes_at(resumption.to).then_some(resumption))
    }

    /// Whether all the edges of a p-use's decision leave the block that has the use.
    pub fn decides_in_its_block(&self, read: &Use) -> bool {
        let last = self.graph.block_at(read.at).last();
        let arms = read.decision.iter().flat_map(|&decision| &self.decisions[decision].arms);
        arms.flat_map(|arm| &arm.edges).all(|edge| edge.from == last)
    }

    /// Whether any of these instructions defines a location.
    pub fn defines(&self, labels: &Range<Label>, location: usize) -> bool {
        self.definitions_in(labels).iter().any(|definition| definition.location == location)
    }

    /// The way out of a block that has only one, if the source shows the block.
    pub fn plain_exit(&self, block: &Block) -> Option<Edge> {
        let last = &self.method.instructions()[block.last()];
        let decides = last.is_conditional_jump() || last.switch().is_some();
        let written = block.labels.clone().any(|label| self.is_written(label));
        let returns =
            || block.labels.clone().any(|it| self.method.weave.stand_in(it).is_some_and(|it| it.is_return()));
        self.graph.exits(block).first().copied().filter(|_| written && !decides && !returns())
    }

    /// Whether two c-uses of one block are certainly one use in the source, so that the first speaks for both.
    pub fn is_same_use(&self, one: &Use, other: &Use) -> bool {
        let distance_to_original = |read: &Use| read.at - self.idioms.first_copy(read.at);
        one.reaching == other.reaching
            && (one.decision, other.decision) == (None, None)
            && self.method.compiled_line(one.at) == self.method.compiled_line(other.at)
            && distance_to_original(one) == distance_to_original(other)
            // Either may be in a field initialiser, which belongs to another constructor.
            && self.method.declared_name() != b"<init>"
    }

    pub fn uses_in(&self, labels: &Range<Label>) -> Range<usize> {
        let from = |label| self.uses.partition_point(|read| read.at < label);
        from(labels.start)..from(labels.end)
    }

    pub fn definitions_in(&self, labels: &Range<Label>) -> &[Definition] {
        &self.definitions[self.definition_indexes_in(labels)]
    }

    pub(crate) fn definition_indexes_in(&self, labels: &Range<Label>) -> Range<usize> {
        let from = |label| self.definitions.partition_point(|definition| definition.at < Some(label));
        from(labels.start)..from(labels.end)
    }

    pub fn exit(&self, edge: Edge) -> Exit {
        Exit { from: self.method.offset(edge.from), to: edge.jumps.then(|| self.method.offset(edge.to)) }
    }

    pub fn started(&self, label: Label) -> Fact {
        let offset = self.method.offset(label);
        Fact::Ran { first: offset, last: offset }
    }

    /// What shows that `read` saw `definition` and took `edge`. With no rival, it is enough that they ran.
    pub(crate) fn proof_of_use(&self, read: &Use, definition: usize, edge: Option<Edge>) -> Fact {
        match (read.reaching.len(), edge) {
            (1, None) => self.started(read.at),
            (1, Some(edge)) => Fact::Left(self.exit(edge)),
            _ => self.reached(read, definition, edge),
        }
    }

    /// The fact that `read` saw `definition` and, for a p-use, that its decision then took `edge`.
    pub fn reached(&self, read: &Use, definition: usize, edge: Option<Edge>) -> Fact {
        let changes = self.changes.filter(|_| self.variables[read.variable].is_changed);
        let read = self.method.offset(read.at);
        let exit = edge.map(|edge| self.exit(edge));
        let written = self.definitions[definition].at.map(|at| self.method.offset(at));
        match changes {
            Some(changes) => Fact::ReachedState { changes, read, written, exit },
            None => Fact::Reached { read, written, exit },
        }
    }
}
