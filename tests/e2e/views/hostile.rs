//! Names and sources that would be markup, or would be obeyed by a terminal.

use std::fs;

use super::{json, list};
use crate::support::Sandbox;

pub const MARKUP: &str = "</script><img src=x onerror=alert(1)>\"'&amp;\\<!--";

/// A class that has `MARKUP` and an escape sequence in all its names, its file's name and its source. No JVM
/// would load it.
pub fn project() -> Sandbox {
    project_with("")
}

/// The class of `project`, with `member` added on its last line.
pub fn project_with(member: &str) -> Sandbox {
    let source = format!(
        "class Victim {{ // {MARKUP} \x1b[31m \u{9b}31m \u{202e}\n  int method(int variable) {{\n    try {{\n      \
         return variable > 0 ? method(1) : 0;\n    }} catch (Error error) {{ return variable; }}\n  }}\n{member}}}"
    );
    let file_name = "<i>\"'&#.java";
    let sandbox = Sandbox::new();
    sandbox.write("src/Main.java", "class Main { public static void main(String[] words) {} }");
    sandbox.write("src/Victim.java", &source).compile(&[]).write(format!("src/{file_name}"), &source);
    let hostile = format!("{MARKUP}\x1b[31m\u{ffff}");
    let mut class = sandbox.read("classes/Victim.class");
    let of_class = hostile.replace('/', "");
    let names =
        [("method", &*hostile), ("variable", &hostile), ("java/lang/Error", &hostile), ("Victim", &of_class)];
    for (name, replacement) in names.into_iter().chain([("Victim.java", file_name)]) {
        let constant = |text: &str| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
        let at = class.windows(name.len() + 2).position(|bytes| bytes == constant(name)).unwrap();
        class.splice(at..at + name.len() + 2, constant(replacement));
    }
    fs::remove_file(sandbox.path("classes/Victim.class")).unwrap();
    sandbox.write(format!("classes/{of_class}.class"), class).measure(&["Main"]).succeeds();
    sandbox
}

#[test]
fn hostile_names_stay_text_in_explanations_and_graphs() {
    let sandbox = project();
    let place = "<i>\"'&#.java:4";
    let explained = sandbox.ducat(&["explain", place]).succeeds().prints(MARKUP).stdout;
    let obeyed = |letter: char| (letter.is_control() && letter != '\n') || letter == '\u{202e}';
    assert!(!explained.contains(obeyed), "{explained:?}");
    let constructor = sandbox.ducat(&["explain", "<i>\"'&#.java:1"]).succeeds().stdout;
    assert!(!constructor.contains(obeyed), "{constructor:?}");

    let result = json(&sandbox, &["explain", place]);
    let [method] = list(&result["methods"]) else { panic!("{result}") };
    assert_eq!(method["pairs"][0]["variable"], format!("{MARKUP}\x1b[31m\u{ffff}"));
    let name = format!("{}.{}", method["class"].as_str().unwrap(), method["name"].as_str().unwrap());

    let dot = sandbox.ducat(&["graph", &name]).succeeds().prints(r#"alert(1)>\"'&amp;amp;\\<!--"#).stdout;
    let svg =
        sandbox.ducat(&["graph", &name, "--format", "svg"]).succeeds().prints("def &lt;/script&gt;").stdout;
    assert!(
        !dot.contains(obeyed) && !svg.contains(obeyed) && !svg.contains("<img") && !svg.contains('\u{ffff}')
    );
}
