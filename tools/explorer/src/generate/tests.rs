//! Writes given programs as tests.

use std::collections::BTreeSet;

use super::Junit;
use super::cases::Case;
use super::observe::{Expectation, Test};
use super::source::{TestClass, TestSource};
use crate::Explorer;
use crate::expression::Expression;
use crate::testing::explorer_of;
use crate::types::TypeId;

/// A test on a new `Till`. Each step is a call on that, and what it is expected to do: `throws`, `returns`, `object`
/// or a value.
fn test_of(explorer: &mut Explorer, steps: &[(&str, &str)]) -> Test {
    let mut parse = |text: &str| explorer.parse(text, TypeId::OBJECT).unwrap().unwrap();
    let mut program = vec![parse("new shop.Till()")];
    let mut expectations = vec![Expectation::GivesObject];
    for (call, expected) in steps {
        let mut call = parse(&format!("new shop.Till().{call}"));
        call.parts_mut()[0] = Expression::SUBJECT;
        program.push(call);
        expectations.push(match *expected {
            "throws" => match parse("IllegalStateException.class") {
                Expression::Class(class) => {
                    Expectation::Throws { class, message: Some("it is \"shut\"".into()) }
                }
                other => panic!("{other:?}"),
            },
            "returns" => Expectation::Returns,
            "object" => Expectation::GivesObject,
            value => Expectation::Gives(parse(value)),
        });
    }
    let (circumstance, purpose) = ("WhenTotalIsZero".into(), r"At \user".into());
    Test {
        case: Case { program, goals: BTreeSet::new(), lead: None, circumstance, purpose },
        call_under_test: steps.len(),
        commands: Vec::new(),
        is_near_failure: true,
        expectations,
    }
}

fn source_of(explorer: &mut Explorer, junit: Junit, tests: &[&[(&str, &str)]]) -> TestSource {
    let tests = tests.iter().map(|steps| test_of(explorer, steps)).collect();
    TestClass::new(explorer, "TillTest", junit, tests).source(explorer.types())
}

#[test]
fn each_kind_of_result_has_its_assertion_and_each_overload_its_cast() {
    let mut explorer = explorer_of("shop.Till", &[]).unwrap();
    for (call, expected, statement) in [
        ("total()", "3", "assertEquals(3, till.total());"),
        ("isOpen()", "true", "assertTrue(till.isOpen());"),
        ("isOpen()", "false", "assertFalse(till.isOpen());"),
        ("share()", "0.5", "assertEquals(0.5, till.share(), 1e-9);"),
        ("last()", "7L", "assertEquals(Long.valueOf(7L), till.last());"),
        ("last()", "null", "assertNull(till.last());"),
        ("last()", "object", "assertNotNull(till.last());"),
        ("codes()", "new byte[] {1}", "assertArrayEquals(new byte[] {1}, till.codes());"),
        (
            "pay()",
            "throws",
            "IllegalStateException thrown = assertThrows(IllegalStateException.class, () -> till.pay());\n        \
            assertEquals(\"it is \\\"shut\\\"\", thrown.getMessage());",
        ),
        ("pay()", "returns", "assertDoesNotThrow(() -> till.pay());"),
        ("put(-1)", "1", "assertEquals(1, till.put(-1));"),
        ("put(\"a\")", "1", "assertEquals(1, till.put(\"a\"));"),
        ("put(null)", "1", "assertEquals(1, till.put((Object) null));"),
        ("put(2.5)", "1", "assertEquals(1, till.put((Object) 2.5));"),
        ("tag(1, \"a\", \"b\")", "1", "assertEquals(1, till.tag(1L, \"a\", \"b\"));"),
        ("tag(1)", "1", "assertEquals(1, till.tag(1L, new String[] {}));"),
    ] {
        let source = source_of(&mut explorer, Junit::Five, &[&[(call, expected)]]).text;
        assert!(source.contains(&format!("new Till();\n        {statement}\n")), "{statement} in {source}");
    }
}

#[test]
fn a_class_for_junit_4_is_public_and_knows_the_lines_of_its_tests() {
    let mut explorer = explorer_of("shop.Till", &[]).unwrap();
    let tests: [&[_]; 2] = [&[("pay()", "throws")], &[("fill(new ArrayList())", "returns")]];
    let source = source_of(&mut explorer, Junit::Four, &tests);
    let expected = r#"package shop;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.fail;

import java.util.ArrayList;
import org.junit.Test;

/**
 * Written by ducat, for the flows of data in Till that no other test covered.
 *
 * <p>These tests pin today's behaviour, right or wrong. Review each before you keep it.
 */
@SuppressWarnings({"rawtypes", "unchecked"})
public class TillTest {

    // At \ user.
    @Test
    public void payThrowsIllegalStateWhenTotalIsZero() throws Exception {
        Till till = new Till();
        try {
            till.pay();
            fail("It must throw IllegalStateException.");
        } catch (IllegalStateException expected) {
            assertEquals("it is \"shut\"", expected.getMessage());
        }
    }

    // At \ user.
    @Test
    public void fillWhenTotalIsZero() {
        Till till = new Till();
        till.fill(new ArrayList()); // It must not throw.
    }
}
"#;
    assert_eq!(source.text, expected);
    assert_eq!(source.lines_of_tests, [16..28, 28..35]);
}
