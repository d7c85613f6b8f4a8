//! The relation diagram as DOT, as a picture and as a page.

use std::path::Path;

use super::hostile::{self, MARKUP};
use super::{json, list};
use crate::relation_scope::{studio, visit};
use crate::support::Sandbox;

fn drawn(sandbox: &Sandbox, format: &str, options: &[&str]) -> String {
    let words = [&["relations", "classes", "--analysis", "cha", "--format", format], options].concat();
    sandbox.ducat(&words).succeeds().stdout
}

/// Ten classes in each package. Each uses `p0.C0`, and creates its namesake in the package before.
fn many(packages: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for (package, class) in (0..packages).flat_map(|package| (0..10).map(move |class| (package, class))) {
        let before = package.saturating_sub(1);
        let members = format!(
            "public static int n; public Object f() {{ big.p0.C0.n++; return new big.p{before}.C{class}(); }}"
        );
        let source = format!("package big.p{package}; public class C{class} {{ {members} }}");
        sandbox.write(format!("src/big/p{package}/C{class}.java"), source);
    }
    sandbox.compile(&[]);
    sandbox
}

fn hostile_project() -> Sandbox {
    hostile::project_with("static void again() { new Victim().method(1); }")
}

/// Writes the pages that `browser/relations.test.mjs` opens.
pub fn write_sites(folder: &Path) {
    let place = |name: &str| folder.join(name).to_str().unwrap().to_owned();
    drawn(&many(100), "html", &["--output", &place("many")]);
    drawn(&hostile_project(), "html", &["--extended", "--output", &place("hostile-relations")]);
    let sandbox = studio();
    visit(&sandbox, &["--scope", "relation"], &["all"]).succeeds();
    let report = ["report", "--scope", "relation", "--analysis", "cha", "--format", "html", "--output"];
    sandbox.ducat(&[&report[..], &[&place("studio")]].concat()).succeeds();
}

#[test]
fn dot_has_the_edges_of_the_json() {
    let sandbox = studio();
    for options in [&[][..], &["--extended"]] {
        let result = json(&sandbox, &[&["relations", "classes", "--analysis", "cha"], options].concat());
        let as_dot = |edge: &serde_json::Value| {
            format!("  {} -> {} [class={}", edge["from"], edge["to"], edge["kind"].as_str().unwrap())
        };
        let mut expected: Vec<_> = list(&result["edges"]).iter().map(as_dot).collect();
        let dot = drawn(&sandbox, "dot", options);
        let mut found: Vec<_> = dot
            .lines()
            .filter(|line| line.contains(" -> "))
            .filter_map(|line| line.split(',').next())
            .collect();
        expected.sort();
        found.sort();
        assert_eq!(found, expected);
        assert_eq!(dot.contains(r#"label="measure:29 call of area()""#), !options.is_empty());
    }
}

#[test]
fn the_picture_has_each_edge_and_puts_a_superclass_above() {
    let sandbox = studio();
    let svg = drawn(&sandbox, "svg", &[]);
    let edges = list(&json(&sandbox, &["relations", "classes", "--analysis", "cha"])["edges"]).len();
    assert_eq!((svg.matches("class=\"edge ").count(), svg.matches("class=\"node\"").count()), (edges, 7));
    let height = |name: &str| -> f32 {
        let before = svg.split_once(&format!("\">{name}</text>")).unwrap().0;
        before.rsplit_once('"').unwrap().1.parse().unwrap()
    };
    assert!(["Shape", "Figure", "Circle", "Studio"].map(height).is_sorted_by(|one, next| one < next));
    assert!(drawn(&sandbox, "svg", &["--extended"]).contains(">measure:29 call of area()</text>"));
}

#[test]
fn a_picture_of_too_many_classes_has_their_packages() {
    let sandbox = many(21);
    let svg =
        |options: &[&str]| sandbox.ducat(&[&["relations", "classes", "--format", "svg"], options].concat());
    let packages = svg(&[]).succeeds().says("210 classes and 420 edges are too many for a picture");
    assert_eq!(packages.stdout.matches(">10 classes</text>").count(), 21);
    assert_eq!(svg(&["--include", "big.p1.*"]).succeeds().stdout.matches("class=\"node\"").count(), 10);

    let flat = Sandbox::new();
    flat.write("src/A.java", (0..201).map(|number| format!("class C{number} {{}}")).collect::<String>())
        .compile(&[]);
    flat.ducat(&["relations", "classes", "--format", "svg"]).exits(2).says("--format html");
}

#[test]
fn the_page_goes_to_a_file_or_a_folder_and_spares_what_is_there() {
    let sandbox = studio();
    let page = drawn(&sandbox, "html", &[]);
    drawn(&sandbox, "html", &["--output", "out/diagram.html"]);
    assert_eq!(sandbox.read("out/diagram.html"), page.as_bytes());
    drawn(&sandbox, "html", &["--output", "site"]);
    assert!(sandbox.read("site/index.html").ends_with(page.as_bytes()));
    sandbox.write("site/index.html", "mine");
    sandbox
        .ducat(&["relations", "classes", "--format", "html", "--output", "site"])
        .exits(2)
        .says("is in the way");
    assert_eq!(sandbox.read("site/index.html"), b"mine");
}

#[test]
fn hostile_names_stay_text_in_each_view() {
    let sandbox = hostile_project();
    let [dot, svg, html] = ["dot", "svg", "html"].map(|format| drawn(&sandbox, format, &["--extended"]));
    assert!(dot.contains(r#"call of </script><img src=x onerror=alert(1)>\"'&amp;amp;\\<!--"#), "{dot}");
    assert!(svg.contains("call of &lt;/script&gt;") && html.contains(r"call of \u003c/script>"));
    assert!(
        !svg.contains("<img")
            && !svg.contains('\u{ffff}')
            && !html.contains("<img")
            && !html.contains(MARKUP)
    );
    assert!([dot, svg, html].iter().all(|text| !text.contains('\x1b')));
}
