//! Maven, on a clean tree with two modules, Failsafe and a literal `argLine`.

use super::depot::{
    ALL_ZONES, ZONES_WITHOUT_CHILD, add_explorable_class, assert_covered, assert_explored_with_libraries,
    assert_rearranged_is_measured, depot, depot_named, rearrange, replace_in,
};
use crate::support::{Outcome, Run, Sandbox, jar_of};

fn verify(sandbox: &Sandbox, route: &str, options: &[&str]) -> Outcome {
    let mut run = sandbox.ducat_command(&["run", "--route", route, "--", "mvn", "-B", "verify"]);
    run.args(options);
    if route == "arguments" {
        run.env("EXPECT_SILENT_CHILD", "yes");
    }
    let outcome = run.run().succeeds();
    assert!(!outcome.stdout.contains("Corrupted"), "{}", outcome.stdout);
    outcome
}

#[test]
fn parallel_modules_with_a_fork_for_each_class_add_up() {
    let sandbox = depot();
    verify(&sandbox, "environment", &["-T", "2", "-DforkCount=2", "-DreuseForks=false"]);
    assert_covered(&sandbox, ALL_ZONES);
}

#[test]
fn tests_in_mavens_own_jvm_are_measured_on_both_routes() {
    for (route, zones) in [("environment", ALL_ZONES), ("arguments", ZONES_WITHOUT_CHILD)] {
        let sandbox = depot();
        verify(&sandbox, route, &["-DforkCount=0", "-Dliteral=kept"]);
        assert_covered(&sandbox, zones);
    }
}

#[test]
fn the_arguments_route_reaches_forks_and_leaves_their_children_silent() {
    let sandbox = depot();
    let run = verify(&sandbox, "arguments", &["-DforkCount=2"]);
    assert!(!format!("{run:?}").contains("Picked up"), "{run:?}");
    assert_covered(&sandbox, ZONES_WITHOUT_CHILD);
}

#[test]
fn jacoco_from_a_parent_pom_passes_and_fails_its_own_gate() {
    let sandbox = depot();
    verify(&sandbox, "environment", &["-Pgate"]).prints("All coverage checks have been met");
    assert_covered(&sandbox, ALL_ZONES);

    replace_in(&sandbox, "parent/pom.xml", "<minimum>0.3<", "<minimum>1.0<");
    let run = sandbox.ducat(&["run", "--route", "arguments", "--", "mvn", "-B", "verify", "-Pgate"]);
    run.exits(1).prints("Rule violated");
}

#[test]
fn the_explorer_asks_for_the_libraries_where_no_run_has_recorded_them() {
    let sandbox = depot();
    add_explorable_class(&sandbox);
    sandbox.command("mvn").args(["-B", "compile"]).run().succeeds();
    assert_explored_with_libraries(sandbox.ducat(&["states", "Desk", "--explore"]), "Maven");
}

#[test]
fn maven_says_where_its_modules_classes_and_sources_are() {
    let sandbox = depot_named("top");
    rearrange(&sandbox);
    // The user's own extensions stay.
    sandbox.write(".mvn/maven.config", "-Dmaven.ext.class.path=theirs.jar").write("theirs.jar", jar_of(&[]));
    let run = verify(&sandbox, "arguments", &["-DforkCount=0", "-Dliteral=kept", "-X"]);
    run.prints("Included ").prints("theirs.jar");
    assert_rearranged_is_measured(&sandbox);

    std::fs::remove_dir_all(sandbox.path(".mvn")).unwrap();
    sandbox.ducat(&["run", "--", "sh", "-c", "MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -B test"]).succeeds();
    assert_rearranged_is_measured(&sandbox);
}

#[test]
fn a_module_whose_tests_ran_without_its_classes_being_found_fails_the_gate() {
    let sandbox = depot();
    replace_in(&sandbox, "pom.xml", "<module>app", "<module>checks</module><module>tool");
    let pom = String::from_utf8(sandbox.read("core/pom.xml")).unwrap();
    for module in ["checks", "tool"] {
        sandbox.write(format!("{module}/pom.xml"), pom.replace(">core<", &format!(">{module}<")));
        let test = "class AnyTest { @org.junit.jupiter.api.Test void runs() { } }";
        sandbox.write(format!("{module}/src/test/java/AnyTest.java"), test);
    }
    sandbox.write("tool/src/main/java/Tool.java", "class Tool { }");
    let elsewhere = "</parent><build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><executions>\
        <execution><id>default-compile</id><configuration><outputDirectory>${basedir}/elsewhere</outputDirectory>\
        </configuration></execution></executions></plugin></plugins></build>";
    replace_in(&sandbox, "tool/pom.xml", "</parent>", elsewhere);
    sandbox.ducat(&["run", "--", "mvn", "-B", "test"]).succeeds();
    let check = sandbox.ducat(&["check", "--min", "line=0"]).exits(3);
    let check = check.prints("the tests of tool ran, but its classes were not found");
    assert!(!check.stdout.contains("checks"), "{}", check.stdout);
}
