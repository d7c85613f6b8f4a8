//! Sorts out a method's missed pairs: those that no test can cover, those that come with others, and those that
//! branch coverage cannot show.

use std::cmp::Reverse;

use ducat_analysis::feasibility::Prover;
use ducat_analysis::flow::Liveness;
use ducat_analysis::requirements::{Analysed, Instance, Pair, Proof, Route};
use ducat_analysis::subsumption::{self, MAX_COMPARED};
use ducat_analysis::{Fact, Flow};
use ducat_classfile::Label;
use rustc_hash::FxHashMap;

use crate::evidence::Evidence;
use crate::{ClassReport, MethodReport, PairReport, Report, Status};

/// A missed pair, with those that a test which covers it covers too.
pub struct Gap<'r> {
    pub lead: &'r PairReport,
    pub followers: Vec<&'r PairReport>,
}

impl MethodReport {
    /// Those that branch coverage cannot show come first, and then those with the most followers.
    pub fn gaps(&self) -> Vec<Gap<'_>> {
        let missed = || self.pairs.iter().filter(|pair| pair.status == Status::Missed);
        let lone = |lead| Gap { lead, followers: Vec::new() };
        let mut gaps: Vec<_> = missed().filter(|pair| pair.leader == pair.number).map(lone).collect();
        let leaders = gaps.len();
        for pair in missed().filter(|pair| pair.leader != pair.number) {
            match gaps[..leaders].binary_search_by_key(&pair.leader, |gap| gap.lead.number) {
                Ok(position) => gaps[position].followers.push(pair),
                // Its leader is ignored, or outside a diff.
                Err(_) => gaps.push(lone(pair)),
            }
        }
        gaps.sort_by_key(|gap| (!gap.lead.beyond_branches, Reverse(gap.followers.len()), gap.lead.number));
        gaps
    }
}

impl Report {
    /// The gaps that branch coverage cannot show, those with the most followers first.
    pub fn gaps_beyond_branches(&self) -> Vec<(&ClassReport, &MethodReport, Gap<'_>)> {
        let methods =
            self.methods().filter(|(_, method)| method.pairs.iter().any(|pair| pair.beyond_branches));
        let gaps = methods
            .flat_map(|(class, method)| method.gaps().into_iter().map(move |gap| (class, method, gap)));
        let mut gaps: Vec<_> = gaps.filter(|(_, _, gap)| gap.lead.beyond_branches).collect();
        gaps.sort_by_key(|(_, _, gap)| Reverse(gap.followers.len()));
        gaps
    }

    pub fn count_pairs(&self, test: impl Fn(&PairReport) -> bool) -> usize {
        self.methods().flat_map(|(_, method)| &method.pairs).filter(|pair| test(pair)).count()
    }
}

/// `required` has what each of the method's pairs was made from, at the pair's number.
pub(crate) fn sort_out(method: &mut MethodReport, required: &[Pair], flows: &[Analysed], evidence: Evidence) {
    prove_infeasible(method, required, flows);
    let Some(own) = flows.iter().position(|it| it.index == method.index) else { return };
    let instances = |pair: &PairReport| required[pair.number as usize].instances.as_slice();
    // A field initialiser's pair may also be covered in another constructor.
    let is_candidate = |pair: &PairReport| {
        pair.status == Status::Missed && instances(pair).iter().all(|it| it.method == own)
    };
    let missed: Vec<_> =
        (0..method.pairs.len()).filter(|&index| is_candidate(&method.pairs[index])).collect();
    let instances: Vec<_> = missed.iter().map(|&index| instances(&method.pairs[index])).collect();
    if !missed.is_empty() && method.blocks.iter().any(|block| block.status == Status::Covered) {
        let run = Run::of(&flows[own], method, evidence);
        for (&index, instances) in missed.iter().zip(&instances) {
            let pair = &method.pairs[index];
            let took_turn = pair.turn.is_none_or(|turn| !method.branches.contains(&(turn, Status::Missed)));
            method.pairs[index].beyond_branches = took_turn && instances.iter().any(|it| run.hides(it));
        }
    }
    if (2..=MAX_COMPARED).contains(&missed.len()) {
        choose_leaders(method, &missed, &subsumption::implied(&flows[own].flow, &instances));
    }
}

/// Covered pairs are tried too, so that a wrong proof is noticed.
fn prove_infeasible(method: &mut MethodReport, required: &[Pair], flows: &[Analysed]) {
    let mut provers = FxHashMap::default();
    for pair in method.pairs.iter_mut().filter(|pair| pair.route != Route::Unpredicted) {
        let mut obstacles = required[pair.number as usize].instances.iter().map(|instance| {
            let prover =
                provers.entry(instance.method).or_insert_with(|| Prover::of(&flows[instance.method].flow));
            prover.as_mut()?.obstacle(instance)
        });
        if let Some(first) = obstacles.next().flatten().filter(|_| obstacles.all(|it| it.is_some())) {
            pair.details.get_or_insert_default().obstacle = Some(first);
            pair.status = if pair.status == Status::Missed { Status::Infeasible } else { pair.status };
        }
    }
    method.is_too_large_to_prove = provers.values().flatten().any(Prover::gave_up);
}

/// A gap that branch coverage cannot show stays in view: it follows only another such.
fn choose_leaders(method: &mut MethodReport, missed: &[usize], implied: &[fixedbitset::FixedBitSet]) {
    let mut order: Vec<_> = (0..missed.len()).collect();
    // Of pairs that imply each other, the last in the code shows best how far a test must go.
    order.sort_by_cached_key(|&it| {
        (!method.pairs[missed[it]].beyond_branches, Reverse((implied[it].count_ones(..), it)))
    });
    let mut is_placed = vec![false; missed.len()];
    for leader in order {
        if !is_placed[leader] {
            let number = method.pairs[missed[leader]].number;
            for follower in implied[leader].ones().filter(|&it| !std::mem::replace(&mut is_placed[it], true))
            {
                method.pairs[missed[follower]].leader = number;
            }
        }
    }
}

/// What the tests did in one method.
struct Run<'r, 'a> {
    method: &'r Analysed<'a>,
    evidence: Evidence<'r>,
    liveness: Liveness<'r, 'a>,
    /// Each as its decision and its target.
    missed_branches: Vec<(Label, Label)>,
}

impl<'r, 'a> Run<'r, 'a> {
    fn of(method: &'r Analysed<'a>, report: &MethodReport, evidence: Evidence<'r>) -> Self {
        let label = |offset: u16| method.flow.method.code.label_at(offset.into());
        let missed = report.branches.iter().filter(|(_, status)| *status == Status::Missed);
        let missed_branches =
            missed.filter_map(|(turn, _)| label(turn.decision.offset).zip(label(turn.target.offset)));
        Self {
            method,
            evidence,
            liveness: Liveness::of(&method.flow),
            missed_branches: missed_branches.collect(),
        }
    }

    /// Whether a pair's definition and use both ran, and so did every branch that lies between them.
    fn hides(&self, pair: &Instance) -> bool {
        let flow: &Flow = &self.method.flow;
        let definition = &flow.definitions[pair.definition];
        self.has_started(flow.uses[pair.read].at)
            && definition.at.is_none_or(|at| self.has_started(at + usize::from(definition.through.is_some())))
            && (self.missed_branches.is_empty()
                || !self.liveness.any_between(pair.definition, pair.read, &self.missed_branches))
    }

    /// An instruction that brings no news has no fact of its own, but what follows it in its block does.
    fn has_started(&self, at: Label) -> bool {
        let flow = &self.method.flow;
        let block = flow.graph.block_at(at.min(flow.risks.len() - 1));
        let exits = flow.graph.exits(block).iter().map(|&edge| Fact::Left(flow.exit(edge)));
        let facts = (at..block.labels.end).map(|label| flow.started(label)).chain(exits);
        let mut proofs = facts.map(|fact| Proof { method: self.method.index, fact });
        proofs.any(|proof| self.evidence.judge(&[proof], Route::Normal) == Some(true))
    }
}
