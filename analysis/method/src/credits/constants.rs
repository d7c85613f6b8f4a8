//! The tests that Kotlin folds out of a copy because it knows an argument, as it does for `if (loud)` in `ring(true)`.
//!
//! Such a copy is held against what the same [`Arguments`] leave of the declaration. A folded test has been passed
//! whenever the code before it has run, and in the way that the arguments dictate.

use std::collections::BTreeMap;

use ducat_classfile::opcode::*;
use ducat_classfile::{Constant, Label};
use fixedbitset::FixedBitSet;

use crate::flow::{Block, Decision, Definition, Edge};
use crate::idioms::safe_call::NullTest;
use crate::{Flow, idioms};

/// Bounds the work on variables that are copied to each other.
const MAX_HOPS: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Value {
    Int(i32),
    Null,
    NotNull,
}

/// What is known of the parameters of one copy, by their names.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub(super) struct Arguments(Vec<(String, Value)>);

/// What is left of a declaration. The default leaves all of it.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Folding {
    /// For each folded test, the edge that it takes.
    taken: BTreeMap<Label, Edge>,
    /// The instructions of those tests, in order.
    removed: Vec<Label>,
}

/// Evaluates the tests of a method, as far as the compiler does.
pub(super) struct Evaluator<'f, 'a> {
    flow: &'f Flow<'a>,
    null_tests: Vec<NullTest>,
}

/// Gives the values of some definitions.
type Given<'g> = &'g dyn Fn(&Definition) -> Option<Value>;

impl<'f, 'a> Evaluator<'f, 'a> {
    pub fn new(flow: &'f Flow<'a>) -> Self {
        Self { flow, null_tests: NullTest::all(&flow.method) }
    }

    /// The arguments of a copy that has these instructions. `never_null` has the stores of values that cannot be `null`.
    pub fn arguments(&self, copy: usize, labels: &[Label], never_null: &FixedBitSet) -> Arguments {
        let decisions: Vec<_> = labels.iter().filter_map(|&label| self.flow.decision_at(label)).collect();
        let mut arguments = Vec::new();
        for (name, store) in self.parameters(copy) {
            let value = match self.stored_by(store, &|_| None, MAX_HOPS) {
                Some(value) => value,
                None if never_null.contains(store) => Value::NotNull,
                None => continue,
            };
            // The compiler may know less, and then the test is still there.
            let given = |definition: &Definition| (definition.at == Some(store)).then_some(value);
            if decisions.iter().all(|decision| self.outcome(decision, &given).is_none()) {
                arguments.push((name, value));
            }
        }
        Arguments(arguments)
    }

    /// What some arguments leave of the method, which is the declaration.
    pub fn folding(&self, Arguments(arguments): &Arguments) -> Folding {
        let flow = self.flow;
        let given = |definition: &Definition| {
            let name = &flow.variables[definition.variable?].name;
            let &(_, value) = arguments.iter().find(|(parameter, _)| parameter == name)?;
            definition.at.is_none().then_some(value)
        };
        let mut folding = Folding::default();
        for decision in flow.branching_decisions() {
            if let Some((edge, first)) = self.outcome(decision, &given) {
                folding.taken.insert(decision.at, edge);
                folding.removed.extend(first..=decision.at);
            }
        }
        folding
    }

    /// The name of each parameter of a copy, with its store. The parameters have the slots below the copy's marker.
    fn parameters(&self, copy: usize) -> Vec<(String, Label)> {
        let method = &self.flow.method;
        let Some(opening) = method.inlined.openings[copy] else { return Vec::new() };
        let marker =
            method.instructions()[opening].slot().and_then(|slot| method.variable_at(slot, opening + 1));
        let Some(marker) = marker.filter(|marker| marker.name.starts_with(b"$i$f$")) else {
            return Vec::new();
        };
        let below = (0..marker.slot).rev().filter_map(|slot| method.variable_at(slot, opening + 1));
        let parameters = below.take_while(|variable| {
            idioms::is_inlined(variable.name)
                && !variable.name.starts_with(b"$i$")
                && variable.range.end == marker.range.end
        });
        let named = parameters.filter_map(|parameter| {
            let store = (0..opening).rfind(|&label| {
                let instruction = &method.instructions()[label];
                instruction.writes_local() && instruction.slot() == Some(parameter.slot)
            })?;
            Some((idioms::local_name(method.class, parameter.name)?, store))
        });
        named.collect()
    }

    /// The edge that a test must take, and the first instruction that the compiler removes with it.
    fn outcome(&self, decision: &Decision, given: Given) -> Option<(Edge, Label)> {
        let at = decision.at;
        let instruction = &self.flow.method.instructions()[at];
        let start = self.flow.graph.block_at(at).labels.start;
        if self.flow.idioms.arms_of(at).is_some() {
            return None;
        }
        let operand = |label: Label| if label < start { None } else { self.value(label, given, MAX_HOPS) };
        let int = |distance| match operand(at.checked_sub(distance)?)? {
            Value::Int(number) => Some(number),
            Value::Null | Value::NotNull => None,
        };
        let (jumps, first) = match instruction.opcode {
            opcode @ IFEQ..=IFLE => (holds(opcode, int(1)?, 0), at - 1),
            opcode @ IF_ICMPEQ..=IF_ICMPLE => (holds(opcode - IF_ICMPEQ + IFEQ, int(2)?, int(1)?), at - 2),
            opcode @ (IFNULL | IFNONNULL) => {
                let position = self.null_tests.binary_search_by_key(&at, |test| test.on_null.from).ok()?;
                let tested = self.null_tests[position].tested;
                let is_null = operand(tested)? == Value::Null;
                // In `a?.b`, the load stays as the receiver.
                let keeps_load = !is_null && tested + 1 < at;
                (is_null == (opcode == IFNULL), tested + usize::from(keeps_load))
            }
            _ => return None,
        };
        let edge = if jumps { Edge::jump(at, instruction.jump_target()?) } else { Edge::fall_through(at) };
        Some((edge, first))
    }

    /// The value of a constant, or of a load that has only one definition.
    fn value(&self, label: Label, given: Given, hops: usize) -> Option<Value> {
        let flow = self.flow;
        let instruction = &flow.method.instructions()[label];
        match instruction.opcode {
            ACONST_NULL => Some(Value::Null),
            LDC => match flow.method.class.file.pool.get(instruction.constant_index()?) {
                Constant::Integer(number) => Some(Value::Int(number)),
                _ => None,
            },
            ILOAD | ALOAD => {
                let [definition] = flow.uses[flow.use_at(label)?].reaching[..] else { return None };
                let definition = &flow.definitions[definition];
                given(definition).or_else(|| self.stored_by(definition.at?, given, hops.checked_sub(1)?))
            }
            _ => instruction.small_int().map(Value::Int),
        }
    }

    fn stored_by(&self, store: Label, given: Given, hops: usize) -> Option<Value> {
        let has_one_producer = self.flow.graph.block_at(store).labels.start < store;
        if has_one_producer && self.flow.method.instructions()[store].is_store() {
            self.value(store - 1, given, hops)
        } else {
            None
        }
    }
}

/// Whether a comparison jumps. `opcode` is that of the comparison with 0.
fn holds(opcode: u8, left: i32, right: i32) -> bool {
    match opcode {
        IFEQ => left == right,
        IFNE => left != right,
        IFLT => left < right,
        IFGE => left >= right,
        IFGT => left > right,
        _ => left <= right,
    }
}

impl Folding {
    /// The edge that the test at `label` takes, if it is folded.
    pub fn taken_at(&self, label: Label) -> Option<Edge> {
        self.taken.get(&label).copied()
    }

    pub fn removes(&self, label: Label) -> bool {
        self.removed.binary_search(&label).is_ok()
    }

    /// The ways out of a block that are left.
    pub fn exits<'f>(&self, flow: &'f Flow, block: &Block) -> impl Iterator<Item = Edge> + use<'f> {
        let taken = self.taken_at(block.last());
        flow.graph.exits(block).iter().copied().filter(move |&edge| taken.is_none_or(|taken| taken == edge))
    }

    /// The blocks that can still run, in code order.
    pub fn live_blocks<'f>(&self, flow: &'f Flow) -> Vec<&'f Block> {
        let graph = &flow.graph;
        let mut live = FixedBitSet::with_capacity(graph.blocks.len());
        let mut unvisited = vec![0];
        while let Some(label) = unvisited.pop() {
            if !live.put(graph.index_at(label).index()) {
                let block = graph.block_at(label);
                unvisited.extend(self.exits(flow, block).map(|edge| edge.to));
                unvisited.extend(graph.handler_starts(&flow.method, block));
            }
        }
        live.ones().map(|index| &graph.blocks[index]).collect()
    }
}
