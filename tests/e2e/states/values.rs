//! The arguments that a user supplies, and what asks for them.

use super::{Machine, desk, of_source};
use crate::support::Sandbox;

const LINE: [&str; 2] = ["--values", r#"Line=new DeadLine("1,2")"#];

fn form() -> Sandbox {
    let source = "package app; import java.util.*; public class Form {
        public enum Size { SMALL, LARGE }
        public void text(String value) {}
        public void letter(char value) {}
        public void count(Long value) {}
        public void size(Size value) {}
        public void list(List<Integer> value) {}
        public void bytes(byte[] value) {}
        public void file(java.io.File value) {}
    }";
    of_source("Form", source)
}

fn calls(machine: &Machine) -> String {
    let methods = ["text", "letter", "count", "size", "list", "bytes"];
    Vec::from_iter(methods.iter().flat_map(|method| machine.calls_of(method))).join(" ")
}

#[test]
fn a_class_that_cannot_be_built_says_which_argument_to_supply_and_how() {
    let sandbox = desk();
    for command in [&["states", "Phone", "--explore"][..], &["generate", "Phone"]] {
        let outcome = sandbox
            .ducat(command)
            .exits(2)
            .says("the 2nd argument of new Phone(int, Line) is a desk.Phone.Line");
        outcome.says("--values 'desk.Phone.Line=new MyLine()'");
    }
    let outcome = sandbox.ducat(&[&["states", "Phone", "--explore"][..], &LINE].concat()).exits(2);
    outcome.says("throws IllegalArgumentException (too quiet)").says("--values 'int=...'");
    let machine = Machine::explored(
        &sandbox,
        "Phone",
        &[&LINE[..], &["--values", "int=19", "--values", r#"String="1,2""#]].concat(),
    );
    assert_eq!(machine.arrows(), ["S1 dial S2", "S2 dial S2", "init <init> S1"]);
}

#[test]
fn the_flag_and_each_spelling_in_the_file_give_the_same_values() {
    let sandbox = form();
    let expected = r#"text("a b") text("x,y") letter(',') letter('q') count(-3L) count(Long.MAX_VALUE) size(Form.Size.LARGE) list(Arrays.asList(1, 2)) bytes(new byte[] {1, -1})"#;
    let flags = [
        r#"String=a b, "x,y""#,
        "char=q,','",
        "long = -3,MAX_VALUE",
        "Size=LARGE",
        "java.util.List=Arrays.asList(1, 2)",
        "byte[]={1, -1}",
    ];
    let flags = Vec::from_iter(flags.iter().flat_map(|flag| ["--values", flag]).chain(["--concrete"]));
    assert_eq!(calls(&Machine::explored(&sandbox, "Form", &flags)), expected);
    let file = r#"classes = "classes"
        explore = true
        concrete = true
        [values]
        String = ["a b", "x,y"]
        char = "q,','"
        long = [-3, "Long.MAX_VALUE"]
        app.Form.Size = "Size.LARGE"
        List = ["java.util.Arrays.asList(1, 2)"]
        "byte[]" = "new byte[] {1, -1}""#;
    assert_eq!(calls(&Machine::of(sandbox.write("ducat.toml", file), &["Form"])), expected);
}

#[test]
fn a_wrong_or_missing_value_is_named() {
    let sandbox = form();
    for (flag, cause) in
        [("1,2", "`1,2` names no type"), ("byte=300", "`300` is no value of byte: its type is int")]
    {
        sandbox.ducat(&["states", "Form", "--explore", "--values", flag]).exits(2).says(cause);
    }
    Machine::explored(&sandbox, "Form", &[]).warns(
        "Form.file(File) was not called, for want of an argument. Supply one: --values 'java.io.File=...'",
    );
}

#[test]
fn a_class_that_uses_files_gets_no_empty_name_and_no_path_of_a_test() {
    let source = "public class Shelf {
        private final String folder;
        public Shelf(String folder) { this.folder = folder; }
        public void clear() { Bin.drop(folder + \"/kept\"); }
        public static void main(String[] words) { new Shelf(FOLDER); }
    }
    class Bin { static void drop(String path) { new java.io.File(path).delete(); } }";
    let other = crate::support::Sandbox::new();
    let folder = other.write("kept", "mine").folder.to_str().unwrap();
    let sandbox = of_source("Shelf", &source.replace("FOLDER", &format!("{folder:?}")));
    sandbox.run_java(&["--states", "Shelf"], &["-cp", "classes", "Shelf"]).succeeds();
    let machine = Machine::explored(&sandbox, "Shelf", &["--concrete"]);
    machine.warns("may name files outside the scratch folder");
    let built = machine
        .transitions
        .iter()
        .filter(|transition| transition.method == "<init>" && transition.to != "unclassified");
    let built = Vec::from_iter(built.filter_map(|transition| transition.call.as_deref()));
    assert_eq!(built, [r#"new Shelf("a")"#, r#"new Shelf("b")"#]);
    assert_eq!(other.read("kept"), b"mine");
}
