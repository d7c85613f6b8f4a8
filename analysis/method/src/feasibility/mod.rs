//! Proves that no input can cover a pair, from constants, nullness, integer ranges and repeated conditions.
//!
//! One pass finds what is known everywhere. A definition that has rivals gets another, which follows only its
//! def-clear paths and so knows what the tests on those paths came to.

mod knowledge;
mod machine;
mod pass;
mod range;
mod reason;
mod survey;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::Flow;
use crate::flow::Liveness;
use crate::requirements::Instance;
use knowledge::Knowledge;
use machine::Machine;
use pass::{Followed, Pass, Reach};

/// How many instructions the passes over one method may run. The pairs that are left then count as feasible.
const BUDGET: usize = 2_000_000;

/// How many obstacles a reason names.
const NAMED_OBSTACLES: usize = 3;

pub struct Prover<'f, 'a> {
    flow: &'f Flow<'a>,
    machine: Machine<'f, 'a>,
    liveness: Liveness<'f, 'a>,
    on_entry: FxHashMap<usize, Knowledge>,
    /// `None` where the budget ran out.
    everywhere: Option<Reach>,
    by_definition: FxHashMap<usize, Option<Reach>>,
    live: FxHashMap<usize, FixedBitSet>,
    /// For each definition: how much a pass has reached once all its pairs are possible.
    goals: Vec<usize>,
    budget: usize,
}

impl<'f, 'a> Prover<'f, 'a> {
    /// `None` if there is nothing to prove, or if the method suspends and so keeps its locals elsewhere.
    pub fn of(flow: &'f Flow<'a>) -> Option<Self> {
        let machine = Machine::of(flow).filter(|_| flow.suspensions.is_empty())?;
        let mut budget = BUDGET;
        let pass = Pass::run((flow, &machine), None, Default::default(), &mut budget);
        let (on_entry, everywhere) = pass.map(|it| (it.on_entry, it.reach)).unzip();
        let liveness = Liveness::of(flow);
        let on_entry = on_entry.unwrap_or_default();
        let by_definition = FxHashMap::default();
        let live = FxHashMap::default();
        let mut goals = vec![0; flow.definitions.len()];
        for read in &flow.uses {
            let edges = read.decision.map_or(0, |_| flow.graph.exits(flow.graph.block_at(read.at)).len());
            for &definition in read.reaching.iter() {
                goals[definition] += 1 + edges;
            }
        }
        Some(Self { flow, machine, liveness, on_entry, everywhere, by_definition, live, goals, budget })
    }

    /// Whether the method was too large for some proof to be tried.
    pub fn gave_up(&self) -> bool {
        self.everywhere.is_none() || self.by_definition.values().any(Option::is_none)
    }

    /// Why no input can cover a pair, if that can be proved.
    pub fn obstacle(&mut self, pair: &Instance) -> Option<String> {
        let flow = self.flow;
        let everywhere = self.everywhere.as_ref()?;
        let start = flow.graph.index_at(flow.definitions[pair.definition].at.unwrap_or(0));
        let Some(known) = self.on_entry.get(&start) else { return Some(self.blockade(everywhere, start)) };
        let read = &flow.uses[pair.read];
        let in_general = self.obstacle_in(everywhere, pair);
        if in_general.is_some() || read.reaching.len() == 1 {
            return in_general;
        }
        self.by_definition.entry(pair.definition).or_insert_with(|| {
            let live =
                self.live.entry(read.variable).or_insert_with(|| self.liveness.of_variable(read.variable));
            let followed =
                Some(Followed { definition: pair.definition, live, goal: self.goals[pair.definition] });
            Pass::run((flow, &self.machine), followed, (start, known.clone()), &mut self.budget)
                .map(|it| it.reach)
        });
        self.obstacle_in(self.by_definition[&pair.definition].as_ref()?, pair)
    }

    fn obstacle_in(&self, reach: &Reach, pair: &Instance) -> Option<String> {
        let flow = self.flow;
        let read = &self.flow.uses[pair.read];
        let block = flow.graph.index_at(read.at);
        if !reach.uses.contains(&(pair.read, None)) {
            return Some(self.blockade(reach, block));
        }
        let edges = pair.edges(flow);
        let is_shut = |&edge| !reach.uses.contains(&(pair.read, Some(edge)));
        (!edges.is_empty() && flow.decides_in_its_block(read) && edges.iter().all(is_shut)).then(|| {
            let told = reach.obstacles.get(&edges[0]).map(|&it| reason::of(flow, edges[0], it));
            told.unwrap_or_else(|| self.blockade(reach, block))
        })
    }

    /// The obstacles that stand before a block, of which the last in the code are the most telling.
    fn blockade(&self, reach: &Reach, block: usize) -> String {
        let flow = self.flow;
        let before = self.liveness.leading_to(&[block], None);
        let block_after = |to: usize| flow.graph.index_at(to.min(flow.risks.len() - 1));
        let mut obstacles: Vec<_> =
            reach.obstacles.iter().filter(|it| before[block_after(it.0.to)]).collect();
        let end = flow.graph.blocks[block].labels.end;
        if obstacles.iter().any(|it| it.0.from < end) {
            obstacles.retain(|it| it.0.from < end);
        }
        let named = obstacles.iter().skip(obstacles.len().saturating_sub(NAMED_OBSTACLES));
        let mut reasons: Vec<_> = named.map(|&(&edge, &culprits)| reason::of(flow, edge, culprits)).collect();
        reasons.dedup();
        if reasons.is_empty() {
            "every way there contradicts an earlier test".into()
        } else {
            reasons.join("; ")
        }
    }
}
