//! Follows one value from a source of a method to its sinks, and finds those that it cannot get to.
//!
//! The value comes with a [`Cargo`]: what its way so far has shown of it, and of the call that it crosses. It leaves by
//! each sink with another. So `peeked = 17; return peeked` tells the caller the number, and a `return null` behind
//! `if (name == null)` never comes back to a caller that passes a name.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use ducat_classfile::opcode::{IINC, INVOKESTATIC};
use ducat_classfile::stack::Effect;
use ducat_classfile::{Label, descriptor};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::body::Body;
use super::cargo::Cargo;
use super::obstacle::Obstacle;
use super::pass::{Observer, Obstacles, Outcome, Pass, Visit};
use super::project::{MethodId, Project};
use super::prover::BUDGET;
use super::range::Range;
use super::reason::Narrator;
use super::state::{State, Value};
use super::transfer::Transfer;
use crate::Flow;
use crate::flow::{BlockIndex, Edge, Liveness, parameter_slots};
use crate::values::{SinkIndex, SinkKind, SourceIndex, Start, Values, copying_instructions};

/// How many instructions the pass for one value may run. It may then get anywhere.
const BUDGET_OF_VALUE: usize = 50_000;

/// Follows the values of one method. It borrows nothing from the class.
pub struct Tracer {
    id: MethodId,
    resumptions: Vec<Label>,
    starts: FxHashMap<SourceIndex, Entrance>,
    /// In code order.
    stops: Vec<Stop>,
    /// The instructions whose result may be one of their operands, in another type or another box.
    copies: FixedBitSet,
    memory: OnceLock<Box<Memory>>,
}

/// What a tracer has worked out so far.
#[derive(Default)]
struct Memory {
    body: OnceLock<Option<Body>>,
    everywhere: OnceLock<Option<Outcome>>,
    known: Mutex<FxHashMap<Question, Option<Arc<Traced>>>>,
}

/// A source, with what is known of the value that arrives there.
type Question = (SourceIndex, Option<Arc<Cargo>>);

#[derive(Clone, Copy)]
enum Entrance {
    Parameter {
        slot: u16,
    },
    After(Label),
    /// On top of the stack before an instruction.
    Before(Label),
}

/// An instruction at which a sink has its value.
struct Stop {
    at: Label,
    sink: SinkIndex,
    sources: SmallVec<[SourceIndex; 2]>,
    holder: Holder,
    role: Role,
}

#[derive(Clone, Copy)]
enum Holder {
    Local(u16),
    /// With the number of slots down to it.
    Stack(usize),
}

enum Role {
    /// With the number of its ways, which are all taken to be open.
    Use(usize),
    /// The edges of each outcome, which all leave the stop's block.
    Decision(Vec<Vec<Edge>>),
    Argument,
    Return,
    /// Any other way to hand the value on.
    Write,
}

/// Where a value gets to.
pub struct Traced {
    /// By sink and by way. A sink that hands the value on has what is then known of it.
    reached: FxHashMap<(SinkIndex, usize), Option<Arc<Cargo>>>,
    cause: Arc<Failure>,
}

enum Failure {
    /// With the source's label, if no way leads even there.
    Obstacles(Obstacles, Option<Label>),
    /// A call gives the value only for another argument, in this slot.
    Argument { at: Label, slot: usize, passed: Range, needed: Range },
    /// It cannot be what the source gives.
    Source(Label),
}

/// Why a value cannot get to a sink.
#[derive(Clone)]
pub struct Refutation {
    cause: Arc<Failure>,
    at: Label,
    /// For an outcome of a use that the value does get to.
    then: Option<Edge>,
}

impl fmt::Debug for Tracer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Tracer({:?})", self.id)
    }
}

impl Tracer {
    /// Follows values to these sinks. `None` if the project lacks the method's class.
    pub(crate) fn of(
        flow: &Flow,
        values: &Values,
        sinks: impl IntoIterator<Item = SinkIndex>,
        project: &Project,
    ) -> Option<Self> {
        let mut stops: Vec<_> = sinks.into_iter().flat_map(|sink| stops_of(flow, values, sink)).collect();
        stops.sort_by_key(|stop| stop.at);
        stops.shrink_to_fit();
        let slots = parameter_slots(&flow.method).ok()?;
        let starts = stops.iter().flat_map(|stop| &stop.sources).filter_map(|&source| {
            let entrance = match values.ends.sources[source].start {
                Start::Parameter(position) => Entrance::Parameter { slot: slots[usize::from(position)] },
                Start::Instruction(at) => Entrance::After(at),
                Start::Caught(at) | Start::Condition(at) => Entrance::Before(at),
                // No one instruction makes it.
                Start::Counter(_) => return None,
            };
            Some((source, entrance))
        });
        Some(Self {
            id: project.id_of(&flow.method)?,
            resumptions: flow.resumptions(),
            starts: starts.collect(),
            stops,
            copies: copying_instructions(&flow.method),
            memory: OnceLock::new(),
        })
    }

    /// Frees what it has worked out, which changes no answer.
    pub fn forget(&mut self) {
        self.memory.take();
    }

    fn memory(&self) -> &Memory {
        self.memory.get_or_init(Box::default)
    }

    /// Where the value of a source can get. `None` if that is not known.
    pub fn trace(
        &self,
        project: &Project,
        source: SourceIndex,
        cargo: Option<&Arc<Cargo>>,
    ) -> Option<Arc<Traced>> {
        let key = (source, cargo.cloned());
        let known = || self.memory().known.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if let Some(traced) = known().get(&key) {
            return traced.clone();
        }
        let traced = self.run(project, source, cargo.map(Arc::as_ref)).map(Arc::new);
        known().insert(key, traced.clone());
        traced
    }

    fn run(&self, project: &Project, source: SourceIndex, cargo: Option<&Cargo>) -> Option<Traced> {
        let entrance = *self.starts.get(&source)?;
        let body = self
            .memory()
            .body
            .get_or_init(|| Body::to_prove(project, self.id, self.resumptions.clone()))
            .as_ref()?;
        let transfer = Transfer { project, body };
        let (start, states) = match self.enter(transfer, entrance, cargo)? {
            Ok(entered) => entered,
            Err(failure) => return Some(Traced { reached: FxHashMap::default(), cause: failure.into() }),
        };
        let stops: Vec<_> = self.stops.iter().filter(|stop| stop.sources.contains(&source)).collect();
        let mut finder = SinkFinder { body, copies: &self.copies, stops, reached: FxHashMap::default() };
        let outcome = Pass::run(transfer, start, states, &mut finder, &mut { BUDGET_OF_VALUE })?;
        let reached = finder.reached.into_iter().map(|(way, cargo)| (way, cargo.map(Arc::new))).collect();
        Some(Traced { reached, cause: Failure::Obstacles(outcome.obstacles, None).into() })
    }

    /// The states in which the value has just come in, and the instruction that runs next.
    fn enter(
        &self,
        transfer: Transfer,
        entrance: Entrance,
        cargo: Option<&Cargo>,
    ) -> Option<Result<(Label, Vec<State>), Failure>> {
        let Transfer { project, body } = transfer;
        let takes_cargo = |state: &mut State, holder| match mark(state, holder).zip(cargo) {
            Some((value, cargo)) => cargo.value.assume(project, state, value).is_ok(),
            None => true,
        };
        let arguments = cargo.map_or(&[][..], |cargo| &cargo.arguments);
        let (at, mut states) = match entrance {
            Entrance::Parameter { .. } if arguments.is_empty() => (0, vec![transfer.entry_from_callers()]),
            Entrance::Parameter { .. } => {
                let mut state = body.entry();
                for (slot, facts) in body.entry_values().zip(arguments) {
                    let value = state.locals[slot];
                    facts.assume(project, &mut state, value).ok()?;
                }
                (0, vec![state])
            }
            Entrance::After(at) | Entrance::Before(at) => {
                let run =
                    || Pass::run(transfer, 0, [transfer.entry_from_callers()], &mut (), &mut { BUDGET });
                let everywhere = self.memory().everywhere.get_or_init(run).as_ref()?;
                let states = everywhere.states_before(transfer, at);
                if states.is_empty() {
                    return Some(Err(Failure::Obstacles(everywhere.obstacles.clone(), Some(at))));
                }
                (at, states)
            }
        };
        let mut failure = Failure::Source(at);
        let Entrance::After(_) = entrance else {
            let holder = if let Entrance::Parameter { slot } = entrance {
                Holder::Local(slot)
            } else {
                Holder::Stack(1)
            };
            states.retain_mut(|state| takes_cargo(state, holder));
            return Some(if states.is_empty() { Err(failure) } else { Ok((at, states)) });
        };
        let step = &body.steps[at];
        let holder = match step.effect {
            Effect::Compute { pushes: pushes @ 1.., .. } => Holder::Stack(pushes),
            _ => Holder::Local(body.instructions[at].slot()?),
        };
        states.retain_mut(|state| {
            let operands = state.operands(step.effect.needs()).to_vec();
            for (slot, (&operand, facts)) in operands.iter().zip(arguments).enumerate() {
                let passed = state.range(operand);
                if facts.assume(project, state, operand).is_err() {
                    failure = Failure::Argument { at, slot, passed, needed: facts.shape.range };
                    return false;
                }
            }
            transfer.step(state, at, None).is_ok() && takes_cargo(state, holder)
        });
        Some(if states.is_empty() { Err(failure) } else { Ok((at + 1, states)) })
    }

    /// What is known of a value that takes one way of a sink, or why it cannot. A c-use has way 0.
    pub fn arrival(
        &self,
        traced: &Traced,
        sink: SinkIndex,
        way: usize,
    ) -> Result<Option<Arc<Cargo>>, Refutation> {
        if let Some(cargo) = traced.reached.get(&(sink, way)) {
            return Ok(cargo.clone());
        }
        let Some(stop) = self.stops.iter().find(|stop| stop.sink == sink) else { return Ok(None) };
        let then = if let Role::Decision(ways) = &stop.role { ways[way].first().copied() } else { None };
        Err(Refutation { cause: traced.cause.clone(), at: stop.at, then })
    }
}

/// Starts to trace the value in a local or in the topmost slots of the stack, and gives it.
fn mark(state: &mut State, holder: Holder) -> Option<Value> {
    let slots = match holder {
        Holder::Local(slot) => &mut state.locals[usize::from(slot)..=usize::from(slot)],
        Holder::Stack(slots) => {
            let first = state.stack.len().saturating_sub(slots);
            &mut state.stack[first..]
        }
    };
    for value in slots.iter_mut() {
        value.is_traced = true;
    }
    slots.first().copied()
}

fn stops_of(flow: &Flow, values: &Values, index: SinkIndex) -> SmallVec<[Stop; 2]> {
    let sink = &values.ends.sinks[index];
    let instructions = flow.method.instructions();
    let stop = |at, holder, role| Stop { at, sink: index, sources: sink.sources.clone(), holder, role };
    let local = |at: Label| Holder::Local(instructions[at].slot().unwrap_or(0));
    let holder = match instructions[sink.at].opcode {
        IINC => local(sink.at),
        _ => Holder::Stack(values.slots_from_operand(sink)),
    };
    let role = match (&sink.kind, sink.decision.map(|decision| &flow.decisions[decision].arms)) {
        (_, Some(arms)) => {
            let last = flow.graph.block_at(sink.at).last();
            let is_in_block = arms.iter().flat_map(|arm| &arm.edges).all(|edge| edge.from == last);
            if is_in_block {
                Role::Decision(arms.iter().map(|arm| arm.edges.clone()).collect())
            } else {
                Role::Use(arms.len())
            }
        }
        (SinkKind::Use, _) => Role::Use(1),
        (SinkKind::Argument(_), _) => Role::Argument,
        (SinkKind::Return, _) => Role::Return,
        _ => Role::Write,
    };
    let mut stops = SmallVec::new();
    // A c-use happens at its load.
    stops.extend(
        sink.load.filter(|_| sink.decision.is_none()).map(|load| stop(load, local(load), Role::Use(1))),
    );
    stops.push(stop(sink.at, holder, role));
    stops
}

impl Refutation {
    /// Puts refutations in one method into words.
    pub fn obstacles<'r>(
        refutations: impl IntoIterator<Item = &'r Self>,
        flow: &Flow,
        project: &Project,
    ) -> Vec<Option<Obstacle>> {
        let narrator = Narrator { project, flow, liveness: &Liveness::of(flow) };
        let mut known = FxHashMap::default();
        let obstacles = refutations.into_iter().map(|refutation| {
            let key = (Arc::as_ptr(&refutation.cause), refutation.at, refutation.then);
            known.entry(key).or_insert_with(|| refutation.obstacle(narrator)).clone()
        });
        obstacles.collect()
    }

    fn obstacle(&self, narrator: Narrator) -> Option<Obstacle> {
        let words = match *self.cause {
            Failure::Obstacles(ref obstacles, Some(source)) => {
                return narrator.obstacle(obstacles, source, None);
            }
            Failure::Obstacles(ref obstacles, None) => {
                return narrator.obstacle(obstacles, self.at, self.then);
            }
            Failure::Argument { at, slot, passed, needed } => {
                let (position, declared) = parameter_in(narrator.flow, at, slot)?;
                let are_alike = passed.and(needed).is_some();
                let [passed, needed] = [passed, needed].map(|range| narrator.value(range, declared));
                let start =
                    format!("at {}, {} gives this value only", narrator.place(at), narrator.callee(at)?);
                if are_alike {
                    format!("{start} for another kind of argument {position} than it gets")
                } else {
                    format!("{start} if its argument {position} is {needed}, and that is {passed}")
                }
            }
            Failure::Source(at) => match narrator.callee(at) {
                Some(callee) => format!("at {}, {callee} never gives this value", narrator.place(at)),
                None => format!("the value contradicts what is known at {}", narrator.place(at)),
            },
        };
        Some(words.into())
    }
}

/// The position from 1, and the type, of the parameter of a call that has a slot.
fn parameter_in<'a>(flow: &Flow<'a>, call: Label, slot: usize) -> Option<(usize, &'a [u8])> {
    let callee = flow.method.member_at(call)?;
    let is_static = flow.method.instructions()[call].opcode == INVOKESTATIC;
    let mut end = usize::from(!is_static);
    (1..).zip(descriptor::parameters(callee.descriptor)).find(|(_, declared)| {
        end += usize::from(descriptor::slots(declared));
        slot < end
    })
}

struct SinkFinder<'s> {
    body: &'s Body,
    copies: &'s FixedBitSet,
    /// Those of the source, in code order.
    stops: Vec<&'s Stop>,
    reached: FxHashMap<(SinkIndex, usize), Option<Cargo>>,
}

/// The mark of a visit whose current instruction copies the value. The others are for decisions that have it.
const COPIES: u64 = 1 << 63;

fn mark_of(stop: usize) -> u64 {
    1 << (stop % 63)
}

impl Observer for SinkFinder<'_> {
    fn before(&mut self, at: Label, state: &State, visit: &mut Visit) {
        let operands = &state.stack[state.stack.len().saturating_sub(self.body.steps[at].effect.needs())..];
        if self.copies.contains(at) && operands.iter().any(|operand| operand.is_traced) {
            visit.marks |= COPIES;
        }
        let first = self.stops.partition_point(|stop| stop.at < at);
        for (position, stop) in
            self.stops.iter().enumerate().skip(first).take_while(|(_, stop)| stop.at == at)
        {
            let value = match stop.holder {
                Holder::Local(slot) => state.locals.get(usize::from(slot)),
                Holder::Stack(slots) => {
                    state.stack.len().checked_sub(slots).and_then(|slot| state.stack.get(slot))
                }
            };
            let Some(&value) = value.filter(|value| value.is_traced) else { continue };
            let arguments = match &stop.role {
                &Role::Use(ways) => {
                    for way in 0..ways {
                        self.reached.entry((stop.sink, way)).or_default();
                    }
                    continue;
                }
                Role::Decision(_) => {
                    visit.marks |= mark_of(position);
                    continue;
                }
                Role::Argument => operands,
                Role::Return => &state.locals[self.body.entry_values()],
                Role::Write => &[],
            };
            let cargo = Cargo::of(state, value, arguments);
            match self.reached.entry((stop.sink, 0)).or_default() {
                Some(known) => known.join(&cargo),
                unknown => *unknown = Some(cargo),
            }
        }
    }

    fn after(&mut self, at: Label, state: &mut State, visit: &mut Visit) {
        if visit.marks & COPIES != 0
            && let Effect::Compute { pushes, .. } = self.body.steps[at].effect
        {
            visit.marks &= !COPIES;
            mark(state, Holder::Stack(pushes));
        }
    }

    fn takes(&mut self, edge: Edge, visit: &Visit) {
        for (position, stop) in self.stops.iter().enumerate().filter(|_| visit.marks != 0) {
            if let Role::Decision(ways) = &stop.role
                && visit.marks & mark_of(position) != 0
                && let Some(way) = ways.iter().position(|edges| edges.contains(&edge))
            {
                self.reached.entry((stop.sink, way)).or_default();
            }
        }
    }

    fn admits(&self, _: BlockIndex, state: &State) -> bool {
        state.has_traced()
    }
}

impl Observer for () {
    fn before(&mut self, _: Label, _: &State, _: &mut Visit) {}
}
