//! Integration orders, and the stubs that they need.

use super::*;

/// `Shop` creates `Till` and `Clerk`, who each use it and one another. `Till` extends `Device`, which uses it.
fn shop() -> Sandbox {
    program(&[
        "class Shop { static void open() { new Till(); new Clerk(); } static void ring() {} }",
        "class Device { static void check() { Till.count(); } }",
        "class Till extends Device { static void count() { Shop.ring(); Clerk.call(); } }",
        "class Clerk { static void call() { Shop.ring(); Till.count(); Log.write(); } }",
        "class Log { static void write() {} }",
        "class Main { public static void main(String[] a) { Shop.open(); Device.check(); } }",
    ])
}

#[test]
fn cycles_break_at_associations_even_where_an_aggregation_would_take_fewer_stubs() {
    let order = ask(&shop(), "order");
    let names = Vec::from_iter(items(&order["order"]).map(text));
    let place = |class: &str| names.iter().position(|&it| it == class).unwrap();
    assert!(place("Device") < place("Till") && place("Log") < place("Clerk"));
    assert_eq!(names[4..], ["Shop", "Main"]);
    assert!(
        items(&order["stubs"])
            .all(|it| it["kind"] == "association" && place(text(&it["for"])) < place(text(&it["stub"])))
    );
    assert_eq!(items(&order["stubs"]).count(), 4);
}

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
    let levels =
        Vec::from_iter(items(&order["levels"]).map(|it| [joined(&it["classes"]), joined(&it["stubs"])]));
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
