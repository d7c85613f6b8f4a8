//! Reaching definitions: which writes can be the latest when a read runs.
//!
//! It is the classic forward analysis on bit sets, with one set at the start of each block. The bits of one
//! location's definitions are neighbours, so that a kill clears one range. A handler gets the set as it is at each
//! instruction that throws, and so a `try` need not end a block.

use std::convert::Infallible;
use std::ops::Range;

use ducat_classfile::Label;
use ducat_classfile::dataflow::{Analysis, Order, Solver, ones_in};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};

use super::accesses::Read;

use super::model::{Flow, MAX_PAIRS, Reaching};
use super::risk::Risk;
use crate::indices::{DefinitionIndex, LocationIndex};

/// The sets of all blocks together may have this many bits, which is 32 MiB.
const MAX_BITS: usize = 1 << 28;

/// The exception edges that a definition may travel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ExceptionEdges {
    None,
    /// From an instruction that throws to the handlers that may catch what it throws.
    Predicted,
    /// From every instruction to every handler over it, as the JVM's verifier has them.
    Possible,
}

/// The definitions that reach each read, or `None` if there are too many. The reads are in code order.
pub(crate) fn solve(flow: &Flow, reads: &[Read], exceptions: ExceptionEdges) -> Option<Vec<Reaching>> {
    let blocks = &flow.graph.blocks;
    if blocks.len() * flow.definitions.len() > MAX_BITS {
        return None;
    }
    if reads.is_empty() {
        return Some(Vec::new());
    }
    let mut analysis = ReachingDefinitions::new(flow, exceptions);
    let mut solver = Solver::new(blocks.len(), Order::ForwardSweeps);
    let mut set = analysis.at_entry();
    solver.send(&mut analysis, 0, &set);
    // A handler's own definitions reach further, even if no edge is followed to it. So do those of a coroutine's stubs.
    if exceptions != ExceptionEdges::Possible || !flow.idioms.suspensions().is_empty() {
        set.clear();
        for node in (0..blocks.len()).filter(|&node| blocks[node].reachable) {
            solver.send(&mut analysis, node, &set);
        }
    }
    let Ok(()) = solver.solve(&mut analysis);

    let mut reaching = Vec::with_capacity(reads.len());
    let mut pairs = 0;
    // The set holds before the first of these labels, which are the rest of a block.

    let mut rest = 0..0;
    for read in reads {
        if !rest.contains(&read.at) {
            rest = flow.graph.block_at(read.at).labels.clone();
            match solver.state(flow.graph.index_at(read.at).index()) {
                Some(on_entry) => set.clone_from(on_entry),
                None => set.clear(),
            }
        }
        for label in rest.start..read.at {
            analysis.define(label, &mut set);
        }
        rest.start = read.at;
        let bits = ones_in(&set, analysis.bits_of_location[read.location].clone());
        let found: Reaching = bits.map(|bit| analysis.definition_of_bit[bit]).collect();
        pairs += found.len();
        if pairs > MAX_PAIRS {
            return None;
        }
        reaching.push(found);
    }
    Some(reaching)
}

struct ReachingDefinitions<'f, 'a> {
    flow: &'f Flow<'a>,
    exceptions: ExceptionEdges,
    definition_of_bit: Vec<DefinitionIndex>,
    bit_of_definition: IndexVec<DefinitionIndex, u32>,
    bits_of_location: IndexVec<LocationIndex, Range<usize>>,
    /// For each label and for the end, the first definition that is not before it.
    first_definitions: Vec<u32>,
}

impl<'f, 'a> ReachingDefinitions<'f, 'a> {
    fn new(flow: &'f Flow<'a>, exceptions: ExceptionEdges) -> Self {
        let definitions = &flow.definitions;
        let mut definition_of_bit: Vec<_> = definitions.indices().collect();
        definition_of_bit.sort_by_key(|&definition| definitions[definition].location);
        let mut bit_of_definition = index_vec![0; definitions.len()];
        for (bit, &definition) in (0..).zip(&definition_of_bit) {
            bit_of_definition[definition] = bit;
        }
        let first_bit = |location| {
            definition_of_bit.partition_point(|&definition| definitions[definition].location < location)
        };
        let bits_of_location =
            flow.locations.indices().map(|location| first_bit(location)..first_bit(location + 1)).collect();
        let mut first_definitions = Vec::with_capacity(flow.method.labels().len() + 1);
        for (index, definition) in (0..).zip(definitions) {
            if let Some(at) = definition.at {
                first_definitions.resize(at + 1, index);
            }
        }
        first_definitions.resize(flow.method.labels().len() + 1, definitions.len() as u32);
        let exceptions = if flow.method.code.handlers.is_empty() { ExceptionEdges::None } else { exceptions };
        Self { flow, exceptions, definition_of_bit, bit_of_definition, bits_of_location, first_definitions }
    }

    fn at_entry(&self) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.flow.definitions.len());
        let before_code = &self.bit_of_definition.raw[..self.first_definitions[0] as usize];
        set.extend(before_code.iter().map(|&bit| bit as usize));
        set
    }

    /// Applies the definitions at `label`, and tells whether there are any.
    #[inline]
    fn define(&self, label: Label, set: &mut FixedBitSet) -> bool {
        let definitions = self.first_definitions[label] as usize..self.first_definitions[label + 1] as usize;
        for definition in definitions.clone() {
            set.remove_range(self.bits_of_location[self.flow.definitions[definition].location].clone());
            set.insert(self.bit_of_definition[definition] as usize);
        }
        !definitions.is_empty()
    }

    fn throws(&self, label: Label) -> bool {
        match self.exceptions {
            ExceptionEdges::None => false,
            ExceptionEdges::Predicted => self.flow.risks[label] == Risk::Throws,
            ExceptionEdges::Possible => true,
        }
    }

    fn send_to_handlers(&mut self, label: Label, set: &FixedBitSet, solver: &mut Solver<FixedBitSet>) {
        let Flow { graph, method, .. } = self.flow;
        if self.exceptions == ExceptionEdges::Predicted {
            for handler in graph.catchers(method, label) {
                solver.send(self, graph.index_at(handler.target).index(), set);
            }
        } else {
            for &position in graph.handlers_at(label) {
                solver.send(self, graph.index_at(method.code.handlers[position].target).index(), set);
            }
        }
    }
}

impl Analysis for ReachingDefinitions<'_, '_> {
    type State = FixedBitSet;
    type Stop = Infallible;

    fn transfer(
        &mut self,
        node: usize,
        set: &mut FixedBitSet,
        solver: &mut Solver<FixedBitSet>,
    ) -> Result<(), Infallible> {
        let flow = self.flow;
        let block = &flow.graph.blocks[node];
        // The region whose handlers already have the set as it now is.
        let mut sent_in = None;
        for label in block.labels.clone() {
            if self.throws(label) && sent_in != Some(flow.graph.region_at(label)) {
                sent_in = Some(flow.graph.region_at(label));
                self.send_to_handlers(label, set, solver);
            }
            if self.define(label, set) {
                sent_in = None;
            }
        }
        for edge in flow.onward(block) {
            solver.send(self, flow.graph.index_at(edge.to).index(), set);
        }
        Ok(())
    }

    fn join(&mut self, known: &mut FixedBitSet, arriving: &FixedBitSet) -> bool {
        let is_news = !arriving.is_subset(known);
        if is_news {
            known.union_with(arriving);
        }
        is_news
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::flow::{Definition, Liveness};
    use crate::testing::{for_each_class, name_of};

    /// The instructions that can start while a definition is the latest, found one by one and with no blocks.
    fn reached_by(flow: &Flow, definition: &Definition) -> FixedBitSet {
        let code = &flow.method.code;
        let mut reached = FixedBitSet::with_capacity(code.instructions.len());
        let mut unvisited = vec![definition.at.map_or(0, |at| at + 1)];
        while let Some(label) = unvisited.pop() {
            if reached.put(label) {
                continue;
            }
            let handlers = code.handlers.iter().filter(|handler| handler.range.contains(&label));
            unvisited.extend(handlers.map(|handler| handler.target));
            let kills = |other: &Definition| other.at == Some(label) && other.location == definition.location;
            if !flow.definitions.iter().any(kills) {
                unvisited.extend(code.instructions[label].targets());
                if code.instructions[label].falls_through() {
                    unvisited.push(label + 1);
                }
            }
        }
        reached
    }

    #[test]
    fn the_sets_agree_with_a_search_from_each_definition() {
        let mut pairs = 0;
        for_each_class(|class| {
            for (_, member) in class.written_methods() {
                let flow = Flow::of(class, member).unwrap();
                let liveness = Liveness::of(&flow);
                for (index, definition) in flow.definitions.iter_enumerated() {
                    let reached = reached_by(&flow, definition);
                    for read in &flow.uses {
                        let is_pair = flow.location_of(read) == definition.location && reached[read.at];
                        assert_eq!(read.reaching.contains(&index), is_pair, "{}", name_of(&flow));
                        let start = flow.graph.block_at(read.at).labels.start;
                        if is_pair && reached[start] && !flow.defines(&(start..read.at), definition.location)
                        {
                            assert!(
                                liveness
                                    .of_variable(read.variable)
                                    .contains(flow.graph.index_at(start).index())
                            );
                        }
                        pairs += usize::from(is_pair);
                    }
                }
            }
        });
        assert!(pairs > 200, "only {pairs} pairs were compared");
    }
}
