//! Describes what a function's body can do in terms that its declaration and its copies share.
//!
//! Offsets and slots differ between them, and the compiler optimises each copy by itself. So an instruction
//! is known as, say, the second of three loads of `x` on a line with one decision. Where a copy has lost a
//! load or a decision, nothing on that line matches, and nothing is credited by mistake.

use std::collections::BTreeMap;

use ducat_classfile::opcode::{GETFIELD, GETSTATIC, PUTFIELD};
use ducat_classfile::{Label, display};
use ducat_data::Fact;
use rustc_hash::{FxHashMap, FxHashSet};

use super::traces::Trace;
use crate::Flow;
use crate::flow::{DefinitionIndex, Location, Use, VariableIndex};
use crate::inlining::Owner;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Kind {
    Load(String),
    Store(String),
    Field(u8, String),
    Decision { opcode: u8, arms: usize },
    PlainExit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Line {
    pub number: u16,
    pub decisions: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Landmark {
    line: Line,
    kind: Kind,
    nth: usize,
    among: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Event {
    Entered(Line),
    Started(Landmark),
    /// An instruction on the line with this number started.
    Traced(u16, Trace),
    /// It was left by the arm with this number.
    Left(Landmark, usize),
    Read {
        load: Landmark,
        store: Option<Landmark>,
        turn: Option<(Landmark, usize)>,
    },
}

/// The instructions of one owner, with their lines.
pub(super) struct Body<'f, 'a> {
    flow: &'f Flow<'a>,
    owner: Owner,
    pub labels: Vec<(Label, Line)>,
    /// By label and [`Kind::phase`], since an `iinc` that ends a block is three landmarks.
    landmarks: BTreeMap<(Label, Phase), Landmark>,
}

/// The things that one instruction can do, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Reads,
    Writes,
    Leaves,
}

impl Kind {
    fn phase(&self) -> Phase {
        match self {
            Self::Load(_) | Self::Field(GETFIELD | GETSTATIC, _) => Phase::Reads,
            Self::Store(_) | Self::Field(..) => Phase::Writes,
            Self::Decision { .. } | Self::PlainExit => Phase::Leaves,
        }
    }
}

impl<'f, 'a> Body<'f, 'a> {
    /// `labels` are the written instructions of `owner`, in order.
    pub fn new(flow: &'f Flow<'a>, owner: Owner, labels: &[Label]) -> Self {
        let method = &flow.method;
        let number = |label: Label| match owner {
            Owner::Method => method.lines[label],
            _ => method.inlined.instructions[label].line,
        };
        let mut decisions = FxHashMap::<u16, usize>::default();
        for &label in labels {
            *decisions.entry(number(label)).or_default() += usize::from(flow.decision_at(label).is_some());
        }
        let line = |label| Line { number: number(label), decisions: decisions[&number(label)] };
        let labels: Vec<_> = labels.iter().map(|&label| (label, line(label))).collect();
        let mut alike = FxHashMap::<_, Vec<Label>>::default();
        let read: FxHashSet<_> =
            labels.iter().filter_map(|&(label, _)| Some(flow.uses[flow.use_at(label)?].variable)).collect();
        for &(label, line) in &labels {
            for kind in kinds(flow, label, &read) {
                alike.entry((line, kind)).or_default().push(label);
            }
        }
        let mut landmarks = BTreeMap::new();
        for ((line, kind), labels) in alike {
            for (nth, &label) in labels.iter().enumerate() {
                let landmark = Landmark { line, kind: kind.clone(), nth, among: labels.len() };
                landmarks.insert((label, kind.phase()), landmark);
            }
        }
        Self { flow, owner, labels, landmarks }
    }

    /// The instructions that have a trace, each with the event that it started.
    pub fn traces(&self) -> impl Iterator<Item = (Event, Label)> {
        let trace = |&(label, line): &(Label, Line)| {
            Some((Event::Traced(line.number, Trace::of(&self.flow.method, label)?), label))
        };
        self.labels.iter().filter_map(trace)
    }

    /// Each event at a landmark, with a fact that is equivalent to it or is one way for it to happen.
    pub fn events(&self) -> Vec<(Event, Fact)> {
        let flow = self.flow;
        let mut events = Vec::new();
        for (&(label, phase), landmark) in &self.landmarks {
            if phase != Phase::Leaves {
                events.push((Event::Started(landmark.clone()), flow.started(label)));
            } else if let Some(decision) = flow.decision_at(label) {
                for (number, arm) in decision.arms.iter().enumerate() {
                    let left = |&edge| (Event::Left(landmark.clone(), number), Fact::Left(flow.exit(edge)));
                    events.extend(arm.edges.iter().map(left));
                }
            } else if let Some(edge) = flow.plain_exit(flow.graph.block_at(label)) {
                events.push((Event::Left(landmark.clone(), 0), Fact::Left(flow.exit(edge))));
            }
            if phase == Phase::Reads
                && let Some(read) = flow.use_at(label)
            {
                let read = &flow.uses[read];
                for &definition in &read.reaching {
                    self.add_read(read, landmark, definition, &mut events);
                }
            }
        }
        events
    }

    fn add_read(
        &self,
        read: &Use,
        load: &Landmark,
        definition: DefinitionIndex,
        events: &mut Vec<(Event, Fact)>,
    ) {
        let flow = self.flow;
        // What the caller stored, such as an argument, is the value at entry to the declaration.
        let store = match flow.definitions[definition].at {
            Some(at) if flow.method.inlined.owner(at) == self.owner => {
                let Some(store) = self.landmarks.get(&(at, Phase::Writes)) else { return };
                Some(store)
            }
            _ => None,
        };
        let event = |turn| Event::Read { load: load.clone(), store: store.cloned(), turn };
        let Some(decision) = read.decision.map(|index| &flow.decisions[index]) else {
            events.push((event(None), flow.proof_of_use(read, definition, None)));
            return;
        };
        let Some(landmark) = self.landmarks.get(&(decision.at, Phase::Leaves)) else { return };
        for (number, arm) in decision.arms.iter().enumerate() {
            for &edge in &arm.edges {
                let turn = Some((landmark.clone(), number));
                events.push((event(turn), flow.proof_of_use(read, definition, Some(edge))));
            }
        }
    }
}

/// `read` are the variables that the body reads. A copy also stores the parameters of its lambdas, whatever their names.
fn kinds(flow: &Flow, label: Label, read: &FxHashSet<VariableIndex>) -> impl Iterator<Item = Kind> + use<> {
    let opcode = flow.method.instructions()[label].opcode;

    let local = |variable: VariableIndex| {
        let variable = &flow.variables[variable];
        matches!(flow.locations[variable.location], Location::Slot(_)).then(|| variable.name.clone())
    };
    // Only a value class itself knows what its `this` is called, and which loads of it are uses.
    let slot = flow.method.instructions()[label].slot();
    let is_value =
        slot.and_then(|slot| flow.method.name_of(slot, label)).is_some_and(|name| name.starts_with(b"arg0"));
    let load = if is_value {
        Some("arg0".into())
    } else {
        flow.use_at(label).and_then(|read| local(flow.uses[read].variable))
    };
    let stored = flow.definitions_at(label).first().and_then(|definition| definition.variable);
    let store = stored.filter(|variable| read.contains(variable)).and_then(local);
    let field = if matches!(opcode, GETSTATIC..=PUTFIELD) { flow.method.member_at(label) } else { None };
    let block = flow.graph.block_at(label);
    let exit = match flow.decision_at(label) {
        Some(decision) => Some(Kind::Decision { opcode, arms: decision.arms.len() }),
        None => (label == block.last() && flow.plain_exit(block).is_some()).then_some(Kind::PlainExit),
    };
    let field = field.map(|field| Kind::Field(opcode, display(field.name).into()));
    [load.map(Kind::Load), store.map(Kind::Store), field, exit].into_iter().flatten()
}
