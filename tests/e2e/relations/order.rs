//! Integration orders, and the stubs that they need.

use super::*;

#[test]
fn a_cycle_of_aggregations_is_broken_at_one_of_them_and_never_at_inheritance() {
    let sandbox = program(&[
        "class Parent { static Parent make() { return new Child(); } }",
        "class Child extends Parent {}",
        "class Main { public static void main(String[] a) { Parent.make(); } }",
    ]);
    let order = ask(&sandbox, "order");
    assert_eq!([joined(&order["order"]), stubs(&order)], ["Parent Child Main", "Parent>Child"]);
    sandbox
        .ducat(&["order", "classes"])
        .succeeds()
        .prints("1. Parent\n     stub Child, since Parent creates Child (new in make, line 1)\n2. Child\n");
}

#[test]
fn a_regression_order_has_only_the_firewall() {
    let order = ask(&project("wiring"), "order --changed Bell");
    assert_eq!([joined(&order["order"]), stubs(&order)], ["Bell Door Wiring", ""]);
}

#[test]
fn top_down_each_level_has_stubs_of_what_is_below_it() {
    let sandbox = project("wiring");
    let order = ask(&sandbox, "order --top-down");
    let levels = Vec::from_iter(
        items(&order["levels"]).map(|level| [joined(&level["classes"]), joined(&level["stubs"])]),
    );
    assert_eq!(
        levels,
        [
            ["Wiring", "Bell Door Safe Siren"],
            ["Door Safe", "Bell Siren"],
            ["Bell Siren", "Alarm"],
            ["Alarm", ""]
        ]
    );
    assert_eq!(joined(&order["order"]), "Wiring Door Safe Bell Siren Alarm");
    assert!(stubs(&order).ends_with("Door>Bell Safe>Siren Bell>Alarm Siren>Alarm"));
    sandbox
        .ducat(&["order", "classes", "--top-down"])
        .succeeds()
        .prints("Level 2: Door, Safe\n  stubs: Bell, Siren\n");
}
