//! The measured program does what it did, and stays as fast as the JIT can make it.

use super::{pairs_of, program, unchanged};
use crate::support::{Jdk, Run, Sandbox, till};

fn harmless(options: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/harmless", "src").compile(options);
    sandbox
}

#[test]
fn members_serial_versions_messages_and_stack_traces_are_the_same() {
    unchanged(&harmless(&["-g"]), &["Reflects"]).0.prints("because \"chosen\" is null");
    unchanged(&harmless(&["-g:lines,source"]), &["Reflects"]).0.prints("because \"<local2>\" is null");
}

#[test]
fn code_that_runs_with_no_stack_left_is_covered() {
    let sandbox = harmless(&[]);
    let (_, report) = unchanged(&sandbox, &["Overflows"]);
    assert_eq!(report.method("Overflows", "descend").totals["branch"].covered, 1);
    // The handler stores the 1 that `main` chose, and not its 2 or its own 0.
    let flows = sandbox.report_with(&["--scope", "flow"]);
    let covered = flows.method("Overflows", "descend").pairs.iter().filter(|pair| pair.is_covered());
    assert_eq!(Vec::from_iter(covered.map(|pair| pair.def.text.as_deref())), [Some("1")]);
}

#[test]
fn threads_lose_none_of_each_others_bits() {
    assert_eq!(pairs_of(&unchanged(&harmless(&[]), &["Races"]).1, "Races", "work"), (17, 17));
}

#[test]
fn synchronized_blocks_still_compile() {
    let sandbox = program(
        "class A { static int f(Object lock, int n) { for (;;) { synchronized (lock) { synchronized (A.class) {
             if (n > 3) return n; if (n++ == 2) continue; if (n < 0) break; lock.hashCode(); } } } return 0; }
           public static void main(String[] a) { f(a, 0); } }",
    );
    let options = [
        "-Xcomp",
        "-XX:CompileCommand=compileonly,A::f",
        "-XX:+PrintCompilation",
        "-Xlog:monitormismatch=info",
        "A",
    ];
    let log = sandbox.measure(&options).succeeds().prints("A::f (").stdout;
    let mut about_f = log.lines().filter(|line| line.contains("A::f"));
    assert!(
        !log.contains("monitormismatch")
            && !about_f.any(|line| line.contains("SKIPPED") || line.contains("not compilable"))
    );
}

#[test]
fn a_probe_is_a_constant_and_a_static_call() {
    let sandbox = program("class A { static int f(int n) { return n; } }");
    sandbox.ducat(&["instrument", "classes", "--output", "out"]).succeeds();
    let listing = sandbox.tool("javap").args(["-c", "out/A.class"]).run().succeeds().stdout;
    let code = listing
        .split_once("int f(int);")
        .unwrap()
        .1
        .lines()
        .filter_map(|line| line.split_whitespace().nth(1));
    assert_eq!(code.collect::<Vec<_>>(), ["sipush", "invokestatic", "iload_0", "ireturn"]);
}

#[test]
fn compiled_code_still_reports_a_definition_that_comes_late() {
    let sandbox = program(
        "class A { static int f(int n) {\nint x = 0;\nif (n == 199_999) x = 1;\nreturn x; }
           public static void main(String[] a) { int sum = 0; for (int n = 0; n < 200_000; n++) sum += f(n); System.out.println(sum); } }",
    );
    for jit in ["-XX:-TieredCompilation", "-XX:TieredStopAtLevel=1"] {
        assert_eq!(pairs_of(&unchanged(&sandbox, &["-Xbatch", jit, "A"]).1, "A", "f"), (4, 4));
    }
}

#[test]
fn class_data_sharing_stays_on_and_archived_classes_are_measured() {
    let sandbox = till();
    sandbox.tool("jar").args(["cf", "till.jar", "-C", "classes", "."]).run().succeeds();
    let main = ["-cp", "till.jar", "shop.Till", "9"];
    sandbox.tool("java").arg("-XX:ArchiveClassesAtExit=till.jsa").args(main).run().succeeds();
    let options = ["-Xshare:on", "-XX:SharedArchiveFile=till.jsa", "-Xlog:class+load"];
    let run = sandbox.run_java(&["--classes", "classes"], &[&options[..], &main].concat()).succeeds();
    assert!(!run.prints("java.lang.Object source: shared objects file").stderr.contains("warning"));
    assert_eq!(pairs_of(&sandbox.report(), "shop.Till", "price"), (4, 7));
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn an_aot_cache_is_named_as_the_reason_for_a_gap() {
    let sandbox = till().on(&Jdk::version(25));
    sandbox.tool("jar").args(["cf", "till.jar", "-C", "classes", "."]).run().succeeds();
    let main = ["-cp", "till.jar", "shop.Till", "9"];
    sandbox.tool("java").arg("-XX:AOTCacheOutput=till.aot").args(main).run().succeeds();
    let run = sandbox.run_java(&["--classes", "classes"], &[&["-XX:AOTCache=till.aot"][..], &main].concat());
    run.exits(4).prints("72").says("Leave out -XX:AOTCache");
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn a_security_manager_has_nothing_to_deny() {
    for version in [8, 11] {
        let sandbox = Sandbox::new().on(&Jdk::version(version));
        sandbox.copy("tests/projects/till", "src").compile(&[]).write("empty.policy", "");
        let options = ["-Djava.security.manager", "-Djava.security.policy==empty.policy", "shop.Till", "9"];
        assert_eq!(pairs_of(&unchanged(&sandbox, &options).1, "shop.Till", "price"), (4, 7));
    }
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn a_virtual_thread_keeps_its_definitions_when_it_moves() {
    for version in [21, 25] {
        let sandbox = Sandbox::new().on(&Jdk::version(version));
        let source = "class A { static int f(int n) throws Exception { int x = 0; if (n % 2 == 0) x = 1;
              Thread.sleep(1);
              if (n % 2 == 0) return x;
              return -x; }
            public static void main(String[] a) { try (var pool = java.util.concurrent.Executors.newVirtualThreadPerTaskExecutor()) {
              for (int n = 0; n < 10_000; n++) { int own = n; pool.submit(() -> f(own)); } } } }";
        sandbox.write("src/A.java", source).compile(&[]);
        // Of the eight pairs, two cross over and are infeasible. They would count if a thread had covered them.
        assert_eq!(pairs_of(&unchanged(&sandbox, &["A"]).1, "A", "f"), (6, 6));
    }
}

#[test]
fn shutdown_hooks_are_covered() {
    let sandbox = program(
        "class A { static void last(int n) { try { Thread.sleep(n); } catch (InterruptedException e) {}\nSystem.out.println(n); }
           public static void main(String[] a) { Runtime.getRuntime().addShutdownHook(new Thread(() -> last(100))); } }",
    );
    assert_eq!(pairs_of(&unchanged(&sandbox, &["A"]).1, "A", "last"), (2, 2));
}

#[test]
fn a_jvm_with_no_class_of_the_project_leaves_no_trace() {
    let sandbox = till();
    let option = sandbox.ducat(&["agent", "--classes", "classes"]).succeeds().stdout;
    let run = sandbox
        .tool("javac")
        .arg(format!("-J{}", option.trim()))
        .args(["-d", "out", "src/shop/Till.java"])
        .run();
    assert_eq!((run.code, run.stdout.as_str(), run.stderr.as_str()), (0, "", ""));
    assert!(crate::support::files_under(&sandbox.path(".ducat/agent"), "journal").is_empty());
}

#[test]
fn the_agent_may_be_listed_twice_or_lack_its_option() {
    let sandbox = till();
    let printed = sandbox.ducat(&["agent", "--classes", "classes"]).succeeds().stdout;
    let option = printed.trim();
    let main = ["-cp", "classes", "shop.Till", "9"];
    sandbox.tool("java").args([option, option]).args(main).run().succeeds().prints("72");
    assert_eq!(pairs_of(&sandbox.report(), "shop.Till", "price"), (4, 7));
    let bare = option.split_once('=').unwrap().0;
    sandbox.tool("java").arg(bare).args(main).run().succeeds().prints("72").says("the agent has no option");
}

#[test]
fn paths_may_hold_what_options_are_split_at() {
    let sandbox = Sandbox::named("my shop, größe=2 'x' \"y\" 100%");
    sandbox.copy("tests/projects/till", "src").compile(&[]);
    let mut run = sandbox.measure_command(&["shop.Till", "9"]);
    run.env("LC_ALL", "C.UTF-8").env("XDG_CACHE_HOME", sandbox.path("cache")).run().succeeds();
    assert_eq!(pairs_of(&sandbox.report(), "shop.Till", "price"), (4, 7));
}
