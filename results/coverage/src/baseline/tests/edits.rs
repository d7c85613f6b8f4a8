//! Which gaps are new after an edit.

use super::{edited, versions};
use crate::Scope;

type Case = (&'static str, &'static [(&'static str, &'static str)]);

#[track_caller]
fn check(release: &str, scope: Scope, before: &str, cases: &[Case]) {
    let sources = [before.into()].into_iter().chain(cases.iter().map(|(_, edits)| edited(before, edits)));
    let versions = versions(release, &Vec::from_iter(sources));
    let baseline = versions[0].baseline(scope);
    let mut mistakes = Vec::new();
    for (version, name) in
        versions.iter().zip(["no edit"].into_iter().chain(cases.iter().map(|(name, _)| *name)))
    {
        let (expected, (_, new)) = (version.lines_with("//+"), version.against(&baseline, scope));
        if new != expected {
            mistakes.push(format!("{name}: lines {new:?} are new, and not {expected:?}"));
        }
    }
    assert!(mistakes.is_empty(), "{mistakes:#?}\n{baseline}");
}

const FEE: &str = "class Fee {
    static final int BASE = 40;
    static void log(Object any) {}
    static int of(int kilos, boolean member, boolean express) {
        int rate = BASE;
        if (member) rate = 0;
        int cost = kilos * rate;
        if (express)
            cost += 2 * kilos * rate; //-
        return cost;
    }
    static Fee copy(Fee other, int count) {
        log(other);
        log(new Fee[] {other, new Fee()}); //-
        return count > 1 ? other : null;
    }
}
class Tax {
    int on(int net) {
        return net / 5;
    }
}";

#[test]
fn a_gap_outlasts_edits_around_it_and_no_other_takes_its_place() {
    let cases: &[Case] = &[
        ("lines move", &[("class Fee {", "\n\nclass Fee {\n"), ("int rate", "\nint rate")]),
        ("its statement is edited", &[("2 * kilos * rate; //-", "Math.abs(kilos) * rate; //+")]),
        ("it is put under another condition", &[("if (express)", "if (express) if (kilos != 7)")]),
        ("another read comes", &[("int cost =", "log(rate > 99 ? rate : kilos);\nint cost =")]),
        ("another read goes", &[("kilos * rate;\n", "kilos;\n")]),
        (
            "one of two definitions is edited",
            &[("rate = 0", "rate = Math.abs(1)"), ("rate; //-", "rate; //+")],
        ),
        ("another local comes", &[("int rate", "long first = 1; log(first);\nint rate")]),
        ("a missed read comes", &[("int cost =", "log(rate); //+\nint cost =")]),
        ("a test goes", &[("return cost;", "return cost; //+")]),
        (
            "a test goes and another comes",
            &[("rate; //-", "rate;"), ("= kilos * rate;", "= kilos * rate; //+")],
        ),
        (
            "a definition comes",
            &[("int cost =", "if (kilos > 9) rate = 7;\nint cost ="), ("rate; //-", "rate; //+")],
        ),
        ("a copied constant changes", &[("BASE = 40", "BASE = 4000000")]),
        ("a parameter comes", &[("boolean express", "boolean express, int unused")]),
        ("the method is renamed", &[("int of(", "int price(")]),
        ("the class is renamed", &[("Fee", "Charge")]),
        ("the class is renamed and edited", &[("Fee", "Charge"), ("int rate", "log(kilos);\nint rate")]),
        (
            "the method moves to another class",
            &[
                ("    static int of(", "} class Other { static final int BASE = 40; static int of("),
                ("    static Fee copy", "} class Rest extends Fee { static Fee copy"),
            ],
        ),
        (
            "a copy is made",
            &[(
                "class Tax {",
                "class Tax { static Fee copy(Fee other, int count) {\nFee.log(other);\nFee.log(new Fee[] {other, new Fee()}); //+\nreturn count > 1 ? other : null; }",
            )],
        ),
        (
            "an overload comes",
            &[(
                "    static Fee copy(",
                "static void copy(Fee other) {\nlog(new Fee[] {other, new Fee()}); //+\n}\nstatic Fee copy(",
            )],
        ),
    ];
    check("17", Scope::Method, FEE, cases);
}

const TWINS: &str = "enum Kind { A, B, C }
class Twins {
    static void log(Object any) {}
    void guarded(int x, boolean a, boolean b, boolean c) {
        if (a)
            log(x);
        if (b)
            log(x); //-
        log(0);
    }
    int other(Kind kind) { return 0; }
    int cases(Kind kind, int x) {
        switch (kind) {
            case A:
                return x;
            case B:
                return x; //-
            default: return 0;
        }
    }
    void lambdas(java.util.List<Integer> all) {
        all.removeIf(x ->
            x > 0);
        all.stream().anyMatch(x ->
            x > 0); //-
    }
    static final Comparable<String> FIRST = new Comparable<String>() { public int compareTo(String text) {
        return text.length();
    } };
    static final Comparable<String> SECOND = new Comparable<String>() { public int compareTo(String text) {
        return text.length(); //-
    } };
    private int early, late;
    class Inner {
        int peek() { return 0; }
        String read(int x) {
            return \"at \" + (late + x); //-
        }
    }
}
class Alike { int twice(int x) {
    return 2 * x; //-
} }
class Covered { int twice(int x) {
    return 2 * x;
} }";

const IF_A: &str = "        if (a)\n            log(x);\n";
const IF_B: &str = "        if (b)\n            log(x); //-\n";

#[test]
fn gaps_with_the_same_text_are_told_apart() {
    let cases: &[Case] = &[
        ("they swap places", &[(IF_A, ""), ("log(0);", "if (a)\nlog(x);\nlog(0);")]),
        ("they swap tests", &[("log(x);\n", "log(x); //+\n"), ("log(x); //-", "log(x);")]),
        ("a covered one comes first", &[("        if (a)", "if (c)\nlog(x);\nif (a)")]),
        ("a missed one comes first", &[("        if (a)", "if (c)\nlog(x); //+\nif (a)")]),
        (
            "a missed one takes its rank",
            &[("log(x); //-", "log(x);"), ("        if (b)", "if (c)\nlog(x); //+\nif (b)")],
        ),
        ("the covered one goes", &[(IF_A, "")]),
        ("it goes, and the other loses its test", &[(IF_B, ""), ("log(x);\n", "log(x); //+\n")]),
        (
            "another switch renumbers the cases",
            &[(
                "{ return 0; }\n    int cases",
                "{ switch (kind) { case C: return 1; case B: return 2; } return 0; }\nint cases",
            )],
        ),
        (
            "the cases swap names",
            &[
                ("case A:", "case X:"),
                ("case B:", "case A:"),
                ("case X:", "case B:"),
                ("return x; //-", "return x; //+"),
            ],
        ),
        (
            "lambdas are renumbered",
            &[("    void guarded", "Runnable early() { return () -> {}; }\nvoid guarded")],
        ),
        (
            "a lambda comes before it",
            &[("        all.removeIf", "all.stream().allMatch(x ->\nx > 0); //+\nall.removeIf")],
        ),
        ("the lambdas swap tests", &[("x > 0);\n", "x > 0); //+\n"), ("x > 0); //-", "x > 0);")]),
        (
            "classes are renumbered",
            &[(
                "    void guarded",
                "static Object none = new Object() { public String toString() { return null; } };\nvoid guarded",
            )],
        ),
        ("the classes swap tests", &[("length();\n", "length(); //+\n"), ("length(); //-", "length();")]),
        ("accessors are renumbered", &[("peek() { return 0; }", "peek() { return early; }")]),
        (
            "its class goes, and a like one loses its test",
            &[("class Alike { int twice(int x) {\n    return 2 * x; //-\n} }", ""), ("2 * x;", "2 * x; //+")],
        ),
    ];
    // Java 8 has accessors, and joins strings with a builder.
    check("8", Scope::Method, TWINS, cases);
}

const FLOWS: &str = "class Rates {
    static int of(boolean member) {
        if (member) return 0;
        return 40;
    }
}
class Till {
    int price(int kilos, boolean member) {
        int rate = Rates.of(member);
        int cost = kilos * rate;
        return cost + 2 * rate; //-
    }
}";

#[test]
fn a_gap_of_flow_scope_is_known_by_both_its_methods() {
    let cases: &[Case] = &[
        (
            "lines move in both",
            &[("if (member)", "\nif (member)"), ("int cost", "System.out.print(rate);\nint cost")],
        ),
        ("the origin's class is renamed", &[("Rates", "Tariff")]),
        (
            "an origin comes",
            &[("return 40;", "if (Math.random() > 1) return 7;\nreturn 40;"), ("//-", "//+")],
        ),
        ("a test goes", &[("kilos * rate;", "kilos * rate; //+")]),
    ];
    check("17", Scope::Flow, FLOWS, cases);
}
