//! Ignoring and `--diff`, which go by the use and by the definition in every scope.

use ducat_sources::changes::{Change, Edits};

use super::*;
use crate::diff::narrow::to_changes;

/// `comment` takes the place of the comment that numbers a line of the cart.
fn ignored(scope: Scope, line: u16, comment: &str, patterns: &[&str]) -> Vec<String> {
    let data = data_of(&CART.replace(&format!("// {line}\n"), &format!("// {comment}\n")));
    let patterns: Vec<_> = patterns.iter().map(|&pattern| pattern.into()).collect();
    let report = report_ignoring(&data, scope, &patterns);
    assert!(
        report.warnings.iter().all(|warning| !warning.contains("ignore")),
        "{scope}: {:?}",
        report.warnings
    );
    sentences(&report, |requirement| requirement.status == Status::Ignored)
}

#[test]
fn a_comment_ignores_what_is_defined_or_used_on_its_line() {
    let reads_of_cost = [NO_COST, FULL_COST];
    assert_eq!(ignored(Scope::Method, 9, "ducat:ignore", &[]), reads_of_cost);
    assert_eq!(
        ignored(Scope::Class, 9, "ducat:ignore", &[]),
        [reads_of_cost[0], reads_of_cost[1], FIELD_PAIR]
    );
    assert_eq!(ignored(Scope::Context, 9, "ducat:ignore", &[]), [FIRST_TUPLE, SECOND_TUPLE]);
    assert!(ignored(Scope::Relation, 9, "ducat:ignore", &[]).is_empty());
}

#[test]
fn a_comment_can_name_a_variable_in_any_scope() {
    assert_eq!(ignored(Scope::Class, 9, "ducat:ignore total", &[]), [FIELD_PAIR]);
    assert_eq!(ignored(Scope::Context, 9, "ducat:ignore total", &[]), [FIRST_TUPLE, SECOND_TUPLE]);
    // The comment is right, although this scope has no locals.
    assert!(ignored(Scope::Context, 9, "ducat:ignore cost", &[]).is_empty());
}

#[test]
fn a_pattern_ignores_what_is_defined_or_used_in_its_methods() {
    assert!(ignored(Scope::Class, 9, "9", &["*.add"]).contains(&FIELD_PAIR.into()));
    assert_eq!(ignored(Scope::Context, 9, "9", &["*.add"]), [FIRST_TUPLE, SECOND_TUPLE]);
    assert_eq!(ignored(Scope::Relation, 9, "9", &["*.main"]).len(), 5);
}

#[test]
fn a_diff_keeps_what_is_defined_or_used_on_a_changed_line() {
    let cases: [(_, _, _, &[&str]); 7] = [
        (Scope::Method, "shop.Cart", 7, &[NO_COST]),
        (Scope::Method, "shop.Cart", 12, &[INCOMING_TOTAL]),
        (Scope::Class, "shop.Cart", 9, &[NO_COST, FULL_COST, FIELD_PAIR]),
        (Scope::Relation, "shop.Shop", 6, &[FIRST_SUM]),
        (Scope::Context, "shop.Cart", 9, &[FIRST_TUPLE, SECOND_TUPLE]),
        (Scope::Context, "shop.Cart", 12, &[FIRST_TUPLE, SECOND_TUPLE]),
        (Scope::Context, "shop.Cart", 7, &[]),
    ];
    let data = data_of(CART);
    for (scope, class, line, expected) in cases {
        let mut report = report_of(&data, scope);
        let id = report.classes.iter().find(|other| other.name == class).unwrap().id;
        let change = Change::Edits(Edits { lines: [line].into(), deletions: Vec::new() });
        to_changes(&mut report, &[(id, &change)].into_iter().collect(), &data);
        report.count();
        assert_eq!(sentences(&report, |_| true), expected, "{scope}, {class}:{line}");
        assert_eq!(report.totals[report.rules().criterion].total, expected.len() as u64);
    }
}
