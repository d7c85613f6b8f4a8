//! Real builds run exactly what is selected.

use std::fs;
use std::path::Path;

use super::{Canteen, PRICES};
use crate::support::{OF_TOOL, Outcome, Run, Sandbox, cached, files_under, repository, toolchain};

/// `ducat run --per-test -- COMMAND $(ducat select --format FORMAT)`
fn with_selection(sandbox: &Sandbox, command: &[&str], format: &str) -> Outcome {
    let filter = sandbox.ducat(&["select", "--format", format]).succeeds().stdout;
    sandbox
        .ducat_command(&["run", "--per-test", "--"])
        .args(command)
        .args(filter.split_whitespace())
        .run()
        .succeeds()
}

/// The tests in the XML reports under a folder, which are then deleted.
fn take_tests(folder: &Path) -> Vec<String> {
    let mut tests = Vec::new();
    for file in files_under(folder, "xml").iter().filter(|file| file.to_string_lossy().contains("TEST-")) {
        let text = fs::read_to_string(file).unwrap();
        let report = roxmltree::Document::parse(&text).unwrap();
        let cases = report.descendants().filter(|node| node.has_tag_name("testcase"));
        tests.extend(cases.map(|case| case.attribute("name").unwrap().trim_end_matches("()").to_owned()));
        fs::remove_file(file).unwrap();
    }
    tests.sort();
    tests
}

#[test]
fn maven_runs_a_selection_with_its_inner_classes_and_an_empty_one() {
    let canteen = Canteen::new();
    let sandbox = &canteen.sandbox;
    let maven = ["mvn", "-B", "-q", "surefire:test"];
    for class in ["Portions", "BowlTest"] {
        let source = repository(&format!("tests/projects/canteen/integration/canteen/{class}.java"));
        sandbox.write(format!("src/test/java/canteen/{class}.java"), fs::read(source).unwrap());
    }
    canteen.compile_tests();
    canteen.run_all().succeeds();

    canteen.change(PRICES, "cents += 100", "cents = cents + 100");
    with_selection(sandbox, &maven, "maven").says("5 skipped test classes");
    assert_eq!(take_tests(&sandbox.folder), ["costsMore", "inherited", "small"]);

    let covered = sandbox.report().total("all-uses");
    with_selection(sandbox, &maven, "maven").says("7 skipped test classes");
    assert_eq!((take_tests(&sandbox.folder), sandbox.report().total("all-uses")), (vec![], covered));
}

const RUNNERS: &str = "\
    <version>2.22.2</version><configuration><excludes>\
      <exclude>**/Manual*</exclude><exclude>**/*$*</exclude>\
    </excludes></configuration></plugin>\
    <plugin><artifactId>maven-failsafe-plugin</artifactId><version>3.5.2</version>\
    <configuration>\
      <includes><include>**/*Check.java</include></includes>\
      <systemPropertyVariables><till>open</till></systemPropertyVariables>\
    </configuration>\
    <executions><execution><goals><goal>integration-test</goal><goal>verify</goal></goals></execution></executions>";

#[test]
fn maven_keeps_to_its_own_resources_and_patterns_and_an_old_surefire_runs_inner_classes() {
    let canteen = Canteen::new();
    let sandbox = &canteen.sandbox;
    let maven = ["mvn", "-B", "-q", "verify"];
    sandbox.copy("tests/projects/canteen/integration", "src/test/java");
    fs::rename(sandbox.path("src/main/resources"), sandbox.path("menus")).unwrap();
    canteen.edit("pom.xml", "<version>3.5.2</version>", RUNNERS);
    canteen.edit(
        "pom.xml",
        "<build>",
        "<build><resources><resource><directory>menus</directory></resource></resources>",
    );
    with_selection(sandbox, &maven, "maven");
    let all = take_tests(&sandbox.folder);
    assert!(
        ["costsMore", "inherited", "needsItsSetUp"].iter().all(|test| all.iter().any(|name| name == test)),
        "{all:?}"
    );

    let menu = |canteen: &Canteen| _ = canteen.sandbox.write("menus/canteen/menu.txt", "pie");
    // The excluded class has no data.
    canteen.after(menu, "EarlyTest LateTest ManualTest", "the resource canteen/menu.txt has changed");

    canteen.change(PRICES, "cents += 100", "cents = cents + 100");
    with_selection(sandbox, &maven, "maven");
    assert_eq!(take_tests(&sandbox.folder), ["costsMore", "inherited", "needsItsSetUp", "small"]);
    canteen.select(&["--format", "maven"]).says("selected 0");

    // This phase comes before Failsafe's, so its class stays due.
    let covered = sandbox.report().total("all-uses");
    canteen.change("src/test/java/canteen/TillCheck.java", "soup(false)", "soup(true)");
    with_selection(sandbox, &["mvn", "-B", "-q", "test"], "maven")
        .says("TillCheck was selected and did not run");
    assert_eq!(sandbox.report().total("all-uses"), covered);
    canteen.select(&["--format", "maven"]).prints("-Dit.test=canteen.TillCheck ");
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn gradle_runs_a_selection_in_a_build_of_several_modules() {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/canteen", "").copy("tests/projects/canteen", "annex");
    fs::remove_dir_all(sandbox.path("annex/src")).unwrap();
    fs::remove_file(sandbox.path("annex/settings.gradle")).unwrap();
    sandbox.write("settings.gradle", "include 'annex'");
    sandbox.write(
        "annex/src/test/java/AnnexTest.java",
        "class AnnexTest { @org.junit.jupiter.api.Test void opens() {} }",
    );
    sandbox.write(
        "gradle.properties",
        format!("org.gradle.jvmargs={OF_TOOL}\norg.gradle.daemon.idletimeout=120000"),
    );
    let program = toolchain("gradle").join("gradle");
    let home = cached("Gradle home for selections", |_| {});
    let gradle = [program.to_str().unwrap(), "-g", home.to_str().unwrap(), "test"];

    // Nothing is compiled or known yet.
    with_selection(&sandbox, &gradle, "gradle");
    assert_eq!(take_tests(&sandbox.folder).len(), 8);

    let soup = "src/test/java/canteen/SoupTest.java";
    sandbox.write(
        soup,
        String::from_utf8(sandbox.read(soup)).unwrap().replace("(400,", "(Integer.parseInt(\"400\"),"),
    );
    with_selection(&sandbox, &gradle, "gradle").says("6 skipped test classes");
    assert_eq!(take_tests(&sandbox.folder), ["costsMore", "small"]);

    with_selection(&sandbox, &gradle, "gradle").says("7 skipped test classes");
    assert_eq!(take_tests(&sandbox.folder), [""; 0]);
    sandbox.command(&program).arg("-g").arg(&home).arg("--stop").run().succeeds();
}
