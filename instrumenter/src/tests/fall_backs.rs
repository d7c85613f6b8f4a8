//! What becomes of a method whose probes would take it past the JVM's 64 KB. A plain probe takes 6 bytes.

use std::sync::LazyLock;

use ducat_data::{Depth, Layer, Scope};
use ducat_testing::{Compiled, compile};

use super::{Probed, code_of, options};

static PROBED: LazyLock<Probed> = LazyLock::new(|| {
    static COMPILED: LazyLock<Compiled> = LazyLock::new(|| {
        // 4 bytes each, and 7 more for the receiver.
        let many_receivers = "o.run(); ".repeat(6500);
        // 7 bytes each, and a probe for each use. There is only one line.
        let many_pairs = "f(x); x++; ".repeat(5500);
        // 3 bytes each, and a probe for each line.
        let many_lines = "g();\n".repeat(7500);
        let source = format!(
            "class Huge {{
                static void f(int x) {{}}
                static void g() {{}}
                static void manyReceivers(Thread o) {{ {many_receivers} }}
                static void manyPairs(int x) {{ {many_pairs} }}
                static void manyLines() {{ {many_lines} }}
                static void small(Thread o) {{ o.run(); }}
            }}"
        );
        compile(&[("Huge.java", &source)])
    });
    Probed::of(COMPILED.class("Huge"), &options(Scope::Class | Scope::Relation))
});

#[test]
fn a_method_loses_relation_scope_before_class_scope() {
    assert_eq!(PROBED.sites("manyReceivers").depth, Depth::Pairs);
    assert_eq!(PROBED.markers("manyReceivers"), [Layer::Class]);
}

#[test]
fn a_method_without_room_for_pairs_keeps_its_lines_and_branches() {
    assert!(matches!(PROBED.sites("manyPairs").depth, Depth::Branches(_)));
    assert_eq!(PROBED.proofs("manyPairs"), ["line 1"]);
}

#[test]
fn a_method_without_any_room_stays_as_it_is() {
    assert!(matches!(PROBED.sites("manyLines").depth, Depth::Nothing(_)));
    assert_eq!(
        code_of(&PROBED.result.bytes, "manyLines").bytecode,
        code_of(PROBED.original, "manyLines").bytecode
    );
}

#[test]
fn failed_attempts_cost_the_other_methods_nothing() {
    assert_eq!(PROBED.markers("small"), [Layer::Class, Layer::Relations]);
    assert!(PROBED.result.table.sites < 20);
}
