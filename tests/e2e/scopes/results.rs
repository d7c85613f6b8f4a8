//! Every result works in the scopes whose requirements are no pairs.

use serde_json::{Value, json};

use crate::contexts::office;
use crate::support::{Run, Sandbox, maven, path_list};

/// The inbox gives a note back, in a test that fails. The archive only takes one, in a test that passes.
const TESTS: &str = "public class T {
    @org.junit.Test public void answers() {
        office.Inbox inbox = new office.Inbox();
        inbox.receive(\"hello\");
        org.junit.Assert.assertEquals(\"hello\", inbox.answer());
    }
    @org.junit.Test public void files() { new office.Archive().file(\"bill\"); }
}";

struct Case {
    scope: &'static str,
    noun: &'static str,
    /// One missed requirement: its sentence, its place and its level in SARIF.
    gap: &'static str,
    place: (&'static str, u16),
    level: &'static str,
    /// The last step that covers it.
    order: &'static str,
    in_markdown: &'static str,
    /// A requirement that only the failing test covers.
    suspect: &'static str,
}

const CASES: [Case; 2] = [
    Case {
        scope: "relation",
        noun: "edge",
        gap: "no test calls `take()` (line 11) on an object of `office.Tray`",
        place: ("src/main/office/Archive.java", 11),
        level: "note",
        order: "run the call of take() at 11 on an object of class office.Tray",
        in_markdown: "never ran (1 edge, 1 line)",
        suspect: "the code calls `take()` (line 11) on an object of `office.Tray`",
    },
    Case {
        scope: "context",
        noun: "tuple",
        gap: "no test reads `Note.text` at Archive.fetch:11 > Tray.take:14 as written at Archive.file:7 > Tray.put:8 > \
              Note.<init>:8, in an object created at Archive.file:7 > Tray.put:8",
        place: ("src/main/office/Tray.java", 14),
        // The same write and read are covered through the inbox.
        level: "warning",
        order: "read Note.text at Tray.take:14",
        in_markdown: "in an object created at `Archive.file:7 > Tray.put:8`. Branch coverage cannot show this.",
        suspect: "reads `Note.text` at Inbox.answer:11 > Tray.take:14",
    },
];

fn measured() -> Sandbox {
    let sandbox = office();
    let libraries = maven::with_dependencies(&["junit:junit:4.13.2"]);
    let class_path = path_list(&[vec!["classes".into(), "tests".into()], libraries].concat());
    sandbox.write("tests/T.java", TESTS).javac().args(["-cp", &class_path, "tests/T.java"]).run().succeeds();
    let options = ["--classes", "classes", "--scope", "relation,context", "--per-test"];
    sandbox.run_java(&options, &["-cp", &class_path, "org.junit.runner.JUnitCore", "T"]).exits(1);
    sandbox
}

#[test]
fn edges_and_tuples_are_explained_exported_and_suspected() {
    let sandbox = measured();
    for case in CASES {
        let ducat =
            |arguments: &[&str]| sandbox.ducat(&[arguments, &["--scope", case.scope]].concat()).succeeds();
        let json = |arguments: &[&str]| serde_json::from_str::<Value>(&ducat(arguments).stdout).unwrap();

        let log = json(&["report", "--format", "sarif"]);
        let rule = format!("missed-{}", case.noun);
        assert_eq!(log["runs"][0]["tool"]["driver"]["rules"][0]["id"], rule);
        let results = log["runs"][0]["results"].as_array().unwrap();
        let is_gap = |result: &&Value| result["message"]["text"].as_str().unwrap().starts_with(case.gap);
        let result = results.iter().find(is_gap).unwrap_or_else(|| panic!("{results:#?}"));
        let (uri, line) = case.place;
        let place = json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line}});
        assert_eq!(result["locations"][0]["physicalLocation"], place);
        assert_eq!([&result["ruleId"], &result["level"]], [&rule, case.level]);

        let id = result["properties"][case.noun].as_str().unwrap();
        ducat(&["explain", id]).prints(&format!("missed[{id}]: {}", case.gap)).prints(case.order);
        let explained = json(&["explain", id, "--format", "json"]);
        let explained = &explained["methods"][0][format!("{}s", case.noun)][0];
        assert_eq!([&explained["id"], &explained["status"]], [id, "missed"]);
        assert_eq!(explained["path"].as_array().unwrap().last().unwrap()["text"], case.order);

        ducat(&["report", "--format", "markdown"]).prints(case.in_markdown);

        ducat(&["suspects"]).prints(case.suspect);
        let first = &json(&["suspects", "--format", "json"])["suspects"][0];
        assert_eq!([&first["failed"], &first["passed"]], [1, 0]);
        assert_eq!(first[case.noun]["status"], "covered");

        // These have only lines and branches, which no scope changes.
        let lcov = ["report", "--format", "lcov"];
        assert_eq!(ducat(&lcov).stdout, sandbox.ducat(&lcov).succeeds().stdout);
    }
    sandbox.ducat(&["suspects", "--scope", "context"]).succeeds().says("in whichever context");
    sandbox
        .ducat(&["explain", "Archive.fetch", "--scope", "relation"])
        .succeeds()
        .prints("0 of 1 edge covered");
}
