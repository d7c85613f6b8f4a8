//! Asks which methods of a small program the plan has.

use std::collections::BTreeSet;

use ducat_classfile::{ClassFile, display};
use ducat_method::values::ClassOutline;

use super::{Program, Spread};

/// `expected` has the names of the methods that get code, sorted and with blanks between.
#[track_caller]
fn check(members: &str, follows_fields: bool, expected: &str) {
    let source = format!("class A {{ static boolean flag; static int sum; {members} }}");
    let compiled = ducat_testing::compile(&[("A.java", &source)]);
    let files: Vec<_> = compiled.classes.values().collect();
    let outlines: Vec<_> = files.iter().map(|bytes| ClassOutline::of(bytes).unwrap()).collect();
    let plans = Program::link(&outlines, &vec![""; files.len()], follows_fields).plan();
    let mut planned = BTreeSet::new();
    for (bytes, plan) in files.into_iter().zip(plans) {
        let class = ClassFile::parse(bytes).unwrap();
        planned
            .extend(plan.keys().map(|&method| display(class.methods[usize::from(method)].name).into_owned()));
    }
    assert_eq!(Vec::from_iter(planned).join(" "), expected);
}

#[test]
fn only_the_way_from_a_choice_to_a_use_gets_code() {
    let members = "
        void chooses() { uses(flag ? 2 : 3); ignores(flag ? 2 : 3); }
        void constant() { uses(2); others(2); }
        void uses(int x) { sum += x; }
        void ignores(int x) {}
        void others(int x) { sum += x; }
        int unheard() { return flag ? 2 : 3; }
        void deaf() { unheard(); }";
    check(members, false, "chooses uses");
}

#[test]
fn a_value_is_followed_out_of_two_calls_and_into_two() {
    let members = "
        int a() { return flag ? 2 : 3; }
        int b() { return a(); }
        int c() { int x = b(); d(x); return x; }
        void tooHigh() { sum += c(); }
        void d(int x) { e(x); }
        void e(int x) { sum += x; tooDeep(x); }
        void tooDeep(int x) { sum += x; }";
    check(members, false, "a b c d e");
}

#[test]
fn a_value_returns_only_to_the_call_that_passed_it() {
    let members = "
        int same(int x) { return x; }
        void passes() { sum += same(flag ? 2 : 3); }
        void bystander() { sum += same(4); }";
    check(members, false, "passes same");
}

#[test]
fn a_call_with_too_many_targets_is_a_use() {
    for (count, expected) in [(super::MAX_TARGETS, "calls take"), (super::MAX_TARGETS + 1, "calls")] {
        let class = |number| {
            format!("class T{number} implements Taker {{ public void take(int x) {{ sum += x; }} }}")
        };
        let classes: String = (0..count).map(class).collect();
        let members =
            "interface Taker { void take(int x); } void calls(Taker taker) { taker.take(flag ? 2 : 3); }";
        check(&(classes + members), false, expected);
    }
}

#[test]
fn only_class_scope_follows_a_field_and_then_every_write_replaces_the_tag() {
    let members = "
        int field;
        void chooses() { field = flag ? 2 : 3; }
        void resets() { field = 0; }
        void uses() { System.out.println(field); }";
    check(members, false, "chooses");
    check(members, true, "chooses resets uses");
}

#[test]
fn an_origin_that_gets_to_too_many_places_is_followed_through_fewer_calls() {
    // Each constant gets to its return, to that of `near`, and to the three uses.
    let source = "class A {
        static boolean flag;
        static int hub() { return flag ? 2 : 3; }
        static int near() { return hub(); }
        static void far() { System.out.print(near()); System.out.print(near()); System.out.print(near()); }
    }";
    let compiled = ducat_testing::compile(&[("A.java", source)]);
    let outlines = [ClassOutline::of(&compiled.classes["A"]).unwrap()];
    let program = Program::link(&outlines, &[""], false);
    let origin = program.origins().next().unwrap();
    let spread = |max_places| {
        let Spread { calls, places, .. } = Spread::of(origin, &program, max_places);
        (calls, places)
    };
    assert_eq!([5, 4, 1, 0].map(spread), [(2, 5), (1, 2), (0, 1), (0, 1)]);
}
