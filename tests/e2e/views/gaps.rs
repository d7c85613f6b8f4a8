//! `ducat gaps`, and the ranking in the other results.

use serde_json::{Value, json};

use super::list;
use crate::exports::git;
use crate::support::{Sandbox, files_under};

const FILE: &str = "src/post/Counter.java";
const POSTAGE: &str = "no test uses `rate = 1` (line 10) in `return grams * rate + rate` (line 13)";
const SECOND_PARCEL: &str = "no test runs `sum += parcel` (line 42) twice in one call";
const STAMPS: &str = "`count < 0` (line 48) is never true";
const REFUND: &str = "`Counter.refund(int, boolean)` never ran";
const NOTE: &str = "no test uses `word = \"held\"` (line 21) in `Logger.getGlobal().fine(word)` (line 24)";

fn counter() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/ranks", "src").compile(&[]).measure(&["post.Counter"]).succeeds();
    sandbox
}

fn gaps(sandbox: &Sandbox, arguments: &[&str]) -> Vec<Value> {
    list(&super::json(sandbox, &[&["gaps"], arguments].concat())["gaps"]).to_vec()
}

fn messages(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    gaps(sandbox, arguments).iter().map(|gap| gap["message"].as_str().unwrap().into()).collect()
}

#[test]
fn one_cause_is_one_gap_and_the_unlikely_ones_are_quiet() {
    let sandbox = counter();
    let mut best = messages(&sandbox, &[]);
    // A value that reaches a result comes before the code that never ran, and one that is only logged is quiet.
    assert_eq!([&best[0], &best[1]], [POSTAGE, SECOND_PARCEL]);
    best[2..].sort();
    assert_eq!(best[2..], [REFUND, STAMPS]);

    let all = gaps(&sandbox, &["--all"]);
    assert_eq!(all[4]["message"], NOTE);
    let mut quiet: Vec<_> = all[4..]
        .iter()
        .map(|gap| [&gap["quiet"], &gap["method"]].map(|name| name.as_str().unwrap()))
        .collect();
    // The order within a group does not matter.
    quiet.chunk_by_mut(|one, other| one[0] == other[0]).for_each(|group| group.sort_unstable());
    let expected = [
        ["minor", "note"],
        ["doubtful", "band"],
        ["doubtful", "shelf"],
        ["trivial", "same"],
        ["empty-loop", "shout"],
        ["empty-loop", "weigh"],
        ["deprecated", "francs"],
        ["deprecated", "rounded"],
        ["unreachable", "forgotten"],
    ];
    assert_eq!(quiet, expected);

    // Each missed pair of method scope is in exactly one gap.
    let classical = gaps(&sandbox, &["--all", "--scope", "method"]);
    let mut ids: Vec<_> = classical
        .iter()
        .flat_map(|gap| list(&gap["others"]).iter().chain([&gap["id"]]))
        .map(|id| id.as_str().unwrap())
        .collect();
    let report = sandbox.report();
    let pairs = report.methods().flat_map(|(_, method)| &method.pairs);
    let mut missed: Vec<_> =
        pairs.filter(|pair| pair.status == "missed").map(|pair| pair.id.as_str()).collect();
    ids.sort_unstable();
    missed.sort_unstable();
    assert_eq!(ids, missed);

    let gap = &all[0];
    assert_eq!(
        json!([gap["class"], gap["file"], gap["variable"], gap["def"]["line"], gap["use"]["line"]]),
        json!(["post.Counter", FILE, "rate", 10, 13])
    );
    assert!(gap["reason"].as_str().unwrap().ends_with("it reaches the result"), "{gap}");
    let column =
        |member: &str, key: &str| json!(list(&gap[member]).iter().map(|item| &item[key]).collect::<Vec<_>>());
    assert_eq!(
        column("steps", "text"),
        json!(["make `local` true at 9", "set rate at 10", "make `signed` true at 12", "read rate at 13"])
    );
    assert_eq!(column("source", "line"), json!([7, 9, 10, 12, 13]));
    assert_eq!(gap["source"][2]["text"], "            rate = 1;");

    assert_eq!(messages(&sandbox, &["--limit", "1"]), [POSTAGE]);
    assert_eq!(messages(&sandbox, &["Counter.stamps", "Counter.java:10"]), [POSTAGE, STAMPS]);
    for place in ["post", "Counter", "post.Counter", "Counter.java", FILE] {
        assert_eq!(messages(&sandbox, &[place]).len(), 4, "{place}");
    }
    assert_eq!(gaps(&sandbox, &[all[5]["id"].as_str().unwrap()])[0]["quiet"], "doubtful");
    sandbox.ducat(&["gaps", "Till"]).exits(2).says("'Till' is no place");

    let closing = "9 quiet gaps: 1 with little at stake, 2 perhaps impossible, 1 in trivial code, 2 for an empty loop or input, \
                   2 in deprecated code, 1 out of any caller's reach.";
    let text = sandbox
        .ducat(&["gaps", "--limit", "2"])
        .succeeds()
        .prints(&format!("1.  {POSTAGE}\n    {FILE}:13  "));
    text.prints("      10 |         rate = 1;\n").prints("2 more gaps. Raise --limit").prints(closing);
    let markdown = sandbox.ducat(&["gaps", "--format", "markdown"]).succeeds();
    markdown.prints(&format!("#### 1. {POSTAGE}\n")).prints("```text\n 7 | public static int postage(");
    let report = sandbox.ducat(&["report"]).succeeds().prints(&format!("a test\n  {FILE}:13  {POSTAGE}\n"));
    assert!(!report.prints(closing).stdout.contains("forgotten"));
    let explained = |arguments: &[&str]| {
        sandbox.ducat(arguments).succeeds().prints(POSTAGE).stdout.matches("\nmissed[").count()
    };
    assert_eq!(
        [explained(&["explain", "Counter"]), explained(&["explain", "Counter.java", "--all"])],
        [4, 13]
    );
}

/// Holds the gaps of a folder of `tests/projects/worth` to its `//>` comments. No other line may have a listed gap.
fn check_worth(folder: &str, main: &str) -> Vec<Value> {
    let sandbox = Sandbox::new();
    sandbox.copy(&format!("tests/projects/worth/{folder}"), "src").compile(&[]).measure(&[main]).succeeds();
    let all = gaps(&sandbox, &["--all", "--limit", "999"]);
    let mut wrong = Vec::new();
    for path in files_under(&sandbox.path("src"), "java") {
        for (number, line) in (1..).zip(std::fs::read_to_string(&path).unwrap().lines()) {
            let is_here =
                |gap: &&Value| gap["line"] == number && path.ends_with(gap["file"].as_str().unwrap());
            let found = all
                .iter()
                .find(is_here)
                .map(|gap| (gap["quiet"].as_str().unwrap_or("listed"), gap["reason"].as_str().unwrap()));
            let is_right = match line.split_once("//> ").and_then(|(_, comment)| comment.split_once(": ")) {
                Some((group, words)) => {
                    found.is_some_and(|found| found.0 == group && found.1.contains(words))
                }
                None => found.is_none_or(|found| found.0 != "listed"),
            };
            if !is_right {
                wrong.push(format!("{}: {found:?}", line.trim()));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    all
}

#[test]
fn a_library_lists_what_its_users_can_bring_about() {
    let all = check_worth("library", "Main");
    let steps = |method: &str| {
        let gap = all.iter().find(|gap| gap["method"] == method).unwrap();
        Vec::from_iter(list(&gap["steps"]).iter().map(|step| step["text"].as_str().unwrap()))
    };
    assert_eq!(steps("gross"), ["make `rounds` true at 18"]);
    assert_eq!(steps("depth"), ["make `value instanceof List` true at 210"]);
    assert_eq!(steps("names")[0], "make `isSorted` true at 74 in newMap()");
    // The source has the assignment that explains the condition.
    let lookup = all.iter().find(|gap| gap["message"] == "`zone == null` (line 68) is never true").unwrap();
    assert!(list(&lookup["source"]).iter().any(|row| row["line"] == 67), "{lookup}");
}

#[test]
fn an_application_lists_what_its_requests_can_bring_about() {
    check_worth("application", "app.Main");
}

#[test]
fn a_statement_that_ran_twice_is_not_said_to_run_once() {
    let sandbox = Sandbox::new();
    let source = "class Tail {
        public static void main(String[] lines) {
            String text = String.valueOf(lines.length);
            for (String line : lines) {
                if (text.length() > 1) text += ',';
                text += line;
            }
            System.out.println(text);
        }
    }";
    sandbox.write("src/Tail.java", source).compile(&[]).measure(&["Tail", "a", "b"]).succeeds();
    // Line 6 has run twice, but line 5 came between.
    let all = sandbox.ducat(&["report", "--all"]).succeeds();
    let all = all.prints("no test runs `text += line` (line 6) again before another line assigns `text`");
    assert!(!all.stdout.contains("(line 6) twice"), "{}", all.stdout);
}

#[test]
fn a_recent_change_counts_and_a_diff_leaves_nothing_else() {
    let sandbox = counter();
    git(&sandbox, &["init", "--quiet"]);
    git(&sandbox, &["add", "src"]);
    git(&sandbox, &["commit", "--quiet", "--message", "Start"]);
    let edited = String::from_utf8(sandbox.read(FILE)).unwrap().replace("-count;", "-count - 1;");
    sandbox.write(FILE, edited).compile(&[]).measure(&["post.Counter"]).succeeds();
    let mut recent = gaps(&sandbox, &["--all"]);
    recent.retain(|gap| gap["reason"].as_str().unwrap().contains("changed recently"));
    assert_eq!(Vec::from_iter(recent.iter().map(|gap| &gap["message"])), [STAMPS]);
    assert_eq!(messages(&sandbox, &["--diff", "HEAD", "--all"]), [STAMPS]);
}
