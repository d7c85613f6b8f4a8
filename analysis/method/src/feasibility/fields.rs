//! Proves that a read of a field cannot see what some write has put there.
//!
//! ```java
//! void reset() { pets = null; }
//! Set<Pet> pets() { if (pets == null) pets = new HashSet<>(); return pets; }
//! ```
//!
//! What is known of the value at the write contradicts what is known at the last read. Whatever runs between the two
//! does not matter, since it cannot change that value.

use ducat_classfile::opcode::*;
use ducat_classfile::{Label, display};
use ducat_data::Exit;
use rustc_hash::FxHashMap;

use super::body::{Body, Operation};
use super::obstacle::Obstacle;
use super::pass::{Observer, Outcome, Pass, Visit};
use super::project::{MethodId, Project};
use super::prover::BUDGET;
use super::range::Range;
use super::reason::Narrator;
use super::shape::Shape;
use super::state::{Cause, Contradiction, Key, State};
use super::transfer::Transfer;
use crate::flow::{Edge, Liveness};
use crate::{Class, Flow, Method};

/// An instruction, by its class file, the position of its method there, and its offset.
#[derive(Clone, Copy)]
pub struct Access<'b> {
    /// The very bytes that the project has.
    pub class: &'b [u8],
    pub method: usize,
    pub offset: u16,
}

/// What is known of the value that a write gives to a field.
#[derive(Clone, Copy)]
pub struct Written(Shape);

pub struct FieldProver<'p> {
    project: &'p Project<'p>,
    methods: FxHashMap<MethodId, Option<(Body, Outcome)>>,
}

impl Written {
    pub const DEFAULT: Self = Self(Shape::of(Range::ZERO));

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }
}

impl<'p> FieldProver<'p> {
    pub fn new(project: &'p Project<'p>) -> Self {
        Self { project, methods: FxHashMap::default() }
    }

    /// The method and the label of an access, with what is known everywhere in that method.
    fn locate(&mut self, access: Access) -> Option<(Transfer<'_>, &Outcome, Label)> {
        let project = self.project;
        let id = project.id_in(access.class, access.method)?;
        let known = self.methods.entry(id).or_insert_with(|| {
            let body = Body::to_prove(project, id, Vec::new())?;
            let transfer = Transfer { project, body: &body };
            let everywhere =
                Pass::run(transfer, 0, [transfer.entry_from_callers()], &mut (), &mut { BUDGET })?;
            Some((body, everywhere))
        });
        let (body, everywhere) = known.as_ref()?;
        let at =
            body.instructions.binary_search_by_key(&access.offset, |instruction| instruction.offset).ok()?;
        Some((Transfer { project, body }, everywhere, at))
    }

    /// `None` unless the access is a write that can run.
    pub fn written(&mut self, write: Access) -> Option<Written> {
        let (transfer, everywhere, at) = self.locate(write)?;
        let Operation::Put(..) = transfer.body.steps[at].operation else { return None };
        let states = everywhere.states_before(transfer, at);
        let shapes = states.iter().filter_map(|state| Some(state.shape(*state.stack.last()?)));
        shapes.reduce(Shape::or).map(Written)
    }

    /// Why a read cannot see a value, or cannot then leave its block by an exit. `class` is that of the read.
    pub fn obstacle(
        &mut self,
        value: Written,
        read: Access,
        exit: Option<Exit>,
        class: &Class,
    ) -> Option<Obstacle> {
        let project = self.project;
        let (transfer, everywhere, at) = self.locate(read)?;
        let Operation::Get(
            Key::Field(field) | Key::FinalField(field) | Key::Static(field) | Key::FinalStatic(field),
            _,
        ) = transfer.body.steps[at].operation
        else {
            return None;
        };
        let narrate = |words: &dyn Fn(Narrator) -> Option<Obstacle>| {
            let flow = Flow::of(class, class.file.methods.get(read.method)?).ok()?;
            words(Narrator { project, flow: &flow, liveness: &Liveness::of(&flow) })
        };
        let mut states = everywhere.states_after(transfer, at);
        if states.is_empty() {
            return narrate(&|narrator| narrator.obstacle(&everywhere.obstacles, at, None));
        }
        let mut known: Option<(Range, Cause)> = None;
        states.retain_mut(|state| {
            let Some(&seen) = state.stack.last() else { return true };
            let range = state.range(seen);
            let Err(Contradiction(cause)) = state.constrain(seen, value.0, Cause::Write) else { return true };
            known = Some(known.map_or((range, cause), |(other, _)| (other.or(range), Cause::Unknown)));
            false
        });
        if let Some((range, cause)) = known.filter(|_| states.is_empty()) {
            let field = project.field(field);
            return narrate(&|narrator| {
                let [there, given] =
                    [range, value.0.range].map(|range| narrator.value(range, field.descriptor));
                let start = format!("at {}, `{}` is", narrator.place(at), display(field.name));
                let words = if range.and(value.0.range).is_none() {
                    format!("{start} {there}{}, but that value is {given}", narrator.because(at, cause))
                } else {
                    format!("{start} known not to be that value{}", narrator.because(at, cause))
                };
                Some(words.into())
            });
        }
        let graph = &transfer.body.graph;
        let offset = |label: Label| transfer.body.instructions[label].offset;
        let is_exit = |edge: &&Edge| {
            exit == Some(Exit { from: offset(edge.from), to: edge.jumps.then(|| offset(edge.to)) })
        };
        let &edge = graph.exits(graph.block_at(at)).iter().find(is_exit)?;
        let outcome = Pass::run(transfer, at + 1, states, &mut RestOfBlock, &mut { BUDGET })?;
        if !outcome.obstacles.contains_key(&edge) {
            return None;
        }
        narrate(&|narrator| narrator.obstacle(&outcome.obstacles, edge.from, Some(edge)))
    }

    /// The offsets of the instructions on a line of a method that write an object's field of some name.
    pub fn writes_on_line(class: &Class, method: usize, line: u16, field: &str) -> Vec<u16> {
        Self::accesses_on_line(class, method, line, field, PUTFIELD)
    }

    /// The offsets of the instructions on a line of a method that read an object's field of some name.
    pub fn reads_on_line(class: &Class, method: usize, line: u16, field: &str) -> Vec<u16> {
        Self::accesses_on_line(class, method, line, field, GETFIELD)
    }

    fn accesses_on_line(class: &Class, method: usize, line: u16, field: &str, opcode: u8) -> Vec<u16> {
        let member = class.file.methods.get(method);
        let Some(method) = member.and_then(|member| Method::decode(class, member).ok()) else {
            return Vec::new();
        };
        let is_access = |&at: &Label| {
            method.instructions()[at].opcode == opcode
                && (method.lines[at] == line || method.compiled_line(at) == line)
                && method.member_at(at).is_some_and(|named| display(named.name) == field)
        };
        method.labels().filter(is_access).map(|at| method.offset(at)).collect()
    }
}

struct RestOfBlock;

impl Observer for RestOfBlock {
    fn before(&mut self, at: Label, _: &State, visit: &mut Visit) {
        visit.last = Some(at);
    }
}
