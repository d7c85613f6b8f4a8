//! Where the analysis starts.

use super::*;
use crate::support::maven::{JUNIT_CONSOLE, jars};
use crate::support::{Run, path_list};

const SHAPES: [&str; 4] = [
    "public interface Shape { int area(); }",
    "public class Square implements Shape { public int area() { return 4; } }",
    "class Hidden implements Shape { public int area() { return 0; } }",
    "public class Canvas { public int draw(Shape shape) { return shape.area(); } int secret() { return new Hidden().area(); } }",
];

fn drawn(sandbox: &Sandbox, flags: &str) -> String {
    ends(&ask(sandbox, &format!("relations --extended{flags}")), |edge| edge["site"]["method"] == "draw")
}

#[test]
fn main_narrows_the_program_to_what_that_class_does() {
    let app = "public class App { public static void main(String[] a) { new Canvas().draw(new Hidden()); } }";
    let sandbox = program(&[&SHAPES[..], &[app]].concat());
    assert_eq!(drawn(&sandbox, " --main App"), "Hidden");
    assert_eq!(drawn(&sandbox, ""), "Hidden Square");
    sandbox.write("ducat.toml", "main = 'App'\nanalysis = 'cha'\nextended = true");
    assert_eq!(drawn(&sandbox, " --analysis andersen"), "Hidden");
    assert_eq!(ask(&sandbox, "relations")["analysis"], "cha");
}

#[test]
fn tests_of_junit_and_testng_are_entry_points() {
    let sandbox = program(&SHAPES);
    let tests = [
        ("JupiterTest", "class JupiterTest { Shape shape; @org.junit.jupiter.api.BeforeEach void set() { shape = new Hidden(); }
            @org.junit.jupiter.api.Test void draws() { new Canvas().draw(shape); }
            void unused() { new Canvas().draw(new Square()); } }"),
        ("VintageTest", "public class VintageTest { @org.junit.Test public void draws() { new Canvas().draw(new Square()); } }"),
        ("OldTest", "public class OldTest extends junit.framework.TestCase { public void testIt() { new Canvas().draw(new Hidden()); } }"),
        ("NgTest", "@org.testng.annotations.Test public class NgTest { public void draws() { new Canvas().draw(new Square()); } }"),
        ("EachTest", "class EachTest { private static java.util.stream.Stream<Shape> shapes() { return java.util.stream.Stream.of(new Hidden()); }
            @org.junit.jupiter.params.ParameterizedTest void draws(Shape shape) { new Canvas().draw(shape); } }"),
    ];
    let libraries =
        path_list(&[jars(&[JUNIT_CONSOLE, "org.testng:testng:7.11.0"]), vec!["classes".into()]].concat());
    let files = tests.map(|(name, source)| {
        sandbox.write(format!("test/{name}.java"), source);
        format!("test/{name}.java")
    });
    sandbox.javac().args(["-proc:none", "-d", "tests", "-cp", &libraries]).args(files).run().succeeds();
    let found = tests.map(|(name, _)| {
        drawn(&sandbox, &format!(" --class-path tests --class-path {libraries} --main {name}"))
    });
    assert_eq!(found, ["Hidden", "Square", "Hidden", "Square", "Hidden"]);
    assert_eq!(
        drawn(&sandbox, &format!(" --class-path tests --class-path {libraries} --main *Test")),
        "Hidden Square"
    );
    // By default they count as callers, who may use what they name although it is not public.
    assert_eq!(drawn(&sandbox, " --class-path tests"), "Hidden Square");
}

#[test]
fn objects_pass_through_classes_that_are_not_shown() {
    let sandbox = project("wiring");
    let result = ask(&sandbox, "relations --exclude Wiring");
    assert_eq!(
        [joined(&result["classes"]), used_by(&result, "Door")],
        ["Alarm Bell Door Safe Siren", "Bell"]
    );
}
