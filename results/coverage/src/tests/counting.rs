//! The criteria, counted by hand from the listed requirements.

use super::*;
use crate::{Criterion, PUseRule};

const FREE_IS_TRUE: &str = "`free` (line 6) is true";

fn counted(scope: Scope, rule: PUseRule, covered: &[&str]) -> Report {
    let mut report = report_of(&data_of(CART), scope);
    cover(&mut report, covered);
    report.p_use = rule;
    report.count();
    report
}

#[test]
fn each_criterion_counts_its_requirements() {
    use Criterion::*;
    use PUseRule::{AnyEdge, EveryEdge};
    // Method scope has 6 definitions: cart, cost twice, free, price and total. Only free has p-uses.
    let some = [FREE_IS_TRUE, FULL_COST];
    let cases: [(_, _, &[&str], _, _); 14] = [
        (Scope::Method, AnyEdge, &some, AllUses, (2, 10)),
        (Scope::Method, AnyEdge, &some, AllCUses, (1, 8)),
        (Scope::Method, AnyEdge, &some, AllPUses, (1, 2)),
        (Scope::Method, AnyEdge, &some, AllDefs, (2, 6)),
        (Scope::Method, EveryEdge, &some, AllDefs, (1, 6)),
        (Scope::Method, AnyEdge, &some, AllCUsesSomePUses, (2, 9)),
        (Scope::Method, AnyEdge, &some, AllPUsesSomeCUses, (2, 7)),
        // The field has its default value and its write in the place of its value on entry.
        (Scope::Class, AnyEdge, &[FIELD_PAIR], AllDefs, (1, 7)),
        (Scope::Class, AnyEdge, &[FIELD_PAIR], AllUses, (1, 11)),
        (Scope::Relation, AnyEdge, &[FIRST_SUM], AllRelations, (1, 5)),
        (Scope::Relation, AnyEdge, &[FIRST_SUM], AllUses, (0, 10)),
        // One line is two definitions, since two calls lead to it.
        (Scope::Context, AnyEdge, &[FIRST_TUPLE], AllDefs, (1, 2)),
        (Scope::Context, EveryEdge, &[FIRST_TUPLE], AllUses, (1, 2)),
        (Scope::Context, AnyEdge, &[FIRST_TUPLE], AllCUsesSomePUses, (0, 0)),
    ];
    for (scope, rule, covered, criterion, expected) in cases {
        let count = counted(scope, rule, covered).totals[criterion];
        assert_eq!((count.covered, count.total), expected, "{scope}, {}", criterion.name());
    }
}

#[test]
fn a_write_counts_in_its_own_method_and_its_requirement_in_the_reader() {
    for (scope, covered) in [(Scope::Class, FIELD_PAIR), (Scope::Context, FIRST_TUPLE)] {
        let report = counted(scope, PUseRule::AnyEdge, &[covered]);
        let covered_in = |name: &str| {
            let (_, method) = report.methods().find(|(_, method)| method.name == name).unwrap();
            [Criterion::AllDefs, Criterion::AllUses].map(|criterion| method.totals[criterion].covered)
        };
        assert_eq!([covered_in("add"), covered_in("sum")], [[1, 0], [0, 1]], "{scope}");
    }
}
