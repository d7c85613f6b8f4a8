//! Each case is a method, and what a tool might make of it, written on the same line.

use ducat_classfile::ClassFile;

use super::{Additions, ClassMatch, is_form_of};

#[derive(Debug, PartialEq)]
enum Found {
    Exactly,
    Wrapped,
    ThroughAccessor,
    No,
}
use Found::*;

const CASES: [(&str, &str, Found); 15] = [
    ("return a + b;", "return a + b;", Exactly),
    ("int c = a; return c;", "int probe = 0; log(a); int c = a; log(c); return c;", Exactly),
    ("if (a > b) log(1); return a;", "if (a > b) { log(0); log(1); } else log(2); return a;", Exactly),
    ("return a;", "if (mocked()) return 0; return a;", Exactly),
    ("log(a); return b;", "try { log(a); return b; } catch (Error e) { log(0); throw e; }", Exactly),
    ("a++; log(a); return b;", "a++; int c = a; if (!mocked()) log(c); return b;", Wrapped),
    ("return total;", "return getTotal();", ThroughAccessor),
    ("return total;", "return other();", No),
    ("return a + 1;", "return a + 2;", No),
    ("return a - b;", "return b - a;", No),
    ("if (a > b) a++; return a;", "if (a >= b) a++; return a;", No),
    ("if (a > b) a++; return a;", "if (a <= b) a++; return a;", No),
    // Added code must not decide which of the original's instructions run, nor end the method between them.
    ("a++; b++; return a;", "a++; if (mocked()) b++; return a;", No),
    ("a++; b++; return a;", "a++; if (mocked()) throw new Error(); b++; return a;", No),
    ("log(a); return b;", "try { log(a); } catch (Error e) { } return b;", No),
];

fn class_with(methods: impl Iterator<Item = String>) -> Vec<u8> {
    let members = "int total; int getTotal() { return 0; } int other() { return 0; } \
                   static void log(int n) {} static boolean mocked() { return false; }";
    let source = format!("class A {{ {members}\n{}}}", String::from_iter(methods));
    ducat_testing::compile(&[("A.java", &source)]).class("A").into()
}

fn method(name: &str, body: &str) -> String {
    format!("int {name}(int a, int b) {{ {body} }}\n")
}

fn find(name: &str, original: &[u8], rewritten: &[u8]) -> Found {
    let [original, rewritten] = [original, rewritten].map(|bytes| ClassFile::parse(bytes).unwrap());
    let position = original.methods.iter().position(|method| method.name == name.as_bytes()).unwrap();
    match ClassMatch::of(&original, &rewritten).method(position) {
        Some(found) if found.has_wrapped_instruction() => Wrapped,
        Some(found) if !found.accessor_calls.is_empty() => ThroughAccessor,
        Some(_) => Exactly,
        None => No,
    }
}

#[test]
fn a_method_is_matched_only_if_it_still_runs_its_own_code_in_its_own_order() {
    let numbered = || CASES.iter().enumerate().map(|(number, case)| (format!("m{number}"), case));
    let original = class_with(numbered().map(|(name, (body, ..))| method(&name, body)));
    let rewritten = class_with(numbered().map(|(name, (_, body, _))| method(&name, body)));
    assert!(is_form_of(&rewritten, &original));
    for (name, (_, body, expected)) in numbered() {
        assert_eq!(find(&name, &original, &rewritten), *expected, "{body}");
    }
}

#[test]
fn a_body_may_move_but_not_to_other_lines() {
    let original = class_with([method("sum", "return a + b;")].into_iter());
    let stub = "int sum(int a, int b) { return sum$original(a, b); } ".to_owned();
    let moved = class_with([stub, method("sum$original", "return a + b;")].into_iter());
    assert!(is_form_of(&moved, &original));
    assert_eq!(find("sum", &original, &moved), Exactly);

    let recompiled = class_with([method("sum", "\nreturn a + b;")].into_iter());
    assert!(!is_form_of(&recompiled, &original));
}

#[test]
fn an_edit_within_an_expression_changes_a_value() {
    let class_of = |body| class_with([method("sum", body)].into_iter());
    let original = class_of("return a + b;");
    for (body, expected) in [
        ("return a + b;", Additions::Nothing),
        ("log(a); return a + b;", Additions::Beside),
        ("return Math.abs(a) + b;", Additions::ChangingValues),
        ("return 2 * (a + b);", Additions::ChangingValues),
    ] {
        assert_eq!(Additions::of(&class_of(body), &original), expected, "{body}");
    }
}
