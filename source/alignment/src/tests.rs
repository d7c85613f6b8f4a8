//! Java through javac. The end-to-end fixtures have the other compilers.

use ducat_method::alignment::TestKind;
use ducat_method::{Class, ClassItems};
use ducat_syntax::{Language, Syntax};

use super::*;

const SOURCE: &str = r#"import java.util.*;
class Case {
    static final int MAX = 10;
    int size;
    int negated(Object o, boolean done) {
        if (!(o instanceof String s))                  // 6
            return 0;
        if (!(done && s.isEmpty()))                    // 8
            return 1;
        return 2;
    }
    void loops(int[] all, int n) {
        for (int one : all) {                          // 13
            if (one > 0 && one < MAX)                  // 14
                continue;
            if (n == one || !(n <= 5))                 // 16
                break;
            n++;
        }
        do {
            n--;
        } while (n > 0);                               // 22
    }
    double chosen(Double d, boolean flag) {
        return null == d || flag == false              // 25
            ? 0
            : d;
    }
    int spread(int a, int b, List<Integer> all) {
        return Math.max(a +                            // 30
            size *
            b, a - this.size) + (int) all.stream()
            .filter(x -> x > b)                        // 33
            .filter(x -> x <= b).count();
    }
}"#;

/// Tells each outcome on the lines of `compiled` by what `source` says of it, and each read by its place.
fn aligned(options: &[&str], source: &str) -> (Vec<String>, Vec<String>) {
    let compiled = ducat_testing::compile_with(options, &[("Case.java", SOURCE)]);
    let class = Class::parse(compiled.class("Case")).unwrap();
    let alignment = &align(&Syntax::parse(source, Language::Java), &[&class])[0];
    let (items, _) = ClassItems::with_flows(&class, &|_| None);
    let mut outcomes = Vec::new();
    let mut reads = Vec::new();
    for method in &items.methods {
        for turn in method.branches.iter().map(|branch| branch.turn) {
            if let Some(test) = alignment.test(method.index, turn).filter(|test| test.holds(turn)) {
                let TestKind::Condition(Some(text)) = &test.kind else {
                    outcomes.push(format!("loop {}", turn.target.line));
                    continue;
                };
                outcomes.push(format!("{text} {}", turn.target.line));
            }
        }
        for pair in method.pairs.iter().filter(|pair| pair.read.line >= 30) {
            let place = alignment.read(method.index, pair.read);
            let variable = &items.definitions[pair.definition].variable;
            reads.extend(place.map(|place| format!("{variable} {}:{}", place.line, place.column)));
        }
    }
    outcomes.sort();
    reads.sort();
    reads.dedup();
    (outcomes, reads)
}

/// Each condition with the line to which it leads if it is true. javac sends a jump to a `break` on past the loop.
const TRUE_OUTCOMES: [&str; 13] = [
    "!(n <= 5) 17",
    "!(o instanceof String s) 7",
    "done 8",
    "flag == false 26",
    "loop 13",
    "n == one 21",
    "n > 0 21",
    "null == d 26",
    "one < MAX 15",
    "one > 0 14",
    "s.isEmpty() 10",
    "x <= b 34",
    "x > b 33",
];

#[test]
fn each_condition_has_its_text_and_its_true_way() {
    assert_eq!(aligned(&["-g"], SOURCE).0, TRUE_OUTCOMES);
}

#[test]
fn without_the_names_of_variables_the_operators_and_the_order_decide() {
    assert_eq!(aligned(&["-g:source,lines"], SOURCE).0, TRUE_OUTCOMES);
}

#[test]
fn each_read_has_its_line_and_column() {
    // A method has one use of a variable for each block and line of its class file, which is the first.
    let expected =
        ["a 30:25", "all 32:39", "b 32:13", "b 33:30", "b 34:31", "this.size 31:13", "x 33:26", "x 34:26"];
    assert_eq!(aligned(&["-g"], SOURCE).1, expected);
}

#[test]
fn a_source_that_says_something_else_is_not_matched() {
    for (old, new) in
        [("one > 0", "one >= 0"), ("one > 0", "two > 0"), ("n <= 5", "n <= 6"), ("n > 0", "n > 0 #")]
    {
        let (found, _) = aligned(&["-g"], &SOURCE.replace(old, new));
        assert!(!found.iter().any(|outcome| outcome.contains(old) || outcome.contains(new)), "{found:?}");
        assert!(found.contains(&"done 8".into()));
    }
}
