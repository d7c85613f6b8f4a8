//! JVMs that write or read a CDS archive.

use super::*;
use crate::support::{Jdk, Run};

const WRITES_ARCHIVE: &str = "wrote a CDS archive";

/// Only classes from a jar get into an archive.
fn with_jar(jdk: &Jdk) -> Sandbox {
    let sandbox = with_whole_run().on(jdk);
    sandbox.tool("jar").args(["cf", "steps.jar", "-C", "classes", "."]).run().succeeds();
    sandbox
}

#[track_caller]
fn assert_archive_has_steps(sandbox: &Sandbox, option: &str) {
    let run = sandbox.tool("java").args([option, "-Xlog:class+load", "-cp", "steps.jar", "Steps"]).run();
    run.succeeds().prints(" Steps source: shared objects file");
}

#[test]
fn a_jvm_writes_its_archive_and_is_named_as_unmeasured() {
    let sandbox = with_jar(&Jdk::default());
    let writer = "java -XX:ArchiveClassesAtExit=steps.jsa -cp steps.jar Steps second";
    run_script(&sandbox, &[], &format!("{STEPS_JVM} first; {writer}")).succeeds().prints("second ran");
    assert_archive_has_steps(&sandbox, "-XX:SharedArchiveFile=steps.jsa");
    assert_incomplete(&sandbox, WRITES_ARCHIVE);

    let words = Vec::from_iter(writer.split(' ').skip(1));
    let direct = sandbox.run_java(&["--classes", "classes", "--route", "arguments"], &words);
    direct.exits(4).prints("second ran").says(WRITES_ARCHIVE).says("leave out -XX:ArchiveClassesAtExit");
}

#[test]
fn a_build_that_writes_archives_is_measured_and_complete() {
    let sandbox = with_jar(&Jdk::default());
    let tool = "public class MavenWrapperMain { public static void main(String[] steps) throws Exception {
        for (String step : steps) new ProcessBuilder(step.split(\" \")).inheritIO().start().waitFor();
    } }";
    sandbox.write("MavenWrapperMain.java", tool).javac().arg("MavenWrapperMain.java").run().succeeds();
    sandbox.tool("jar").args(["cf", "tool.jar", "MavenWrapperMain.class"]).run().succeeds();
    let build = ["-XX:ArchiveClassesAtExit=tool.jsa", "-cp", "tool.jar", "MavenWrapperMain"];
    let tests = format!("{STEPS_JVM} first");
    let training = "java -XX:ArchiveClassesAtExit=steps.jsa -cp steps.jar Steps second";
    let run = sandbox.run_java(&["--classes", "classes"], &[&build[..], &[&tests, training]].concat());
    run.succeeds().prints("second ran").says("a step of the build wrote a CDS archive");
    assert_eq!(state(&sandbox.report()), (true, vec!["first"]));
    assert!(sandbox.path("tool.jsa").exists());
    assert_archive_has_steps(&sandbox, "-XX:SharedArchiveFile=steps.jsa");
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn each_way_to_write_an_archive_works_and_linked_classes_are_named() {
    let sandbox = with_jar(&Jdk::version(25));
    let java = sandbox.jdk.path_of("java").display().to_string();
    sandbox.write("list", "java/lang/Object\nSteps\n");
    let dump =
        "-Xshare:dump -XX:+AOTClassLinking -XX:SharedClassListFile=list -XX:SharedArchiveFile=linked.jsa";
    run_script(&sandbox, &[], &format!("{STEPS_JVM} first second; {java} {dump} -cp steps.jar")).succeeds();
    assert_eq!(state(&sandbox.report()), (true, vec!["first", "second"]));

    let reader = format!("{java} -XX:SharedArchiveFile=linked.jsa -cp steps.jar Steps second");
    let run = run_script(&sandbox, &[], &format!("{STEPS_JVM} first; {reader}")).succeeds();
    assert_eq!(run.stdout, "first ran\nsecond ran\n");
    assert_incomplete(&sandbox, "Leave out -XX:AOTCache or -XX:SharedArchiveFile");

    for (writing, reading) in [
        ("-XX:+AutoCreateSharedArchive -XX:SharedArchiveFile=auto.jsa", "-XX:SharedArchiveFile=auto.jsa"),
        ("-XX:AOTCacheOutput=steps.aot", "-XX:AOTCache=steps.aot"),
    ] {
        run_script(&sandbox, &[], &format!("{java} {writing} -cp steps.jar Steps"))
            .exits(4)
            .says(WRITES_ARCHIVE);
        assert_archive_has_steps(&sandbox, reading);
    }
    sandbox.measure(&["-XX:SharedArchiveFile=auto.jsa", "-cp", "steps.jar", "Steps", "second"]).succeeds();
    assert_eq!(state(&sandbox.report()), (true, vec!["second"]));
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn a_program_sees_its_own_library_path() {
    let mut sandbox = steps().on(&Jdk::version(8));
    let source = "public class Path { public static void main(String[] a) {
        System.out.println(System.getProperty(\"sun.boot.library.path\")); } }";
    sandbox.write("Path.java", source).javac().args(["-d", "classes", "Path.java"]).run().succeeds();
    for jdk in [Jdk::version(8), Jdk::default(), Jdk::version(25)] {
        let own = jdk.property("sun.boot.library.path");
        sandbox = sandbox.on(&jdk);
        assert_eq!(sandbox.measure(&["Path"]).succeeds().stdout.trim(), own);
    }
}
