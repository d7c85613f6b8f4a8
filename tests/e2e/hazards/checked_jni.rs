//! `-Xcheck:jni` has nothing to say about the agent. It would say it on stdout, which is Surefire's channel.

use super::{FEWEST_AND_MOST_PROBES, with_main_on, with_tests};
use crate::support::{Jdk, Run, Sandbox, files_under, maven, path_list};

const CLASS: &str = "public class A implements Cloneable { public int count; static int made;
    public A() { made++; }
    public A copy(String why) throws Exception { count++; return (A) clone(); } }";

/// It loads the class under a long chain of loaders, each with a long class path.
const MAIN: &str = r#"import java.io.File; import java.net.*;
    public class Main { public static void main(String[] words) throws Exception {
        URL[] urls = new URL[100];
        for (int at = 0; at < urls.length; at++) urls[at] = new File("library" + at + ".jar").toURI().toURL();
        ClassLoader parent = null;
        for (int depth = 0; depth < 50; depth++) parent = new URLClassLoader(urls, parent);
        Class<?> type = new URLClassLoader(new URL[] {new File("classes").toURI().toURL()}, parent).loadClass("A");
        Object copy = type.getMethod("copy", String.class).invoke(type.getConstructor().newInstance(), "test");
        type.getField("count").set(copy, 5);
        Thread thread = new Thread(() -> System.out.println(new A().count));
        thread.start();
        thread.join();
    } }"#;

fn is_silent_on(jdk: &Jdk) {
    let sandbox = with_main_on(jdk, CLASS, MAIN);
    for options in FEWEST_AND_MOST_PROBES {
        let run = sandbox.run_java(options, &["-Xcheck:jni", "-cp", &with_tests(), "Main"]).succeeds();
        assert_eq!(run.stdout, "0\n", "{options:?}");
        assert!(!run.stderr.contains("JNI"), "{}", run.stderr);
    }
}

#[test]
fn it_is_silent_in_every_scope() {
    is_silent_on(&Jdk::default());
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn it_is_silent_on_other_jdks() {
    for version in [8, 11, 25] {
        is_silent_on(&Jdk::version(version));
    }
}

#[test]
fn it_is_silent_while_junit_tells_tests_apart() {
    let sandbox = Sandbox::new();
    sandbox
        .copy("tests/projects/fees/main", "src")
        .compile(&[])
        .copy("tests/projects/fees/jupiter", "test-src");
    let class_path = path_list(&["classes".into(), "tests".into(), maven::jar(maven::JUNIT_CONSOLE)]);
    let mut javac = sandbox.javac();
    javac.args(["-cp", &class_path, "-d", "tests"]).args(files_under(&sandbox.path("test-src"), "java"));
    javac.run().succeeds();
    let launcher = ["org.junit.platform.console.ConsoleLauncher", "execute", "--select-class=fees.FeeTest"];
    let run = sandbox.run_java(
        &["--classes", "classes", "--per-test", "--scope", "state,context,relation"],
        &[&["-Xcheck:jni", "-XX:TieredStopAtLevel=1", "-cp", &class_path], &launcher[..]].concat(),
    );
    let run = run.prints("tests successful");
    assert!(!run.stdout.contains("JNI") && !run.stdout.contains("WARNING"), "{}", run.stdout);
    assert!(sandbox.ducat(&["report", "--format", "json"]).succeeds().stdout.contains("fees.FeeTest#"));
}
