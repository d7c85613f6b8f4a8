//! A JVM with hardly any heap or stack is measured, or ducat says why not.

use super::{FEWEST_AND_MOST_PROBES, with_main, with_tests};
use crate::contexts::Contexts;
use crate::support::Sandbox;

const CLASS: &str =
    "public class A { int last; int f(int n) { int r = 1; if (n > 0) r = 2; last = r; return last; } }";

#[test]
fn a_tiny_heap_has_room_for_every_scope() {
    let main =
        "public class Main { public static void main(String[] words) { System.out.println(new A().f(1)); } }";
    let sandbox = with_main(CLASS, main);
    for collector in ["-XX:+UseG1GC", "-XX:+UseSerialGC"] {
        let arguments = [collector, "-Xmx8m", "-cp", &with_tests(), "Main"];
        assert_eq!(sandbox.run_java(FEWEST_AND_MOST_PROBES[1], &arguments).succeeds().stdout, "2\n");
        let report = sandbox.report();
        assert!(report.complete);
        assert_eq!(report.method("A", "f").totals["branch"].covered, 1);
        // The one read of `last` meets the one write, in the one object.
        assert_eq!(Contexts::of(&sandbox, &["report"]).covered().len(), 1);
    }
}

#[test]
fn a_full_heap_is_explained_where_ducat_may_be_the_cause() {
    let main = "public class Main { public static void main(String[] words) {
        new A().f(1);
        System.gc(); System.gc();
        try { words = new String[Integer.parseInt(words[0])]; } catch (OutOfMemoryError full) { System.out.println(\"full\"); } } }";
    let sandbox = with_main(CLASS, main);
    let run = |scope, length| {
        let options = ["--classes", "classes", "--scope", scope];
        sandbox
            .run_java(
                &options,
                &["-Xmx128m", "-XX:SoftRefLRUPolicyMSPerMB=0", "-cp", &with_tests(), "Main", length],
            )
            .succeeds()
    };
    assert_eq!(run("class", "100000000").says("raise its -Xmx").stdout, "full\n");
    assert!(!run("class", "1").stderr.contains("-Xmx"));
    assert!(!run("method", "100000000").stderr.contains("-Xmx"));
}

#[test]
fn a_first_class_that_loads_at_the_end_of_the_stack_is_measured() {
    let main = "public class Main { static int result = -1;
        static void dive() { try { dive(); } catch (StackOverflowError end) { if (result < 0) result = new A().f(1); } }
        public static void main(String[] words) { dive(); System.out.println(result + \" \" + new A().f(0)); } }";
    let sandbox = with_main(CLASS, main);
    for options in FEWEST_AND_MOST_PROBES {
        sandbox.run_java(options, &["-Xss256k", "-cp", &with_tests(), "Main"]).succeeds().prints("2 1");
        let report = sandbox.report();
        assert!(report.complete);
        assert_eq!(report.method("A", "f").totals["branch"].covered, 2);
    }
}

#[test]
fn a_class_that_finds_no_heap_for_its_probes_makes_the_run_incomplete() {
    // Its probes need a page of their own, which takes more than the test leaves.
    let branches = String::from_iter((0..500).map(|n| format!("if (n == {n}) n++;")));
    let methods = String::from_iter((0..20).map(|m| format!("static void m{m}(int n) {{ {branches} }}")));
    let class = format!("public class A {{ {methods} }}");
    let main = r#"public class Main extends ClassLoader { static Object[] ballast;
        public static void main(String[] words) throws Exception {
            byte[] bytes = java.nio.file.Files.readAllBytes(java.nio.file.Paths.get("classes/A.class"));
            Main loader = new Main();
            byte[] spare = new byte[30_000];
            try { while (true) ballast = new Object[] {ballast, new byte[500]}; } catch (OutOfMemoryError full) { spare = null; }
            Class<?> loaded = loader.defineClass("A", bytes, 0, bytes.length);
            ballast = null;
            System.out.println(loaded.getName());
        } }"#;
    let sandbox = Sandbox::new();
    sandbox.write("src/A.java", class).write("src/Main.java", main).compile(&[]);
    let arguments = ["-Xint", "-XX:+UseSerialGC", "-Xmx8m", "-cp", "classes", "Main"];
    sandbox
        .run_java(&["--classes", "classes"], &arguments)
        .prints("A\n")
        .says("incomplete")
        .says("Raise its -Xss or -Xmx");
}
