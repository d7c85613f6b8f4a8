//! Runs tests under JaCoCo and ducat at once, and compares their XML.

use super::export;
use super::jacoco_xml::{all, counters, lines, parse};
use crate::real_suite::commons_cli;
use crate::support::{Sandbox, jacoco};

/// JaCoCo's report, then ducat's.
fn reports(sandbox: &Sandbox, arguments: &[&str]) -> [String; 2] {
    // One JVM serves both tools.
    sandbox
        .run_short_lived_java(
            &["--classes", "classes"],
            &[&[jacoco::agent_option().as_str()], arguments].concat(),
        )
        .succeeds();
    jacoco::cli(sandbox, &["report", "jacoco.exec", "--classfiles", "classes", "--xml", "jacoco.xml"]);
    [String::from_utf8(sandbox.read("jacoco.xml")).unwrap(), export(sandbox, "jacoco", &[])]
}

/// Each method with its first line, and the totals of its counters.
fn methods(xml: &str) -> Vec<String> {
    let describe = |method: roxmltree::Node| {
        let class = method.parent().unwrap().attribute("name");
        let totals: Vec<_> = counters(method).into_iter().map(|(kind, (_, total))| (kind, total)).collect();
        format!("{class:?} {:?} {totals:?}", ["name", "desc", "line"].map(|name| method.attribute(name)))
    };
    let mut methods: Vec<_> = all(parse(xml).root(), "method").into_iter().map(describe).collect();
    methods.sort();
    methods
}

#[test]
fn commons_cli_has_the_same_totals_and_no_less_is_covered() {
    let (sandbox, arguments) = commons_cli();
    let [jacoco, ducat] = reports(&sandbox, &arguments.each_ref().map(String::as_str));
    let theirs = lines(&jacoco);
    let ours = lines(&ducat);
    assert!(theirs.values().filter(|line| line.instructions.0 > 0).count() > 1800);
    assert!(theirs.keys().eq(ours.keys()));
    for ((place, theirs), ours) in theirs.iter().zip(ours.values()) {
        for (theirs, ours) in [(theirs.instructions, ours.instructions), (theirs.branches, ours.branches)] {
            assert!(ours.1 == theirs.1 && ours.0 >= theirs.0, "{place:?}: {ours:?}, JaCoCo has {theirs:?}");
        }
    }
    assert_eq!(methods(&ducat), methods(&jacoco));
}

#[test]
fn all_six_counters_are_the_same_where_nothing_throws() {
    let sandbox = crate::support::till();
    let [jacoco, ducat] = reports(&sandbox, &["-cp", "classes", "shop.Till", "7"]);
    assert_eq!(lines(&ducat), lines(&jacoco));
    let totals = counters(parse(&ducat).root_element());
    assert_eq!(totals.len(), 6);
    assert_eq!(totals, counters(parse(&jacoco).root_element()));
}
