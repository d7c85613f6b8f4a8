//! The Gradle plugin, with the build cache, the configuration cache and parallel projects all on.

use xtask::{VERSION, repository};

use super::{BINARY, REPOSITORY, example, replace_in};
use crate::builds::depot::{
    ALL_ZONES, ZONES_WITHOUT_CHILD, assert_covered, assert_rearranged_is_measured, depot_named, rearrange,
};
use crate::builds::gradle::Build;
use crate::support::{OF_TOOL, Outcome, Run, Sandbox};

fn depot_with_plugin(name: &str, cache: &Sandbox) -> Sandbox {
    let sandbox = depot_named(name);
    let source =
        format!("pluginManagement {{ repositories.maven {{ url = file('{}') }} }}\n", REPOSITORY.display());
    replace_in(&sandbox, "settings.gradle", "rootProject", &format!("{source}rootProject"));
    replace_in(&sandbox, "settings.gradle", ".build-cache", cache.folder.to_str().unwrap());
    let plugin = format!("plugins {{ id 'dev.ducat' version '{VERSION}' }}\nsubprojects {{");
    replace_in(&sandbox, "build.gradle", "subprojects {", &plugin);
    sandbox
}

/// Its target has a name of its own, and two of its files have one name and package.
fn add_multiplatform_module(sandbox: &Sandbox) {
    replace_in(
        sandbox,
        "settings.gradle",
        "repositories.maven",
        "repositories.mavenCentral(); repositories.maven",
    );
    replace_in(sandbox, "settings.gradle", "'app'", "'app', 'clock'");
    replace_in(sandbox, "build.gradle", "subprojects {", "configure([project(':core'), project(':app')]) {");
    replace_in(
        sandbox,
        "gradle.properties",
        "warning.mode=fail",
        "warning.mode=none\nkotlin.compiler.execution.strategy=in-process",
    );
    let script = "plugins { id 'org.jetbrains.kotlin.multiplatform' version '2.2.20' }
        repositories.mavenCentral()
        kotlin { jvm('desktop'); sourceSets.desktopTest.dependencies { implementation 'junit:junit:4.13.2' } }";
    sandbox.write("clock/build.gradle", script);
    let common = "package time\nexpect class Clock() { fun now(): Int }\nclass Timer { fun left(n: Int) = if (n > 0) n else 0 }";
    sandbox.write("clock/src/commonMain/kotlin/Clock.kt", common);
    sandbox.write(
        "clock/src/desktopMain/kotlin/Clock.kt",
        "package time\nactual class Clock { actual fun now() = 1 }",
    );
    let test = "package time\nclass TimerTest { @org.junit.Test fun runs() { Timer().left(1) } }";
    sandbox.write("clock/src/desktopTest/kotlin/TimerTest.kt", test);
}

#[track_caller]
fn assert_multiplatform_is_measured(sandbox: &Sandbox) {
    let report = sandbox.report();
    let [clock, timer] = ["time.Clock", "time.Timer"].map(|name| report.class(name));
    assert_eq!(clock.source.as_deref(), Some("clock/src/desktopMain/kotlin/Clock.kt"));
    assert_eq!(timer.source.as_deref(), Some("clock/src/commonMain/kotlin/Clock.kt"));
    assert_eq!((timer.totals["branch"].covered, timer.totals["branch"].total), (1, 2));
    assert!(!report.class_names().contains(&"time.TimerTest"));
}

/// No script touches another project, and the plugin is in the settings.
fn isolated_depot(name: &str, cache: &Sandbox) -> Sandbox {
    let sandbox = depot_with_plugin(name, cache);
    let plugin = format!("plugins {{ id 'dev.ducat' version '{VERSION}' }}\nrootProject");
    replace_in(&sandbox, "settings.gradle", "rootProject", &plugin);
    replace_in(&sandbox, "gradle.properties", "org.", "org.gradle.unsafe.isolated-projects=true\norg.");
    let script = "plugins { id 'java' }
        repositories.mavenCentral()
        dependencies.add('testImplementation', 'org.junit.jupiter:junit-jupiter:5.11.4')
        dependencies.add('testRuntimeOnly', 'org.junit.platform:junit-platform-launcher:1.11.4')
        test { useJUnitPlatform(); jvmArgs '-Dliteral=kept', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC' }";
    sandbox.write("build.gradle", "ducat { perTest = true; childJvms = true; min = ['all-uses=70'] }");
    sandbox.write("core/build.gradle", script);
    sandbox
        .write("app/build.gradle", format!("{script}\ndependencies.add('implementation', project(':core'))"));
    // The task does not declare this file, so Gradle takes the test for up to date when it changes.
    let zone = "Integer.parseInt(java.nio.file.Files.readString(java.nio.file.Path.of(\"zone.txt\")))";
    let test = format!(
        "package depot.core;
        class FarTest {{ @org.junit.jupiter.api.Test void prices() throws Exception {{ Rates.cents({zone}); }} }}"
    );
    sandbox.write("core/src/test/java/depot/core/FarTest.java", test).write("core/zone.txt", "2");
    sandbox
}

/// `gradle test $(ducat select --format gradle) TASKS`
fn run_selection(build: &Build, said: &str, tasks: &[&str]) -> Outcome {
    let filter = build.sandbox.ducat(&["select", "--format", "gradle"]).succeeds().says(said).stdout;
    build.command().arg("test").args(filter.split_whitespace()).args(tasks).run()
}

fn check_selections_in_isolated_projects(build: &mut Build, cache: &Sandbox) {
    build.sandbox = isolated_depot("isolated", cache);
    build.gradle(&["ducatReport"]).succeeds();
    assert_covered(&build.sandbox, ALL_ZONES);

    // Gradle reuses both results, and their footprints still hold.
    build.gradle(&["ducatReport"]).succeeds().prints(":core:test UP-TO-DATE");
    build.sandbox.ducat(&["select"]).succeeds().says("selected 0 of 5");

    // The test that starts a JVM is selected too. Both tasks see the coverage of the other three.
    build.sandbox.write("core/zone.txt", "1");
    let both = run_selection(build, "selected 2 of 5", &["ducatReport", "ducatCheck"]).succeeds();
    both.prints("3 skipped test classes is carried forward").prints("passed  all-uses >= 70%: 71% (10/14)");
    assert_covered(&build.sandbox, &[1, 3, 4, 5]);

    // To Gradle nothing has changed, not even the filter. A build that fails is stored all the same.
    build.sandbox.write("core/zone.txt", "no number");
    run_selection(build, "selected 2 of 5", &[]).exits(1).prints(":core:test FAILED");
    build.sandbox.ducat(&["select"]).succeeds().says("depot.core.FarTest: failed");

    // These results are from another checkout, where that file had zone 2.
    build.sandbox = isolated_depot("isolated copy", cache);
    build.sandbox.write("core/zone.txt", "1");
    build.gradle(&["ducatReport"]).succeeds().prints(":core:test FROM-CACHE");
    run_selection(build, "Gradle reused its last result", &[]).succeeds().prints(":core:test\n");
    assert_covered(&build.sandbox, &[1, 3, 4, 5]);

    let plugin = format!("plugins {{ id 'dev.ducat' version '{VERSION}' }}\n");
    replace_in(&build.sandbox, "settings.gradle", &plugin, "");
    build.sandbox.write("build.gradle", plugin);
    build.gradle(&["ducatReport"]).exits(1).says("Move id 'dev.ducat' to the plugins block of the settings");
}

/// One test, since it takes long to start a daemon.
#[test]
#[ignore = "needs tests/install-toolchains"]
fn coverage_is_cached_with_the_tests_and_is_always_that_of_this_build() {
    let cache = Sandbox::new();
    let mut build = Build::new(depot_with_plugin("dépôt a, b", &cache), "Gradle home for the plugin");
    let mut gradle = build.command();
    // With the options of the projects below, they share its daemon.
    gradle.arg(format!("-Dorg.gradle.jvmargs={OF_TOOL}"));
    repository::add_gradle_plugin(&mut gradle, &cache.path("work"), &REPOSITORY).unwrap();

    let first = build
        .gradle(&["ducatReport", "check", "-Pgate"])
        .succeeds()
        .prints(":core:jacocoTestCoverageVerification\n");
    first.prints("wrote build/reports/ducat/html/index.html").prints("all-uses 64% (9/14)");
    assert_covered(&build.sandbox, ZONES_WITHOUT_CHILD);

    build.gradle(&["ducatBaseline", "-Pducat.baseline=old.txt"]).succeeds().prints("with 5 missed pairs");
    let baseline = build.sandbox.read("old.txt");

    // Another checkout runs no test.
    build.sandbox = depot_with_plugin("copy", &cache);
    let cached = build.gradle(&["ducatReport", "check", "-Pgate"]).succeeds();
    cached.prints(":core:test FROM-CACHE").prints(":app:test FROM-CACHE");
    assert_covered(&build.sandbox, ZONES_WITHOUT_CHILD);

    replace_in(
        &build.sandbox,
        "core/src/test/java/depot/core/FarTest.java",
        "@Test",
        "@Test @org.junit.jupiter.api.Disabled",
    );
    let edited =
        build.gradle(&["ducatReport", "check", "-Pgate"]).succeeds().prints("Reusing configuration cache");
    edited.prints(":core:test\n").prints(":app:test UP-TO-DATE");
    assert_covered(&build.sandbox, &[1, 3, 4]);

    build.gradle(&["ducatCheck"]).exits(1).says("there is no minimum to check");
    build.sandbox.write("old.txt", baseline).write("ducat.toml", "baseline = 'old.txt'");
    build.gradle(&["ducatCheck"]).exits(1).says("there are gaps that the baseline lacks");
    build.sandbox.write("ducat.toml", "min = 'all-uses=70'");
    build.gradle(&["ducatCheck", "-x", ":core:test"]).exits(1).says("coverage is below a minimum");
    assert_covered(&build.sandbox, &[3, 4]);
    build.gradle(&["ducatReport", "-x", ":app:test", "-Pducat.append"]).succeeds();
    assert_covered(&build.sandbox, &[1, 3, 4]);
    let skipped = "project(':core').test.onlyIf { false }\nproject(':app') {";
    replace_in(&build.sandbox, "build.gradle", "project(':app') {", skipped);
    build.gradle(&["ducatReport"]).succeeds().prints(":core:test SKIPPED");
    assert_covered(&build.sandbox, &[3, 4]);

    check_selections_in_isolated_projects(&mut build, &cache);

    build.sandbox = depot_with_plugin("under run", &cache);
    build.ducat(&["run", "--", "gradle", "ducatReport"]).run().succeeds().prints(":ducatReport SKIPPED");
    assert_covered(&build.sandbox, ALL_ZONES);

    build.sandbox = depot_with_plugin("rearranged", &cache);
    rearrange(&build.sandbox);
    let rates = "../core/src/main/java/depot/core/Rates.java";
    replace_in(&build.sandbox, rates, "return rate;", "assert rate > 0; return rate;");
    let settings = "ducat { ignoreAssertFailures = true; formats = ['lcov'] }\nsubprojects {";
    replace_in(&build.sandbox, "build.gradle", "subprojects {", settings);
    build.gradle(&["ducatReport"]).succeeds().prints("1 generated class is left out");
    // The switch has six branches, and the assert one that counts.
    let lcov = String::from_utf8(build.sandbox.read("build/reports/ducat/lcov.info")).unwrap();
    assert!(lcov.contains("BRF:7\n"), "{lcov}");
    assert_rearranged_is_measured(&build.sandbox);

    build.sandbox = depot_with_plugin("with Kotlin", &cache);
    add_multiplatform_module(&build.sandbox);
    build.gradle(&["ducatReport"]).succeeds();
    assert_multiplatform_is_measured(&build.sandbox);
    build.ducat(&["run", "--", "gradle", "desktopTest"]).run().succeeds();
    assert_multiplatform_is_measured(&build.sandbox);

    build.sandbox = example("gradle");
    let properties =
        std::fs::read(crate::support::repository("tests/projects/depot/gradle.properties")).unwrap();
    build.sandbox.write("gradle.properties", properties);
    build.gradle(&["ducatReport", "ducatCheck"]).succeeds().prints("wrote build/reports/ducat/jacoco.xml");

    let without_binary = cache.copy(REPOSITORY.to_str().unwrap(), "plugins").path("plugins");
    std::fs::remove_dir_all(without_binary.join("dev/ducat/ducat")).unwrap();
    replace_in(
        &build.sandbox,
        "settings.gradle",
        "../../target/dist/repository",
        without_binary.to_str().unwrap(),
    );
    build.gradle(&["ducatCheck"]).exits(1).says("found no binary for linux-").says("-Pducat.binary=");
    build
        .gradle(&["ducatCheck", &format!("-Pducat.binary={BINARY}")])
        .succeeds()
        .prints(":bill:test UP-TO-DATE");
}
