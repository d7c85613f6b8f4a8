//! Which values of a source get to each sink of its method.
//!
//! What the source can give is split into *parts*, each of which takes one way at every test of the method that
//! compares it with a constant. For each part, a walk follows the value through the locals and the stack. A state of
//! the walk is a place, with exactly the slots that hold the value on the way that led there. So a test of any copy
//! decides for all the others:
//!
//! ```java
//! String name = find();    // the parts are null, and all else
//! String copy = name;
//! if (copy != null) {
//!     print(name);         // only the second part gets here
//! }
//! ```

use ducat_classfile::opcode::*;
use ducat_classfile::stack::{Effect, OperandStack};
use ducat_classfile::{Label, access};
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::comparisons::Comparison;
use super::model::{Sink, SinkIndex, SourceIndex, SourceKind, Start, Values};
use super::possible::Possible;
use super::roles::{Conversion, Role};
use crate::Flow;
use crate::flow::{Edge, Risk, parameter_slots};

/// A set of walks has one bit for each: first those of the parts, and then two for each class that is tested for.
type Parts = u128;
const MAX_PARTS: usize = 96;
const MAX_CLASSES: usize = 16;

/// The states of all the walks of one source. Past that, it is taken to reach all its sinks with any value.
const MAX_STATES: usize = 50_000;

/// What is known of the ways from one source.
#[derive(Debug, Default)]
pub struct Passage {
    /// Empty if they are too many.
    parts: Vec<Possible>,
    /// Those that the method tests the value for with `instanceof`.
    classes: Vec<u64>,
    /// In the order of their ends. `None` if the ways were too many to walk.
    links: Option<Vec<(End, Link)>>,
}

/// A sink, and for a p-use the position of the arm.
type End = (SinkIndex, usize);

#[derive(Debug, Default, Clone, Copy)]
struct Link {
    /// Whether a way leads there if the tests of the value are left aside, and whether one does without an exception.
    exists: bool,
    is_normal: bool,
    passing: Parts,
    /// Those that can get there through a conversion, after which they may be anything.
    converted: Parts,
    /// Those that get there by branches which the tests have all taken.
    trodden: Parts,
}

/// How a value gets to a sink.
#[derive(Debug, Clone, Copy)]
pub struct Arrival {
    /// What it can still be there, which is [nothing](Possible::NOTHING) if every way turns it away.
    pub value: Possible,
    pub needs_exception: bool,
    /// Whether the tests have taken every branch of one of its ways.
    pub is_trodden: bool,
}

impl Passage {
    /// `None` if only an error that no test is expected to cause leads there. A c-use has arm 0. `is_subtype`
    /// compares two classes, as far as it knows them.
    pub fn arrival(
        &self,
        sink: SinkIndex,
        arm: usize,
        value: Possible,
        is_subtype: impl Fn(u64, u64) -> Option<bool>,
    ) -> Option<Arrival> {
        let Some(links) = &self.links else {
            let value = if value == Possible::NOTHING { value } else { Possible::ANYTHING };
            return Some(Arrival { value, needs_exception: false, is_trodden: false });
        };
        let (_, link) = links[links.binary_search_by_key(&(sink, arm), |&(end, _)| end).ok()?];
        let known_tests = self
            .classes
            .iter()
            .enumerate()
            .filter_map(|(number, &class)| Some(bit_of_class(number, is_subtype(value.class?, class)?)));
        let needed = known_tests.fold(0, |all, bit| all | bit);
        let within = |parts: Parts| {
            if parts == 0 || parts & needed != needed || value == Possible::NOTHING {
                return Possible::NOTHING;
            }
            if self.parts.is_empty() {
                return Possible::ANYTHING;
            }
            match self.share_of(value, parts) {
                Possible::NOTHING => Possible::NOTHING,
                _ if self.share_of(value, parts & link.converted) != Possible::NOTHING => Possible::ANYTHING,
                left => left.of_class(value.class),
            }
        };
        let is_trodden = within(link.trodden) != Possible::NOTHING;
        Some(Arrival { value: within(link.passing), needs_exception: !link.is_normal, is_trodden })
    }

    /// What of `value` lies in some of the parts.
    fn share_of(&self, value: Possible, parts: Parts) -> Possible {
        let chosen = self.parts.iter().enumerate().filter(|(number, _)| parts & 1 << number != 0);
        chosen.fold(Possible::NOTHING, |all, (_, part)| all.union(part.intersection(value)))
    }
}

fn bit_of_class(number: usize, is_instance: bool) -> Parts {
    1 << (MAX_PARTS + 2 * number + usize::from(is_instance))
}

/// What one walk takes the value for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Assumption {
    Part(Possible),
    Object { class: u64, is_instance: bool },
}

/// What the tests have done in a method.
pub(super) struct Footsteps {
    /// By block: whether branches that were taken lead there.
    pub blocks: FixedBitSet,
    pub missed_edges: FxHashSet<Edge>,
}

/// What the walks of one method share.
pub(super) struct Ground<'g, 'a> {
    pub flow: &'g Flow<'a>,
    pub values: &'g Values,
    pub comparisons: FxHashMap<Label, Comparison>,
    pub footsteps: Footsteps,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    at: Label,
    /// The locals that hold the value, in ascending order.
    locals: SmallVec<[u16; 4]>,
    /// The slots of the stack from the deepest that holds the value up.
    stack: SmallVec<[bool; 8]>,
    is_trodden: bool,
    is_after_exception: bool,
    /// Present if the slots hold what a conversion has made of the value, and not the value that the walk assumes.
    conversion: Option<Conversion>,
}

impl Ground<'_, '_> {
    /// `value` is what the source can give.
    pub fn passage(&self, source: SourceIndex, value: Possible) -> Passage {
        let final_field = self.final_field(source);
        let Some(start) = self.start_of(source, final_field.is_some()) else { return Passage::default() };
        let sinks =
            self.values.ends.sinks.iter_enumerated().filter(|(_, sink)| sink.sources.contains(&source));
        let mut sinks: Vec<_> = sinks
            .map(|(index, sink)| (sink.load.filter(|_| sink.decision.is_none()).unwrap_or(sink.at), index))
            .collect();
        sinks.sort_unstable();
        let comparisons = self.comparisons_of(source, final_field);
        let mut walk = Walk {
            ground: self,
            comparisons: &comparisons,
            sinks,
            final_field,
            assumed: None,
            links: FxHashMap::default(),
            unvisited: Vec::new(),
            budget: MAX_STATES,
        };
        let parts = self.parts_of(&comparisons, value);
        let mut classes: Vec<_> = comparisons.iter().filter_map(|comparison| comparison.class()).collect();
        classes.sort_unstable();
        classes.dedup();
        classes.truncate(MAX_CLASSES);
        let mut is_whole = walk.run(start.clone());
        if parts.is_empty() {
            classes.clear();
            for link in walk.links.values_mut() {
                link.passing = 1;
            }
        } else {
            for link in walk.links.values_mut() {
                link.trodden = 0;
            }
        }
        let of_parts = parts.iter().enumerate().map(|(number, &part)| (Assumption::Part(part), 1 << number));
        let of_classes = classes.iter().enumerate().flat_map(|(number, &class)| {
            [false, true].map(|is_instance| {
                (Assumption::Object { class, is_instance }, bit_of_class(number, is_instance))
            })
        });
        for assumed in of_parts.chain(of_classes) {
            walk.assumed = Some(assumed);
            is_whole = is_whole && walk.run(start.clone());
        }
        let mut links = Vec::from_iter(walk.links);
        links.retain(|(_, link)| link.exists);
        links.sort_unstable_by_key(|&(end, _)| end);
        links.shrink_to_fit();
        Passage { parts, classes, links: is_whole.then_some(links) }
    }

    /// The kind of a source that reads a field which cannot change. All such reads in a method give one value.
    fn final_field(&self, source: SourceIndex) -> Option<SourceKind> {
        let method = &self.flow.method;
        let kind = self.values.ends.sources[source].kind;
        let (SourceKind::Field(field) | SourceKind::CapturedField(field)) = kind else { return None };
        let is_final = method.class.file.fields[usize::from(field)].is(access::FINAL);
        (is_final && !method.member.name.starts_with(b"<")).then_some(kind)
    }

    fn comparisons_of(&self, source: SourceIndex, final_field: Option<SourceKind>) -> Vec<&Comparison> {
        let values = self.values;
        let is_same =
            |&other: &SourceIndex| other == source || Some(values.ends.sources[other].kind) == final_field;
        let comparisons = self.comparisons.iter().filter(|&(&at, comparison)| {
            values.sources_of(values.operands[at][comparison.operand].node).iter().any(is_same)
        });
        comparisons.map(|(_, comparison)| comparison).collect()
    }

    fn parts_of(&self, comparisons: &[&Comparison], value: Possible) -> Vec<Possible> {
        let mut constants: Vec<_> =
            comparisons.iter().flat_map(|comparison| comparison.constants(self.flow)).collect();
        constants.sort_unstable();
        constants.dedup();
        Some(value.split(&constants)).filter(|parts| parts.len() <= MAX_PARTS).unwrap_or_default()
    }

    /// `None` for a loop counter, which no one instruction makes. A final field has its value from the entry on.
    fn start_of(&self, source: SourceIndex, is_final_field: bool) -> Option<State> {
        let method = &self.flow.method;
        let start = if is_final_field { Start::Parameter(0) } else { self.values.ends.sources[source].start };
        let block = self.flow.graph.index_at(start.label().unwrap_or(0));
        let mut state = State {
            at: start.label().unwrap_or(0),
            locals: SmallVec::new(),
            stack: SmallVec::new(),
            is_trodden: self.footsteps.blocks[block.index()],
            is_after_exception: false,
            conversion: None,
        };
        match start {
            _ if is_final_field => {}
            Start::Counter(_) => return None,
            Start::Parameter(position) => {
                state.locals.push(parameter_slots(method).ok()?[usize::from(position)])
            }
            Start::Caught(_) | Start::Condition(_) => state.stack.push(true),
            Start::Instruction(at) => {
                let instruction = &method.instructions()[at];
                state.at = Some(at + 1).filter(|next| method.labels().contains(next))?;
                match Effect::of(instruction, &method.class.file.pool).ok()? {
                    Effect::Compute { pushes: pushes @ 1.., .. } => state.stack.resize(pushes, true),
                    _ => state.locals.extend(instruction.slot()),
                }
            }
        }
        Some(state)
    }
}

struct Walk<'w, 'g, 'a> {
    ground: &'w Ground<'g, 'a>,
    /// Those at whose constants the value is split. One of a loop counter that starts as its copy is not among them.
    comparisons: &'w [&'w Comparison],
    /// The source's sinks, each with the label at which it is reached, in order.
    sinks: Vec<(Label, SinkIndex)>,
    /// Present if the source reads a final field, whose other reads then give the value too.
    final_field: Option<SourceKind>,
    /// With the walk's bit. Without it, no test turns the value away.
    assumed: Option<(Assumption, Parts)>,
    links: FxHashMap<End, Link>,
    unvisited: Vec<State>,
    budget: usize,
}

impl Walk<'_, '_, '_> {
    /// Returns whether the budget was enough.
    fn run(&mut self, start: State) -> bool {
        let mut visited = FxHashSet::default();
        self.unvisited.push(start);
        while let Some(state) = self.unvisited.pop() {
            let holds_value =
                self.field_of(&state).is_some() || !state.locals.is_empty() || !state.stack.is_empty();
            if holds_value && visited.insert(state.clone()) {
                let Some(left) = self.budget.checked_sub(1) else { return false };
                self.budget = left;
                self.walk_block(state);
            }
        }
        true
    }

    /// The final field whose reads give what a state follows.
    fn field_of(&self, state: &State) -> Option<SourceKind> {
        self.final_field.filter(|_| state.conversion.is_none())
    }

    fn walk_block(&mut self, mut state: State) {
        let Ground { flow, values, comparisons, footsteps } = self.ground;
        let block = flow.graph.block_at(state.at);
        let mut stack: OperandStack<bool> = state.stack.iter().copied().collect();
        let mut deciding = None;
        for at in state.at..block.labels.end {
            let instruction = &flow.method.instructions()[at];
            let Ok(effect) = Effect::of(instruction, &flow.method.class.file.pool) else { return };
            let mut taken = stack.operands_or(effect.needs(), false);
            let is_in_local = instruction.slot().is_some_and(|slot| state.locals.contains(&slot));
            let mut held = SmallVec::<[bool; 4]>::new();
            for operand in &values.operands[at] {
                let (own, rest) = taken.split_at(usize::from(operand.slots).min(taken.len()));
                held.push(own.first().copied().unwrap_or(is_in_local));
                taken = rest;
            }
            if let Some(comparison) = comparisons.get(&at).filter(|comparison| held[comparison.operand])
                && self.comparisons.iter().any(|known| known.decision == comparison.decision)
            {
                deciding = Some(comparison);
            }
            self.note_sinks(at, &held, is_in_local, deciding, &state);
            if flow.risks[at] == Risk::Throws {
                self.throw(at, &state);
            }
            let Some(mut result) = self.result(at, &held, is_in_local, &state) else { return };
            if let Some(slot) = instruction.slot().filter(|_| instruction.writes_local()) {
                state.locals.retain(|local| *local != slot);
                if instruction.is_store() && held.first() == Some(&true) {
                    state.locals.insert(state.locals.partition_point(|&local| local < slot), slot);
                }
            }
            match result.then(|| Role::of(&flow.method, at)) {
                // It may also give its other value, and tests of that say nothing of this one.
                Some(Role::OrElse { .. }) => {
                    let mut other = stack.clone();
                    other.apply(effect, false);
                    let other = other.iter().copied().skip_while(|holds| !holds).collect();
                    self.unvisited.push(State { at: at + 1, stack: other, ..state.clone() });
                }
                // The result goes its own way, so that tests still decide for the copies that are unchanged.
                Some(role)
                    if let Some(conversion) = role.changing_conversion()
                        && let Effect::Compute { pushes, .. } = effect =>
                {
                    self.unvisited.push(State {
                        at: at + 1,
                        locals: SmallVec::new(),
                        stack: SmallVec::from_elem(true, pushes),
                        conversion: Some(conversion),
                        ..state
                    });
                    result = false;
                }
                _ => {}
            }
            stack.apply(effect, result);
        }
        state.stack = stack.iter().copied().skip_while(|holds| !holds).collect();
        for &edge in flow.graph.exits(block) {
            if !flow.idioms.resumes_at(edge.to) && self.allows(deciding, edge, &state) {
                let is_trodden = state.is_trodden && !footsteps.missed_edges.contains(&edge);
                self.unvisited.push(State { at: edge.to, is_trodden, ..state.clone() });
            }
        }
    }

    fn allows(&self, deciding: Option<&Comparison>, edge: Edge, state: &State) -> bool {
        let Some(comparison) = deciding.filter(|comparison| comparison.decision == edge.from) else {
            return true;
        };
        match self.assumed {
            Some(_) if let Some(conversion) = state.conversion => {
                conversion == Conversion::Unwrapping || !comparison.needs_null(edge)
            }
            Some((Assumption::Part(part), _)) => comparison.allows(self.ground.flow, part, edge),
            Some((Assumption::Object { class, is_instance }, _)) => {
                comparison.allows_object(class, is_instance, edge)
            }
            None => true,
        }
    }

    /// Whether the result of an instruction is the value, or `None` if the instruction must throw.
    fn result(&self, at: Label, held: &[bool], is_in_local: bool, state: &State) -> Option<bool> {
        let method = &self.ground.flow.method;
        let instruction = &method.instructions()[at];
        if self.field_of(state).is_some_and(|field| Some(field) == self.ground.values.kind_made_at(at)) {
            return Some(true);
        }
        if !held.contains(&true) && instruction.opcode != INVOKESTATIC {
            return Some(instruction.is_load() && is_in_local);
        }
        let is_first = held.first() == Some(&true);
        let is_first_null = is_first
            && state.conversion.is_none()
            && self.assumed.is_some_and(|(assumed, _)| assumed == Assumption::Part(Possible::NULL));
        let needs_object = matches!(
            instruction.opcode,
            IALOAD..=SALOAD | IASTORE..=SASTORE | GETFIELD..=INVOKESPECIAL | INVOKEINTERFACE | ARRAYLENGTH | MONITORENTER
        ) || method.member_at(at).is_some_and(|callee| callee.name == b"requireNonNull");
        match Role::of(method, at) {
            Role::Failure => None,
            Role::NullCheck if is_first_null => None,
            _ if is_first_null && needs_object => None,
            Role::Copy(_) => Some(is_first),
            Role::OrElse { is_first: may_be_first } => {
                Some(held.last() == Some(&true) || (may_be_first && is_first && !is_first_null))
            }
            _ => Some(false),
        }
    }

    fn throw(&mut self, at: Label, state: &State) {
        let Ground { flow, footsteps, .. } = self.ground;
        for handler in flow.graph.catchers(&flow.method, at) {
            self.unvisited.push(State {
                at: handler.target,
                locals: state.locals.clone(),
                stack: SmallVec::new(),
                is_trodden: state.is_trodden && footsteps.blocks[flow.graph.index_at(handler.target).index()],
                is_after_exception: true,
                conversion: state.conversion,
            });
        }
    }

    fn note_sinks(
        &mut self,
        at: Label,
        held: &[bool],
        is_in_local: bool,
        deciding: Option<&Comparison>,
        state: &State,
    ) {
        let Ground { flow, values, footsteps, .. } = self.ground;
        let first = self.sinks.partition_point(|&(label, _)| label < at);
        for position in first..self.sinks.partition_point(|&(label, _)| label <= at) {
            let (_, index) = self.sinks[position];
            let sink = &values.ends.sinks[index];
            let has_value =
                if sink.at == at { held.get(usize::from(sink.operand)) == Some(&true) } else { is_in_local };
            match sink.decision {
                _ if !has_value => {}
                None => self.note_link(index, 0, state.is_trodden, state),
                Some(decision) => {
                    for (number, arm) in flow.decisions[decision].arms.iter().enumerate() {
                        if arm.edges.iter().any(|&edge| self.allows(deciding, edge, state)) {
                            let is_taken =
                                arm.edges.iter().any(|edge| !footsteps.missed_edges.contains(edge));
                            self.note_link(index, number, state.is_trodden && is_taken, state);
                        }
                    }
                }
            }
        }
    }

    fn note_link(&mut self, sink: SinkIndex, arm: usize, is_trodden: bool, state: &State) {
        let Ground { flow, values, .. } = self.ground;
        // A sink that is reached at its load may have a conversion still ahead.
        let Sink { at, load, .. } = values.ends.sinks[sink];
        let is_converted = state.conversion.is_some()
            || (load.unwrap_or(at)..at).any(|at| Role::of(&flow.method, at).changing_conversion().is_some());
        let link = self.links.entry((sink, arm)).or_default();
        let bit = self.assumed.map_or(1, |(_, bit)| bit);
        if self.assumed.is_some() {
            link.passing |= bit;
            link.converted |= if is_converted { bit } else { 0 };
        } else {
            link.exists = true;
            link.is_normal |= !state.is_after_exception;
        }
        if is_trodden {
            link.trodden |= bit;
        }
    }
}
