//! Gates, gaps and suspects, in every kind of requirement.

use ducat_data::{Test, TestOutcome};

use super::*;
use crate::{Suspects, TestSet, Verdict};

#[test]
fn a_gate_says_how_many_more_each_unit_needs() {
    let cases: [(_, _, _, &[(&str, u64)]); 4] = [
        (Scope::Class, FIELD_PAIR, "class:all-uses=50", &[("shop.Cart", 3), ("shop.Shop", 2)]),
        (Scope::Relation, FIRST_SUM, "all-relations=20", &[]),
        (Scope::Relation, FIRST_SUM, "all-relations=21", &[("total", 1)]),
        (Scope::Context, FIRST_TUPLE, "method:all-uses=100", &[("Cart.sum()", 1)]),
    ];
    let data = data_of(CART);
    for (scope, covered, gate, expected) in cases {
        let mut report = report_of(&data, scope);
        cover(&mut report, &[covered]);
        report.count();
        let verdict = Verdict::of(&report, &[gate.parse().unwrap()], false);
        let failures: Vec<_> =
            verdict.gates[0].failures().iter().map(|unit| (unit.name.as_str(), unit.needs)).collect();
        assert_eq!(failures, expected, "{gate}");
        assert_eq!(verdict.has_passed(), expected.is_empty());
    }
}

#[test]
fn gaps_and_suspects_are_the_scopes_own_requirements() {
    let data = data_of(CART);
    for (scope, covered, gaps) in
        [(Scope::Class, FIELD_PAIR, 10), (Scope::Relation, FIRST_SUM, 4), (Scope::Context, FIRST_TUPLE, 1)]
    {
        let mut report = report_of(&data, scope);
        let test = |outcome| Test { name: format!("{outcome:?}"), outcome, overlapped: false };
        report.tests = vec![test(TestOutcome::Failed), test(TestOutcome::Passed)];
        let requirement = cover(&mut report, &[covered]).remove(0);
        requirement.tests = TestSet::new(vec![0, 1]);
        let id = requirement.id;
        assert_eq!(report.methods().flat_map(|(_, method)| method.gaps()).count(), gaps, "{scope}");
        let ranking = Suspects::of(&report).ranking;
        let ranking: Vec<_> =
            ranking.iter().map(|suspect| (suspect.rank, suspect.requirement.id, suspect.score)).collect();
        // One failed test of one, among the two that covered it: 1 / sqrt(1 * 2).
        assert_eq!(ranking, [(1, id, 0.5_f64.sqrt())], "{scope}");
    }
}
