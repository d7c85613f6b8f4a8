//! Objects on their way through the JDK. `Zoo.java` explains the comments that say what each call meets.

use super::*;
use crate::support::files_under;

#[test]
fn a_run_meets_what_the_comments_say_and_nothing_unpredicted() {
    let sandbox = project("zoo");
    sandbox.write("classes/META-INF/services/zoo.Reflection$Breeder", "zoo.Reflection$Cattery\n");
    sandbox
        .run_java(&["--classes", "classes", "--scope", "relation"], &["-cp", "classes", "zoo.Zoo"])
        .succeeds();
    let report = sandbox.ducat(&["report", "--scope", "relation", "--main", "Zoo", "--format", "json"]);
    let report: Value = serde_json::from_str(&report.succeeds().stdout).unwrap();
    assert_eq!(ends(&report, |edge| edge["predicted"] == false), "");

    let mut calls = 0;
    for file in files_under(&sandbox.path("src"), "java") {
        let class = format!("zoo.{}", file.file_stem().unwrap().display());
        for (line, code) in (1..).zip(std::fs::read_to_string(&file).unwrap().lines()) {
            let Some((_, comment)) = code.split_once("// meets") else { continue };
            let (names, _) = comment.split_once("; andersen also").unwrap_or((comment, ""));
            let expected: BTreeSet<_> = names.split_whitespace().map(|name| format!("zoo.{name}")).collect();
            let met = ends(&report, |edge| {
                let is_here = text(&edge["from"]).starts_with(&class) && edge["site"]["line"] == line;
                is_here && edge["site"]["member"] == "speak" && edge["status"] != "missed"
            });
            assert_eq!(met, Vec::from_iter(expected).join(" "), "{class}:{line}: {}", code.trim());
            calls += 1;
        }
    }
    assert!(calls > 50, "only {calls} comments");
}
