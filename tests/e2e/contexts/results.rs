//! How the commands show tuples.

use std::fs;
use std::process::Command;

use serde_json::Value;

use super::{CONTEXT, Contexts, compiled, measure, measured_office, of_source};
use crate::support::{Outcome, Run, Sandbox, files_under, repository};

const VERDICT: &str =
    "written at Note.<init>:8, read at Tray.take:14: tested through Inbox, never through Archive";

fn ducat(sandbox: &Sandbox, arguments: &[&str]) -> Outcome {
    sandbox.ducat(&[arguments, &CONTEXT].concat())
}

#[test]
fn the_text_says_through_what_a_pair_is_tested_as_the_manual_shows() {
    let text =
        ducat(&measured_office(), &["report", "--sources", "src/main"]).succeeds().prints(VERDICT).stdout;
    let manual = fs::read_to_string(repository("docs/scopes.md")).unwrap();
    let example = manual.split("```\n").find(|block| block.contains(VERDICT)).unwrap();
    let squeezed =
        |text: &str| Vec::from_iter(text.replace("src/main/", "src/").split_whitespace()).join(" ");
    assert!(squeezed(&text).contains(&squeezed(example)), "{text}");
}

#[test]
fn check_counts_tuples_as_all_uses() {
    let sandbox = compiled("pile");
    measure(&sandbox, &[], &["pile.Pile"]).succeeds();
    sandbox.write("ducat.toml", "main = 'pile.Pile'");
    // Of its 26 tuples, two are infeasible: the first `null` gets neither to `upper.cover` nor past `upper.served`.
    ducat(&sandbox, &["check", "--min", "all-uses=70"]).succeeds().prints("17/24");
    ducat(&sandbox, &["check", "--min", "all-uses=71"]).exits(3);
    ducat(&sandbox, &["check", "--min", "method:all-uses=60"]).exits(3).prints("Pile.take()");
    ducat(&sandbox, &["check", "--min", "all-p-uses=1"]).exits(2).says("does not tell c-uses from p-uses");
    sandbox.write("ducat.toml", "main = 'pile.Pile'\nscope = 'context'\nlevel = 0");
    sandbox.ducat(&["check", "--min", "all-uses=1"]).succeeds().prints("15/20");
    // A format for another tool passes over the file's scope.
    sandbox.ducat(&["report", "--format", "lcov"]).succeeds();
}

#[test]
fn wrong_flags_get_a_message() {
    let sandbox = measured_office();
    ducat(&sandbox, &["report", "--level", "4"]).exits(2).says("there is no level 4");
    sandbox.ducat(&["report", "--level", "1"]).exits(2).says("Add --scope context");
    ducat(&sandbox, &["report", "--main", "Nobody"]).exits(2).says("there is no class Nobody");
    ducat(&sandbox, &["report", "--analysis", "cha"]).succeeds().says("uses andersen and not cha");
}

#[test]
fn explain_takes_a_field_a_method_or_a_line_of_any_chain() {
    let sandbox = measured_office();
    for place in ["Note.text", "Tray.take", "Note.java:8"] {
        ducat(&sandbox, &["explain", place]).succeeds().prints(VERDICT).prints("14 | return taken.text;");
    }
    let json: Value =
        serde_json::from_str(&ducat(&sandbox, &["explain", "Archive.java:11", "--format", "json"]).stdout)
            .unwrap();
    let tuples = json["tuples"].as_array().unwrap();
    assert!(
        tuples.len() > 3
            && tuples.iter().all(|tuple| tuple["status"] == "missed" && tuple.to_string().contains("fetch"))
    );
    ducat(&sandbox, &["explain", "Note.nothing"]).exits(2).says("no measured method nothing");
}

#[test]
fn ignored_code_and_a_diff_go_by_the_write_and_the_read() {
    let sandbox = measured_office();
    let ignoring = Contexts::of(&sandbox, &["report", "--ignore", "*.Note"]).tuples;
    assert!(
        ignoring.iter().all(|tuple| (tuple.status == "ignored") == tuple.field.starts_with("office.Note."))
    );

    let path = "src/main/office/Note.java";
    let source = String::from_utf8(sandbox.read(path)).unwrap();
    sandbox.write(path, source.replace("this.text = text;", "this.text = null;"));
    for arguments in
        ["init -q", "add src", "-c user.name=ducat -c user.email=ducat@example.org commit -qm first"]
    {
        Command::new("git").args(arguments.split(' ')).current_dir(&sandbox.folder).run().succeeds();
    }
    sandbox.write(path, source);
    let changed = Contexts::of(&sandbox, &["report", "--diff", "HEAD"]).tuples;
    assert_eq!(Vec::from_iter(changed.iter().map(|tuple| tuple.field.as_str())), ["office.Note.text"; 2]);
    ducat(&sandbox, &["check", "--diff", "HEAD", "--min", "all-uses=51"]).exits(3).prints("1/2");
}

#[test]
fn every_link_of_the_site_leads_to_a_page_and_a_line() {
    let sandbox = measured_office();
    ducat(&sandbox, &["report", "--format", "html", "-o", "site"]).succeeds();
    let mut to_lines = 0;
    let mut has_verdict = false;
    for page in files_under(&sandbox.path("site"), "html") {
        let text = fs::read_to_string(&page).unwrap();
        has_verdict |= text.contains("tested through Inbox, never through Archive");
        for link in text.split("<a href=\"").skip(1).map(|rest| rest.split('"').next().unwrap()) {
            let (file, line) = link.split_once('#').unwrap_or((link, ""));
            let target = fs::read_to_string(page.with_file_name(file.split('?').next().unwrap())).unwrap();
            if line.starts_with('L') {
                assert!(
                    file.ends_with("?scope=context") && target.contains(&format!("id=\"{line}\"")),
                    "{link}"
                );
                to_lines += 1;
            }
        }
    }
    assert!(has_verdict && to_lines > 50);
}

#[test]
fn the_graph_tells_inside_from_outside_and_needs_no_run() {
    let sandbox = compiled("pile");
    let graph = |method, format| {
        ducat(&sandbox, &["graph", method, "--classes", "classes", "--format", format]).succeeds()
    };
    let put: Value = serde_json::from_str(&graph("Pile.put", "json").stdout).unwrap();
    let name =
        |index: &Value| put["nodes"][index.as_u64().unwrap() as usize]["name"].as_str().unwrap().to_owned();
    let edges = put["edges"].as_array().unwrap().iter().filter(|edge| edge["field"] == "upper");
    let mut edges: Vec<_> =
        edges.map(|edge| format!("{} {} {}", name(&edge["from"]), edge["kind"], name(&edge["to"]))).collect();
    edges.sort();
    assert_eq!(
        edges,
        [r#"this "inside" Pile$Plate"#, r#"this "inside" Pile$Plate"#, r#"this "outside" this.upper"#]
    );
    // The loop of line 37 starts on line 36.
    graph("Pile.main", "dot")
        .prints("upper: store 37(36)-13")
        .prints("upper: load 40-21-31")
        .prints("captured");
    graph("Pile.put", "svg").prints("node outside").prints("edge inside").prints("edge outside");
}

#[test]
fn a_method_that_nothing_reaches_has_no_graph() {
    let sandbox =
        of_source("Idle", "class Idle { void rest() {} public static void main(String[] words) {} }");
    ducat(&sandbox, &["graph", "Idle.rest", "--classes", "classes"])
        .exits(2)
        .says("no entry point reaches Idle.rest");
    ducat(&sandbox, &["graph", "Idle.main", "--classes", "classes", "--format", "svg"])
        .succeeds()
        .prints("</svg>");
}
