//! Describes what a function's body can do in terms that its declaration and its copies share.
//!
//! Offsets and slots differ between them, and the compiler optimises each copy by itself. So an instruction
//! is known as, say, the second of three loads of `x` on a line with one decision. Where a copy has lost a
//! load or a decision, nothing on that line matches, and nothing is credited by mistake.

use std::collections::BTreeMap;

use ducat_classfile::Label;
use ducat_classfile::opcode::*;
use ducat_data::Fact;
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::Folding;
use super::traces::Trace;
use crate::Flow;
use crate::flow::properties::PropertyAccess;
use crate::flow::{Arm, Decision, DefinitionIndex, Location, Use, VariableIndex};
use crate::inlining::Owner;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Kind {
    Load(String),
    Store(String),
    /// A field or a property, by the lower case of its [stem](PropertyAccess::stem).
    Get(Vec<u8>),
    Set(Vec<u8>),
    Decision {
        opcode: u8,
        arms: usize,
    },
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
            Self::Load(_) | Self::Get(_) => Phase::Reads,
            Self::Store(_) | Self::Set(_) => Phase::Writes,
            Self::Decision { .. } | Self::PlainExit => Phase::Leaves,
        }
    }
}

impl<'f, 'a> Body<'f, 'a> {
    /// `labels` are the written instructions of `owner`, in order. Those that `folding` removes are no landmarks.
    pub fn new(flow: &'f Flow<'a>, owner: Owner, labels: &[Label], folding: &Folding) -> Self {
        let number = |label| flow.method.line_in_owner(label);
        let is_counted =
            |&label: &Label| !folding.removes(label) && flow.idioms.stood_in_for_by(label).is_none();
        let counted: Vec<_> = labels.iter().copied().filter(is_counted).collect();
        let mut decisions = FxHashMap::<u16, usize>::default();
        for &label in &counted {
            *decisions.entry(number(label)).or_default() += usize::from(flow.decision_at(label).is_some());
        }
        let line = |label| Line {
            number: number(label),
            decisions: decisions.get(&number(label)).copied().unwrap_or(0),
        };
        let folded_lines: FxHashSet<_> =
            labels.iter().copied().filter(|&label| folding.removes(label)).map(number).collect();
        let labels: Vec<_> = labels.iter().map(|&label| (label, line(label))).collect();
        let mut alike = FxHashMap::<_, Vec<Label>>::default();
        let read: FxHashSet<_> =
            counted.iter().filter_map(|&label| Some(flow.uses[flow.use_at(label)?].variable)).collect();
        for &label in &counted {
            // Without a test, the blocks of its line end elsewhere.
            let is_kept = |kind: &Kind| *kind != Kind::PlainExit || !folded_lines.contains(&number(label));
            for kind in kinds(flow, label, &read).filter(is_kept) {
                alike.entry((line(label), kind)).or_default().push(label);
            }
        }
        let mut landmarks = BTreeMap::new();
        for ((line, kind), labels) in alike {
            for (nth, &label) in labels.iter().enumerate() {
                let landmark = Landmark { line, kind: kind.clone(), nth, among: labels.len() };
                landmarks.insert((label, kind.phase()), landmark);
            }
        }
        for &(label, _) in &labels {
            let Some(original) = flow.idioms.stood_in_for_by(label) else { continue };
            for phase in [Phase::Reads, Phase::Writes, Phase::Leaves] {
                if let Some(landmark) = landmarks.get(&(original, phase)).cloned() {
                    landmarks.insert((label, phase), landmark);
                }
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
                for (number, arm) in numbered_arms(flow, decision) {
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
        for (number, arm) in numbered_arms(flow, decision) {
            for &edge in &arm.edges {
                let turn = Some((landmark.clone(), number));
                events.push((event(turn), flow.proof_of_use(read, definition, Some(edge))));
            }
        }
    }
}

/// A decision's instruction, whichever way a copy has turned it.
struct Test {
    /// The first of a jump's opcode and its negation.
    opcode: u8,
    is_negated: bool,
}

impl Test {
    fn at(flow: &Flow, label: Label) -> Self {
        let opcode = match flow.method.instructions()[label].opcode {
            // A copy compares with 0 in one instruction, if that is the argument.
            opcode @ IF_ICMPEQ..=IF_ICMPLE => opcode - IF_ICMPEQ + IFEQ,
            opcode => opcode,
        };
        let is_negated = matches!(opcode, IFNE | IFGE | IFLE | IF_ACMPNE | IFNONNULL);
        Self { opcode: opcode - u8::from(is_negated), is_negated }
    }
}

/// Each arm with a number that it has in every copy. A copy whose result is not used may have the opposite jump.
fn numbered_arms<'d>(
    flow: &Flow,
    decision: &'d Decision,
) -> impl Iterator<Item = (usize, &'d Arm)> + use<'d> {
    let is_jump = flow.method.instructions()[decision.at].is_conditional_jump() && decision.arms.len() == 2;
    let is_negated = Test::at(flow, decision.at).is_negated;
    decision.arms.iter().enumerate().map(move |(position, arm)| {
        let number = if is_jump { usize::from(arm.jumps_at(decision.at) != is_negated) } else { position };
        (number, arm)
    })
}

/// `read` are the variables that the body reads. A copy also stores the parameters of its lambdas, whatever their names.
fn kinds(flow: &Flow, label: Label, read: &FxHashSet<VariableIndex>) -> impl Iterator<Item = Kind> + use<> {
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
    let block = flow.graph.block_at(label);
    let exit = match flow.decision_at(label) {
        Some(decision) => {
            Some(Kind::Decision { opcode: Test::at(flow, label).opcode, arms: decision.arms.len() })
        }
        None => (label == block.last() && flow.plain_exit(block).is_some()).then_some(Kind::PlainExit),
    };
    let field = PropertyAccess::at(&flow.method, label).map(|access| {
        let stem = access.stem.to_ascii_lowercase();
        if access.writes { Kind::Set(stem) } else { Kind::Get(stem) }
    });
    [load.map(Kind::Load), store.map(Kind::Store), field, exit].into_iter().flatten()
}
