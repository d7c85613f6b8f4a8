use ducat_classfile::ClassNameBuf;
use ducat_data::Override;

use super::{Listing, MethodEffect};
use crate::testing::Fixture;

fn listing(class: &str, overrides: &[Override]) -> Listing {
    Listing::of(&Fixture::named("fx").class_path(), overrides, &ClassNameBuf::parse(class)).unwrap()
}

/// Words such as "reads, changes, changes 2", or "-".
fn words(method: &MethodEffect) -> String {
    let mut words = Vec::new();
    if method.reads {
        words.push("reads".into());
    }
    if method.changes {
        words.push("changes".into());
    }
    words.extend(method.changed_parameters.iter().map(|number| format!("changes {number}")));
    if words.is_empty() { "-".into() } else { words.join(", ") }
}

/// All the methods of each name must have the effect.
#[track_caller]
fn check(listing: &Listing, names: &str, expected: &str) {
    for name in names.split_whitespace() {
        let mut effects: Vec<_> =
            listing.methods.iter().filter(|method| method.name == name).map(words).collect();
        effects.dedup();
        assert_eq!(effects, [expected], "{name}");
    }
}

#[test]
fn each_sample_has_the_effect_in_its_comment() {
    let samples = listing("fx.Samples", &[]);
    for expectation in Fixture::named("fx").expectations("//=") {
        let (before_parameters, _) = expectation.code.split_once('(').unwrap();
        let (_, name) = before_parameters.rsplit_once(' ').unwrap();
        check(&samples, name, &expectation.text);
    }
    assert!(samples.missing.is_empty());
}

#[test]
fn a_method_has_the_effects_of_its_overriders() {
    check(&listing("fx.Samples$Plain", &[]), "peek", "reads, changes");
    check(&listing("fx.Samples$Dot", &[]), "grow", "reads");
}

#[test]
fn the_jdk_is_judged_by_its_contracts_and_its_code() {
    for (class, reading, changing) in [
        ("java.util.List", "get size contains iterator subList", "add remove set sort"),
        ("java.util.Map", "get keySet containsKey", "put remove merge computeIfAbsent"),
        ("java.util.LinkedHashMap", "get values", "replaceAll"),
        ("java.util.Iterator", "hasNext", "next remove"),
        ("java.lang.String", "hashCode trim split", ""),
        ("java.math.BigDecimal", "negate signum toString", ""),
        ("java.lang.StringBuilder", "toString indexOf", "append reverse"),
        ("java.util.BitSet", "get cardinality", "flip"),
        ("java.util.Random", "", "nextInt"),
    ] {
        let listing = listing(class, &[]);
        check(&listing, reading, "reads");
        check(&listing, changing, "reads, changes");
    }
}

#[test]
fn a_reason_leads_to_the_write() {
    let samples = listing("fx.Samples", &[]);
    for (name, expected) in [
        ("get", "it writes to nothing that it is given"),
        ("element", "it writes an element of an array at 48"),
        ("throughHelper", "it calls Samples.set at 47, which writes Samples.count at 44"),
        ("digest", "it only fills a cache: it writes Samples.digest at 55"),
        ("add", "it calls List.add at 61"),
        (
            "grow",
            "it calls Samples$Shape.grow at 83, which may run Samples$Disc.grow: it writes Samples$Disc.radius at 21",
        ),
    ] {
        assert_eq!(samples.methods.iter().find(|method| method.name == name).unwrap().reason, expected);
    }
}

#[test]
fn the_longest_stated_pattern_wins_and_callers_follow() {
    let stated = [
        ("fx.Samples.set", "reads"),
        ("Samples.area(Shape)", "changes 1"),
        ("java.util.List", "reads"),
        ("java.util.List.contains", "reads and changes"),
    ];
    let samples =
        listing("fx.Samples", &stated.map(|(pattern, effect)| Override::new(pattern, effect).unwrap()));
    check(&samples, "set throughHelper add", "reads");
    check(&samples, "area", "changes 1");
    check(&samples, "has", "reads, changes");
}

#[test]
fn a_missing_class_is_named_and_changes_nothing() {
    let fixture = Fixture::without("fx", &["Samples$Basket"]);
    let samples = Listing::of(&fixture.class_path(), &[], &ClassNameBuf::parse("fx.Samples")).unwrap();
    check(&samples, "throughBasket", "reads");
    assert_eq!(Vec::from_iter(samples.missing), ["fx.Samples$Basket"]);
}
