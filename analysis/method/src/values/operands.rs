//! Runs a method's operand stack, to find the node of each operand.
//!
//! Locals are not simulated: a load is a node of its own, which `build` then ties to its stores. A coroutine is seen as
//! its source has it, so the code that only resumes it is never visited.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::Label;
use ducat_classfile::opcode::IINC;
use ducat_classfile::stack::{Effect, OperandStack};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::model::{Node, NodeIndex, Operand, Operands, Source, SourceIndex, Start};
use super::roles::Role;
use crate::flow::{BlockIndex, Edge, Location, LocationIndex, parameter_slots};
use crate::{Flow, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Slot {
    node: NodeIndex,
    /// Whether it is the second slot of a long or a double.
    is_upper: bool,
}

type Stack = OperandStack<Slot>;

/// The nodes of a method. Its loads have no stores yet, and all its sources are [made](super::SourceKind::Made).
pub(super) struct Nodes<'f, 'a> {
    flow: &'f Flow<'a>,
    pub nodes: IndexVec<NodeIndex, Node>,
    pub sources: IndexVec<SourceIndex, Source>,
    /// By label. An `iinc` has its local as an operand.
    pub operands: Vec<Operands>,
    pub roles: Vec<Role>,
    /// By label: the node of the source that is the instruction's result.
    pub results: Vec<Option<NodeIndex>>,
    /// By label: the node of a load, or of a call with a default.
    pub copies: Vec<Option<NodeIndex>>,
    locations: FxHashMap<u16, LocationIndex>,
    stacks_at_start: IndexVec<BlockIndex, Option<Stack>>,
    /// The stack that each edge into a join brings, if it is not empty.
    arrivals: BTreeMap<Edge, Stack>,
    /// By block and by position on the stack.
    joins: BTreeMap<(BlockIndex, usize), NodeIndex>,
    waiting: BTreeSet<BlockIndex>,
}

impl<'f, 'a> Nodes<'f, 'a> {
    pub fn of(flow: &'f Flow<'a>) -> Result<Self> {
        let method = &flow.method;
        let count = method.labels().len();
        let slots = flow.locations.iter_enumerated().filter_map(|(index, location)| match *location {
            Location::Slot(slot) => Some((slot, index)),
            _ => None,
        });
        let mut nodes = Self {
            flow,
            nodes: IndexVec::with_capacity(count),
            sources: IndexVec::new(),
            operands: vec![Operands::new(); count],
            roles: method.labels().map(|at| Role::of(method, at)).collect(),
            results: vec![None; count],
            copies: vec![None; count],
            locations: slots.collect(),
            stacks_at_start: index_vec![None; flow.graph.blocks.len()],
            arrivals: BTreeMap::new(),
            joins: BTreeMap::new(),
            waiting: BTreeSet::from([BlockIndex::ENTRY]),
        };
        for position in 0..parameter_slots(method)?.len() {
            nodes.add_source(Start::Parameter(position as u16));
        }
        nodes.stacks_at_start[BlockIndex::ENTRY] = Some(Stack::default());
        while let Some(block) = nodes.waiting.pop_first() {
            nodes.visit(block)?;
        }
        nodes.connect_joins();
        Ok(nodes)
    }

    pub fn add_source(&mut self, start: Start) -> NodeIndex {
        let source = self.sources.push(Source::made(start));
        self.nodes.push(Node::Source(source))
    }

    pub fn result_of(&mut self, at: Label) -> NodeIndex {
        let node = self.results[at].unwrap_or_else(|| self.add_source(Start::Instruction(at)));
        *self.results[at].insert(node)
    }

    fn visit(&mut self, index: BlockIndex) -> Result<()> {
        let Flow { graph, method, idioms, .. } = self.flow;
        let block = &graph.blocks[index];
        let mut stack = self.stacks_at_start[index].clone().unwrap_or_default();
        for start in graph.handler_starts(method, block) {
            let handler = graph.index_at(start);
            if self.stacks_at_start[handler].is_none() {
                let node = self.add_source(Start::Caught(start));
                self.stacks_at_start[handler] = Some(Stack::from_iter([Slot { node, is_upper: false }]));
                self.waiting.insert(handler);
            }
        }
        for at in block.labels.clone() {
            self.execute(at, &mut stack)?;
            if self.roles[at] == Role::Failure {
                return Ok(());
            }
        }
        for &edge in graph.exits(block).iter().filter(|edge| !idioms.resumes_at(edge.to)) {
            self.follow(edge, &stack);
        }
        Ok(())
    }

    fn execute(&mut self, at: Label, stack: &mut Stack) -> Result<()> {
        let method = &self.flow.method;
        let instruction = &method.instructions()[at];
        let effect = Effect::of(instruction, &method.class.file.pool)?;
        let (_, taken) = stack.split_for(instruction, effect)?;
        let unused = Slot { node: NodeIndex::new(0), is_upper: false };
        let Effect::Compute { pushes, .. } = effect else {
            stack.apply(effect, unused);
            return Ok(());
        };
        let mut operands = Operands::new();
        for slot in taken.iter() {
            match operands.last_mut() {
                Some(wide) if slot.is_upper => wide.slots = 2,
                _ => operands.push(Operand { node: slot.node, slots: 1 }),
            }
        }
        let node = match (self.roles[at], &operands[..]) {
            _ if instruction.opcode == IINC => {
                operands.push(Operand { node: self.load(at), slots: 0 });
                self.result_of(at)
            }
            _ if pushes == 0 => unused.node,
            _ if instruction.is_load() => self.load(at),
            (Role::Copy(_), [only]) => only.node,
            (Role::OrElse { is_first }, [first, .., last]) => {
                let given = if is_first { first.node } else { self.result_of(at) };
                self.set_copy(at, Node::OrElse { at, given, default: last.node })
            }
            _ => self.result_of(at),
        };
        self.operands[at] = operands;
        stack.apply(effect, Slot { node, is_upper: false });
        if pushes == 2
            && let Some(upper) = stack.last_mut()
        {
            upper.is_upper = true;
        }
        Ok(())
    }

    fn load(&mut self, at: Label) -> NodeIndex {
        let slot = self.flow.method.instructions()[at].slot();
        match slot.and_then(|slot| self.locations.get(&slot)) {
            Some(&location) => self.set_copy(at, Node::Load { at, location, stores: Vec::new() }),
            None => self.result_of(at),
        }
    }

    fn set_copy(&mut self, at: Label, node: Node) -> NodeIndex {
        match self.copies[at] {
            Some(known) => {
                self.nodes[known] = node;
                known
            }
            None => *self.copies[at].insert(self.nodes.push(node)),
        }
    }

    fn follow(&mut self, edge: Edge, stack: &Stack) {
        let graph = &self.flow.graph;
        let block = graph.index_at(edge.to);
        let is_join = !graph.blocks[block].has_one_way_in;
        if is_join && !stack.is_empty() {
            self.arrivals.insert(edge, stack.clone());
        }
        let mut merged = stack.clone();
        if let Some(known) = self.stacks_at_start[block].as_ref().filter(|_| is_join) {
            merged = known.clone();
            for (position, (slot, arriving)) in merged.iter_mut().zip(stack.iter()).enumerate() {
                if slot.node != arriving.node {
                    let add_join = || self.nodes.push(Node::Join { at: edge.to, inputs: Vec::new() });
                    slot.node = *self.joins.entry((block, position)).or_insert_with(add_join);
                }
            }
        }
        if self.stacks_at_start[block].as_ref() != Some(&merged) {
            self.stacks_at_start[block] = Some(merged);
            self.waiting.insert(block);
        }
    }

    fn connect_joins(&mut self) {
        for (&edge, stack) in &self.arrivals {
            let block = self.flow.graph.index_at(edge.to);
            for (&(_, position), &join) in self.joins.range((block, 0)..(block, stack.len())) {
                if let Node::Join { inputs, .. } = &mut self.nodes[join] {
                    inputs.push((edge, stack[position].node));
                }
            }
        }
    }
}
