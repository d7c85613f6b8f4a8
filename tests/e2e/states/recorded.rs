//! `run --states`, and the machines that are made of it.

use ducat_collector::Store;

use super::{FOUR_VALUES, Machine, desk, of_source, run_day};
use crate::support::{Sandbox, maven};

#[test]
fn the_tests_alone_give_the_transitions_that_they_take() {
    let sandbox = desk();
    sandbox.ducat(&["states", "Recent"]).exits(2).says("ducat run --states Recent -- mvn test");
    let outcome = run_day(&sandbox, &["--states", "Recent,Shredder", "--states", "Nowhere"]);
    assert_eq!(outcome.says("--states names Nowhere, but no such class was measured").stdout, "8\njammed\n");
    assert_eq!(
        Machine::of(&sandbox, &["Recent"]).arrows(),
        ["S1 push S2", "S2 push S3", "S3 pop S2", "init <init> S1"]
    );
    sandbox.ducat(&["states", "Shredder"]).exits(2).says("no test of the last run used an object");
}

#[test]
fn with_both_each_untaken_transition_has_a_shortest_sequence() {
    let sandbox = desk();
    run_day(&sandbox, &["--states", "Recent"]);
    let machine = Machine::explored(&sandbox, "Recent", &FOUR_VALUES);
    let untested = machine.transitions.iter().filter(|transition| transition.tested == Some(false));
    let untested = Vec::from_iter(
        untested.map(|transition| format!("{}: {}", transition.arrow(), transition.sequence[1..].join(" "))),
    );
    let expected = [
        "S1 pop S1: pop()",
        "S2 pop S1: push(1) pop()",
        "S2 push S2: push(1) push(1)",
        "S3 push S3: push(1) push(2) push(1)",
        "S3 push S4: push(1) push(2) push(3)",
        "S4 pop S3: push(1) push(2) push(3) pop()",
        "S4 push S4: push(1) push(2) push(3) push(1)",
    ];
    // The test pushed 7 and 8, which are no samples.
    assert_eq!(
        (untested, machine.states.len(), machine.transitions.len()),
        (expected.map(String::from).to_vec(), 4, 11)
    );
}

#[test]
fn the_objects_that_a_test_passes_in_are_recorded_without_being_named() {
    let sandbox = desk();
    run_day(&sandbox, &["--states", "Safe,Stamp"]);
    let machine = Machine::of(&sandbox, &["Safe"]);
    assert_eq!((machine.concrete_states, &machine.warnings[..]), (6, &[][..]));
    sandbox.ducat(&["states", "Paper"]).exits(2).says("no run has recorded the calls on Paper");
    assert_eq!(Machine::of(&sandbox, &["Stamp"]).arrows(), ["S1 ink S2", "init <init> S1"]);

    run_day(&sandbox, &["--states", "Safe,Paper", "--scope", "context,state,path", "--per-test"]);
    let machine = Machine::of(&sandbox, &["Safe"]);
    assert_eq!((machine.concrete_states, &machine.warnings[..]), (6, &[][..]));
    assert!(machine.arrows().contains(&"S4 enter S4 IllegalStateException".into()));
}

#[test]
fn an_argument_is_rebuilt_through_its_builder_and_one_of_the_jdks_is_unclassified() {
    let source = r#"public class Crate {
        private Object held;
        public Crate(Label label) { held = label; }
        public void put(Object thing) { if (held != null) held = thing; }
        public static void main(String[] words) {
            Crate crate = new Crate(new Label.Builder().size(7).size(9).build());
            crate.put(new java.util.BitSet());
        }
        public static class Label {
            private final int size;
            private Label(Builder builder) { size = builder.size; }
            public static class Builder {
                private int size;
                public Builder size(int more) { size += more; return this; }
                public Label build() { return new Label(this); }
            }
        }
    }"#;
    let sandbox = of_source("Crate", source);
    sandbox.run_java(&["--states", "Crate"], &["-cp", "classes", "Crate"]).succeeds();
    let machine = Machine::of(&sandbox, &["Crate"]);
    assert_eq!(machine.arrows(), ["S1 put unclassified", "init <init> S1"]);
    machine.warns("Crate.put was given a java.util.BitSet, which the explorer cannot make again");
}

#[test]
fn only_outermost_calls_are_recorded_however_constructors_end() {
    let source = r#"public class Box extends Base {
        Box(long size, double share) { super(size); add("own"); }
        public Box(int size) { this(size, 1.0); }
        public static Box of(char letter) { Box box = new Box(1); box.add("of"); return box; }
        public void addTwice(Object item) { add(item); add(item); }
        public static void main(String[] words) {
            try { new Box(-1); } catch (IllegalArgumentException expected) {}
            Box box = new Box(2);
            box.addTwice(new int[] {1});
            box.add(box);
            Box.of('\n').add(Thread.State.NEW);
            new Box(3) {}.add("of a subclass");
        }
    }
    class Base {
        int count;
        Base(long size) { if (size < 0) throw new IllegalArgumentException(); add("base"); }
        public void add(Object item) { count++; }
    }"#;
    let sandbox = of_source("Box", source);
    for scope in ["method", "context"] {
        sandbox
            .run_java(&["--states", "Box", "--scope", scope], &["-Xverify:all", "-cp", "classes", "Box"])
            .succeeds();
        let run = Store::at(sandbox.path(".ducat")).saved_run().unwrap().unwrap();
        let mut calls = Vec::from_iter(
            run.calls["Box"].iter().map(|call| format!("{}({})", call.method, call.arguments.join(", "))),
        );
        calls.sort();
        let expected = [
            "<init>(2)",
            "add(java.lang.Thread$State.NEW)",
            "add(this)",
            "addTwice(new int[] {1})",
            r"of('\n')",
        ];
        assert_eq!(calls, expected);
    }
}

#[test]
fn every_class_of_a_real_library_still_verifies_with_these_probes() {
    let sandbox = Sandbox::new();
    let jar = maven::jar("org.apache.commons:commons-collections4:4.5.0");
    let mut archive = zip::ZipArchive::new(std::fs::File::open(&jar).unwrap()).unwrap();
    let names = archive
        .file_names()
        .filter_map(|name| name.strip_suffix(".class"))
        .filter(|name| name.starts_with("org/"));
    let names = Vec::from_iter(names.map(|name| name.replace('/', ".")));
    archive.extract(sandbox.path("library")).unwrap();
    let source = "public class Load { public static void main(String[] words) throws Exception {
        for (String name : java.nio.file.Files.readAllLines(java.nio.file.Paths.get(\"names\"))) Class.forName(name);
    } }";
    sandbox.write("src/Load.java", source).compile(&[]).write("names", names.join("\n"));
    sandbox.write("ducat.toml", format!("classes = 'library'\nstates = {names:?}"));
    let class_path = crate::support::path_list(&["classes".into(), "library".into()]);
    let outcome = sandbox.run_java(&["--scope", "context"], &["-cp", &class_path, "Load"]).succeeds();
    assert!(names.len() > 500 && !outcome.stderr.contains("no room"), "{}", outcome.stderr);
}
