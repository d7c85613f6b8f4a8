//! Which tuples a program has, and which its run covers.

use std::collections::BTreeSet;

use super::{Contexts, Site, Tuple, compiled, measure, measured_office, of_source, office};
use crate::support::Sandbox;

/// The tuples of the paper's Figure 7, with its garbled row put right.
const FIGURE: [&str; 15] = [
    "upper 18 18-1 20-3",
    "upper 18 18-1 22-9-16",
    "upper 18 18-1 21-16",
    "upper 18 22-13 22-9-16",
    "upper 18 20-4 21-16",
    "upper 18 20-4 20-3",
    "upper 18 20-4 22-9-16",
    "upper 18 20-6 20-3",
    "upper 18 20-6 22-9-16",
    "upper 18 20-6 21-16",
    "upper 18 22-13 21-16",
    "below 20-6-29 20-6-29-26 22-13-33",
    "below 20-4 20-4-26 22-13-33",
    "dish 20-4 20-4-25 22-12-27",
    "dish 20-6-29 20-6-29-25 22-12-27",
];

/// Names a site by the `//@` comment on its line.
fn labels(sandbox: &Sandbox, file: &str) -> impl Fn(&Site) -> String + use<> {
    let source = String::from_utf8(sandbox.read(file)).unwrap();
    move |site| {
        source.lines().nth(site.line - 1).unwrap().split_once("//@ ").map_or("?", |(_, label)| label).into()
    }
}

fn pile(arguments: &[&str], wanted: fn(&Tuple) -> bool) -> BTreeSet<String> {
    let sandbox = compiled("pile");
    (arguments[0] == "report").then(|| measure(&sandbox, &[], &["pile.Pile"]).succeeds());
    let found = Contexts::of(&sandbox, &[arguments, &["--main", "pile.Pile"]].concat());
    assert!(found.feedback.is_empty() && found.warnings.is_empty(), "{found:?}");
    let label = labels(&sandbox, "src/pile/Pile.java");
    found.tuples.iter().filter(|tuple| wanted(tuple)).map(|tuple| tuple.written(&label)).collect()
}

#[test]
fn the_papers_example_has_its_tuples_and_those_that_the_figure_leaves_out() {
    let mut expected = BTreeSet::from(FIGURE.map(String::from));
    for store in ["18-1", "20-4", "20-6", "22-13"] {
        let loads = ["20-6", "22-12", "22-13"].into_iter().filter(|&load| (store, load) != ("22-13", "20-6"));
        expected.extend(loads.map(|load| format!("upper 18 {store} {load}")));
    }
    assert_eq!(pile(&["pairs", "classes"], |_| true), expected);
}

#[test]
fn its_main_covers_17() {
    let covered = pile(&["report"], |tuple| tuple.is_covered() && tuple.predicted.is_none());
    assert_eq!(covered.len(), 17);
    assert!(covered.contains("upper 18 20-6 22-9-16") && !covered.contains("upper 18 20-4 22-9-16"));
}

#[test]
fn lower_levels_keep_the_ends_of_each_chain_and_then_only_the_last() {
    let at = |level| pile(&["pairs", "classes", "--level", level], |tuple| tuple.field.ends_with("below"));
    assert_eq!(Vec::from_iter(at("1")), ["below 20-29 20-26 22-33", "below 20-4 20-26 22-33"]);
    assert_eq!(Vec::from_iter(at("0")), ["below 29 26 33", "below 4 26 33"]);
}

#[test]
fn the_comments_of_the_rules_list_every_tuple() {
    let sandbox = compiled("rules");
    measure(&sandbox, &[], &["rules.Rules"]).succeeds();
    let source = String::from_utf8(sandbox.read("src/rules/Rules.java")).unwrap();
    let expected: BTreeSet<_> =
        source.lines().filter_map(|line| Some(format!("value {}", line.split_once("//? ")?.1))).collect();
    for analysis in ["andersen", "object"] {
        let found =
            Contexts::of(&sandbox, &["report", "--main", "rules.Rules", "--analysis", analysis]).tuples;
        assert!(found.iter().all(|tuple| tuple.predicted.is_none()));
        let label = labels(&sandbox, "src/rules/Rules.java");
        let written =
            found.iter().map(|tuple| tuple.written(&label) + if tuple.is_covered() { "" } else { " !" });
        assert_eq!(BTreeSet::from_iter(written), expected);
    }
}

#[test]
fn level_2_keeps_the_calls_into_and_out_of_a_recursion() {
    let source = "class Walk { int steps;\n\
        public static void main(String[] words) { Walk walk = new Walk(); walk.steps = 1; walk.first(); }\n\
        void first() { second(); }\n\
        void second() { even(4); }\n\
        void even(int n) { if (n > 0) odd(n - 1); }\n\
        void odd(int n) { third(); even(n - 1); }\n\
        void third() { last(); }\n\
        int last() { return steps; } }";
    let sandbox = of_source("Walk", source);
    measure(&sandbox, &[], &["Walk"]).succeeds();
    let at = |level| {
        let found = Contexts::of(&sandbox, &["report", "--main", "Walk", "--level", level]);
        assert_eq!(found.tuples.len(), 1);
        found.covered().pop_first().unwrap()
    };
    let reads = ["last", "main-last", "main-second-odd-last", "main-first-second-odd-third-last"];
    assert_eq!(["0", "1", "2", "3"].map(at), reads.map(|read| format!("steps main main {read}")));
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
fn with_main_there_is_no_such_root() {
    let sandbox = compiled("pile");
    let by_callers = |arguments: &[&str]| {
        Contexts::of(&sandbox, arguments).tuples.iter().any(|tuple| tuple.creation.is_empty())
    };
    assert!(by_callers(&["pairs", "classes"]) && !by_callers(&["pairs", "classes", "--main", "pile.Pile"]));
}

#[test]
fn a_component_has_only_its_own_fields_and_sites() {
    let found = Contexts::of(&office(), &["pairs", "classes", "--include", "office.Tray"]);
    let tuples: Vec<_> = found.tuples.iter().map(|tuple| tuple.written(|site| site.method.clone())).collect();
    assert_eq!(tuples, ["top  put put", "top  put take", "top  take put", "top  take take"]);
}

#[test]
fn feedback_names_what_outside_code_may_create_store_and_change() {
    let source = "class Gauge { int level; int limit; java.util.List<Object> log = new java.util.ArrayList<>();\n\
        static Gauge own() { Gauge made = new Gauge(); made.limit = 1; return made; }\n\
        int level() { return level; }\n\
        int limit() { return limit; }\n\
        int size() { return log.size(); }\n\
        void show() { Shell.fill(log); } }\n\
        class Shell { static void fill(java.util.List<Object> list) { list.add(1); }\n\
        public static void main(String[] words) { new Gauge().limit(); Gauge it = Gauge.own(); it.level = 2; it.level(); it.show(); it.size(); } }";
    let sandbox = of_source("Shell", source);
    let feedback = |more: &[&str]| {
        let found =
            Contexts::of(&sandbox, &[&["pairs", "classes", "--main", "Shell"], more].concat()).feedback;
        Vec::from_iter(found.iter().map(|read| format!("{} {} in {}", read.field, read.kind, read.method)))
    };
    let expected = [
        "Gauge.level stored-outside in level",
        "Gauge.limit created-outside in limit",
        "Gauge.log changed-outside in size",
        "Gauge.log changed-outside in show",
    ];
    assert_eq!(feedback(&["--include", "Gauge"]), expected);
    assert_eq!(feedback(&[]), [""; 0]);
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
