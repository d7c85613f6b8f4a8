//! Which requirements each scope lists, and in which words.

use std::collections::BTreeSet;

use super::*;

#[test]
fn each_scope_lists_its_requirements() {
    let of_locals = [
        "`cart = new Cart()` (line 4) is used in `cart.add(1, false)` (line 5)",
        "`cart = new Cart()` (line 4) is used in `cart.add(2, true)` (line 7)",
        "`cart = new Cart()` (line 4) is used in `cart.sum()` (line 6)",
        "`cart = new Cart()` (line 4) is used in `cart.sum()` (line 8)",
        NO_COST,
        FULL_COST,
        "`free` (line 6) is false",
        "`free` (line 6) is true",
        "the argument `price` is used in `cost = price` (line 5)",
    ];
    let edges = [
        "the code calls `add()` (line 5) on an object of `shop.Cart`",
        "the code calls `add()` (line 7) on an object of `shop.Cart`",
        FIRST_SUM,
        "the code calls `sum()` (line 8) on an object of `shop.Cart`",
        "the code runs `new` (line 4) of `shop.Cart`",
    ];
    let cases = [
        (Scope::Method, [&of_locals[..], &[INCOMING_TOTAL]].concat()),
        (
            Scope::Class,
            [
                &of_locals[..],
                &[FIELD_PAIR, "the default value of `this.total` is used in `return total` (line 12)"],
            ]
            .concat(),
        ),
        (Scope::Relation, edges.to_vec()),
        (Scope::Context, vec![FIRST_TUPLE, SECOND_TUPLE]),
    ];
    let data = data_of(CART);
    for (scope, mut expected) in cases {
        expected.sort_unstable();
        assert_eq!(sentences(&report_of(&data, scope), |_| true), expected, "{scope}");
    }
}

#[test]
fn ids_are_unique_and_survive_an_edit_above_their_method() {
    // A sum is a use in flow scope, which a write of a field is not.
    let cart = CART.replace("total = cost;", "total = cost + 1;");
    let before = data_of(&cart);
    let after =
        data_of(&cart.replace("    private int total;", "    private int total;\n    void other() { }\n"));
    for scope in ScopeSet::all() {
        let [before, after] = [&before, &after].map(|data| {
            let report = report_of(data, scope);
            let ids: BTreeSet<_> = report.requirements().map(|requirement| requirement.id).collect();
            assert_eq!(ids.len(), report.requirements().count());
            ids
        });
        assert!(!before.is_empty());
        assert_eq!(before, after, "{scope}");
    }
}

#[test]
fn a_tuple_says_what_a_test_must_do() {
    let report = report_of(&data_of(CART), Scope::Context);
    let (class, method) = report.methods().find(|(_, method)| method.name == "sum").unwrap();
    let waypoints = Wording::new(&report, class, method).waypoints(&method.requirements[0]);
    let orders: Vec<_> =
        waypoints.iter().map(|waypoint| (waypoint.order.as_str(), waypoint.source)).collect();
    let shop = Some("src/shop/Shop.java");
    let expected = [
        ("create the object at Shop.main:4", shop),
        ("call Cart.add at Shop.main:5", shop),
        ("write Cart.total at Cart.add:9", None),
        ("call Cart.sum at Shop.main:6", shop),
        ("read Cart.total at Cart.sum:12", None),
    ];
    assert_eq!(orders, expected);
}

#[test]
fn a_sentence_knows_the_names_in_it() {
    let report = report_of(&data_of(CART), Scope::Class);
    let (class, method) = report.methods().find(|(_, method)| method.name == "sum").unwrap();
    let finding = Wording::new(&report, class, method).finding(method.requirements.last().unwrap());
    assert_eq!(
        finding.quoted(|name| format!("<{name}>")),
        "no test uses <total = cost> (line 9 in <add()>) in <return total> (line 12)"
    );
}
