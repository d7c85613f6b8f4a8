//! Which tuples a program has, and which its run covers.

use std::collections::BTreeSet;

use super::{Contexts, Site, compiled, measure, measured_office, of_source, office};
use crate::support::Sandbox;

/// Names a site by the `//@` comment on its line.
fn labels(sandbox: &Sandbox, file: &str) -> impl Fn(&Site) -> String + use<> {
    let source = String::from_utf8(sandbox.read(file)).unwrap();
    move |site| {
        source.lines().nth(site.line - 1).unwrap().split_once("//@ ").map_or("?", |(_, label)| label).into()
    }
}

#[test]
fn the_main_of_the_papers_example_covers_17() {
    let sandbox = compiled("pile");
    measure(&sandbox, &[], &["pile.Pile"]).succeeds();
    let found = Contexts::of(&sandbox, &["report", "--main", "pile.Pile"]);
    let label = labels(&sandbox, "src/pile/Pile.java");
    let covered = found.tuples.iter().filter(|tuple| tuple.is_covered() && tuple.predicted.is_none());
    let covered: BTreeSet<_> = covered.map(|tuple| tuple.written(&label)).collect();
    assert_eq!(covered.len(), 17);
    assert!(covered.contains("upper 18 20-6 22-9-16") && !covered.contains("upper 18 20-4 22-9-16"));
}

#[test]
fn the_comments_of_the_rules_list_every_tuple() {
    let sandbox = compiled("rules");
    measure(&sandbox, &[], &["rules.Rules"]).succeeds();
    let source = String::from_utf8(sandbox.read("src/rules/Rules.java")).unwrap();
    let expected: BTreeSet<_> =
        source.lines().filter_map(|line| Some(format!("value {}", line.split_once("//? ")?.1))).collect();
    let found = Contexts::of(&sandbox, &["report", "--main", "rules.Rules"]).tuples;
    assert!(found.iter().all(|tuple| tuple.predicted.is_none()));
    let label = labels(&sandbox, "src/rules/Rules.java");
    let written =
        found.iter().map(|tuple| tuple.written(&label) + if tuple.is_covered() { "" } else { " !" });
    assert_eq!(BTreeSet::from_iter(written), expected);
}

#[test]
fn a_library_gets_a_root_that_is_in_no_chain_and_keeps_its_structures_apart() {
    let found = Contexts::of(&measured_office(), &["report"]);
    let text = found.tuples.iter().filter(|tuple| tuple.field == "office.Note.text");
    let text: Vec<_> =
        text.map(|tuple| (tuple.written(|site| site.method.clone()), tuple.is_covered())).collect();
    let expected = [
        ("text file-put file-put-<init> fetch-take", false),
        ("text receive-put receive-put-<init> answer-take", true),
    ];
    assert_eq!(text, expected.map(|(tuple, is_covered)| (tuple.to_owned(), is_covered)));
    assert!(found.covered().contains("letters  <init> answer"));
    assert!(found.tuples.iter().all(|tuple| tuple.predicted.is_none()));
}

#[test]
fn pairs_lists_the_tuples_and_the_feedback_of_a_component_without_a_run() {
    let found = Contexts::of(&office(), &["pairs", "classes", "--include", "office.Tray"]);
    let tuples: Vec<_> = found.tuples.iter().map(|tuple| tuple.written(|line| line.method.clone())).collect();
    assert_eq!(tuples, ["top  put put", "top  put take", "top  take put", "top  take take"]);
    let created = found.feedback.iter().filter(|feedback| feedback.kind == "created-outside");
    let created: Vec<_> =
        created.map(|feedback| format!("{} in {}", feedback.field, feedback.method)).collect();
    assert_eq!(created, ["office.Tray.top in put", "office.Tray.top in take"]);
}

#[test]
fn a_root_with_too_many_chains_steps_down_and_is_still_measured() {
    let forks: String =
        (1..=20).map(|n| format!("int m{n}() {{ return m{0}()\n + m{0}(); }}\n", n - 1)).collect();
    let source = format!(
        "class Fan {{ int size; int m0() {{ return size; }}\n{forks}\
         public static void main(String[] words) {{ Fan fan = new Fan(); fan.size = 1; if (words.length > 0) fan.m20();\n fan.m2(); }} }}"
    );
    let sandbox = of_source("Fan", &source);
    measure(&sandbox, &[], &["Fan"]).succeeds();
    let found = Contexts::of(&sandbox, &["report", "--main", "Fan"]);
    assert_eq!(found.stepped_down, [serde_json::json!({ "root": "Fan.main", "level": 2 })]);
    assert!(
        found.warnings[0]
            .starts_with("1 of 1 root had too many tuples for cdu-3, and stepped down: Fan.main.")
    );
    let tuples: Vec<_> = found
        .tuples
        .iter()
        .map(|tuple| (tuple.level, tuple.r#use.len(), tuple.is_covered(), tuple.predicted))
        .collect();
    assert_eq!(tuples, [(2, 2, false, None), (2, 2, true, None)]);
}

#[test]
fn the_fields_of_a_huge_recursion_have_level_0() {
    let ring: String =
        (0..600).map(|n| format!("int m{n}(int n) {{ return n > 0 ? m{}(n - 1) : 0; }}\n", n + 1)).collect();
    let source = format!(
        "class Ring {{ int size;\n{ring} int m600(int n) {{ return size + m0(n); }}\n\
         public static void main(String[] words) {{ Ring ring = new Ring(); ring.size = 1; ring.m598(2); }} }}"
    );
    let sandbox = of_source("Ring", &source);
    measure(&sandbox, &[], &["Ring"]).succeeds();
    let found = Contexts::of(&sandbox, &["report", "--main", "Ring"]);
    assert_eq!(found.stepped_down, [serde_json::json!({ "root": "the field Ring.size", "level": 0 })]);
    assert_eq!((found.tuples.len(), found.tuples[0].predicted), (1, None));
    assert_eq!(Vec::from_iter(found.covered()), ["size main main m600"]);
    sandbox.ducat(&["graph", "Ring.m7", "--scope", "context"]).exits(2).says("too large for a graph");
}
