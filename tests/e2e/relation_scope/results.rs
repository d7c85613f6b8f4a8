//! Relation scope as text, under gates, and with code left out.

use std::process::Command;

use super::{RELATION, edges, studio, visit};
use crate::support::{Outcome, Run, Sandbox};

fn visited() -> Sandbox {
    let sandbox = studio();
    let run = visit(&sandbox, &["--scope", "relation", "--analysis", "cha"], &["all"]);
    run.succeeds().says("in relation scope, all-relations 53% (17/32)");
    sandbox
}

fn by_hierarchy(sandbox: &Sandbox, words: &[&str]) -> Outcome {
    sandbox.ducat(&[words, &["--analysis", "cha"]].concat())
}

#[test]
fn the_text_names_what_each_statement_never_met() {
    let sandbox = visited();
    let text = by_hierarchy(&sandbox, &["report", "--scope", "relation"]).succeeds();
    let text =
        text.prints("  src/art/Studio.java:29  call of area(): met Blots, Circle, Square; never met Star\n");
    let text = text
        .prints("  src/art/Studio.java:63  never ran\n")
        .prints("Total, by --analysis cha")
        .prints("17/32  53%\n");
    assert!(!text.stdout.contains("static read"));
    by_hierarchy(&sandbox, &["report", "--scope", "relation", "Studio"])
        .succeeds()
        .prints(":21  static read of made: met Figure\n");
}

#[test]
fn a_gate_counts_edges() {
    let sandbox = visited();
    let check = |gate| by_hierarchy(&sandbox, &["check", "--min", gate]);
    check("all-relations=53").succeeds().prints("53% (17/32)");
    check("all-relations=54").exits(3).prints("needs 1 more edge");
    check("method:all-relations=1").exits(3).prints("Studio.never(Figure): 0% (0/3)");
    by_hierarchy(&sandbox, &["check", "--scope", "relation", "--min", "all-uses=1"])
        .succeeds()
        .says("--min all-relations");
    sandbox
        .ducat(&["check", "--scope", "state", "--min", "all-relations=1"])
        .exits(2)
        .says("--scope relation");
}

#[test]
fn only_the_main_results_take_this_scope_from_the_file() {
    let sandbox = visited();
    let lcov = sandbox.ducat(&["report", "--format", "lcov"]).succeeds().stdout;
    sandbox.write("ducat.toml", "scope = 'relation'\ncriterion = 'all-relations'\nanalysis = 'rta'");
    assert_eq!(sandbox.ducat(&["report", "--format", "lcov"]).succeeds().stdout, lcov);
    sandbox.ducat(&["explain", "Studio.make"]).succeeds().prints("pairs covered");
    sandbox.ducat(&["report"]).succeeds().prints("Total, by --analysis rta");
    assert!(!sandbox.report_with(&["--scope", "method"]).totals.contains_key("all-relations"));
}

#[test]
fn ignored_and_unchanged_statements_are_outside_the_totals() {
    let sandbox = studio();
    for words in [
        "init -b main",
        "add src",
        "-c user.name=T -c user.email=t@example.invalid -c commit.gpgsign=false commit -m first",
    ] {
        Command::new("git").args(words.split(' ')).current_dir(&sandbox.folder).run().succeeds();
    }
    let source = String::from_utf8(sandbox.read("src/art/Studio.java")).unwrap();
    let source = source
        .replace("//? new -Star", "// ducat:ignore")
        .replace("return shape.area()", "return +shape.area()");
    sandbox.write("src/art/Studio.java", source).compile(&[]);
    visit(&sandbox, &RELATION, &["all"]).succeeds();

    let ignored =
        edges(&sandbox, &["--ignore", "*.never"]).into_iter().filter(|edge| edge.status == "ignored");
    assert_eq!(ignored.map(|edge| edge.site.line).collect::<Vec<_>>(), [23, 55, 55, 55]);
    by_hierarchy(&sandbox, &["check", "--min", "all-relations=60", "--ignore", "*.never"])
        .succeeds()
        .prints("(17/28)");
    by_hierarchy(&sandbox, &["check", "--min", "all-relations=80", "--diff", "main"])
        .exits(3)
        .prints("(3/4)");
}
