//! Runs the passes that a pair needs, and finds the obstacles in its way.

use ducat_classfile::dataflow::Solver;
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::knowledge::Knowledge;
use super::obstacle::Obstacle;
use super::pass::{Followed, Pass, Reached};
use super::reason;
use super::transfer::Transfer;
use crate::Flow;
use crate::flow::{BlockIndex, DefinitionIndex, Edge, Liveness, VariableIndex};
use crate::items::BytecodePair;

/// How many instructions the passes over one method may run. The pairs that are left then count as feasible.
const BUDGET: usize = 2_000_000;

/// How many obstacles a reason names.
const NAMED_OBSTACLES: usize = 3;

pub struct Prover<'f, 'a> {
    flow: &'f Flow<'a>,
    transfer: Transfer<'f, 'a>,
    liveness: Liveness<'f, 'a>,
    /// The result of the first pass, or `None` if the budget ran out.
    everywhere: Option<Everywhere>,
    /// The results of the other passes, each `None` if the budget ran out.
    by_definition: FxHashMap<DefinitionIndex, Option<Reached>>,
    live_blocks: FxHashMap<VariableIndex, FixedBitSet>,
    /// For each definition: how much a pass has reached once all its pairs are possible.
    goals: IndexVec<DefinitionIndex, usize>,
    budget: usize,
}

struct Everywhere {
    reached: Reached,
    /// What is known at the start of each block.
    states: Solver<Knowledge>,
}

impl<'f, 'a> Prover<'f, 'a> {
    /// `None` if there is nothing to prove, or if the method suspends and so keeps its locals elsewhere.
    pub fn of(flow: &'f Flow<'a>) -> Option<Self> {
        if !flow.suspensions.is_empty() {
            return None;
        }
        let transfer = Transfer::of(flow)?;
        let mut budget = BUDGET;
        let everywhere = Pass::new(&transfer, None, &mut budget).run(Knowledge::default());
        let mut goals = index_vec![0; flow.definitions.len()];
        for read in &flow.uses {
            let exits = flow.graph.exits(flow.graph.block_at(read.at));
            let outcomes = if read.decision.is_some() { exits.len() } else { 0 };
            for &definition in &read.reaching {
                goals[definition] += 1 + outcomes;
            }
        }
        Some(Self {
            flow,
            transfer,
            liveness: Liveness::of(flow),
            everywhere: everywhere.map(|(reached, states)| Everywhere { reached, states }),
            by_definition: FxHashMap::default(),
            live_blocks: FxHashMap::default(),
            goals,
            budget,
        })
    }

    /// Whether the method was too large for some proof to be tried.
    pub fn gave_up(&self) -> bool {
        self.everywhere.is_none() || self.by_definition.values().any(Option::is_none)
    }

    /// Why no input can cover a pair, if that can be proved.
    pub fn obstacle(&mut self, pair: &BytecodePair) -> Option<Obstacle> {
        let flow = self.flow;
        let definition = pair.definition;
        let everywhere = self.everywhere.as_ref()?;
        let home = flow.graph.index_at(flow.definitions[definition].at.unwrap_or(0));
        let Some(known) = everywhere.states.state(home.index()) else {
            return Some(self.obstacles_before(&everywhere.reached, home));
        };
        let read = &flow.uses[pair.read];
        let in_general = self.obstacle_in(&everywhere.reached, pair);
        if in_general.is_some() || read.reaching.len() == 1 {
            return in_general;
        }
        self.by_definition.entry(definition).or_insert_with(|| {
            let live = self
                .live_blocks
                .entry(read.variable)
                .or_insert_with(|| self.liveness.of_variable(read.variable));
            let followed =
                Followed { definition: &flow.definitions[definition], live, goal: self.goals[definition] };
            let (reached, _) =
                Pass::new(&self.transfer, Some(followed), &mut self.budget).run(known.clone())?;
            Some(reached)
        });
        self.obstacle_in(self.by_definition[&definition].as_ref()?, pair)
    }

    fn obstacle_in(&self, reached: &Reached, pair: &BytecodePair) -> Option<Obstacle> {
        let flow = self.flow;
        let read = &flow.uses[pair.read];
        let block = flow.graph.index_at(read.at);
        if !reached.uses.contains(&(pair.read, None)) {
            return Some(self.obstacles_before(reached, block));
        }
        let edges = pair.edges(flow);
        let &first = edges.first()?;
        let is_taken = |&edge: &Edge| reached.uses.contains(&(pair.read, Some(edge)));
        if !flow.decides_in_its_block(read) || edges.iter().any(is_taken) {
            return None;
        }
        Some(match reached.obstacles.get(&first) {
            Some(&conflict) => Obstacle(vec![reason::of(flow, first, conflict)]),
            None => self.obstacles_before(reached, block),
        })
    }

    /// Words the obstacles that stand before a block, of which the last in the code are the most telling.
    fn obstacles_before(&self, reached: &Reached, block: BlockIndex) -> Obstacle {
        let flow = self.flow;
        let before = self.liveness.leading_to(&[block], None);
        let last = flow.method.labels().end - 1;
        let leads_there = |edge: &Edge| before.contains(flow.graph.index_at(edge.to.min(last)).index());
        let mut obstacles: Vec<_> = reached.obstacles.iter().filter(|(edge, _)| leads_there(edge)).collect();
        let end = flow.graph.blocks[block].labels.end;
        if obstacles.iter().any(|(edge, _)| edge.from < end) {
            obstacles.retain(|(edge, _)| edge.from < end);
        }
        let named = obstacles.iter().skip(obstacles.len().saturating_sub(NAMED_OBSTACLES));
        let mut reasons: Vec<_> = named.map(|&(&edge, &conflict)| reason::of(flow, edge, conflict)).collect();
        reasons.dedup();
        if reasons.is_empty() {
            String::from("every way there contradicts an earlier test").into()
        } else {
            Obstacle(reasons)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::check;

    #[test]
    fn only_pairs_that_contradict_what_is_known_are_infeasible() {
        let mut reasons = Vec::new();
        check("Infeasible", |fixture| {
            let mut found = Vec::new();
            for pair in fixture.items.methods.iter().flat_map(|method| &method.pairs) {
                let instance = &pair.instances[0];
                let Some(mut prover) = Prover::of(&fixture.methods[instance.method].flow) else { continue };
                if let Some(reason) = prover.obstacle(instance) {
                    found.push((pair.read.line, fixture.describe(pair)));
                    reasons.push(reason.words(&fixture.class.alignment));
                }
                assert!(!prover.gave_up());
            }
            found
        });
        assert!(reasons[0].starts_with("at 11, found is false, so the test never leads to 11 (offset "));
    }
}
