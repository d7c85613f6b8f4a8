//! Runs the passes that a pair of method scope needs, and finds the obstacles in its way.

use ducat_classfile::Label;
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::obstacle::Obstacle;
use super::pass::{Observer, Obstacles, Outcome, Pass, Visit};
use super::project::Project;
use super::reason::Narrator;
use super::state::State;
use super::transfer::Transfer;
use crate::Flow;
use crate::flow::{BlockIndex, Definition, DefinitionIndex, Edge, Liveness, UseIndex, VariableIndex};
use crate::items::BytecodePair;

/// How many instructions the passes over one method may run. The pairs that are left then count as feasible.
pub(super) const BUDGET: usize = 2_000_000;

pub struct Prover<'f, 'a> {
    project: &'f Project<'f>,
    flow: &'f Flow<'a>,
    body: Body,
    liveness: Liveness<'f, 'a>,
    /// The use that each instruction is.
    uses: Vec<Option<UseIndex>>,
    /// The result of the first pass, or `None` if the budget ran out.
    everywhere: Option<(Reached, Outcome)>,
    /// The results of the other passes, each `None` if the budget ran out.
    by_definition: FxHashMap<DefinitionIndex, Option<(Reached, Obstacles)>>,
    live_blocks: FxHashMap<VariableIndex, FixedBitSet>,
    /// For each definition: how much a pass has reached once all its pairs are possible.
    goals: IndexVec<DefinitionIndex, usize>,
    budget: usize,
}

/// The uses that a pass got to, alone and with each edge that their block then takes.
type Reached = FxHashSet<(UseIndex, Option<Edge>)>;

struct UseFinder<'u, 'a> {
    flow: &'u Flow<'a>,
    uses: &'u [Option<UseIndex>],
    followed: Option<Followed<'u>>,
    reached: Reached,
}

/// The definition that a pass follows.
#[derive(Clone, Copy)]
struct Followed<'f> {
    definition: &'f Definition,
    /// The blocks at whose start its variable is live.
    live: &'f FixedBitSet,
    /// How much is reached once there is nothing left to prove.
    goal: usize,
}

impl<'f, 'a> Prover<'f, 'a> {
    /// `None` if the method makes no decision, or if the project lacks its class.
    pub fn of(flow: &'f Flow<'a>, project: &'f Project<'f>) -> Option<Self> {
        if !flow.method.instructions().iter().any(|instruction| instruction.is_decision()) {
            return None;
        }
        let body = Body::to_prove(project, project.id_of(&flow.method)?, flow.resumptions())?;
        let mut uses = vec![None; body.steps.len()];
        let mut goals = index_vec![0; flow.definitions.len()];
        for (index, read) in flow.uses.iter_enumerated() {
            uses[read.at] = Some(index);
            let exits = flow.graph.exits(flow.graph.block_at(read.at));
            let outcomes = if read.decision.is_some() { exits.len() } else { 0 };
            for &definition in &read.reaching {
                goals[definition] += 1 + outcomes;
            }
        }
        let mut budget = BUDGET;
        let mut finder = UseFinder { flow, uses: &uses, followed: None, reached: Reached::default() };
        let transfer = Transfer { project, body: &body };
        let outcome = Pass::run(transfer, 0, [transfer.entry_from_callers()], &mut finder, &mut budget);
        let everywhere = outcome.map(|outcome| (finder.reached, outcome));
        Some(Self {
            project,
            flow,
            body,
            liveness: Liveness::of(flow),
            uses,
            everywhere,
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
        let definition = &flow.definitions[pair.definition];
        let (reached, everywhere) = self.everywhere.as_ref()?;
        if let Some(at) = definition.at
            && everywhere.states_at(flow.graph.index_at(at)).next().is_none()
        {
            return self.narrator().obstacle(&everywhere.obstacles, at, None);
        }
        let read = &flow.uses[pair.read];
        let in_general = self.obstacle_in(reached, &everywhere.obstacles, pair);
        if in_general.is_some() || read.reaching.len() == 1 {
            return in_general;
        }
        self.by_definition.entry(pair.definition).or_insert_with(|| {
            let live = self
                .live_blocks
                .entry(read.variable)
                .or_insert_with(|| self.liveness.of_variable(read.variable));
            let followed = Followed { definition, live, goal: self.goals[pair.definition] };
            let mut finder =
                UseFinder { flow, uses: &self.uses, followed: Some(followed), reached: Reached::default() };
            let transfer = Transfer { project: self.project, body: &self.body };
            let (start, states) = match definition.at {
                Some(at) => (at + 1, everywhere.states_after(transfer, at)),
                None => (0, vec![transfer.entry_from_callers()]),
            };
            let outcome = Pass::run(transfer, start, states, &mut finder, &mut self.budget)?;
            Some((finder.reached, outcome.obstacles))
        });
        let (reached, obstacles) = self.by_definition[&pair.definition].as_ref()?;
        self.obstacle_in(reached, obstacles, pair)
    }

    fn obstacle_in(&self, reached: &Reached, obstacles: &Obstacles, pair: &BytecodePair) -> Option<Obstacle> {
        let flow = self.flow;
        let read = &flow.uses[pair.read];
        if !reached.contains(&(pair.read, None)) {
            return self.narrator().obstacle(obstacles, read.at, None);
        }
        let edges = pair.edges(flow);
        let &first = edges.first()?;
        let is_taken = |&edge: &Edge| reached.contains(&(pair.read, Some(edge)));
        if !flow.decides_in_its_block(read) || edges.iter().any(is_taken) {
            return None;
        }
        self.narrator().obstacle(obstacles, first.from, Some(first))
    }

    fn narrator(&self) -> Narrator<'_, 'a> {
        Narrator { project: self.project, flow: self.flow, liveness: &self.liveness }
    }
}

impl UseFinder<'_, '_> {
    fn is_followed(&self, read: UseIndex) -> bool {
        let variable = self.followed.and_then(|followed| followed.definition.variable);
        variable.is_none_or(|variable| variable == self.flow.uses[read].variable)
    }
}

impl Observer for UseFinder<'_, '_> {
    fn before(&mut self, at: Label, _: &State, visit: &mut Visit) {
        if at == visit.start
            && let Some(followed) = self.followed
        {
            let rest = at..self.flow.graph.block_at(at).labels.end;
            // The marks say where the definition stops being the latest, so that it is looked up only once.
            visit.marks =
                self.flow.first_kill(&rest, followed.definition.location).map_or(0, |kill| kill as u64 + 1);
        }
        if visit.last.is_some() {
            return;
        }
        if let Some(read) = self.uses[at].filter(|&read| self.is_followed(read)) {
            self.reached.insert((read, None));
        }
        if visit.marks == at as u64 + 1 {
            visit.last = Some(at);
        }
    }

    fn takes(&mut self, edge: Edge, visit: &Visit) {
        for read in self.uses[visit.start..=visit.last.unwrap_or(edge.from)].iter().flatten().copied() {
            if self.flow.uses[read].decision.is_some() && self.is_followed(read) {
                self.reached.insert((read, Some(edge)));
            }
        }
    }

    fn admits(&self, block: BlockIndex, _: &State) -> bool {
        self.followed.is_none_or(|followed| followed.live.contains(block.index()))
    }

    fn is_done(&self) -> bool {
        self.followed.is_some_and(|followed| self.reached.len() >= followed.goal)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{check, project};

    /// Returns the reasons.
    fn check_proofs(class: &str) -> Vec<String> {
        let project = project();
        let mut reasons = Vec::new();
        check(class, |fixture| {
            let mut found = Vec::new();
            for pair in fixture.items.methods.iter().flat_map(|method| &method.pairs) {
                let instance = &pair.instances[0];
                let Some(mut prover) = Prover::of(&fixture.methods[instance.method].flow, &project) else {
                    continue;
                };
                if let Some(reason) = prover.obstacle(instance) {
                    found.push((pair.read.line, fixture.describe(pair)));
                    reasons.push(reason.words(&fixture.class.alignment));
                }
                assert!(!prover.gave_up());
            }
            found
        });
        reasons
    }

    #[test]
    fn only_pairs_that_contradict_what_is_known_are_infeasible() {
        let reasons = check_proofs("Infeasible");
        assert!(reasons[0].starts_with("at line 11, `found` is false, so it never goes on to 11 (offset "));
    }

    #[test]
    fn relations_contracts_and_other_methods_prove_pairs_and_the_reasons_say_which() {
        let reasons = check_proofs("Relations");
        for expected in [
            "`raw` is the same object as `original`",
            "`count` is at least 1 after `isEmpty()` at line",
            "`buffer.length` is 1024 after every constructor",
            "`length` is 0 once its class is initialised",
            "`width` is from 2 to 8 in every call of this private method",
            "is `FAST`",
        ] {
            assert!(reasons.iter().any(|reason| reason.contains(expected)), "{expected} in {reasons:#?}");
        }
    }

    #[test]
    fn a_final_field_is_unknown_if_a_superclass_can_see_it_unset() {
        let project = project();
        crate::testing::for_each_class(|class| {
            if class.file.name == b"Relations$Late" {
                let (items, methods) = crate::ClassItems::with_flows(class, &|_| None);
                let pairs: Vec<_> = items.methods.iter().flat_map(|method| &method.pairs).collect();
                assert!(pairs.len() >= 2);
                for instance in pairs.iter().map(|pair| &pair.instances[0]) {
                    let prover = Prover::of(&methods[instance.method].flow, &project);
                    assert_eq!(prover.and_then(|mut prover| prover.obstacle(instance)), None);
                }
            }
        });
    }
}
