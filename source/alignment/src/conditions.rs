//! Finds the condition in the source for each conditional jump.
//!
//! All the methods of a file go through three rounds, each on what the earlier ones have left: matches by name, matches
//! that nothing contradicts, and loops. So a jump that a compiler has added cannot take a condition that another jump
//! has the better claim to.

use ducat_method::Flow;
use ducat_method::alignment::{Alignment, Test, TestKind};
use ducat_method::conditions::{Jump, jumps_of};
use ducat_syntax::{Check, Condition, Language, Syntax};
use rustc_hash::FxHashMap;

use crate::SourceOrder;
use crate::agreement::{self, Agreement, Fit};
use crate::groups::{self, Group, MAX_CANDIDATES};
use crate::reach::{Body, Reach};

pub(crate) struct Matcher<'s> {
    language: Language,
    reach: &'s Reach,
    conditions: Vec<Condition<'s>>,
    /// Their positions, by statement.
    index: FxHashMap<usize, Vec<usize>>,
    methods: Vec<MethodJumps>,
}

struct MethodJumps {
    /// The position of its class among those of the file.
    class: usize,
    index: usize,
    body: Body,
    /// Those that are not matched yet, in the order of the source.
    jumps: Vec<Jump>,
}

/// A jump and a condition, by their positions.
struct Match {
    jump: usize,
    condition: usize,
    fit: Fit,
}

impl<'s> Matcher<'s> {
    pub fn new(syntax: &'s Syntax, reach: &'s Reach) -> Self {
        let conditions = syntax.conditions();
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for (position, condition) in conditions.iter().enumerate() {
            for statement in condition.anchors.iter().filter_map(|&anchor| reach.statement_at(anchor)) {
                index.entry(statement).or_default().push(position);
            }
        }
        Self { language: syntax.language(), reach, conditions, index, methods: Vec::new() }
    }

    pub fn add_method(&mut self, class: usize, flow: &Flow, order: &SourceOrder) {
        let mut jumps = jumps_of(flow);
        jumps.sort_by_key(|jump| order.key(jump.at));
        if !jumps.is_empty() {
            self.methods.push(MethodJumps { class, index: flow.method.index, body: Body::of(flow), jumps });
        }
    }

    pub fn add_tests(mut self, alignments: &mut [Alignment]) {
        let mut is_taken = vec![false; self.conditions.len()];
        let mut methods = std::mem::take(&mut self.methods);
        for agreement in [Agreement::Same, Agreement::Possible] {
            // Each constructor has its own copy of a field's initialiser, so a round takes nothing from another method.
            let taken_before = is_taken.clone();
            for method in &mut methods {
                let mut matches = self.matches(method, agreement, &taken_before);
                matches.sort_by_key(|found| found.jump);
                for found in matches.iter().rev() {
                    is_taken[found.condition] |= !found.fit.is_inlined;
                    let condition = &self.conditions[found.condition];
                    let kind = if condition.has_safe_call && found.fit.is_direct {
                        let is_implied = condition.is_implied_null_test;
                        TestKind::PastSafeCall { text: condition.text.clone(), is_implied }
                    } else if condition.is_implied_null_test {
                        TestKind::ImpliedNotNull(condition.text.clone())
                    } else {
                        TestKind::Condition(condition.text.clone())
                    };
                    let jump = method.jumps.remove(found.jump);
                    method.add(&jump, kind, condition.is_in_if, found.fit.jumps_if_true, alignments);
                }
            }
        }
        for method in &methods {
            for jump in &method.jumps {
                if let Some(goes_on) = self.jump_goes_on(method, jump, &is_taken) {
                    method.add(jump, TestKind::Loop, false, goes_on, alignments);
                }
            }
        }
    }

    /// The conditions that a jump can stand for by its place, and that no other has taken.
    fn within_reach(&self, method: &MethodJumps, jump: &Jump, is_taken: &[bool]) -> Vec<usize> {
        let statements = self.reach.statements_on(jump.line).iter();
        let all = statements.filter_map(|statement| self.index.get(statement)).flatten().copied();
        if all.clone().nth(2 * MAX_CANDIDATES).is_some() {
            return Vec::new();
        }
        let may_have =
            |position: usize| method.body.may_have(jump.line, self.conditions[position].lambda.as_ref());
        all.filter(|&position| !is_taken[position] && may_have(position)).collect()
    }

    fn matches(&self, method: &MethodJumps, least: Agreement, is_taken: &[bool]) -> Vec<Match> {
        let fit = |jump: usize, condition: usize| {
            let fit = agreement::fit(&self.conditions[condition], &method.jumps[jump], self.language)?;
            (fit.agreement >= least).then_some(Match { jump, condition, fit })
        };
        let candidates_of = |(position, jump)| {
            let mut candidates = self.within_reach(method, jump, is_taken);
            candidates.retain(|&condition| fit(position, condition).is_some());
            candidates
        };
        let candidates: Vec<_> = method.jumps.iter().enumerate().map(candidates_of).collect();
        let in_order = |group: Group| {
            let chosen = if least == Agreement::Same && are_copies(&group, &method.jumps) {
                vec![group.candidates[0]; group.instructions.len()]
            } else {
                self.choose(&group)?
            };
            let pairs = group.instructions.iter().zip(chosen);
            let within_reach = |(&jump, condition): (&usize, usize)| {
                fit(jump, condition).filter(|_| candidates[jump].contains(&condition))
            };
            pairs.map(within_reach).collect::<Option<Vec<_>>>()
        };
        groups::of(&candidates).into_iter().filter_map(in_order).flatten().collect()
    }

    /// A candidate for each jump of a group. If there are more, they must all be called the same.
    fn choose(&self, group: &Group) -> Option<Vec<usize>> {
        let first = &self.conditions[group.candidates[0]];
        let is_alike = |&position: &usize| {
            let other = &self.conditions[position];
            (&other.text, other.check, other.is_negated) == (&first.text, first.check, first.is_negated)
        };
        let chosen = group.candidates.get(..group.instructions.len())?;
        (chosen.len() == group.candidates.len() || group.candidates.iter().all(is_alike))
            .then(|| chosen.to_vec())
    }

    /// If a jump is that of a loop over elements or numbers: whether the loop goes on when it is taken.
    fn jump_goes_on(&self, method: &MethodJumps, jump: &Jump, is_taken: &[bool]) -> Option<bool> {
        let mut goes_on = None;
        for position in self.within_reach(method, jump, is_taken) {
            let condition = &self.conditions[position];
            match condition.check {
                Check::Loop(variable) => goes_on = goes_on.or(agreement::jump_goes_on(variable, jump)),
                _ if agreement::fit(condition, jump, self.language).is_some() => return None,
                _ => {}
            }
        }
        goes_on
    }
}

/// Whether a group is one condition with the copies that no idiom has merged, as in some `finally` blocks.
fn are_copies(group: &Group, jumps: &[Jump]) -> bool {
    let readings = |&jump: &usize| &jumps[jump].readings;
    group.candidates.len() == 1
        && group.instructions.iter().all(|jump| readings(jump) == readings(&group.instructions[0]))
}

impl MethodJumps {
    fn add(
        &self,
        jump: &Jump,
        kind: TestKind,
        is_in_if: bool,
        jumps_if_true: bool,
        alignments: &mut [Alignment],
    ) {
        for copy in &jump.copies {
            let test = Test { kind: kind.clone(), is_in_if, is_reversed: copy.seems_true != jumps_if_true };
            alignments[self.class].add_test(self.index, copy.offset, test);
        }
    }
}
