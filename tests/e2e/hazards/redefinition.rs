//! A debugger or another agent can swap a class's code, whatever has become of its file.

use super::{with_main, with_tests};
use crate::support::{Run, Sandbox};

const CLASS: &str =
    "public class A { int total; static int calls; int add() { calls++; return total += 1; } }";

/// The file is in the project at one of the two moments, and elsewhere at the other.
const SWAP: &str = r#"import java.lang.instrument.*; import java.nio.file.*;
    public class Main extends ClassLoader { static Instrumentation agent;
        public static void premain(String option, Instrumentation given) { agent = given; }
        public static void main(String[] words) throws Exception {
            Path file = Paths.get("classes/A.class"), away = Paths.get("tests/A.class");
            if (words[0].equals("appears")) Files.move(file, away);
            A sum = new A();
            sum.add();
            if (words[0].equals("appears")) Files.move(away, file); else Files.move(file, away);
            agent.redefineClasses(new ClassDefinition(A.class, Files.readAllBytes(Paths.get("next.bin"))));
            System.out.println(sum.add());
            if (!Files.exists(file)) Files.move(away, file);
        } }"#;

fn swapping() -> Sandbox {
    let next = super::program(&CLASS.replace("+= 1", "+= 20")).read("classes/A.class");
    let sandbox = with_main(CLASS, SWAP);
    sandbox.write("next.bin", next).write("manifest", "Premain-Class: Main\nCan-Redefine-Classes: true\n");
    sandbox.tool("jar").args(["cfm", "agent.jar", "manifest"]).run().succeeds();
    sandbox
}

#[test]
fn a_class_whose_file_is_missing_is_swapped_and_still_measured() {
    let sandbox = swapping();
    for scope in ["method", "class", "context"] {
        let arguments = ["-javaagent:agent.jar", "-cp", &with_tests(), "Main", "vanishes"];
        let options = ["--classes", "classes", "--scope", scope];
        let run = sandbox.run_java(&options, &arguments).succeeds();
        let report = sandbox.report();
        assert_eq!((&*run.stdout, report.complete, report.class_names()), ("21\n", true, vec!["A", "A"]));
    }
}

#[test]
fn a_class_that_loaded_without_shadows_gets_none_when_it_is_swapped() {
    let sandbox = swapping();
    let arguments = ["-javaagent:agent.jar", "-cp", &with_tests(), "Main", "appears"];
    let options = ["--classes", "classes", "--scope", "context"];
    assert_eq!(sandbox.run_java(&options, &arguments).stdout, "21\n");
}
