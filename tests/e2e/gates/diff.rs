//! `--diff`.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use super::{TILL, edit, json_of};
use crate::support::{Report, Run, Sandbox, till};

fn git(sandbox: &Sandbox, words: &str) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]);
    git.args(words.split(' ')).current_dir(&sandbox.folder).run().succeeds();
}

/// On the branch `work`, which has just left `main`.
fn repository() -> Sandbox {
    let sandbox = till();
    sandbox.write(".gitignore", "classes\n");
    for words in ["init -b main", "add .", "commit -m first", "checkout -b work"] {
        git(&sandbox, words);
    }
    sandbox
}

fn changes(sandbox: &Sandbox) -> Report {
    sandbox.compile(&[]).measure(&["shop.Till", "1"]).succeeds();
    sandbox.report_with(&["--diff", "main"])
}

fn lines(report: &Report) -> Vec<(&str, u32)> {
    let lines = report.methods().flat_map(|(class, method)| {
        method.lines.covered.iter().chain(&method.lines.missed).map(|&line| (class.name.as_str(), line))
    });
    lines.collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn a_pair_counts_if_its_definition_or_its_use_has_changed() {
    let sandbox = repository();
    edit(&sandbox, TILL, "rate = 8", "rate = 7");
    git(&sandbox, "commit -am cheaper");
    edit(&sandbox, TILL, "count > 5", "count > 6");
    let report = changes(&sandbox);
    let pairs: Vec<_> = report
        .methods()
        .flat_map(|(_, method)| &method.pairs)
        .map(|pair| (pair.def.line, pair.r#use.line))
        .collect();
    assert_eq!(pairs, [(10, 11), (10, 11), (12, 14), (12, 14), (12, 17)]);
    let totals =
        ["all-uses", "all-defs", "branch", "line", "all-nodes", "all-edges"].map(|name| report.total(name));
    assert_eq!(totals, [(1, 4), (1, 2), (1, 2), (1, 2), (1, 2), (1, 3)]);

    sandbox.ducat(&["report", "--diff", "main"]).succeeds().prints("Only what has changed since main (");
    sandbox.ducat(&["report", "Refund", "--diff", "main"]).succeeds().prints("no measured code");
    sandbox.ducat(&["check", "--diff", "main", "--min", "all-uses=40"]).exits(3).prints("needs 1 more pair");
    let json = sandbox.ducat(&["report", "--diff", "HEAD", "--format", "json"]).succeeds().stdout;
    assert_eq!(json_of(&json)["diff"]["revision"], "HEAD");
    assert_eq!(lines(&Report::parse(&json)), [("shop.Till", 11)]);
}

#[test]
fn later_work_on_the_base_branch_is_no_change() {
    let sandbox = repository();
    git(&sandbox, "checkout main");
    edit(&sandbox, TILL, "rate = 8", "rate = 7");
    git(&sandbox, "commit -am cheaper");
    git(&sandbox, "checkout work");
    assert_eq!(changes(&sandbox).classes, []);
    sandbox
        .ducat(&["check", "--diff", "main", "--min", "all-uses=100"])
        .succeeds()
        .prints("no pair has changed");
}

#[test]
fn a_subfolder_and_line_endings_make_no_difference() {
    let sandbox = till();
    for words in ["init -b main ..", "add ..", "commit -m first"] {
        git(&sandbox, words);
    }
    edit(edit(&sandbox, TILL, "\n", "\r\n"), TILL, "rate = 8", "rate = 7");
    assert_eq!(lines(&changes(&sandbox)), [("shop.Till", 12)]);
}

#[test]
fn a_change_that_was_not_measured_fails_the_gate() {
    let sandbox = repository();
    fs::create_dir_all(sandbox.path("src/main/java")).unwrap();
    git(&sandbox, "mv src/shop src/main/java/shop");
    assert_eq!(changes(&sandbox).classes, []);
    let check = || sandbox.ducat(&["check", "--diff", "main", "--min", "line=0"]);
    sandbox.write("src/main/java/shop/Late.java", "package shop;\nclass Late {}");
    check().exits(3).prints("shop/Late.java has changed, and the run has no class of it");
    edit(&sandbox, "src/main/java/shop/Till.java", "rate = 8", "rate = 7");
    check().exits(3).prints("Till.java has changed and is not the text that was measured");
}

#[test]
fn a_folder_outside_a_repository_is_refused() {
    let sandbox = till();
    sandbox.measure(&["shop.Till"]).succeeds();
    sandbox.ducat(&["report", "--diff", "main"]).exits(2).says("--diff needs a git repository");
}

/// A repository whose `main` has this class, which no test runs.
fn with_class(file: &str, text: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = repository();
    sandbox.write(file, text);
    for words in ["add .", "commit -m second", "branch --force main"] {
        git(&sandbox, words);
    }
    sandbox
}

/// The variable, and the lines of its definition and use. A definition on entry has 0.
fn flows(report: &Report) -> Vec<(&str, u32, u32)> {
    let pairs = report.methods().flat_map(|(_, method)| &method.pairs);
    let flows = pairs.map(|pair| {
        (pair.variable.as_str(), if pair.def.entry { 0 } else { pair.def.line }, pair.r#use.line)
    });
    flows.collect::<BTreeSet<_>>().into_iter().collect()
}

const SUM: &str = "src/Sum.java";

#[test]
fn a_change_on_any_line_of_a_statement_counts_for_all_of_it() {
    let text = "class Sum {
        static int of(int a, int b, int c) {
            int first = a;
            return b
                // Why.
                + c
                + 1;
        }
    }";
    let sandbox = with_class(SUM, text);
    assert_eq!(flows(&changes(edit(&sandbox, SUM, "+ 1;", "+ 2;"))), [("b", 0, 4), ("c", 0, 6)]);
    sandbox.ducat(&["check", "--diff", "main", "--min", "line=100"]).exits(3).prints("0% (0/1)");
}

#[test]
fn a_deletion_counts_for_the_pairs_that_span_it() {
    let text = "class Sum {
        int unused() { return 1; }
        static int of(int n) {
            int rate = 4;
            int early = rate;
            rate = 0;
            int late = 2;
            // Nothing.
            return rate + late;
        }
        static void loop(int n) {
            int last = 0;
            for (;;) {
                last = 1;
                System.out.println(last);
                last = 2;
            }
        }
    }";
    let after = |old: &str, new: &str| changes(edit(&with_class(SUM, text), SUM, old, new));
    assert_eq!(flows(&after("            rate = 0;\n", "")), [("rate", 4, 8)]);
    assert_eq!(flows(&after("rate = 0;", "n = 0;")), [("rate", 4, 9)]);
    assert_eq!(flows(&after("last = 1;", "// Gone.")), [("last", 12, 15), ("last", 16, 15)]);
}

#[test]
fn an_edit_to_a_byte_that_is_not_utf8_is_a_change() {
    let text = |letter: u8| [b"class Sum {\nString of() { return \"", &[letter][..], b"\"; } }"].concat();
    let sandbox = with_class(SUM, text(0xe9));
    sandbox
        .write(SUM, text(0xe8))
        .compile(&["-encoding", "ISO-8859-1"])
        .measure(&["shop.Till", "1"])
        .succeeds();
    assert_eq!(lines(&sandbox.report_with(&["--diff", "main"])), [("Sum", 2)]);
    sandbox.write(SUM, text(0xe7));
    sandbox.ducat(&["report"]).succeeds().says("changed since the run: src/Sum.java");
}

#[test]
fn the_variables_of_a_git_hook_do_not_move_the_top_of_the_repository() {
    let sandbox = till();
    sandbox.write(".gitignore", "classes\n");
    for words in ["init -b main ..", "add ..", "commit -m first"] {
        git(&sandbox, words);
    }
    let copy = String::from_utf8(sandbox.read("src/shop/Refund.java")).unwrap().replace("Refund", "Credit");
    sandbox.write("src/shop/Credit.java", copy).compile(&[]).measure(&["shop.Till", "1"]).succeeds();
    let mut check = sandbox.ducat_command(&["check", "--diff", "main", "--min", "all-uses=80"]);
    check.env("GIT_DIR", sandbox.path("../.git")).env("GIT_INDEX_FILE", ".git/index");
    check.run().exits(3).prints("0% (0/1)");
}

#[test]
fn a_lost_guard_counts_beside_another_edit_or_in_the_place_of_other_code() {
    let text = "class Sum {
        static int of(int a, int b) {
            if (b == 0) return 0;
            int c = a / b;
            if (a < 0) {
                throw new Error();
            }
            return c;
        }
    }";
    let after = |old: &str, new: &str| changes(edit(&with_class(SUM, text), SUM, old, new));
    let public = after(
        "static int of(int a, int b) {\n            if (b == 0) return 0;",
        "public static int of(int a, int b) {",
    );
    assert_eq!(flows(&public), [("a", 0, 3), ("a", 0, 4), ("b", 0, 3)]);
    assert_eq!(flows(&after("throw new Error();", "System.gc();")), [("c", 4, 8)]);
}

#[test]
#[cfg(unix)]
fn a_link_that_leads_to_another_source_changes_all_of_it() {
    let sandbox = repository();
    let link = |version: u32| {
        sandbox.write(
            format!(".versions/{version}/Sum.java"),
            format!("class Sum {{\nint of() {{ return {version}; }} }}"),
        );
        let _ = fs::remove_file(sandbox.path(SUM));
        std::os::unix::fs::symlink(format!("../.versions/{version}/Sum.java"), sandbox.path(SUM)).unwrap();
    };
    link(2);
    link(1);
    for words in ["add .", "commit -m second", "branch --force main"] {
        git(&sandbox, words);
    }
    link(1);
    assert_eq!(changes(&sandbox).classes, []);
    link(2);
    assert_eq!(lines(&changes(&sandbox)), [("Sum", 1), ("Sum", 2)]);
}

#[test]
fn a_repository_that_only_variables_name_is_used() {
    let sandbox = repository();
    changes(edit(&sandbox, TILL, "rate = 8", "rate = 7"));
    fs::rename(sandbox.path(".git"), sandbox.path("../apart.git")).unwrap();
    let mut check = sandbox.ducat_command(&["check", "--diff", "main", "--min", "line=100"]);
    check.env("GIT_DIR", "../apart.git").env("GIT_WORK_TREE", ".").run().exits(3).prints("0% (0/1)");
}
