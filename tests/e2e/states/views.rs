//! The forms of a machine.

use super::{AMPLE_TIME, FOUR_VALUES, desk, of_source, run_day};
use crate::support::{Sandbox, files_under};

fn shown(sandbox: &Sandbox, class: &str, format: &str) -> String {
    sandbox
        .ducat(&[&["states", class, "--explore", "--format", format], &FOUR_VALUES[..], &AMPLE_TIME].concat())
        .succeeds()
        .stdout
}

fn count_in_svg(svg: &str, class: &str) -> usize {
    let picture = roxmltree::Document::parse(svg).unwrap();
    picture
        .descendants()
        .filter(|node| node.attribute("class").is_some_and(|name| name.starts_with(class)))
        .count()
}

#[test]
fn each_form_marks_what_no_test_takes() {
    let sandbox = desk();
    run_day(&sandbox, &["--states", "Recent"]);
    let text = shown(&sandbox, "Recent", "text");
    assert!(text.starts_with(
        "desk.Recent: 4 states and 11 transitions, from 43 concrete states. Tests take 4 of the transitions."
    ));
    assert!(text.contains("  count = 0, documents = [0, 0, 0]\n  pop: count == 0\n"), "{text}");
    assert!(text.contains("S4 -> S3  pop(): new Recent(); push(1); push(2); push(3); pop()"), "{text}");
    let dot = shown(&sandbox, "Recent", "dot");
    let svg = shown(&sandbox, "Recent", "svg");
    assert_eq!([dot.matches(" -> ").count(), dot.matches("dashed").count()], [11, 7]);
    assert_eq!(["node", "edge", "edge missed"].map(|class| count_in_svg(&svg, class)), [5, 11, 7]);
}

#[test]
fn the_report_has_a_page_for_each_machine_that_was_drawn() {
    let sandbox = desk();
    let pages = || {
        sandbox.ducat(&["report", "--format", "html"]).succeeds();
        let pages = files_under(&sandbox.path(".ducat/html/ducat"), "html").into_iter();
        let machines =
            pages.filter(|page| page.file_name().unwrap().to_string_lossy().starts_with("states-"));
        Vec::from_iter(machines.map(|page| std::fs::read_to_string(page).unwrap()))
    };
    run_day(&sandbox, &["--states", "Recent"]);
    sandbox.ducat(&[["states", "Recent"], AMPLE_TIME].concat()).succeeds();
    shown(&sandbox, "Paper", "text");
    let both = pages();
    assert!(both.len() == 2 && both[0].contains("<h1>desk.Paper</h1>") && both[1].contains("count = 2"));
    assert!(
        String::from_utf8(sandbox.read(".ducat/html/index.html")).unwrap().contains("ducat/states-1.html")
    );
    // That recording is gone, and with it what was drawn of it.
    run_day(&sandbox, &[]);
    assert_eq!(pages().len(), 1);
}

#[test]
fn the_text_of_a_class_stays_text() {
    let source = r#"public class Sign {
        private String text = "</svg><b>\u001b[31m\"";
        public void paint(String other) { if (other.equals("<script>\\")) other = text; }
    }"#;
    let sandbox = of_source("Sign", source);
    let [text, dot, svg, html] = ["text", "dot", "svg", "html"].map(|format| shown(&sandbox, "Sign", format));
    assert!(text.contains(r#"text = "</svg><b>\u001b[31m\"""#), "{text}");
    assert!(dot.contains(r#"other.equals(\"<script>\\\\\")"#), "{dot}");
    assert_eq!(count_in_svg(&svg, "node"), 2);
    assert!(
        html.contains("&lt;script&gt;") && !html.contains("<script>") && html.matches("</svg>").count() == 1
    );
}
