//! What the tools themselves cost: in an idle JVM, and on many classes.

use std::fs;
use std::path::PathBuf;

use crate::Options;
use crate::race::{Race, jacoco_agent};
use crate::support::{Jdk, Run, cached, files_under, maven, till};
use crate::workloads::LIBRARIES;

const JACOCO_CLI: &str = "org.jacoco:org.jacoco.cli:0.8.16:nodeps";
const MORE_LIBRARIES: [&str; 2] = ["joda-time:joda-time:2.12.7", "org.assertj:assertj-core:3.27.3"];
const MANY_CLASSES: usize = 8000;

pub fn run(options: &Options, jdk: &Jdk) {
    if options.wants("tools", "startup") {
        startup(options, jdk);
    }
    if options.wants("tools", "many-classes") {
        many_classes(options, jdk);
    }
    if options.wants("tools", "effects") {
        effects(options, jdk);
    }
    if options.wants("tools", "class-pairs") {
        class_pairs(options, jdk);
    }
}

/// A JVM that has the agent and loads no class of the project.
fn startup(options: &Options, jdk: &Jdk) {
    let sandbox = till().on(jdk);
    let ducat = sandbox.ducat(&["agent", "--classes", "classes", "--include", "other.*"]).succeeds().stdout;
    let java = |agent: Option<&str>| {
        let mut java = sandbox.tool("java");
        java.args(agent).args(["-cp", "classes", "shop.Till"]);
        java
    };
    let jacoco = jacoco_agent("other.*");
    let contenders =
        vec![("plain", java(None)), ("JaCoCo", java(Some(&jacoco))), ("ducat", java(Some(ducat.trim())))];
    // It is short, and noise is not.
    Race::new("startup", contenders).run(options.rounds * 8);
}

/// The static pass alone.
fn class_pairs(options: &Options, jdk: &Jdk) {
    let sandbox = till().on(jdk);
    let jar = maven::jar("org.apache.commons:commons-collections4:4.5.0");
    let pairs = |scope| (scope, sandbox.ducat_command(&["pairs", jar.to_str().unwrap(), "--scope", scope]));
    options.run(Race::new("collections: pairs", ["method", "class"].map(pairs).into()));
}

/// All of Commons Lang, with none of it covered, which leaves the most to prune and to group.
fn effects(options: &Options, jdk: &Jdk) {
    let sandbox = till().on(jdk);
    let jar = maven::jar("org.apache.commons:commons-lang3:3.20.0");
    zip::ZipArchive::new(fs::File::open(jar).unwrap()).unwrap().extract(sandbox.path("classes")).unwrap();
    let run = |scope: &str| {
        let mut ducat = sandbox.ducat_command(&["run", "--scope", scope, "--classes", "classes", "--"]);
        ducat.arg(jdk.path_of("java")).args(["-cp", "classes", "shop.Till", "1"]);
        ducat
    };
    options
        .run(Race::new("lang: run of one class", vec![("method", run("method")), ("state", run("state"))]));
    run("state,path").run().succeeds();
    let reports =
        ["path", "state"].map(|scope| (scope, sandbox.ducat_command(&["report", "--scope", scope])));
    options.run(Race::new("lang: report", reports.into()));
}

/// The place in its package, and the file, of each of 8,000 classes.
pub fn library_classes() -> Vec<(PathBuf, PathBuf)> {
    let folder = cached(&format!("{LIBRARIES:?} {MORE_LIBRARIES:?}"), |folder| {
        for jar in [maven::jars(&LIBRARIES), maven::jars(&MORE_LIBRARIES)].concat() {
            zip::ZipArchive::new(fs::File::open(jar).unwrap()).unwrap().extract(folder).unwrap();
        }
        fs::remove_dir_all(folder.join("META-INF")).unwrap();
    });
    let with_place = |file: &PathBuf| (file.strip_prefix(&folder).unwrap().into(), file.clone());
    files_under(&folder, "class")[..MANY_CLASSES].iter().map(with_place).collect()
}

fn many_classes(options: &Options, jdk: &Jdk) {
    let sandbox = till().on(jdk);
    for (place, file) in library_classes() {
        sandbox.write(sandbox.path("classes").join(place), fs::read(file).unwrap());
    }
    sandbox.measure(&["shop.Till", "1"]).succeeds();
    sandbox.tool("java").args([&jacoco_agent("shop.*"), "-cp", "classes", "shop.Till", "1"]).run().succeeds();

    let race = |name, jacoco_arguments: &[&str], ducat_arguments: &[&str]| {
        let mut jacoco = sandbox.tool("java");
        jacoco.arg("-jar").arg(maven::jar(JACOCO_CLI)).args(jacoco_arguments);
        options.run(
            Race::new(name, vec![("JaCoCo", jacoco), ("ducat", sandbox.ducat_command(ducat_arguments))])
                .clearing(vec![sandbox.path("theirs"), sandbox.path("ours")]),
        );
    };
    race(
        "instrument 8,000",
        &["instrument", "classes", "--dest", "theirs"],
        &["instrument", "classes", "--output", "ours"],
    );
    race(
        "report 8,000",
        &["report", "jacoco.exec", "--classfiles", "classes", "--csv", "report.csv"],
        &["report"],
    );
}
