//! Methods that strain the JVM's limits, or ducat's.

use super::{pairs_of, program, unchanged};
use crate::support::tracer::{self, Observed};
use crate::support::{Jdk, Report, Run, Sandbox, traced_flows};

fn repeat(count: usize, statement: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| statement(number) + "\n").collect()
}

/// `f` has this body, and is called with 3. `g` is small.
fn with_body(body: &str) -> Sandbox {
    program(&format!(
        "class A {{ static int calls; static void g() {{ calls++; }} static int f(int n) {{\n{body} }}
           public static void main(String[] a) {{ Runnable lambda = () -> System.out.println(f(3) + \" \" + calls); lambda.run(); }} }}"
    ))
}

fn covered(report: &Report, variable: &str) -> Vec<(u32, u32)> {
    let pairs =
        report.method("A", "f").pairs.iter().filter(|pair| pair.variable == variable && pair.is_covered());
    pairs.map(|pair| (pair.def.line, pair.r#use.line)).collect()
}

#[test]
fn a_hundred_ifs_define_one_variable() {
    let ifs = repeat(100, |number| format!("if (n * 25 == {number}) x = {number};"));
    let (_, report) = unchanged(&with_body(&format!("int x = 0;\n{ifs}return x;")), &["A"]);
    assert_eq!(covered(&report, "x"), [(78, 103)]);
    assert_eq!(pairs_of(&report, "A", "f"), (101, 301));
}

#[test]
fn hundreds_of_variables_meet_at_one_place() {
    let definitions =
        repeat(300, |number| format!("int v{number} = 0; if (n > {}) v{number} = 1;", number % 5));
    let sum = (0..300).map(|number| format!("v{number}")).collect::<Vec<_>>().join(" + ");
    let (_, report) = unchanged(&with_body(&format!("{definitions}return {sum};")), &["A"]);
    let method = report.method("A", "f");
    for number in 0..300 {
        let statuses = method
            .pairs
            .iter()
            .filter(|pair| pair.variable == format!("v{number}"))
            .map(|pair| pair.is_covered());
        assert_eq!(statuses.collect::<Vec<_>>(), [number % 5 >= 3, number % 5 < 3], "v{number}");
    }
}

/// `f` has a loop with `count` variables, which are chosen, handed on and read around calls that throw.
fn many_variables_in_a_loop(count: usize) -> String {
    let declarations = repeat(count, |number| format!("int v{number} = {number};"));
    let steps = repeat(count, |number| {
        format!(
            "if (round % {} == 1) v{number} = round > {number} ? 5 : round;
            try {{
                sum += check(v{number});
                v{number} = pick(round + {number}, round);
            }} catch (IllegalStateException odd) {{
                v{number} = sum % 50;
            }}",
            number % 5 + 2
        )
    });
    format!(
        "public class A {{
        static int check(int value) {{
            if (value % 3 == 1) throw new IllegalStateException();
            return value;
        }}
        static int pick(int value, int round) {{
            if (round % 4 == 0) return 7;
            return value;
        }}
        static int f(int[] cells, int rounds) {{
            int sum = 0;
            {declarations}
            for (int round = 0; round < rounds; round++) {{
                {steps}
                for (int cell = 0; cell < round; cell++) sum += cells[cell] + v0;
            }}
            return sum;
        }}
        public static void main(String[] words) {{
            int sum = 0;
            for (int call = 0; call < Integer.parseInt(words[0]); call++) sum += f(new int[9], call % 8);
            try {{
                f(new int[9], 20);
            }} catch (ArrayIndexOutOfBoundsException end) {{
                System.out.println(sum);
            }}
        }} }}"
    )
}

#[test]
fn shadows_and_tags_in_an_array_cover_what_the_tracer_saw() {
    let sandbox = program(&many_variables_in_a_loop(12));
    let (plain, report) = unchanged(&sandbox, &["-Xverify:all", "A", "8"]);
    let mut traced = tracer::java(&sandbox, "method,flow", "traces");
    assert_eq!(traced.args(["-cp", "classes", "A", "8"]).run().succeeds().stdout, plain.stdout);
    assert_eq!(tracer::disagreements(&report, &Observed::by_tracer(&sandbox.path("traces"))), [""; 0]);
    assert!(traced_flows::check(&sandbox) > 100);
}

fn check_that_only_c2_inlines_the_probes_of_a_large_method(jdk: &Jdk) {
    let sandbox = Sandbox::new().on(jdk);
    sandbox.write("src/A.java", many_variables_in_a_loop(6)).compile(&[]);
    let options = ["-Xbatch", "-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintInlining"];
    let only_f = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,A::f"];
    let runtime = ["-XX:CompileCommand=compileonly,java.lang.Ducat*::*", "A", "6000"];
    let arguments = [&["-cp", "classes"], &options[..], &only_f, &runtime].concat();
    let log = sandbox.run_java(&["--classes", "classes", "--scope", "method"], &arguments).succeeds().stdout;
    let has = |verdict| log.lines().any(|line| line.contains("::poke ") && line.contains(verdict));
    assert!(has("jsrs not handled") && has("force inline by annotation"), "{log}");
}

#[test]
fn only_c2_inlines_the_probes_of_a_large_method() {
    check_that_only_c2_inlines_the_probes_of_a_large_method(&Jdk::default());
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn only_c2_inlines_them_on_other_jdks() {
    for version in [8, 25] {
        check_that_only_c2_inlines_the_probes_of_a_large_method(&Jdk::version(version));
    }
}

fn check_that_probes_keep_no_method_from_the_jit(jdk: &Jdk) {
    let sandbox = Sandbox::new().on(jdk);
    let steps = repeat(700, |number| format!("if (n == {number}) g();"));
    let source = format!(
        "class A {{ static void g() {{}} static void f(int n) {{\n{steps} }}
           public static void main(String[] a) {{ for (int n = 0; n < 1000; n++) f(n); }} }}"
    );
    sandbox.write("src/A.java", source).compile(&[]);
    let options = ["-Xbatch", "-XX:TieredStopAtLevel=1", "-XX:+PrintCompilation", "A"];
    let size = |log: &str| log.split_once("A::f (")?.1.split(' ').next()?.parse::<u32>().ok();
    let plain = sandbox.tool("java").args(["-cp", "classes"]).args(options).run().succeeds().stdout;
    assert!(size(&plain).unwrap() < 8000);
    assert!(size(&sandbox.measure(&options).succeeds().stdout).expect("f is compiled") > 8000);
}

#[test]
fn a_method_that_probes_push_past_8000_bytes_is_still_compiled() {
    check_that_probes_keep_no_method_from_the_jit(&Jdk::default());
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn it_is_still_compiled_on_every_jdk() {
    for version in [8, 11, 21, 25] {
        check_that_probes_keep_no_method_from_the_jit(&Jdk::version(version));
    }
}

#[test]
fn jumps_that_outgrow_16_bits_are_widened() {
    let calls = repeat(5000, |_| "g();".into());
    let body =
        format!("long x = 0;\ndo {{ if (n != 2) {{\n{calls}x = 1; }} }} while (--n > 0);\nreturn (int) x;");
    let (_, report) = unchanged(&with_body(&body), &["A"]);
    assert!(report.method("A", "f").measured);
    assert_eq!(report.method("A", "f").totals["branch"].covered, 4);
    assert_eq!(covered(&report, "x"), [(5004, 5005)]);
}

#[test]
fn a_method_that_would_outgrow_64_kb_steps_down_to_branches() {
    let calls = repeat(20, |_| "Math.abs(n); Math.abs(x); Math.abs(y); Math.abs(z);".into());
    let body = repeat(80, |number| {
        format!("if (n == {number}) {{ x = y = z = 1; }} else {{ x = y = z = n = 3; }}\n{calls}")
    });
    let sandbox = with_body(&format!("int x, y, z;\n{body}return n;"));
    let (outcome, report) = unchanged(&sandbox, &["A"]);
    outcome.says("1 method not measured");
    let method = report.method("A", "f");
    assert!(!method.measured && method.reason.as_ref().unwrap().contains("64 KB"));
    assert_eq!(
        (method.pairs.len(), method.totals["branch"].covered, method.totals["branch"].total),
        (0, 80, 160)
    );
    sandbox.ducat(&["report"]).succeeds().prints("A.f(int): pairs not measured, only branches and lines");
}

#[test]
fn a_method_with_no_room_at_all_is_not_measured_and_its_class_is() {
    let sandbox = with_body(&(repeat(21_000, |_| "g();".into()) + "return n;"));
    let (_, report) = unchanged(&sandbox, &["A"]);
    assert_eq!((report.method("A", "f").measured, report.method("A", "f").totals["line"].total), (false, 0));
    assert_eq!(pairs_of(&report, "A", "g"), (1, 1));
    sandbox
        .ducat(&["report"])
        .succeeds()
        .prints("A.f(int): not measured: its code would pass the JVM's limit of 64 KB");
}

#[test]
fn a_method_past_the_limit_of_pairs_keeps_its_branches() {
    let ifs = repeat(800, |number| format!("if (n == {number}) n = -1;"));
    let (_, report) = unchanged(&with_body(&(ifs + "return n;")), &["A"]);
    let method = report.method("A", "f");
    assert_eq!(method.reason.as_deref(), Some("it is past the limit of 250000 pairs"));
    assert_eq!(method.totals["branch"].covered, 800);
}

#[test]
fn a_jvm_may_have_more_sites_than_a_page_and_more_events_than_the_ring() {
    let method = |number| format!("static void m{number}() {{\n{} }}", repeat(4000, |_| "A.g();".into()));
    let classes = repeat(4, |class| format!("class C{class} {{ {} }}", repeat(5, method)));
    let calls = repeat(20, |number| format!("C{}.m{}();", number / 5, number % 5));
    // Line numbers have 16 bits, so each class needs a file.
    let sandbox = Sandbox::new();
    for (number, class) in classes.split("class ").skip(1).enumerate() {
        sandbox.write(format!("src/C{number}.java"), format!("class {class}"));
    }
    sandbox.write(
        "src/A.java",
        format!("class A {{ static void g() {{}} public static void main(String[] a) {{ {calls} }} }}"),
    );
    let (covered, total) = unchanged(sandbox.compile(&[]), &["A"]).1.total("line");
    // Only the four constructors do not run.
    assert_eq!((covered, total), (80_041, 80_045));
}
