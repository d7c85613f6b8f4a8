//! A class file may call things what Java cannot. Every format must still show a name as text.

use super::findings::results;
use super::jacoco_xml::{all, names, parse};
use super::{export, readers};
use crate::support::Sandbox;

const CLASS: &str = "Box<img src=x>&\"'";
const METHOD: &str = "a,b``|*c*@team #1\nend_of_record\u{1}\u{ffff}";
const VARIABLE: &str = "`<b>{0}](1)\\";
const FILE: &str = "A <i>#1%%?&.java";

/// Replaces a constant of a class file. Nothing in one refers to a position in the pool.
fn rename(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let constant = |text: &str| [&[1], &(text.len() as u16).to_be_bytes()[..], text.as_bytes()].concat();
    let at = bytes.windows(old.len() + 3).position(|window| window == constant(old)).unwrap();
    [&bytes[..at], &constant(new), &bytes[at + old.len() + 3..]].concat()
}

fn hostile() -> Sandbox {
    let source = "class Plain {\n static int method(int variable) {\n return variable > 0 ? 1 : 2;\n }\n\
                  public static void main(String[] all) { method(1); }\n}\n";
    let sandbox = Sandbox::new();
    let mut bytes = sandbox.write("src/Plain.java", source).compile(&[]).read("classes/Plain.class");
    for (old, new) in [("Plain", CLASS), ("method", METHOD), ("variable", VARIABLE), ("Plain.java", FILE)] {
        bytes = rename(&bytes, old, new);
    }
    std::fs::remove_file(sandbox.path("classes/Plain.class")).unwrap();
    sandbox.write(format!("src/{FILE}"), source).write(format!("classes/{CLASS}.class"), bytes);
    sandbox.measure(&[CLASS]).succeeds();
    sandbox
}

#[test]
fn xml_and_lcov_keep_their_structure() {
    let sandbox = hostile();
    let method = r"a,b``|*c*@team #1\nend_of_record\u{1}\u{ffff}";
    for (format, attribute, file) in
        [("jacoco", "sourcefilename", FILE), ("cobertura", "filename", &format!("src/{FILE}"))]
    {
        let xml = export(&sandbox, format, &[]);
        let xml = parse(&xml);
        assert_eq!(names(xml.root(), "class"), [CLASS]);
        assert_eq!(names(xml.root(), "method"), ["<init>", method, "main"]);
        assert_eq!(all(xml.root(), "class")[0].attribute(attribute), Some(file));
    }
    let lcov = export(&sandbox, "lcov", &[]);
    assert_eq!(lcov.lines().filter(|line| line.starts_with("end_of_record")).count(), 1);
    let functions: Vec<_> = lcov.lines().filter(|line| line.starts_with("FN:")).collect();
    assert_eq!(functions.iter().map(|line| line.split(',').count()).collect::<Vec<_>>(), [2, 2, 2]);
}

#[test]
fn sarif_has_no_link_or_placeholder() {
    let result = &results(&export(&hostile(), "sarif", &[]))[0];
    let text = result["message"]["text"].as_str().unwrap();
    assert!(text.contains(r"the argument ``<b>{{0}}\](1)\\`"), "{text}");
    let uri = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert_eq!(uri, "src/A%20%3Ci%3E%231%25%25%3F%26.java");
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn the_real_readers_take_them_as_text() {
    let sandbox = hostile();
    readers::validate_against_dtd(&sandbox, &export(&sandbox, "jacoco", &[])).succeeds();
    readers::validate_against_schema(&sandbox, &export(&sandbox, "sarif", &[])).succeeds();
    readers::genhtml(&sandbox).prints("(2 of 3 functions)");

    let html = readers::render(&sandbox, &export(&sandbox, "markdown", &[]));
    let page = format!("<page>{}</page>", html.replace('\u{ffff}', ""));
    let page = parse(&page);
    let spans: Vec<_> = all(page.root(), "code").iter().map(|span| span.text().unwrap()).collect();
    let method = format!(r"{CLASS}.a,b``|*c*@team #1\nend_of_record\u{{1}}(int)");
    assert_eq!(spans[..3], [&method, &format!("src/{FILE}:3"), VARIABLE]);
    assert!(["img", "b", "i", "em", "a"].iter().all(|tag| all(page.root(), tag).is_empty()), "{html}");
}
