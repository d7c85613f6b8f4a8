//! The formats under `--diff`, and with code that is ignored.

use super::findings::results;
use super::jacoco_xml::{counters, lines, names, parse};
use super::{PARCEL, check_lines_and_branches, export, git, parcels};
use crate::support::Sandbox;

const DIFF: [&str; 2] = ["--diff", "HEAD"];

fn committed() -> Sandbox {
    let sandbox = parcels();
    git(&sandbox, &["init", "--quiet"]);
    git(&sandbox, &["add", "src"]);
    git(&sandbox, &["commit", "--quiet", "--message", "Start"]);
    sandbox
}

fn edit_and_measure(sandbox: &Sandbox, edits: &[(&str, &str)]) {
    let source = String::from_utf8(sandbox.read(PARCEL)).unwrap();
    let edited = edits.iter().fold(source, |text, (old, new)| text.replace(old, new));
    sandbox.write(PARCEL, edited).compile(&[]).measure(&["post.Parcel"]).succeeds();
}

#[test]
fn a_diff_leaves_what_changed() {
    let sandbox = committed();
    edit_and_measure(&sandbox, &[("rate = 0", "rate = 1"), ("days + 1", "days + 2")]);
    let expected = "\
        ### Coverage of the code changed since `HEAD`\n\n\
        | all-defs | all-uses | branch | line |\n\
        | --: | --: | --: | --: |\n\
        | 50% (1/2) | 33% (1/3) | none | 50% (1/2) |\n\n\
        Gaps in 2 methods (2 pairs, 1 line).\n\n\
        **`Parcel.cents(int, boolean, boolean)`** in `src/post/Parcel.java:8`\n\n\
        - no test uses `rate = 1` (line 10) in `cost += kilos * rate` (line 14). Branch coverage cannot show this.\n\n\
        **`Parcel.unsent(int)`** in `src/post/Parcel.java:41`: its changed code never ran (1 pair, 1 line).\n";
    assert_eq!(export(&sandbox, "markdown", &DIFF), expected);
    let results = results(&export(&sandbox, "sarif", &DIFF));
    assert_eq!(
        results.iter().map(|result| result["level"].as_str().unwrap()).collect::<Vec<_>>(),
        ["warning", "note"]
    );
    let lines = lines(&export(&sandbox, "jacoco", &DIFF));
    assert_eq!(lines.into_keys().map(|(_, number)| number).collect::<Vec<_>>(), [10, 41]);
}

#[test]
fn no_change_gives_an_empty_report() {
    let sandbox = committed();
    assert!(export(&sandbox, "markdown", &DIFF).ends_with("\n\nNo measured code changed.\n"));
    assert!(results(&export(&sandbox, "sarif", &DIFF)).is_empty());
    for format in ["jacoco", "cobertura"] {
        assert!(names(parse(&export(&sandbox, format, &DIFF)).root(), "package").is_empty());
    }
    assert_eq!(export(&sandbox, "lcov", &DIFF), "");
}

#[test]
fn ignored_code_is_in_no_format() {
    let sandbox = parcels();
    let instructions = || counters(parse(&export(&sandbox, "jacoco", &[])).root_element())["INSTRUCTION"];
    let (covered, total) = instructions();
    let edits =
        [("days + 1;", "days + 1; // ducat:ignore"), ("(code < 0) {", "(code < 0) { // ducat:ignore")];
    edit_and_measure(&sandbox, &edits);
    check_lines_and_branches(&sandbox, &sandbox.report());
    assert_eq!(instructions(), (covered - 2, total - 6));
    for format in ["jacoco", "cobertura", "lcov", "sarif", "markdown"] {
        let text = export(&sandbox, format, &[]);
        assert!(text.contains("cents") && !text.contains("unsent") && !text.contains("line 20"), "{text}");
    }
}
