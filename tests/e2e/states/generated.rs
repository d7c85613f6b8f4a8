//! `ducat generate`. What it writes is compiled again here, and run under the real JUnit.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;

use super::{AMPLE_TIME, FOUR_VALUES, Machine, desk, of_source, run_day};
use crate::aspects::{Around, Time, Woven};
use crate::support::{Run, Sandbox, files_under, maven, path_list};

pub fn generate(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let outcome =
        sandbox.ducat(&[&["generate", "--format", "json"], arguments, &AMPLE_TIME].concat()).succeeds();
    serde_json::from_str(&outcome.stdout).unwrap()
}

pub fn written(sandbox: &Sandbox, summary: &Value) -> String {
    String::from_utf8(sandbox.read(summary["file"].as_str().unwrap())).unwrap()
}

fn ids(summary: &Value) -> BTreeSet<String> {
    let pairs =
        summary["tests"].as_array().unwrap().iter().flat_map(|test| test["pairs"].as_array().unwrap());
    pairs.map(|id| id.as_str().unwrap().into()).collect()
}

/// All of them must pass.
fn run_generated(sandbox: &Sandbox, options: &[&str]) {
    let class_path = path_list(&[maven::jar(maven::JUNIT_CONSOLE), "classes".into(), "compiled".into()]);
    let mut javac = sandbox.javac();
    javac.args([
        "-Xlint:all,-path,-cast",
        "-Werror",
        "--release",
        "11",
        "-cp",
        &class_path,
        "-d",
        "compiled",
    ]);
    javac.args(files_under(&sandbox.path("src/test"), "java")).run().succeeds();
    let launcher = [
        "org.junit.platform.console.ConsoleLauncher",
        "execute",
        "--fail-if-no-tests",
        "--scan-classpath=compiled",
    ];
    sandbox
        .run_java(
            &[&["--scope", "class"], options].concat(),
            &[&["-cp", &class_path], &launcher[..]].concat(),
        )
        .succeeds();
}

fn covered_ids(sandbox: &Sandbox, class: &str) -> BTreeSet<String> {
    let report = sandbox.report_with(&["--scope", "class", class]);
    let pairs = report.classes.iter().flat_map(|class| &class.methods).flat_map(|method| &method.pairs);
    pairs.filter(|pair| pair.is_covered()).map(|pair| pair.id.clone()).collect()
}

#[test]
fn from_no_tests_it_covers_what_it_claims_and_takes_every_transition() {
    let sandbox = desk();
    let junit = maven::jar(maven::JUNIT_CONSOLE);
    let summary = generate(
        &sandbox,
        &[&["Recent", "--limit", "100", "--class-path", junit.to_str().unwrap()], &FOUR_VALUES[..]].concat(),
    );
    let source = written(&sandbox, &summary);
    assert_eq!(
        (&summary["file"], &summary["warnings"]),
        (&"src/test/java/desk/RecentGeneratedTest.java".into(), &Value::Array(vec![]))
    );
    assert!(
        source.contains("These tests pin today's behaviour")
            && source.contains("        assertEquals(-1, recent.pop());\n"),
        "{source}"
    );
    run_generated(&sandbox, &["--states", "Recent"]);
    assert_eq!(covered_ids(&sandbox, "Recent"), ids(&summary));
    assert_eq!(sandbox.report_with(&["Recent"]).total("branch"), (12, 12));
    let machine = Machine::explored(&sandbox, "Recent", &FOUR_VALUES);
    assert_eq!(
        Vec::from_iter(machine.transitions.iter().map(|transition| transition.tested)),
        [Some(true); 11]
    );
}

#[test]
fn beside_a_suite_it_writes_only_for_the_gaps_and_each_test_is_minimal() {
    let sandbox = desk();
    let junit = path_list(&maven::with_dependencies(&["junit:junit:4.13.2"]));
    run_day(&sandbox, &["--scope", "class"]);
    let before = covered_ids(&sandbox, "Safe");
    let summary = generate(&sandbox, &["Safe", "--class-path", &junit]);
    assert_eq!((&summary["junit"], &summary["before"]["covered"]), (&4.into(), &before.len().into()));
    assert!(!ids(&summary).is_empty() && ids(&summary).is_disjoint(&before));
    // With a signed paper the size would be 1.
    let test = "    // In store(), `paper.isSigned()` (line 30) is false.
    @Test
    public void storeWhenPaperIsNotSigned() {
        Safe safe = new Safe();
        assertTrue(safe.enter(4711));
        safe.store(new Paper(false));
        assertEquals(0, safe.size());
    }\n";
    assert!(written(&sandbox, &summary).contains(test), "{}", written(&sandbox, &summary));
    run_generated(&sandbox, &["--append"]);
    assert_eq!(covered_ids(&sandbox, "Safe"), &before | &ids(&summary));

    let again = generate(&sandbox, &["Safe", "--output", "More.java"]);
    assert!(again["file"].is_null() && !sandbox.path("More.java").exists());
}

#[test]
fn a_file_is_replaced_only_when_told_to() {
    let sandbox = desk();
    sandbox.write("PaperTest.java", "mine");
    let command = ["generate", "Paper", "--output", "PaperTest.java"];
    sandbox.ducat(&command).exits(2).says("PaperTest.java exists");
    sandbox
        .ducat(&["generate", "Paper", "--output", "paper-test.java"])
        .exits(2)
        .says("cannot hold a class of its own name");
    assert_eq!(sandbox.read("PaperTest.java"), b"mine");
    let outcome = sandbox
        .ducat(&[&command[..], &["--force"], &AMPLE_TIME].concat())
        .succeeds()
        .says("ran with a stand-in");
    outcome.prints("0% (0/3) before, 100% (3/3) with them");
    assert!(String::from_utf8(sandbox.read("PaperTest.java")).unwrap().contains("\nclass PaperTest {"));
}

#[test]
fn overloads_generics_lambdas_and_serialisation_come_out_as_java() {
    let source = r#"/* Copyright nobody. */
        package odd;
        import java.io.*; import java.util.*; import java.util.function.*;
        public class Test<T extends Comparable<T>> implements Serializable, Iterable<T> {
            private static final long serialVersionUID = 1;
            private transient int mark;
            public int put(int number) { return number < -1 ? mark : 0; }
            public int put(Object thing) { return thing == null ? mark : 1; }
            public int put(Long boxed, String... rest) { return rest.length > 1 ? mark : 2; }
            public Integer ask(Supplier<Integer> source, Predicate<T> test) throws Throwable { return source.get() > 1 ? (Integer) mark : null; }
            public String quote(char letter) { return letter == '"' ? "\\u\"é" + mark : null; }
            public double[] halve(byte[] bytes) { return bytes[0] > 1 ? new double[mark] : null; }
            private void readObject(ObjectInputStream in) { mark = 3; }
            public Iterator<T> iterator() {
                return new Iterator<T>() {
                    private boolean isDone;
                    public boolean hasNext() { return !isDone; }
                    public T next() { isDone = true; return null; }
                };
            }
        }"#;
    let sandbox = Sandbox::new();
    sandbox
        .write("src/odd/Test.java", source)
        .compile(&["--release", "11"])
        .write("ducat.toml", "classes = 'classes'");
    let summary = generate(
        &sandbox,
        &["odd.Test", "--limit", "100", "--class-path", maven::jar(maven::JUNIT_CONSOLE).to_str().unwrap()],
    );
    assert!(written(&sandbox, &summary).starts_with("/* Copyright nobody. */\npackage odd;"));
    assert_eq!(
        (&summary["warnings"], &summary["after"]["covered"]),
        (&Value::Array(vec![]), &summary["after"]["total"])
    );
    run_generated(&sandbox, &[]);
    assert_eq!(covered_ids(&sandbox, "odd.Test"), ids(&summary));
}

#[test]
fn a_test_that_does_not_pass_twice_is_left_out() {
    let source = "public class Moody {
        private final int mood = new Object().hashCode() - new Object().hashCode() == -1 ? 1 : 0;
        private int level = 2;
        public int mood() { return mood; }
        public int level() { return level; }
    }";
    // Only in the second run do hashes count up.
    let sandbox = of_source("Moody", source);
    let summary = generate(&sandbox, &["Moody"]);
    assert!(summary["warnings"].to_string().contains("did not pass both times"), "{summary}");
    assert!(
        written(&sandbox, &summary).contains("level()") && !written(&sandbox, &summary).contains("mood()")
    );
}

#[test]
fn the_pairs_of_advice_are_goals_however_it_is_woven() {
    for time in [Time::Compile, Time::Load] {
        let woven =
            Woven::of("tests/projects/dial/plain", &["tests/projects/dial/aspects"], time, Around::Closures);
        let libraries: Vec<PathBuf> = maven::jars(&["org.aspectj:aspectjweaver:1.9.27"]);
        let summary = generate(
            &woven.sandbox,
            &["Dial", "--classes", "classes", "--class-path", &path_list(&libraries)],
        );
        woven.measure(&["--scope", "class"], "home.Dial");
        let report = woven.sandbox.report_with(&["--scope", "class", "Mirroring"]);
        let advice = report.classes[0]
            .methods
            .iter()
            .filter(|method| method.name.starts_with("after") || method.name == "around");
        let of_locals =
            advice.flat_map(|method| &method.pairs).filter(|pair| !pair.variable.starts_with("this."));
        let of_locals = BTreeSet::from_iter(of_locals.map(|pair| pair.id.clone()));
        assert!(of_locals.len() == 8 && of_locals.is_subset(&ids(&summary)), "{of_locals:?} {summary}");
    }
}

#[test]
fn maven_is_asked_for_the_libraries_and_runs_what_was_written() {
    let sandbox = Sandbox::new();
    sandbox.copy("examples/shipping", "");
    std::fs::remove_dir_all(sandbox.path("src/test")).unwrap();
    std::process::Command::new("mvn")
        .args(["-B", "-q", "compile"])
        .current_dir(&sandbox.folder)
        .run()
        .succeeds();
    let summary = generate(&sandbox, &["Shipping"]);
    assert_eq!(summary["warnings"], Value::Array(vec![]));
    sandbox.ducat(&["run", "--", "mvn", "-B", "-q", "test"]).succeeds().says("all-uses 100% (13/13)");
}

#[test]
fn an_exception_gets_a_test_whatever_its_name_and_an_error_or_an_idle_call_none() {
    let source = "public class Guard {
        public static class InputError extends RuntimeException {}
        public static class Broken extends Error {}
        private int level = 1;
        public void check(int asked) { if (asked > level) throw new InputError(); }
        public void trust(int asked) { if (asked > level) throw new Broken(); }
        public void ignore(int asked) { Math.abs(asked); }
    }";
    let sandbox = of_source("Guard", source);
    let source = written(&sandbox, &generate(&sandbox, &["Guard"]));
    assert!(
        source.contains("assertThrows(Guard.InputError.class") && !source.contains("Broken.class"),
        "{source}"
    );
    assert!(
        source.contains("assertDoesNotThrow(() -> guard.check(") && !source.contains("ignore("),
        "{source}"
    );
}
