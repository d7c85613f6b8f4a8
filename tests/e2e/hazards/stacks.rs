//! A recursion that fits without ducat fits with it, one without probes that does not fit still overflows, and the
//! larger stacks show in nothing else.

use super::{FEWEST_AND_MOST_PROBES, with_main, with_main_on, with_tests};
use crate::support::{Jdk, Run};

const LIST: &str = "public class A { A next; static int calls;
    int length(int sum) { int step = 1; if (sum < 0) step = 2; calls++; return next == null ? sum : next.length(sum + step); }
    static void call(Runnable work) { work.run(); } }";

/// Prints how deep the main thread, a usual one and one with a size of its own get: twice in code without probes, which
/// measured code calls, and then in measured code.
const DEPTHS: &str = "public class Main {
    static int calls;
    static int sink(int sum) { calls++; return sink(sum + 1) + 1; }
    static void dive() {
        for (int round = 0; round < 2; round++) {
            calls = 0;
            try { A.call(() -> sink(0)); } catch (StackOverflowError end) { System.out.println(calls); }
        }
        A ring = new A();
        ring.next = ring;
        A.calls = 0;
        try { ring.length(0); } catch (StackOverflowError end) { System.out.println(A.calls); }
    }
    public static void main(String[] words) throws Exception {
        A pair = new A();
        pair.next = new A();
        for (int round = 0; round < 1000; round++) pair.length(0);
        dive();
        for (long size : new long[] {0, 1_500_000}) {
            Thread thread = new Thread(null, Main::dive, \"deep\", size);
            thread.start();
            thread.join();
        }
    } }";

fn gets_as_deep_on(jdk: &Jdk, modes: &[&[&str]]) {
    let sandbox = with_main_on(jdk, LIST, DEPTHS);
    let class_path = with_tests();
    let depths = |printed: &str| Vec::from_iter(printed.lines().map(|line| line.parse::<u32>().unwrap()));
    for mode in modes {
        let arguments = [mode, &["-cp", &class_path, "Main"][..]].concat();
        let plain = depths(&sandbox.tool("java").args(&arguments).run().succeeds().stdout);
        for options in FEWEST_AND_MOST_PROBES {
            let measured = depths(&sandbox.run_java(options, &arguments).succeeds().stdout);
            let message = format!("{mode:?} {options:?}: {measured:?} against {plain:?}");
            assert_eq!(measured.len(), 9, "{message}");
            assert!(measured.iter().zip(&plain).all(|(measured, plain)| measured >= plain), "{message}");
            // With `--per-test`, the code of tests has probes too.
            if cfg!(target_arch = "x86_64") && !options.contains(&"--per-test") {
                let overflows = |dive: &usize| measured[*dive] < plain[*dive] * 5 / 4;
                assert!([0, 1, 3, 4, 6, 7].iter().all(overflows), "{message}");
            }
        }
    }
}

#[test]
fn every_thread_gets_as_deep_as_without_ducat_and_no_deeper_without_probes() {
    gets_as_deep_on(&Jdk::default(), &[&["-Xint", "-Xss400k"], &["-Xbatch", "-XX:TieredStopAtLevel=3"]]);
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn every_thread_gets_as_deep_on_other_jdks() {
    for version in [8, 25] {
        gets_as_deep_on(
            &Jdk::version(version),
            &[&["-Xint", "-Xss400k"], &["-Xbatch", "-XX:TieredStopAtLevel=3"]],
        );
    }
}

#[test]
fn the_program_keeps_its_arguments_input_outputs_environment_and_open_files() {
    let main = r#"public class Main { public static void main(String[] words) throws Exception {
        new A();
        System.out.println(java.util.Arrays.asList(words) + " " + (char) System.in.read() + " " + Thread.currentThread().getId());
        System.out.println(System.getenv().keySet().stream().anyMatch(name -> name.contains("RELAUNCH")));
        int pipes = 0;
        for (java.io.File file : new java.io.File("/proc/self/fd").listFiles()) {
            if (file.exists() && java.nio.file.Files.readSymbolicLink(file.toPath()).toString().startsWith("pipe:")) pipes++;
        }
        System.err.println(pipes + " pipes");
    } }"#;
    let sandbox = with_main(LIST, main);
    sandbox.write("input", "x");
    let input = || std::fs::File::open(sandbox.path("input")).unwrap();
    let arguments = ["-cp", &with_tests(), "Main", "-Xss9m", "", "a b"].map(String::from);
    let plain = sandbox.tool("java").args(&arguments).stdin(input()).run().succeeds();
    let mut ducat = sandbox.ducat_command(&["run", "--classes", "classes", "--", "java"]);
    let run = ducat.args(&arguments).stdin(input()).run().succeeds().says(&plain.stderr);
    assert_eq!(run.stdout, "[-Xss9m, , a b] x 1\nfalse\n");
    assert_eq!(run.stderr.matches("Picked up").count(), 1, "{}", run.stderr);
}

#[test]
fn an_overflow_of_a_stack_that_could_not_be_enlarged_is_explained() {
    let sandbox = with_main(LIST, DEPTHS);
    let class_path = with_tests();
    let run = |options: &[&str]| {
        sandbox
            .run_java(&["--classes", "classes"], &[options, &["-cp", &class_path, "Main"]].concat())
            .succeeds()
    };
    // A second launch would rotate the log.
    run(&["-Xlog:gc:gc.log"]).says("give that JVM a larger -Xss");
    assert!(sandbox.path("gc.log").exists() && !sandbox.path("gc.log.0").exists());
    assert!(!run(&[]).stderr.contains("-Xss"));
}
