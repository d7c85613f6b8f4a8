//! `ducat generate` for gaps and changes, beside tests that show how to build a class.

use std::process::Command;

use serde_json::Value;

use super::generated::{generate, written};
use crate::support::{Run, Sandbox, maven, path_list};

/// Only one text unlocks it, and the class does not have that text.
const FARE: &str = r#"public class Fare {
    public interface Ledger { int credit(String rider); void charge(int cents); boolean book(Trip trip); }
    public static class Trip { int zone; public int getZone() { return zone; } }
    private Fare() {}
    public static Fare unlock(String key) {
        if (key.hashCode() != -977423767) throw new IllegalArgumentException("wrong key");
        return new Fare();
    }
    private int rate(boolean member) {
        return member ? 0 : 30;
    }
    public int cents(boolean member, boolean express) {
        int rate = rate(member);
        return express ? 100 + rate : 50;
    }
    public char zone(int stop) {
        if (stop < 0) throw new IndexOutOfBoundsException("stop " + stop);
        return "AB".charAt(stop);
    }
    // More.
}"#;

const FARE_TEST: &str = r#"public class FareTest {
    private Fare fare;
    public void setUp() { fare = unlocked("public"); }
    private static Fare unlocked(String key) { return Fare.unlock(key); }
    public void testCents() { fare.cents(true, false); fare.cents(false, true); fare.zone(0); }
    public static void main(String[] words) { FareTest test = new FareTest(); test.setUp(); test.testCents(); }
}"#;

/// Compiles and measures.
fn measure(sandbox: &Sandbox, source: &str) {
    sandbox.write("src/Fare.java", source).write("src/FareTest.java", FARE_TEST).compile(&[]);
    sandbox.write("tests/FareTest.class", sandbox.read("classes/FareTest.class"));
    std::fs::remove_file(sandbox.path("classes/FareTest.class")).unwrap();
    sandbox.write("ducat.toml", "classes = 'classes'\nclass-path = 'tests'\n");
    sandbox.run_java(&[], &["-cp", &path_list(&["classes".into(), "tests".into()]), "FareTest"]).succeeds();
}

fn missed_ids(sandbox: &Sandbox, scope: &str, method: &str) -> Vec<String> {
    let report = sandbox.report_with(&["--scope", scope]);
    let methods = report.classes.iter().flat_map(|class| &class.methods).filter(|found| found.name == method);
    methods
        .flat_map(|method| &method.pairs)
        .filter(|pair| !pair.is_covered())
        .map(|pair| pair.id.clone())
        .collect()
}

#[test]
fn a_gap_of_flow_or_method_scope_gets_a_test_that_starts_as_the_projects_own_do() {
    let sandbox = Sandbox::new();
    measure(&sandbox, FARE);
    let [flow] = &missed_ids(&sandbox, "flow", "cents")[..] else { panic!("only the rate 0 misses its use") };
    let of_zone = missed_ids(&sandbox, "method", "zone");
    sandbox.write("src/test/java/FareGeneratedTest.java", "mine");
    let summary = &generate(&sandbox, &["--gap", flow, &of_zone.join(",")])["classes"][0];
    assert_eq!(summary["file"], "src/test/java/FareGenerated2Test.java");
    let source = written(&sandbox, summary);
    let unlock = r#"Fare fare = Fare.unlock("public");"#;
    let first = format!(
        "void centsWithRateZero() {{\n        {unlock}\n        assertEquals(100, fare.cents(true, true));"
    );
    assert!(source.contains(&first), "{source}");
    assert_eq!(summary["tests"][1]["name"], "zoneThrowsIndexOutOfBoundsWhenStopIsBelowZero");
    assert!(source.contains(r#"assertEquals("stop -1", thrown.getMessage());"#), "{source}");

    let faults = summary["suspected_faults"].as_array().unwrap();
    let fault = faults.iter().find(|fault| fault["needs_null"] == false).unwrap();
    assert_eq!((&fault["line"], &fault["statements"][1]), (&18.into(), &"fare.zone(2);".into()));
    assert!(!source.contains("StringIndexOutOfBounds"), "{source}");

    sandbox
        .ducat(&["explain", flow])
        .succeeds()
        .prints("known to be possible")
        .prints("fare.cents(true, true);");
    sandbox.ducat(&["generate", "--gap", "00000000"]).exits(2).says("the last run has no pair 00000000");
}

#[test]
fn a_change_gets_tests_for_only_its_own_gaps_and_an_injected_field_is_mocked() {
    let sandbox = Sandbox::new();
    sandbox.write("src/Fare.java", FARE).write("src/FareTest.java", FARE_TEST);
    for words in [
        "init -b main",
        "add .",
        "-c user.name=T -c user.email=t@example.invalid -c commit.gpgsign=false commit -m first",
    ] {
        Command::new("git").args(words.split(' ')).current_dir(&sandbox.folder).run().succeeds();
    }
    let ride = r#"@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) @interface Inject {}
        public static class Gate {
            @Inject private Ledger ledger;
            public void ride() {
                Trip trip = new Trip();
                if (ledger.credit("me") > 0) trip.zone = 3;
                ledger.book(trip);
                ledger.charge(7);
            }
        }"#;
    measure(&sandbox, &FARE.replace("// More.", ride));
    let mockito = path_list(&maven::with_dependencies(&["org.mockito:mockito-core:5.20.0"]));
    let class_path = path_list(&std::env::split_paths(&mockito).chain(["tests".into()]).collect::<Vec<_>>());
    let summary =
        &generate(&sandbox, &["--diff", "main", "--class-path", &class_path, "--limit", "1"])["classes"][0];
    assert_eq!(summary["tests"].as_array().map(Vec::len), Some(1));
    let expected = "        when(ledger.credit(any())).thenReturn(1);
        Fare.Gate gate = new Fare.Gate();
        setField(gate, \"ledger\", ledger);
        gate.ride();
        ArgumentCaptor<Fare.Trip> trip = ArgumentCaptor.forClass(Fare.Trip.class);
        verify(ledger).book(trip.capture());
        assertEquals(3, trip.getValue().getZone());
        verify(ledger).charge(7);
    }";
    assert!(written(&sandbox, summary).contains(expected), "{}", written(&sandbox, summary));
    let possible: Vec<_> = summary["possible"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
    let missed = missed_ids(&sandbox, "method", "ride");
    assert!(
        possible.len() == missed.len() && missed.iter().all(|id| possible.contains(&id.as_str())),
        "{summary}"
    );
}
