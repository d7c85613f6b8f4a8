//! A pattern that fails only on the way to a `MatchException`. Only the project's class hierarchy can tell.

use super::analysed::AnalysedMethod;
use super::model::{ClassItems, Route, Turn};
use crate::Language;
use crate::idioms::last_pattern::{DeadEnds, IsDisjoint};

impl ClassItems {
    /// Expects no test to make a pattern fail if no later case of its switch can match.
    pub fn rule_out_failed_matches(&mut self, flows: &[AnalysedMethod], is_disjoint: IsDisjoint) {
        for analysed in flows.iter().filter(|analysed| analysed.flow.method.class.language == Language::Java)
        {
            let method = &analysed.flow.method;
            let dead_ends = DeadEnds::of(method, is_disjoint);
            if dead_ends.is_empty() {
                continue;
            }
            let is_dead = |turn: Turn| {
                let target = method.instruction_at(turn.target.offset);
                target.is_some_and(|target| dead_ends.is_reached_from(method, target))
            };
            let items = &mut self.methods[analysed.position];
            for branch in items.branches.iter_mut().filter(|branch| is_dead(branch.turn)) {
                branch.route = Route::Unpredicted;
            }
            for pair in items.pairs.iter_mut().filter(|pair| pair.turn.is_some_and(is_dead)) {
                pair.route = Route::Unpredicted;
            }
        }
    }
}
