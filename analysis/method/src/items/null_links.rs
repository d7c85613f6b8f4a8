//! Expects no test to bring `null` where Kotlin's types rule it out. Such an item still counts once it is seen.

use ducat_classfile::Label;
use ducat_classfile::opcode::{IFNONNULL, IFNULL};
use ducat_data::Fact;
use fixedbitset::FixedBitSet;

use super::analysed::AnalysedMethod;
use super::model::{BytecodePair, ClassItems, MethodItems, Route, Turn};
use crate::idioms::safe_call::NullTest;
use crate::nullness::{CertainMembers, never_null_operands};
use crate::{Flow, Language};

impl ClassItems {
    pub fn rule_out_nulls(&mut self, flows: &[AnalysedMethod], members: &CertainMembers) {
        for (index, method) in flows.iter().enumerate() {
            let flow = &method.flow;
            let is_null_test =
                |at: Label| matches!(flow.method.instructions()[at].opcode, IFNULL | IFNONNULL);
            if flow.method.class.language != Language::Kotlin
                || !flow.decisions.iter().any(|decision| is_null_test(decision.at))
            {
                continue;
            }
            let never_null = never_null_operands(flow, members);
            let tests = NullTest::all(&flow.method);
            let items = &mut self.methods[method.position];
            for link in tests.iter().filter(|test| never_null.contains(test.on_null.from)) {
                settle_link(items, method, link, &tests);
            }
            let brings_no_null =
                |pair: &BytecodePair| pair.method == index && brings_no_null(flow, pair, &tests, &never_null);
            for pair in &mut items.pairs {
                if pair.instances.iter().all(brings_no_null) {
                    pair.route = Route::Unpredicted;
                }
            }
        }
    }
}

/// In the source, the `null` of one link goes through all later ones. That is the only `null` that a link can see whose
/// own value never is. A test that stands alone stays as it is: it may guard against a library that ignores types.
fn settle_link(items: &mut MethodItems, method: &AnalysedMethod, link: &NullTest, tests: &[NullTest]) {
    let earlier: Vec<_> =
        tests.iter().filter(|other| link.follows(other)).map(|other| other.on_null).collect();
    if earlier.is_empty() {
        return;
    }
    let flow = &method.flow;
    let decision = method.position_of(link.on_null.from);
    let is_null =
        |turn: &Turn| turn.decision == decision && turn.target == method.position_of(link.on_null.to);
    for branch in items.branches.iter_mut().filter(|branch| is_null(&branch.turn)) {
        // A line that did not run must not have a covered branch.
        if earlier.iter().all(|edge| flow.method.lines[edge.from] == decision.line) {
            branch.proofs.extend(earlier.iter().map(|&edge| method.proof(Fact::Left(flow.exit(edge)))));
        } else {
            branch.route = Route::Unpredicted;
        }
    }
    for pair in items.pairs.iter_mut().filter(|pair| pair.turn.as_ref().is_some_and(is_null)) {
        pair.route = Route::Unpredicted;
    }
}

/// Whether a pair asks for `null` from a definition that stores none, in a variable that others may set to it.
fn brings_no_null(flow: &Flow, pair: &BytecodePair, tests: &[NullTest], never_null: &FixedBitSet) -> bool {
    let read = &flow.uses[pair.read];
    let definition = &flow.definitions[pair.definition];
    let Some(decision) = read.decision else { return false };
    let Ok(test) = tests.binary_search_by_key(&flow.decisions[decision].at, |test| test.on_null.from) else {
        return false;
    };
    let test = &tests[test];
    test.tested == read.at
        && pair.edges(flow).iter().all(|edge| *edge == test.on_null)
        && !never_null.contains(test.on_null.from)
        && definition.through.is_none()
        && definition.at.is_some_and(|store| never_null.contains(store))
}
