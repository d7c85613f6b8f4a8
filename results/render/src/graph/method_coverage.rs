//! Looks up what the report says of each instruction of a method: its definitions, its pairs and its status.
//!
//! The report counts code as the source shows it. Where the compiler copied code, as of a `finally` block, every copy
//! is looked up by the offset of the first.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ducat_classfile::Label;
use ducat_coverage::{ClassReport, MethodReport, Pair, Status};
use ducat_method::Flow;
use ducat_method::flow::{Arm, Decision, Use};
use ducat_method::items::{Outcome, Turn};
use rustc_hash::FxHashMap;

use super::Access;
use super::segments::Segment;
use crate::target::Member;
use crate::witness::OutlinedReport;

pub(super) struct MethodCoverage<'r, 'f, 'a> {
    flow: &'f Flow<'a>,
    class: &'r ClassReport,
    method: &'r MethodReport,
    /// The pairs within the method, by the offset of their use.
    local_pairs: FxHashMap<u16, Vec<Pair<'r>>>,
    /// The pairs that class scope follows: c-uses by the offset of the use, p-uses by that of the decision.
    followed_pairs: FxHashMap<u16, Vec<Pair<'r>>>,
    /// The variable of each write to a field that class scope follows, by its offset.
    followed_writes: FxHashMap<u16, String>,
    /// The outcomes of each decision, by its offset.
    branches: FxHashMap<u16, Vec<(Turn, Status)>>,
    /// The status of each block, by the offset of its first instruction.
    blocks: FxHashMap<u16, Status>,
    /// The p-uses of each decision, by its instruction.
    p_uses: FxHashMap<Label, Vec<&'f Use>>,
}

impl<'r, 'f, 'a> MethodCoverage<'r, 'f, 'a> {
    pub fn of(flow: &'f Flow<'a>, (class, method): Member<'r>, outlined: Option<&OutlinedReport>) -> Self {
        let own_blocks = method.blocks.iter().filter(|block| usize::from(block.method) == flow.method.index);
        let mut coverage = Self {
            flow,
            class,
            method,
            local_pairs: FxHashMap::default(),
            followed_pairs: FxHashMap::default(),
            followed_writes: FxHashMap::default(),
            branches: FxHashMap::default(),
            blocks: own_blocks.map(|block| (block.offset, block.status)).collect(),
            p_uses: FxHashMap::default(),
        };
        // What the weaver leaves of a method with around advice has none of its pairs.
        if flow.method.index != method.index {
            return coverage;
        }
        for pair in method.pairs().filter(|pair| !pair.is_guest) {
            if class.site_of(pair.definition).is_some() {
                let at = pair.turn.map_or(pair.at, |turn| turn.decision);
                coverage.followed_pairs.entry(at.offset).or_default().push(pair);
            } else {
                coverage.local_pairs.entry(pair.at.offset).or_default().push(pair);
            }
        }
        if let Some(outlined) = outlined {
            coverage.followed_writes.extend(outlined.writes_in(class, method));
        }
        for &(turn, status) in &method.branches {
            coverage.branches.entry(turn.decision.offset).or_default().push((turn, status));
        }
        for read in &flow.uses {
            if let Some(decision) = read.decision {
                coverage.p_uses.entry(flow.decisions[decision].at).or_default().push(read);
            }
        }
        coverage
    }

    /// The definitions on entry that have a pair.
    pub fn definitions_on_entry(&self) -> Vec<Access<'r>> {
        let used: BTreeSet<_> = self.local_pairs.values().flatten().map(|pair| pair.definition).collect();
        let definitions = used.into_iter().map(|index| &self.class.definitions[index]);
        let on_entry = definitions.filter(|definition| definition.at.is_none());
        on_entry.map(|definition| Access::definition(&definition.variable, self.method.line)).collect()
    }

    /// The c-uses and definitions among some instructions, in code order. An instruction reads before it writes.
    pub fn accesses_in(&self, labels: &Range<Label>) -> Vec<Access<'r>> {
        let flow = self.flow;
        let mut accesses = Vec::new();
        for read in flow.uses_in(labels).map(|read| &flow.uses[read]).filter(|read| read.decision.is_none()) {
            accesses.extend(self.local_use(read, |_| true).map(|access| (read.at, access)));
        }
        for at in labels.clone() {
            accesses.extend(self.followed_uses(at, |pair| pair.turn.is_none()).map(|access| (at, access)));
            if let Some(variable) = self.followed_writes.get(&self.reported_offset(at)) {
                accesses.push((at, Access::definition(variable, flow.method.lines[at])));
            }
        }
        for definition in flow.definitions_in(labels) {
            let (Some(at), Some(variable)) = (definition.at, definition.variable) else { continue };
            let variable = &flow.variables[variable];
            let is_followed = self.followed_writes.contains_key(&self.reported_offset(at));
            if flow.is_own(at) && !variable.is_inlined && !is_followed {
                accesses.push((at, Access::definition(&variable.name, flow.method.lines[at])));
            }
        }
        accesses.sort_by_key(|&(at, _)| at);
        accesses.into_iter().map(|(_, access)| access).collect()
    }

    /// Whether a segment ran, if the report tells. `lines` are its lines, in ascending order.
    pub fn status_of_segment(&self, segment: &Segment, lines: &[u16]) -> Option<Status> {
        let status_of_line = |line: &u16| Some(self.method.lines.get(line)?.status);
        // That a line ran does not show that all of it did.
        let unless_covered = |status: Option<Status>| status.filter(|&status| status != Status::Covered);
        let first = segment.block.labels.clone().find(|&at| self.flow.is_own(at));
        match first.and_then(|at| self.blocks.get(&self.reported_offset(at))) {
            // The call may never have returned.
            Some(Status::Covered) if segment.follows_call() => {
                unless_covered(lines.last().and_then(status_of_line))
            }
            Some(&status) => Some(status),
            // The report counts it with another block.
            None => unless_covered(lines.iter().filter_map(status_of_line).max()),
        }
    }

    /// Whether one arm of a decision was taken, if the report tells.
    pub fn status_of_arm(&self, decision: &Decision, arm: &Arm) -> Option<Status> {
        let branches = self.branches.get(&self.reported_offset(decision.at))?;
        let is_arm = self.is_turn_of(decision, arm);
        branches.iter().find(|&&(turn, _)| is_arm(turn)).map(|&(_, status)| status)
    }

    /// The uses that a decision tests, each with its pairs for one arm.
    pub fn p_uses_of_arm(&self, decision: &Decision, arm: &Arm) -> Vec<Access<'r>> {
        let is_arm = self.is_turn_of(decision, arm);
        let takes_arm = |pair: Pair| pair.turn.is_some_and(&is_arm);
        let tested = self.p_uses.get(&decision.at).into_iter().flatten();
        let local = tested.filter_map(|read| self.local_use(read, takes_arm));
        local.chain(self.followed_uses(decision.at, takes_arm)).collect()
    }

    /// Tells whether an outcome that the report has for a decision is this arm.
    fn is_turn_of(&self, decision: &Decision, arm: &Arm) -> impl Fn(Turn) -> bool + use<> {
        let outcome = Outcome::of(self.flow, decision, arm);
        let targets = [self.flow.method.offset(arm.target), self.reported_offset(arm.target)];
        move |turn| {
            turn.outcome == outcome && (outcome != Outcome::Case || targets.contains(&turn.target.offset))
        }
    }

    /// A use with those of its pairs that fit. A load that the report counts with an earlier one has none.
    fn local_use(&self, read: &Use, fits: impl Fn(Pair) -> bool) -> Option<Access<'r>> {
        let flow = self.flow;
        // Only some of the definitions may reach this copy of a `finally` block.
        let reaching = read.reaching.iter().map(|&definition| flow.definitions[definition].at);
        let reaching_lines: BTreeSet<_> = reaching.map(|at| at.map(|at| flow.method.lines[at])).collect();
        let reaches = |pair: Pair| {
            reaching_lines.contains(&self.class.definitions[pair.definition].at.map(|at| at.line))
        };
        let pairs = self.local_pairs.get(&self.reported_offset(read.at))?.iter().copied();
        let pairs: Vec<_> = pairs.filter(|&pair| fits(pair) && reaches(pair)).collect();
        if pairs.is_empty() {
            return None;
        }
        Some(Access {
            variable: flow.variables[read.variable].name.clone(),
            line: flow.method.lines[read.at],
            pairs,
        })
    }

    /// The uses of class scope that an instruction loads or decides on, with those of their pairs that fit.
    fn followed_uses(&self, at: Label, fits: impl Fn(Pair) -> bool) -> impl Iterator<Item = Access<'r>> {
        let mut uses = BTreeMap::<_, Vec<_>>::new();
        for &pair in self.followed_pairs.get(&self.reported_offset(at)).into_iter().flatten() {
            if fits(pair) {
                uses.entry((pair.at, &self.class.definitions[pair.definition].variable))
                    .or_default()
                    .push(pair);
            }
        }
        uses.into_iter().map(|((at, variable), pairs)| Access {
            variable: variable.clone(),
            line: at.line,
            pairs,
        })
    }

    fn reported_offset(&self, label: Label) -> u16 {
        self.flow.method.offset(self.flow.first_copy(label))
    }
}
