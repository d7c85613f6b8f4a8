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
    let lines = report.methods().flat_map(|(class, it)| {
        it.lines.covered.iter().chain(&it.lines.missed).map(|&line| (class.name.as_str(), line))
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
    let pairs: Vec<_> =
        report.methods().flat_map(|(_, it)| &it.pairs).map(|it| (it.def.line, it.r#use.line)).collect();
    assert_eq!(pairs, [(10, 11), (10, 11), (12, 14), (12, 14), (12, 17)]);
    let totals =
        ["all-uses", "all-defs", "branch", "line", "all-nodes", "all-edges"].map(|it| report.total(it));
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
fn a_new_file_counts_in_full_and_a_renamed_one_for_its_edits() {
    let sandbox = repository();
    sandbox.write("src/ü b'\t[x]/New.java", "class New {\nint one() { return 1; } }");
    fs::create_dir(sandbox.path("src/moved")).unwrap();
    fs::rename(sandbox.path("src/shop/Refund.java"), sandbox.path("src/moved/Refund.java")).unwrap();
    edit(&sandbox, "src/moved/Refund.java", "-paid", "0 - paid");
    let expected = [("New", 1), ("New", 2), ("shop.Refund", 6)];
    assert_eq!(lines(&changes(&sandbox)), expected);
    git(&sandbox, "add .");
    assert_eq!(lines(&sandbox.report_with(&["--diff", "main"])), expected);
}

#[test]
fn a_subfolder_line_endings_and_git_settings_make_no_difference() {
    let sandbox = till();
    sandbox.write("../.gitattributes", "*.java -diff\n");
    for words in ["init -b main ..", "add ..", "commit -m first"] {
        git(&sandbox, words);
    }
    for setting in ["diff.noprefix true", "diff.relative true", "color.ui always", "diff.external false"] {
        git(&sandbox, &format!("config {setting}"));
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
fn a_revision_that_cannot_be_compared_is_named_with_its_remedy() {
    let sandbox = till();
    sandbox.measure(&["shop.Till"]).succeeds();
    sandbox.ducat(&["report", "--diff", "main"]).exits(2).says("--diff needs a git repository");

    let sandbox = repository();
    changes(&sandbox);
    sandbox.ducat(&["report", "--diff", "mian"]).exits(2).says("git knows no commit `mian`");
    sandbox.ducat(&["report", "--diff=--output=x"]).exits(2).says("is no revision");
    sandbox.ducat(&["report", "--diff", ""]).exits(2).says("empty revision");
    sandbox.ducat(&["report", "--diff", "main..work"]).exits(2).says("not a range");

    git(&sandbox, "commit --allow-empty -m second");
    git(&sandbox, "clone --no-local --depth 1 --no-single-branch . shallow");
    sandbox.write("shallow/.ducat/coverage.bin", sandbox.read(".ducat/coverage.bin"));
    let mut report = sandbox.ducat_command(&["report", "--diff", "origin/main"]);
    report.current_dir(sandbox.path("shallow")).run().exits(2).says("git fetch --unshallow");
}
