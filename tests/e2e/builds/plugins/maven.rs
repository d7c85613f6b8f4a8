//! The Maven plugin.

use std::path::{Path, PathBuf};
use std::process::Command;

use xtask::VERSION;

use super::{BINARY, REPOSITORY, example, link, replace_in};
use crate::builds::depot::{
    ZONES_WITHOUT_CHILD, assert_covered, assert_rearranged_is_measured, depot, depot_named, rearrange,
};
use crate::support::{Outcome, Run, Sandbox};

/// A local repository that shares the user's, but for ducat itself, of which that must keep no test build.
fn local_repository(sandbox: &Sandbox) -> PathBuf {
    let own = sandbox.path("../m2");
    if std::fs::create_dir(&own).is_ok() {
        let shared = ducat_project::entries_of(&std::env::home_dir().unwrap().join(".m2/repository"));
        let others = shared.iter().filter(|group| !group.ends_with("dev"));
        for group in others {
            link(group, &own.join(group.file_name().unwrap()));
        }
    }
    own
}

fn with_arguments(mut command: Command, sandbox: &Sandbox, arguments: &[&str]) -> Outcome {
    command.arg("-B").arg(format!("-Dmaven.repo.local={}", local_repository(sandbox).display()));
    if !arguments.contains(&"-Dducat.childJvms") && command.get_program() != BINARY {
        command.env("EXPECT_SILENT_CHILD", "yes");
    }
    command.args(arguments).run()
}

fn maven(sandbox: &Sandbox, arguments: &[&str]) -> Outcome {
    with_arguments(sandbox.command("mvn"), sandbox, arguments)
}

fn add_plugin(sandbox: &Sandbox, configuration: &str, repository: &Path) {
    let plugin = format!(
        "<plugins><plugin><groupId>dev.ducat</groupId><artifactId>ducat-maven-plugin</artifactId>\
         <version>{VERSION}</version><extensions>true</extensions><configuration>{configuration}</configuration></plugin>"
    );
    replace_in(sandbox, "pom.xml", "<plugins>", &plugin);
    let source = format!(
        "<pluginRepository><id>ducat</id><url>file:{}</url></pluginRepository>",
        repository.display()
    );
    replace_in(
        sandbox,
        "pom.xml",
        "<build>",
        &format!("<pluginRepositories>{source}</pluginRepositories><build>"),
    );
}

#[test]
fn parallel_modules_with_failsafe_a_literal_arg_line_and_jacoco_give_one_report() {
    // No JVM can start JaCoCo at a path with `=`.
    let sandbox = depot_named("dépôt a, b");
    add_plugin(&sandbox, "<formats><format>html</format><format>lcov</format></formats>", &REPOSITORY);
    sandbox.write("ducat.toml", "min = 'all-uses=70'");
    let build = maven(
        &sandbox,
        &["verify", "-T", "2", "-Pgate", "-Dducat.baseline=old.txt", "-Dducat.updateBaseline"],
    )
    .exits(1)
    .prints("All coverage checks have been met")
    .prints("wrote old.txt, with 5 missed pairs")
    .prints("passed  baseline old.txt");
    let build = build.prints("coverage is below a minimum").prints("64% (9/14)");
    assert_eq!(build.stdout.matches("wrote target/site/ducat/html/index.html").count(), 1);
    assert!(String::from_utf8(sandbox.read("target/site/ducat/lcov.info")).unwrap().contains("Rates.java"));
    assert_covered(&sandbox, ZONES_WITHOUT_CHILD);

    maven(&sandbox, &["verify", "-DskipTests"]).succeeds().prints("no tests ran in this build");
    assert_covered(&sandbox, ZONES_WITHOUT_CHILD);

    replace_in(
        &sandbox,
        "app/pom.xml",
        "<dependencies>",
        "<properties><ducat.skip>true</ducat.skip></properties><dependencies>",
    );
    replace_in(
        &sandbox,
        "core/src/main/java/depot/core/Rates.java",
        "return rate;",
        "assert rate > 0; return rate;",
    );
    maven(&sandbox, &["verify", "-Dducat.scope=class", "-Dducat.ignoreAssertFailures", "-Dducat.min=line=1"])
        .succeeds()
        .prints("ducat: in class scope, ");
    // The switch has six branches, and the assert one that counts.
    assert!(String::from_utf8(sandbox.read("target/site/ducat/lcov.info")).unwrap().contains("BRF:7\n"));
    assert_eq!(sandbox.report().class_names(), ["depot.core.Rates"]);
}

#[test]
fn the_example_passes_its_gates_and_gives_way_to_ducat_run() {
    let sandbox = example("maven");
    let build = maven(&sandbox, &["verify"]).succeeds().prints("all-uses 87% (7/8)");
    assert!(
        !build.stdout.contains("[WARNING] ducat") && !build.stdout.contains("To see more"),
        "{}",
        build.stdout
    );
    let run = with_arguments(sandbox.ducat_command(&["run", "--", "mvn"]), &sandbox, &["verify"]);
    assert!(!run.succeeds().says("all-uses 87% (7/8)").stdout.contains("ducat-maven-plugin"));
}

#[test]
fn each_obstacle_comes_with_what_to_change() {
    let sandbox = example("maven");
    maven(&sandbox, &["verify", "-Dos.arch=sparc"])
        .exits(1)
        .prints("no binary for linux-sparc")
        .prints("-Dducat.binary=");
    let own = format!("-Dducat.binary={BINARY}");
    let unforked = maven(&sandbox, &["verify", "-Dos.arch=sparc", &own, "-DforkCount=0"]).exits(1);
    unforked.prints("forkCount is 0. Set it to 1").prints("nothing was measured");

    let mistyped = maven(&sandbox, &["verify", "-Dducat.formats=pdf"]).exits(1).prints("invalid value 'pdf'");
    assert!(!mistyped.stdout.contains("Tests run"));

    let debug = "-Dmaven.surefire.debug=-Dany=option";
    maven(&sandbox, &["test", debug]).succeeds().prints("add @{ducat.agent} to argLine");
    let mended = maven(&sandbox, &["test", "ducat:report", debug, "-DargLine=@{ducat.agent}"]);
    mended.succeeds().prints("passed  all-uses >= 80%: 87% (7/8)");
}

#[test]
fn the_plugin_takes_modules_classes_and_sources_from_maven() {
    let sandbox = depot_named("top");
    rearrange(&sandbox);
    add_plugin(&sandbox, "", &REPOSITORY);
    let build = maven(&sandbox, &["test", "-Dducat.childJvms"]).succeeds();
    assert!(!build.stderr.contains("Picked up"), "{}", build.stderr);
    build.prints("1 generated class is left out");
    // Only a JVM that a test starts runs this method.
    assert!(sandbox.report().method("depot.app.Quote", "main").pairs.iter().any(|pair| pair.is_covered()));
    // A build that ends before `verify` has not failed.
    sandbox.ducat(&["select"]).succeeds().says("selected 0 of 5");
    assert_rearranged_is_measured(&sandbox);
}

#[test]
fn the_gate_is_judged_when_failsafe_ignores_skip_tests() {
    let sandbox = depot();
    add_plugin(&sandbox, "<min>all-uses=50</min>", &REPOSITORY);
    let build = maven(&sandbox, &["verify", "-DskipTests", "-Dsurefire.version=3.6.0"]);
    build.exits(1).prints("coverage is below a minimum");
    assert_covered(&sandbox, &[4]);
}

#[test]
fn the_gate_is_judged_under_mavens_build_cache() {
    let sandbox = depot();
    add_plugin(&sandbox, "<min>all-uses=60</min>", &REPOSITORY);
    let extension = "<extensions><extension><groupId>org.apache.maven.extensions</groupId>\
        <artifactId>maven-build-cache-extension</artifactId><version>1.2.0</version></extension></extensions>";
    sandbox.write(".mvn/extensions.xml", extension);
    let program = crate::support::maven::distribution("3.9.9");
    let verify = || with_arguments(sandbox.command(&program), &sandbox, &["verify"]);
    verify().succeeds().prints("passed  all-uses >= 60%: 64% (9/14)");

    let untested = "package depot.app;\nclass Late { static int sum(int a, int b) { return a + b; } }";
    sandbox.write("app/src/main/java/depot/app/Late.java", untested);
    verify().exits(1).prints("FAILED  all-uses >= 60%: 56% (9/16)");
}

#[test]
fn a_data_folder_in_target_keeps_its_earlier_data_through_clean() {
    let sandbox = depot();
    add_plugin(&sandbox, "", &REPOSITORY);
    // The first build has yet to make those classes.
    sandbox.write("ducat.toml", "data = 'core/target/ducat'\nappend = true\nclasses = 'core/target/classes'");
    for test in ["NearTest", "FarTest"] {
        let only = format!("-Dtest={test}");
        maven(&sandbox, &["clean", "test", &only, "-pl", "core"]).succeeds();
    }
    let report = sandbox.report();
    let rates =
        report.method("depot.core.Rates", "cents").pairs.iter().filter(|pair| pair.variable == "rate");
    assert_eq!(rates.filter(|pair| pair.is_covered()).count(), 2);
}
