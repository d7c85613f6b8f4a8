//! Programs that strain the probes of relation scope.

use super::{edges, json, measure, met};
use crate::support::{Run, Sandbox, compiled_tool, files_under, maven, path_list};

fn program(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("src/A.java", source).compile(&[]);
    sandbox
}

/// A probe site has 32 bits, one for each class that it meets.
#[test]
fn one_call_meets_seventy_classes_and_knows_the_tests_of_each() {
    let classes: String = (0..71)
        .map(|number| format!("class C{number} implements Runnable {{ public void run() {{}} }}\n"))
        .collect();
    let sandbox =
        program(&format!("{classes} class A {{ static void call(Runnable task) {{ task.run(); }} }}"));
    let calls = |numbers: &[usize]| {
        numbers.iter().map(|number| format!("A.call(new C{number}());")).collect::<String>()
    };
    let tests = [("all", (0..70).collect()), ("few", vec![0, 40, 69]), ("first", vec![0])]
        .map(|(name, numbers)| format!("@org.junit.Test public void {name}() {{ {} }}", calls(&numbers)));
    sandbox.write("test/T.java", format!("public class T {{ {} }}", tests.concat()));
    let class_path =
        [vec!["classes".into(), "test".into()], maven::with_dependencies(&["junit:junit:4.13.2"])];
    let class_path = path_list(&class_path.concat());
    sandbox
        .javac()
        .args(["-cp", &class_path])
        .args(files_under(&sandbox.path("test"), "java"))
        .run()
        .succeeds();
    let options = ["--classes", "classes", "--scope", "relation", "--per-test"];
    sandbox.run_java(&options, &["-cp", &class_path, "org.junit.runner.JUnitCore", "T"]).succeeds();

    let edges = edges(&sandbox, &[]);
    assert_eq!((edges.len(), met(&edges, "call").len()), (71, 70));
    let tests_of = |class| edges.iter().find(|edge| edge.to == class).unwrap().tests.join(" ");
    let expected = ["T#all T#few T#first", "T#all", "T#all T#few", "T#all T#few", ""];
    assert_eq!(["C0", "C39", "C40", "C69", "C70"].map(tests_of), expected);
}

#[test]
fn threads_lose_none_of_each_others_classes() {
    let classes: String = (0..80)
        .map(|number| format!("class C{number} {{ public int hashCode() {{ return 0; }} }}\n"))
        .collect();
    let objects: String = (0..80).map(|number| format!("new C{number}(),")).collect();
    let sandbox = program(&format!(
        "{classes} class A {{
            static int call(Object object) {{ return object.hashCode(); }}
            public static void main(String[] a) {{
                java.util.concurrent.Phaser start = new java.util.concurrent.Phaser(80);
                for (Object object : new Object[] {{ {objects} }})
                    new Thread(() -> {{ start.arriveAndAwaitAdvance(); call(object); }}).start();
            }} }}"
    ));
    measure(&sandbox, &["A"]);
    assert_eq!(met(&edges(&sandbox, &[]), "call").len(), 80);
}

#[test]
fn a_class_that_is_met_with_no_stack_left_is_covered() {
    let sandbox = program(
        "class B { int value; } class C extends B {} class A {
            static int descend(B usual, B rare) {
                try { return descend(usual, rare) + usual.value; } catch (StackOverflowError full) { return rare.value; }
            }
            public static void main(String[] a) { System.out.println(descend(new B(), new C())); } }",
    );
    measure(&sandbox, &["A"]);
    assert_eq!(met(&edges(&sandbox, &[]), "descend"), ["A", "B", "C"]);
}

#[test]
fn arguments_are_collected_and_null_is_blamed_as_before() {
    let sandbox = program(
        "import java.lang.ref.WeakReference; class A {
            WeakReference<Object> watch(long a, long b, Object it) { return new WeakReference<>(it); }
            public static void main(String[] words) {
                WeakReference<Object> watched = new A().watch(1, 2, new Object());
                System.gc();
                System.out.println(watched.get());
                A[] none = {null};
                try { none[0].watch(1, 2, words); } catch (NullPointerException it) { System.out.println(it); }
            } }",
    );
    measure(&sandbox, &["A"]).prints("null\n").prints("because \"none[0]\" is null");
}

#[test]
fn a_loader_whose_classes_were_met_is_collected() {
    let sandbox =
        program("public class A { int sum; public static void main(String[] a) { new A().sum++; } }");
    let loader = compiled_tool("tests/projects/loaders", &[]);
    let file = "classes/A.class:1";
    let arguments = ["-Xmx8m", "-cp", loader.to_str().unwrap(), "Loads", file, file];
    let run = sandbox.run_java(&["--classes", "classes", "--scope", "relation"], &arguments).succeeds();
    assert_eq!(run.stdout.matches("collected").count(), 2, "{}", run.stdout);
    let edges = edges(&sandbox, &[]);
    assert_eq!(
        edges.iter().filter(|edge| edge.is_covered()).map(|edge| &edge.site.access).collect::<Vec<_>>(),
        ["new", "read", "write"]
    );
}

#[test]
fn a_method_with_no_room_for_the_probes_says_so_and_keeps_its_pairs() {
    let sandbox = program(&format!(
        "class A {{ void g(int a, int b, int c) {{}} static void f(A it) {{ {} }}
           public static void main(String[] a) {{ f(new A()); }} }}",
        "it.g(1, 2, 3);".repeat(4500)
    ));
    measure(&sandbox, &["A"]);
    let report = json(&sandbox, &["report"]);
    assert!(
        report["warnings"].to_string().contains("A.f(A) ran without the probes for relation scope"),
        "{}",
        report["warnings"]
    );
    assert_eq!(report["totals"]["all-relations"], serde_json::json!({"covered": 2, "total": 2}));
    assert!(sandbox.report().method("A", "f").measured);
}
