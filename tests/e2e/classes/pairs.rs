//! Which pairs there are (the package `rules`), and which of them a run covers (`objects`).

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::notation::{self, Listed};
use super::{CLASS, Fields};
use crate::support::tracer::{self, Observed};
use crate::support::{Jdk, Pair, Report};

/// The report must match both the comments in the sources and the tracer.
fn check(jdk: &Jdk, package: &str, main: &str, listed: Listed) {
    let fields = Fields::on(jdk);
    fields.measure(&[main]);
    let report = fields.report();
    let sandbox = &fields.sandbox;
    assert_eq!((report.scope.as_str(), &report.warnings), ("class", &vec![]));
    let mut problems = notation::differences(sandbox, package, &report, listed);

    fields.plain(&[&tracer::option(sandbox, "class", "traces"), main]);
    let traced = Observed::by_tracer(&sandbox.path("traces"));
    problems.extend(tracer::disagreements_in_class_scope(&report, &traced));
    assert!(problems.is_empty(), "on {jdk:?}:\n{}", problems.join("\n"));
}

#[test]
fn each_rule_gives_its_pairs_at_their_levels() {
    check(&Jdk::default(), "rules", "rules.Exercise", Listed::AllPairs);
}

#[test]
fn a_read_pairs_with_the_last_write_to_its_own_object() {
    check(&Jdk::default(), "objects", "objects.Scenarios", Listed::CoveredPairs);
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn both_hold_on_the_oldest_and_newest_jdk() {
    for jdk in [8, 25].map(Jdk::version) {
        check(&jdk, "rules", "rules.Exercise", Listed::AllPairs);
        check(&jdk, "objects", "objects.Scenarios", Listed::CoveredPairs);
    }
}

fn pairs(report: &Report) -> impl Iterator<Item = &Pair> {
    report.methods().flat_map(|(_, method)| &method.pairs)
}

#[test]
fn the_other_scopes_and_the_list_without_a_run_agree_with_it() {
    let fields = Fields::new();
    fields.run(&[], &["rules.Exercise"]).succeeds();
    let method_scope = fields.sandbox.report();
    fields.run(&CLASS, &["rules.Exercise"]).succeeds();
    let class_scope = fields.report();
    assert_eq!(fields.sandbox.report(), method_scope);

    let of_locals = |report| {
        let is_own = |pair: &&Pair| pair.level.as_deref().is_none_or(|level| level == "intra-method");
        let locals = pairs(report).filter(is_own).filter(|pair| !pair.variable.contains('.'));
        BTreeSet::from_iter(locals.map(|pair| (&pair.id, &pair.status)))
    };
    assert_eq!(of_locals(&class_scope), of_locals(&method_scope));
    assert_eq!(class_scope.total("branch"), method_scope.total("branch"));

    let ids = |report| Vec::from_iter(pairs(report).map(|pair| &pair.id));
    assert_eq!(BTreeSet::from_iter(ids(&class_scope)).len(), ids(&class_scope).len());
    let listed = fields.sandbox.ducat(&["pairs", "classes", "--scope", "class", "--format", "json"]);
    let listed = Report::parse(&listed.succeeds().stdout);
    assert_eq!(ids(&listed), ids(&class_scope));

    fields.run(&["--scope", "state,path,class"], &["rules.Exercise"]).succeeds();
    assert_eq!(fields.report(), class_scope);
}

#[test]
fn a_definition_names_its_class_and_method() {
    let fields = Fields::new();
    let listed = fields.sandbox.ducat(&["pairs", "classes", "--scope", "class", "--format", "json"]);
    let listed: Value = serde_json::from_str(&listed.succeeds().stdout).unwrap();
    let named = |list: &Value, name: &str| {
        list.as_array().unwrap().iter().find(|item| item["name"] == name).unwrap().clone()
    };
    let first_pair =
        |class, method| named(&named(&listed["classes"], class)["methods"], method)["pairs"][0].clone();

    let doubled = first_pair("rules.Levels", "doubled");
    let write =
        json!({"class": "rules.Levels", "method": "twice", "descriptor": "(I)I", "line": 27, "offset": 2});
    assert_eq!((&doubled["def"], &doubled["field"]), (&write, &json!("rules.Levels.staged")));
    assert_eq!(first_pair("rules.Relatives$Derived", "size")["field"], "rules.Relatives$Base.size");

    let report = Report::parse(&listed.to_string());
    let defaults = report.class("rules.Defaults").methods.iter().flat_map(|method| &method.pairs);
    let defaults = defaults.filter(|pair| pair.def.default && pair.def.entry);
    let makers = defaults.map(|pair| (pair.variable.as_str(), pair.def.method.as_deref().unwrap()));
    let expected = [("Defaults.made", "<clinit>"), ("this.early", "<init>"), ("this.isClosed", "<init>")];
    assert_eq!(BTreeSet::from_iter(makers), expected.into());
}
