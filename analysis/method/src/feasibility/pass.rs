//! Runs a method on states until none changes.
//!
//! A block has a few states and not one. Ways on which the method's flags have different constants stay apart, and so
//! do those on which a traced value is in different places. After `isNested = value != null`, a test of the flag thus
//! tells about `value` again.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use ducat_classfile::Label;
use ducat_classfile::dataflow::{Analysis, Order, Solver};
use ducat_classfile::opcode::*;
use rustc_hash::{FxHashSet, FxHasher};
use smallvec::SmallVec;

use super::conflict::Conflict;
use super::join::Mode;
use super::state::State;
use super::transfer::Transfer;
use crate::flow::{BlockIndex, Edge};

/// The last state of a block takes all the ways that the others do not.
const STATES_OF_BLOCK: usize = 6;

/// A state with more new symbols is worth ridding of those that nothing holds any more.
const MAX_LOOSE_SYMBOLS: usize = 40;

/// What a pass is for.
pub(super) trait Observer {
    /// An instruction is about to run.
    fn before(&mut self, at: Label, state: &State, visit: &mut Visit);

    /// An instruction that is no decision has completed.
    fn after(&mut self, _at: Label, _state: &mut State, _visit: &mut Visit) {}

    /// The decision that ends a block takes an edge.
    fn takes(&mut self, _edge: Edge, _visit: &Visit) {}

    /// Whether it is of any interest what happens from the start of a block on.
    fn admits(&self, _block: BlockIndex, _state: &State) -> bool {
        true
    }

    /// Whether nothing is left to prove.
    fn is_done(&self) -> bool {
        false
    }
}

/// One way through a block, as far as it has got.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub start: Label,
    /// The observer sets it to the last instruction that matters. The block's decision is still made, but leads nowhere.
    pub last: Option<Label>,
    /// For the observer's own use.
    pub marks: u64,
    /// The region whose handlers already know the locals as they now are.
    caught_in: Option<usize>,
}

/// The edges that a pass could not take. An instruction that always throws rules out the edge to the next.
pub(super) type Obstacles = BTreeMap<Edge, Conflict>;

pub(super) struct Outcome {
    pub obstacles: Obstacles,
    solver: Solver<State>,
}

pub(super) enum Stop {
    Done,
    BudgetSpent,
}

pub(super) struct Pass<'p, O> {
    transfer: Transfer<'p>,
    observer: &'p mut O,
    /// How many more instructions may be run.
    budget: &'p mut usize,
    /// For each block, what sets each of its states apart.
    keys: Vec<SmallVec<[u64; 2]>>,
    /// Where the visit that is being made starts, if that is not at the top of its block.
    start: Option<Label>,
    obstacles: Obstacles,
    taken: FxHashSet<Edge>,
}

impl Outcome {
    /// What holds at the start of a block, on each kind of way there.
    pub fn states_at(&self, block: BlockIndex) -> impl Iterator<Item = &State> {
        (0..STATES_OF_BLOCK).map_while(move |part| self.solver.state(block.index() * STATES_OF_BLOCK + part))
    }

    /// What holds just before an instruction runs.
    pub fn states_before(&self, transfer: Transfer, at: Label) -> Vec<State> {
        let block = transfer.body.graph.index_at(at);
        let mut states: Vec<_> = self.states_at(block).cloned().collect();
        for earlier in transfer.body.graph.blocks[block].labels.start..at {
            states.retain_mut(|state| transfer.step(state, earlier, None).is_ok());
        }
        states
    }

    /// What holds once an instruction that is no decision has completed.
    pub fn states_after(&self, transfer: Transfer, at: Label) -> Vec<State> {
        let mut states = self.states_before(transfer, at);
        states.retain_mut(|state| transfer.step(state, at, None).is_ok());
        states
    }
}

impl<'p, O: Observer> Pass<'p, O> {
    /// Starts before the instruction `start`. `None` if the budget runs out.
    pub fn run(
        transfer: Transfer<'p>,
        start: Label,
        states: impl IntoIterator<Item = State>,
        observer: &'p mut O,
        budget: &'p mut usize,
    ) -> Option<Outcome> {
        let graph = &transfer.body.graph;
        let mut solver = Solver::new(graph.blocks.len() * STATES_OF_BLOCK, Order::LowestFirst);
        let keys = vec![SmallVec::new(); graph.blocks.len()];
        let (obstacles, taken) = Default::default();
        let mut pass = Self { transfer, observer, budget, keys, start: None, obstacles, taken };
        let mut result = Ok(());
        for mut state in states.into_iter().filter(|_| start < transfer.body.steps.len()) {
            state.is_widened = false;
            if graph.block_at(start).labels.start == start {
                pass.send(&mut solver, start, state);
            } else if result.is_ok() {
                pass.start = Some(start);
                result = solver.visit(&mut pass, graph.index_at(start).index() * STATES_OF_BLOCK, &mut state);
            }
        }
        match result.and_then(|()| solver.solve(&mut pass)) {
            Ok(()) | Err(Stop::Done) => {
                pass.obstacles.retain(|edge, _| !pass.taken.contains(edge));
                Some(Outcome { obstacles: pass.obstacles, solver })
            }
            Err(Stop::BudgetSpent) => None,
        }
    }

    /// Runs the rest of a block from the instruction `from` on.
    fn run_block(
        &mut self,
        from: Label,
        mut state: State,
        mut visit: Visit,
        solver: &mut Solver<State>,
    ) -> Result<(), Stop> {
        let transfer = self.transfer;
        let body = transfer.body;
        let block = body.graph.block_at(visit.start);
        // A join takes the square of the symbols, which in a method with hundreds of variables outweighs all else.
        let joining = state.held_symbols.saturating_sub(MAX_LOOSE_SYMBOLS).pow(2) / 8;
        *self.budget =
            self.budget.checked_sub(block.labels.end - from + 1 + joining).ok_or(Stop::BudgetSpent)?;
        for at in from..block.labels.end {
            let instruction = &body.instructions[at];
            if !body.handlers.is_empty() && visit.last.is_none() {
                self.send_to_handlers(solver, at, &state, &mut visit);
            }
            self.observer.before(at, &state, &mut visit);
            if instruction.is_decision() {
                self.decide(solver, at, state, &visit);
                return Ok(());
            }
            if transfer.forks(at) {
                return self.fork(solver, at, state, visit);
            }
            if let Err(conflict) = transfer.step(&mut state, at, None) {
                self.note_obstacle(Edge::fall_through(at), conflict);
                return Ok(());
            }
            self.observer.after(at, &mut state, &mut visit);
            if instruction.writes_local() {
                visit.caught_in = None;
            }
        }
        if let [edge] = *body.graph.exits(block)
            && visit.last.is_none()
        {
            self.send(solver, edge.to, state);
        }
        Ok(())
    }

    fn fork(
        &mut self,
        solver: &mut Solver<State>,
        at: Label,
        state: State,
        visit: Visit,
    ) -> Result<(), Stop> {
        let mut states = [state.clone(), state];
        let results = [false, true]
            .map(|answer| self.transfer.step(&mut states[usize::from(answer)], at, Some(answer)));
        if let [Err(one), Err(other)] = results {
            self.note_obstacle(Edge::fall_through(at), one.or(other));
        }
        for (side, mut state) in states.into_iter().enumerate().filter(|&(side, _)| results[side].is_ok()) {
            if let (Err(Conflict::Throws(cause)), Some(&answer)) = (results[1 - side], state.stack.last()) {
                state.set_cause(answer, cause);
            }
            let mut visit = visit;
            self.observer.after(at, &mut state, &mut visit);
            self.run_block(at + 1, state, visit, solver)?;
        }
        Ok(())
    }

    fn decide(&mut self, solver: &mut Solver<State>, at: Label, mut state: State, visit: &Visit) {
        let transfer = self.transfer;
        let graph = &transfer.body.graph;
        let test = transfer.comparison(&mut state, at);
        let mut open = SmallVec::<[Edge; 4]>::new();
        for &edge in graph.exits(graph.block_at(at)) {
            match transfer.rules_out(&state, test, edge) {
                Some(conflict) => self.note_obstacle(edge, conflict),
                None => open.push(edge),
            }
        }
        let conflict = Conflict::of(&state, test);
        let count = open.len();
        for (edge, mut state) in open.into_iter().zip(std::iter::repeat_n(state, count)) {
            if transfer.decide(&mut state, test, edge).is_err() {
                self.note_obstacle(edge, conflict);
                continue;
            }
            self.taken.insert(edge);
            self.observer.takes(edge, visit);
            if visit.last.is_none() {
                self.send(solver, edge.to, state);
            }
        }
    }

    fn note_obstacle(&mut self, edge: Edge, conflict: Conflict) {
        self.obstacles.entry(edge).and_modify(|known| *known = known.or(conflict)).or_insert(conflict);
    }

    /// Any instruction may throw, if only for lack of stack.
    fn send_to_handlers(&mut self, solver: &mut Solver<State>, at: Label, state: &State, visit: &mut Visit) {
        let body = self.transfer.body;
        let region = body.graph.region_at(at);
        if visit.caught_in.replace(region) == Some(region) {
            return;
        }
        for &position in body.graph.handlers_at(at) {
            self.send(solver, body.handlers[position], state.caught());
        }
    }

    fn send(&mut self, solver: &mut Solver<State>, to: Label, mut state: State) {
        let body = self.transfer.body;
        let block = body.graph.index_at(to);
        body.clear_dead_locals(&mut state, to);
        if body.resumptions.binary_search(&to).is_ok() || !self.observer.admits(block, &state) {
            return;
        }
        let key = self.key_of(&state, to);
        let keys = &mut self.keys[block.index()];
        let part = keys.iter().position(|&known| known == key).unwrap_or(keys.len()).min(STATES_OF_BLOCK - 1);
        if part == keys.len() {
            keys.push(key);
        }
        let node = block.index() * STATES_OF_BLOCK + part;
        if solver.state(node).is_none() && state.symbols.len() > state.held_symbols + MAX_LOOSE_SYMBOLS {
            state.compact();
        }
        solver.give(self, node, state);
    }

    /// A hash of what keeps two states at the start of a block apart.
    fn key_of(&self, state: &State, start: Label) -> u64 {
        let body = self.transfer.body;
        let mut hasher = FxHasher::default();
        for slot in body.slots.flags_at(body.graph.index_at(start)) {
            state.range(state.locals[slot]).constant().hash(&mut hasher);
        }
        let takes_truth = matches!(body.instructions[start].opcode, IFEQ | IFNE | ISTORE | IRETURN | GOTO);
        if let Some(&top) = state.stack.last().filter(|_| takes_truth) {
            state.range(top).constant().filter(|constant| matches!(constant, 0 | 1)).hash(&mut hasher);
        }
        for (position, value) in state.locals.iter().chain(state.stack.iter()).enumerate() {
            if value.is_traced {
                position.hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}

impl<O: Observer> Analysis for Pass<'_, O> {
    type State = State;
    type Stop = Stop;

    fn transfer(&mut self, node: usize, state: &mut State, solver: &mut Solver<State>) -> Result<(), Stop> {
        if self.observer.is_done() {
            return Err(Stop::Done);
        }
        let block = &self.transfer.body.graph.blocks[node / STATES_OF_BLOCK];
        let start = self.start.take().unwrap_or(block.labels.start);
        self.run_block(
            start,
            std::mem::take(state),
            Visit { start, last: None, marks: 0, caught_in: None },
            solver,
        )
    }

    fn join(&mut self, known: &mut State, arriving: &State) -> bool {
        known.join(arriving, Mode::Join)
    }

    fn widen(&mut self, known: &mut State, arriving: &State) -> bool {
        known.join(arriving, Mode::Widen)
    }
}
