//! What other people's programs make of each format.

use serde_json::{Value, json};

use super::{PARCEL, export, git, parcels, readers};

#[test]
#[ignore = "needs tests/install-toolchains"]
fn jacoco_xml_is_valid_by_its_dtd() {
    let sandbox = parcels();
    let xml = export(&sandbox, "jacoco", &[]);
    readers::validate_against_dtd(&sandbox, &xml).succeeds();
    readers::validate_against_dtd(&sandbox, &xml.replace("\"LINE\"", "\"PAIR\"")).exits(1).says("PAIR");

    let modules = super::figures::two_modules();
    readers::validate_against_dtd(&modules, &export(&modules, "jacoco", &[])).succeeds();
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn sarif_is_valid_by_its_schema() {
    let sandbox = parcels();
    let log = export(&sandbox, "sarif", &[]);
    readers::validate_against_schema(&sandbox, &log).succeeds();
    readers::validate_against_schema(&sandbox, &log.replace("\"essential\"", "\"vital\""))
        .exits(1)
        .prints("vital");

    sandbox.run_java(&["--classes", "classes", "--scope", "path"], &["-cp", "classes", "post.Parcel"]);
    let log = export(&sandbox, "sarif", &["--scope", "path"]);
    assert!(log.contains("by way of"));
    readers::validate_against_schema(&sandbox, &log).succeeds();

    let gone = "post.Old f(): missed c-use x: entry -> `return x` [0123456789abcdef]";
    sandbox.write("old.txt", format!("# ducat baseline, format 1, method scope\n{gone}"));
    let log = export(&sandbox, "sarif", &["--baseline", "old.txt"]);
    assert!(log.contains("\"absent\"") && log.contains("\"new\""));
    readers::validate_against_schema(&sandbox, &log).succeeds();
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn genhtml_shows_the_lines_of_the_report() {
    let sandbox = parcels();
    let (covered, total) = sandbox.report().total("line");
    readers::genhtml(&sandbox)
        .prints(&format!("({covered} of {total} lines)"))
        .prints("(6 of 8 functions)")
        .prints("(7 of 10 branches)");
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn diff_cover_finds_the_missed_lines_of_a_change() {
    let sandbox = parcels();
    git(&sandbox, &["init", "--quiet"]);
    git(&sandbox, &["commit", "--quiet", "--allow-empty", "--message", "Start"]);
    git(&sandbox, &["add", "src"]);
    let missed = |format: &str, file: &str, options: &[&str]| {
        sandbox.write(file, export(&sandbox, format, &[]));
        let arguments =
            [file, "--compare-branch", "HEAD", "--format", "json:diff.json", "--src-roots", "src"];
        readers::run(&sandbox, "diff-cover", &[&arguments, options].concat()).succeeds();
        let result: Value = serde_json::from_slice(&sandbox.read("diff.json")).unwrap();
        result["src_stats"][PARCEL]["violation_lines"].clone()
    };
    for (format, file) in [("jacoco", "jacoco.xml"), ("cobertura", "cobertura.xml"), ("lcov", "lcov.info")] {
        assert_eq!(missed(format, file, &[]), json!([6, 21, 28, 30, 41, 55]), "{format}");
    }
    let with_branches = missed("cobertura", "cobertura.xml", &["--branch-coverage"]);
    assert_eq!(with_branches, json!([6, 20, 21, 27, 28, 30, 41, 49, 54, 55]));
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn github_renders_the_comment() {
    let sandbox = parcels();
    let html = readers::render(&sandbox, &export(&sandbox, "markdown", &[]));
    assert!(html.contains("<th align=\"right\">all-uses</th>"), "{html}");
    assert!(html.contains("<li>no test uses <code>rate = 0</code> (line 10) in <code>cost"), "{html}");
}
