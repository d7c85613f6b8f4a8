//! `run`, `report`, `pairs` and `agent`, with good input and bad.

use std::fs::{self, File};

use crate::support::{Report, Run, Sandbox, till};

#[test]
fn run_leaves_the_streams_and_the_options_to_the_command() {
    let sandbox = till();
    sandbox.write("input", "3\n");
    let mut run = sandbox.measure_command(&["shop.Till", "-"]);
    run.env("JAVA_TOOL_OPTIONS", "-Dkept=yes").stdin(File::open(sandbox.path("input")).unwrap());
    let outcome = run.run().succeeds().says("JAVA_TOOL_OPTIONS: -Dkept=yes -agentpath:");
    assert_eq!(outcome.says("To see more: ducat report").stdout, "30\n");
    assert_eq!(sandbox.read(".ducat/.gitignore"), b"*\n");
}

#[test]
fn the_text_report_speaks_in_source_terms() {
    let sandbox = till();
    sandbox.measure(&["shop.Till", "1"]).succeeds();
    let report = sandbox.ducat(&["report", "--all"]).succeeds();
    let report = report.prints("  src/shop/Till.java:10\n").prints("src/shop/Refund.java:6 never ran");
    let report = report.prints("`rate < 9` (line 14) is never true for the value from line 12");
    let row = report.stdout.lines().find(|line| line.starts_with("Till.price(int)")).unwrap();
    assert_eq!(
        row.split_whitespace().skip(1).collect::<Vec<_>>().join(" "),
        "2/3 66% 4/7 57% 2/4 50% 4/6 66%"
    );
}

#[test]
fn every_criterion_is_counted() {
    let sandbox = till();
    sandbox.measure(&["shop.Till", "1"]).succeeds();
    let count = |options: &[&str], criterion: &str| {
        let report = sandbox.report_with(options);
        let count = &report.method("shop.Till", "price").totals[criterion];
        (count.covered, count.total)
    };
    assert_eq!(count(&[], "all-c-uses"), (2, 3));
    assert_eq!(count(&[], "all-p-uses"), (2, 4));
    assert_eq!(count(&[], "all-nodes"), (3, 5));
    assert_eq!(count(&[], "all-edges"), (2, 6));
    assert_eq!(count(&[], "all-c-uses-some-p-uses"), (2, 3));

    // `argument` has a c-use and a p-use, `arguments` and `count` only c-uses.
    let main = |criterion| sandbox.report().method("shop.Till", "main").totals[criterion].total;
    assert_eq!(main("all-p-uses-some-c-uses"), main("all-p-uses") + 2);
}

#[test]
fn every_edge_makes_all_defs_stricter() {
    let sandbox = Sandbox::new();
    let source = "class A { public static void main(String[] a) { if (a.length > 0) System.exit(1); } }";
    sandbox.write("src/A.java", source).compile(&[]).measure(&["A"]).succeeds();
    assert_eq!(sandbox.report().total("all-defs"), (1, 1));
    assert_eq!(sandbox.report_with(&["--p-use", "every-edge"]).total("all-defs"), (0, 1));
}

#[test]
fn the_report_shows_methods_only_when_asked() {
    let sandbox = Sandbox::new();
    let methods: String =
        (0..25).map(|n| format!("int m{n}(int a) {{\nreturn a{};\n}}\n", "\n+ a".repeat(n))).collect();
    let source = format!("class A {{ public static void main(String[] a) {{}}\n{methods} }}");
    sandbox.write("src/A.java", source).compile(&[]).measure(&["A"]).succeeds();
    let rows = |options: &[&str]| {
        sandbox.ducat(&[&["report"], options].concat()).succeeds().stdout.matches("\nA.m").count()
    };
    assert_eq!([&[][..], &["--criterion", "all-c-uses"], &["--all"], &["A"]].map(rows), [0, 20, 26, 26]);
    sandbox.ducat(&["report", "B*"]).exits(2).says("no measured class matches B*");
}

#[test]
fn a_class_that_never_loaded_is_missed() {
    let sandbox = till();
    sandbox.measure(&["shop.Till", "1"]).succeeds();
    let report = sandbox.report();
    assert_eq!((report.schema, report.scope.as_str(), report.complete), (1, "method", true));
    assert!(!report.class("shop.Refund").loaded);
    assert_eq!(report.method("shop.Refund", "amount").pairs[0].status, "missed");
}

#[test]
fn include_and_exclude_choose_classes() {
    let sandbox = till();
    let arguments = ["-cp", "classes", "shop.Till"];
    sandbox
        .run_java(&["--classes", "classes", "--include", "shop.*", "--exclude", "*Refund"], &arguments)
        .succeeds();
    assert_eq!(sandbox.report().class_names(), ["shop.Till"]);
    sandbox
        .run_java(&["--classes", "classes", "--include", "other.*"], &arguments)
        .exits(4)
        .says("--include");
}

#[test]
fn the_jvms_of_one_run_add_up_and_the_next_run_starts_clean() {
    let sandbox = till();
    let both = "java -cp classes shop.Till 1 & java -cp classes shop.Till 9; wait";
    sandbox.ducat(&["run", "--classes", "classes", "--", "sh", "-c", both]).succeeds();
    assert_eq!(sandbox.report().method("shop.Till", "price").totals["branch"].covered, 4);
    sandbox.measure(&["shop.Till", "9"]).succeeds();
    assert_eq!(sandbox.report().method("shop.Till", "price").totals["branch"].covered, 2);
}

#[test]
fn a_failing_command_keeps_its_code_and_its_coverage() {
    let sandbox = till();
    sandbox.measure(&["shop.Till", "1", "many"]).exits(1);
    assert_eq!(sandbox.report().method("shop.Till", "price").totals["branch"].covered, 2);
    sandbox.ducat(&["run", "--", "sh", "-c", "exit 7"]).exits(7).says("before anything was measured");
}

#[test]
fn a_run_that_measures_nothing_says_why_and_keeps_the_last_data() {
    let sandbox = till();
    sandbox.measure(&["shop.Till", "1"]).succeeds();
    let before = sandbox.report();
    sandbox
        .run_java(&["--classes", "classes"], &["-version"])
        .exits(4)
        .says("no JVM loaded a class of the project");
    sandbox.run_java(&[], &["-cp", "classes", "shop.Till"]).exits(4).says("Name yours with --classes");
    assert_eq!(sandbox.report(), before);
}

#[test]
fn unusable_input_is_named_with_its_remedy() {
    let sandbox = till();
    sandbox
        .write("cut/shop/Till.class", &sandbox.read("classes/shop/Till.class")[..200])
        .write("bad.jar", "not a zip");
    let cases: [(&[&str], &str); 9] = [
        (&["run", "--", "no-such-program"], "cannot start `no-such-program`"),
        (&["run", "--", "mvn test"], "without quotes"),
        (&["run", "--classes", "absent", "--", "true"], "absent does not exist"),
        (&["run", "--classes", "bad.jar", "--", "true"], "bad.jar is damaged"),
        (&["report"], "Measure first"),
        (&["pairs", "absent"], "absent does not exist"),
        (&["pairs", "bad.jar"], "bad.jar is damaged"),
        (&["pairs", "cut"], "cut/shop/Till.class is not a readable class: it is cut short"),
        (&["pairs", "src"], "found no class"),
    ];
    for (arguments, message) in cases {
        let outcome = sandbox.ducat(arguments).exits(2).says(message);
        assert_eq!((outcome.stderr.lines().count(), outcome.stdout.as_str()), (1, ""));
    }
}

#[test]
fn a_damaged_class_does_not_cost_the_run() {
    let sandbox = till();
    sandbox.write("classes/shop/Refund.class", &sandbox.read("classes/shop/Refund.class")[..50]);
    sandbox
        .measure(&["shop.Till", "1"])
        .succeeds()
        .says("classes/shop/Refund.class is not measured: it is cut short");
    assert_eq!(sandbox.report().class_names(), ["shop.Till"]);
}

#[test]
fn classes_may_be_a_jar_or_a_folder_above_the_packages() {
    let sandbox = till();
    sandbox.tool("jar").args(["cf", "till.jar", "-C", "classes", "."]).run().succeeds();
    sandbox.run_java(&["--classes", "till.jar"], &["-cp", "till.jar", "shop.Till", "1"]).succeeds();
    let from_jar = sandbox.report();
    assert_eq!(from_jar.class("shop.Till").file, "till.jar!/shop/Till.class");
    sandbox.run_java(&["--classes", "."], &["-cp", "classes", "shop.Till", "1"]).succeeds();
    assert_eq!(sandbox.report().totals, from_jar.totals);
}

#[test]
fn pairs_lists_what_a_run_would_measure_and_ids_survive_edits() {
    let sandbox = till();
    sandbox.measure(&["shop.Till", "1"]).succeeds();
    let ids = |report: &Report| {
        report.method("shop.Till", "price").pairs.iter().map(|pair| pair.id.clone()).collect::<Vec<_>>()
    };
    let measured = ids(&sandbox.report());
    let source = String::from_utf8(sandbox.read("src/shop/Till.java")).unwrap();
    sandbox
        .write("src/shop/Till.java", source.replace("private Till() {}", "int one() {\nreturn 1;\n}"))
        .compile(&[]);
    assert_eq!(
        ids(&Report::parse(&sandbox.ducat(&["pairs", "classes", "--format", "json"]).succeeds().stdout)),
        measured
    );
    sandbox
        .ducat(&["pairs", "classes/shop/Refund.class"])
        .succeeds()
        .prints("the argument `paid` is used in `return -paid` (line 6)");
}

#[test]
fn a_definition_that_reaches_no_use_is_listed_outside_the_totals() {
    let sandbox = Sandbox::new();
    let source = "class A { int f(int spare) {\nfinal int k = 3;\nint a = hashCode();\na = k;\nreturn a; } }";
    sandbox.write("src/A.java", source).compile(&[]);
    let report = Report::parse(&sandbox.ducat(&["pairs", "classes", "--format", "json"]).succeeds().stdout);
    let unused: Vec<_> = report
        .method("A", "f")
        .unused
        .iter()
        .map(|unused| (unused.variable.as_str(), unused.def.line))
        .collect();
    assert_eq!(unused, [("spare", 2), ("a", 3)]);
    assert_eq!(report.total("all-defs"), (0, 1));
}

#[test]
fn without_debug_tables_slots_stand_for_names() {
    let sandbox = till();
    sandbox.measure(&["shop.Till", "1"]).succeeds();
    let named = sandbox.report();
    sandbox.compile(&["-g:source,lines"]).measure(&["shop.Till", "1"]).succeeds().says("Compile with -g");
    assert_eq!(sandbox.report().totals, named.totals);
    sandbox
        .ducat(&["report", "--all"])
        .succeeds()
        .prints("no test uses the `local1` from line 12 at line 17");
    sandbox.compile(&["-g:none"]).measure(&["shop.Till", "1"]).succeeds();
    assert_eq!(sandbox.report().total("all-uses"), named.total("all-uses"));
}

#[test]
fn the_agent_option_measures_jvms_that_ducat_does_not_start() {
    let sandbox = till();
    let printed = sandbox.ducat(&["agent", "--classes", "classes", "--data", "my data"]).succeeds().stdout;
    let [option] = printed.split_whitespace().collect::<Vec<_>>()[..] else {
        panic!("not one word: {printed}")
    };
    assert!(option.starts_with("-agentpath:"));
    for count in ["1", "9"] {
        let run = sandbox.tool("java").args([option, "-cp", "classes", "shop.Till", count]).run().succeeds();
        assert_eq!(run.stderr, "");
    }
    let report = sandbox.report_with(&["--data", "my data"]);
    assert_eq!(report.class_names(), ["shop.Refund", "shop.Till"]);
    assert_eq!(report.method("shop.Till", "price").totals["branch"].covered, 4);

    // Once its data is gone, the option does nothing.
    fs::remove_dir_all(sandbox.path("my data")).unwrap();
    let run = sandbox.tool("java").args([option, "-cp", "classes", "shop.Till", "1"]).run().succeeds();
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("10\n", ""));
}
