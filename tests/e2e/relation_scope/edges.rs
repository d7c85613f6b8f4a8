//! Which edges there are, and which are covered.

use super::{Edge, edges, edges_of, json, measure, met, studio, studio_on, visit};
use crate::support::{Jdk, Sandbox};

/// The edges of a line, in the notation of the comments in `Studio.java`.
fn notation(edges: &[Edge], line: usize) -> String {
    let edges: Vec<_> = edges.iter().filter(|edge| edge.site.line == line).collect();
    let statements = edges.chunk_by(|one, other| one.site == other.site).map(|edges| {
        let signed = edges
            .iter()
            .map(|edge| format!(" {}{}", if edge.is_covered() { '+' } else { '-' }, edge.target()));
        edges[0].site.access.clone() + &signed.collect::<String>()
    });
    statements.collect::<Vec<_>>().join("; ")
}

fn check_the_comments(sandbox: &Sandbox) {
    let edges = edges(sandbox, &[]);
    assert!(edges.iter().all(|edge| edge.from == "art.Studio" && edge.predicted.is_none()), "{edges:#?}");
    let source = String::from_utf8(sandbox.read("src/art/Studio.java")).unwrap();
    for (number, line) in (1..).zip(source.lines()) {
        let expected = line.split_once("//? ").map_or("", |(_, comment)| comment);
        assert_eq!(notation(&edges, number), expected, "line {number} on {:?}", sandbox.jdk);
    }
    let creates = |edge: &Edge| ["new", "reference"].contains(&edge.site.access.as_str());
    assert!(edges.iter().all(|edge| edge.kind == if creates(edge) { "aggregation" } else { "association" }));
}

#[test]
fn each_statement_has_the_classes_that_its_comment_names() {
    let sandbox = studio();
    measure(&sandbox, &["art.Visit", "all"]).says("ducat report --scope relation");
    check_the_comments(&sandbox);
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn the_same_holds_on_the_oldest_and_newest_jdk() {
    for sandbox in [8, 25].map(|version| studio_on(&Jdk::version(version))) {
        measure(&sandbox, &["art.Visit", "all"]);
        check_the_comments(&sandbox);
    }
}

#[test]
fn it_and_the_other_scopes_leave_each_other_alone() {
    let sandbox = studio();
    let reports = || ["path", "state", "class"].map(|scope| sandbox.report_with(&["--scope", scope]));
    let output = visit(&sandbox, &["--scope", "state,path,class"], &["all"]).succeeds().stdout;
    let without = reports();
    assert_eq!(
        visit(&sandbox, &["--scope", "state,path,class,relation"], &["all"]).succeeds().stdout,
        output
    );
    assert_eq!(reports(), without);
    check_the_comments(&sandbox);
}

#[test]
fn what_ran_is_covered_whatever_the_analysis_predicts() {
    let sandbox = studio();
    visit(&sandbox, &super::RELATION, &["all"]).succeeds();
    let covered = |edges: &[Edge]| {
        edges
            .iter()
            .filter(|edge| edge.is_covered())
            .map(|edge| Edge { predicted: None, ..edge.clone() })
            .collect::<Vec<_>>()
    };
    let by_hierarchy = edges(&sandbox, &[]);
    for analysis in ["rta", "andersen", "object"] {
        let report = json(&sandbox, &["report", "--analysis", analysis, "--main", "art.Studio"]);
        let totals = report["totals"]["all-relations"].clone();
        let name = report["analysis"].clone();
        let edges = edges_of(report);
        assert_eq!((name.as_str(), covered(&edges)), (Some(analysis), covered(&by_hierarchy)));
        assert_eq!(totals, serde_json::json!({"covered": covered(&edges).len(), "total": edges.len()}));

        // `Studio.main` makes only a circle.
        let of_measure = edges.iter().filter(|edge| edge.site.method == "measure");
        let expected = [("Blots", Some(false)), ("Circle", None), ("Square", Some(false))];
        assert_eq!(
            of_measure.map(|edge| (edge.target(), edge.predicted)).collect::<Vec<_>>(),
            expected,
            "{analysis}"
        );
    }
    let text = sandbox.ducat(&["report", "--scope", "relation", "--main", "art.Studio"]).succeeds();
    text.prints("Covered, although object did not predict it").prints("Studio.java:12  new: met Square");
}

#[test]
fn a_class_that_is_left_out_is_no_target() {
    let sandbox = studio();
    visit(&sandbox, &["--scope", "relation", "--exclude", "*.Square"], &["all"]).succeeds();
    assert_eq!(met(&edges(&sandbox, &[]), "measure"), ["Blots", "Circle"]);
    let narrowed = edges(&sandbox, &["--exclude", "*.Circle"]);
    assert_eq!(met(&narrowed, "measure"), ["Blots"]);
    assert!(narrowed.iter().all(|edge| !["Circle", "Square"].contains(&edge.target())));
}

#[test]
fn pairs_lists_the_same_edges_without_a_run() {
    let sandbox = studio();
    let listed = edges_of(json(&sandbox, &["pairs", "classes", "--analysis", "cha"]));
    let text = sandbox.ducat(&["pairs", "classes", "--scope", "relation", "--analysis", "cha"]).succeeds();
    text.prints("  line 29  call of area(): Blots, Circle, Square, Star\n")
        .prints("32 edges of 17 statements");
    visit(&sandbox, &super::RELATION, &["all"]).succeeds();
    let missed = edges(&sandbox, &[]).into_iter().map(|edge| Edge { status: "missed".into(), ..edge });
    assert_eq!(listed, missed.collect::<Vec<_>>());
}
