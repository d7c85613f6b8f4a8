//! Random programs in modern Java and Kotlin, whose lines, outcomes and pairs must be those that they log themselves.
//! Those in Scala and Groovy are compiled with the fixtures, in `compilers.rs`.
//!
//! `DUCAT_LOGGING_PROGRAMS=300` runs more of them, and `DUCAT_FIRST_SEED` others.

use crate::compilers::KOTLIN;
use crate::support::logging::{Programs, runtime, seeds};
use crate::support::{Jdk, Run, Sandbox, files_under, maven, path_list};

fn java(release: u32, jdk: &Jdk) {
    let sandbox = Sandbox::new().on(jdk);
    let programs = Programs::write(&sandbox, &format!("java{release}"), "java", seeds(12));
    let mut javac = sandbox.javac();
    javac.args(["-g", "-nowarn", "-d", "classes", "-cp"]).arg(runtime());
    javac.args(files_under(&sandbox.path("programs"), "java")).run().succeeds();
    programs.check(&[]);
}

#[test]
fn java_17() {
    java(17, &Jdk::default());
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn java_with_switches_over_patterns() {
    for release in [21, 25] {
        java(release, &Jdk::version(release));
    }
}

#[test]
fn kotlin() {
    let sandbox = Sandbox::new();
    let programs = Programs::write(&sandbox, "kotlin", "kt", seeds(10));
    let compiler =
        maven::with_dependencies(&[&format!("org.jetbrains.kotlin:kotlin-compiler-embeddable:{KOTLIN}")]);
    let library = maven::jar(&format!("org.jetbrains.kotlin:kotlin-stdlib:{KOTLIN}"));
    let mut kotlinc = sandbox.java_for_tool();
    kotlinc.args([
        "-cp",
        &path_list(&compiler),
        "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler",
        "-no-stdlib",
        "-nowarn",
    ]);
    kotlinc
        .args(["-cp", &path_list(&[library.clone(), runtime()]), "-d", "classes", "programs"])
        .run()
        .succeeds();
    programs.check(&[library]);
}
