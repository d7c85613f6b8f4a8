//! Unusual class files still verify, and mean what they meant.

use ducat_classfile::{ClassFile, Code, Constant};

use super::{pairs_of, program, unchanged};
use crate::support::{Jdk, Report, Run, Sandbox, compiled_tool, maven, path_list, till, tracer};

const TILL: &str = "classes/shop/Till.class";

fn crafted() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut class_path = maven::jars(&tracer::ASM);
    class_path.push(compiled_tool("tests/tools/crafter", &class_path));
    std::fs::create_dir(sandbox.path("classes")).unwrap();
    sandbox.tool("java").args(["-cp", &path_list(&class_path), "Craft", "classes"]).run().succeeds();
    sandbox
}

fn with_version(mut class: Vec<u8>, minor: u16, major: u16) -> Vec<u8> {
    class.splice(4..8, [minor.to_be_bytes(), major.to_be_bytes()].concat());
    class
}

#[test]
fn reused_slots_odd_frames_leftovers_dead_code_and_broken_tables() {
    let sandbox = crafted();
    for (class, pairs) in
        [("WideOverParameter", (4, 4)), ("OddFrames", (5, 7)), ("Leftovers", (1, 1)), ("BrokenTable", (1, 1))]
    {
        assert_eq!(pairs_of(&unchanged(&sandbox, &[class]).1, class, "f"), pairs, "{class}");
    }
}

#[test]
fn a_method_with_subroutines_is_left_alone_and_says_so() {
    let (_, report) = unchanged(&crafted(), &["Subroutine"]);
    let method = report.method("Subroutine", "f");
    assert!(!method.measured && method.reason.as_ref().unwrap().contains("jsr/ret"));
    assert_eq!(method.totals["all-nodes"].total, 0);
    assert_eq!(report.method("Subroutine", "main").totals["all-nodes"].covered, 1);
}

#[test]
fn a_full_constant_pool_leaves_the_class_unmeasured_and_says_so() {
    let (_, report) = unchanged(&crafted(), &["FullPool"]);
    assert!(report.method("FullPool", "f").reason.as_ref().unwrap().contains("constant pool"));
    assert_eq!(report.class("FullPool").totals["all-nodes"].total, 0);
}

#[test]
fn names_stay_text() {
    let sandbox = crafted();
    let (_, report) = unchanged(&sandbox, &["Escapes"]);
    assert!(
        report
            .class("Escapes")
            .methods
            .iter()
            .any(|method| method.name.starts_with("\u{1b}]0\u{7}\"\n\0\u{fffd}"))
    );
    for command in [&["report", "Escapes"], &["pairs", "classes/Escapes.class"]] {
        let text = sandbox.ducat(command).succeeds().prints(r#"Escapes.\u{1b}]0\u{7}"\n"#).stdout;
        assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'));
    }
}

#[test]
fn modified_utf_8_is_kept_and_shown() {
    let sandbox = Sandbox::new();
    let source = r#"class Größe𝒳 { public static void main(String[] 𝒳) {
        System.out.println("\0\ud800".hashCode() + 𝒳.length); } }"#;
    sandbox.write("src/A.java", source).write("classes/.keep", "");
    sandbox
        .tool("javac")
        .env("LC_ALL", "C.UTF-8")
        .args(["-g", "-d", "classes", "src/A.java"])
        .run()
        .succeeds();
    sandbox.write("src/B.java", r#"class B { public static void main(String[] a) { Größe𝒳.main(a); } }"#);
    sandbox
        .tool("javac")
        .env("LC_ALL", "C.UTF-8")
        .args(["-g", "-cp", "classes", "-d", "classes", "src/B.java"])
        .run()
        .succeeds();
    let mut run = sandbox.measure_command(&["B"]);
    run.env("LC_ALL", "C.UTF-8").run().succeeds().prints("55296");
    let report = sandbox.report();
    let pair = &report.method("Größe𝒳", "main").pairs[0];
    assert_eq!((pair.variable.as_str(), pair.is_covered()), ("𝒳", true));
}

/// Till uses nothing that Java 1.1 lacks, so only its version number has to change.
fn check_versions(jdk: &Jdk, newest: u16) {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/projects/till", "src").compile(&["--release", "8"]);
    let sandbox = sandbox.on(jdk);
    let mut expected = None;
    let original = sandbox.read(TILL);
    for major in 45..=newest {
        sandbox.write(TILL, with_version(original.clone(), if major == 45 { 3 } else { 0 }, major));
        sandbox.measure(&["shop.Till", "9"]).succeeds().prints("72");
        let report = sandbox.report();
        assert_eq!(expected.get_or_insert(report.total("all-uses")), &report.total("all-uses"), "{major}");

        sandbox.ducat(&["instrument", "classes", "--output", "out"]).succeeds();
        let bytes = sandbox.read("out/shop/Till.class");
        let class = ClassFile::parse(&bytes).unwrap();
        let mut tables =
            class.methods.iter().flat_map(|method| Code::of(&class, method).unwrap().unwrap().attributes);
        assert_eq!(
            (class.major_version, tables.any(|table| table.name == b"StackMapTable")),
            (major, major >= 50)
        );
        assert!(!class.pool.iter().any(|(_, constant)| matches!(
            constant,
            Constant::Dynamic { .. } | Constant::InvokeDynamic { .. }
        )));
    }
}

#[test]
fn every_class_version_keeps_to_its_own_features() {
    check_versions(&Jdk::default(), 61);
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn every_class_version_runs_on_the_newest_jdk() {
    check_versions(&Jdk::version(25), 69);
}

#[test]
fn a_future_version_is_accepted_unless_it_has_something_unknown() {
    let sandbox = till();
    let pairs = || sandbox.ducat(&["pairs", "classes", "--format", "json"]);
    let today = Report::parse(&pairs().succeeds().stdout);
    let mut future = with_version(sandbox.read(TILL), 0xFFFF, 99);
    sandbox
        .write(TILL, &future)
        .ducat(&["instrument", "classes", "--output", "out"])
        .succeeds()
        .prints("2 of 2");
    assert_eq!(Report::parse(&pairs().succeeds().stdout), today);
    future[10] = 42;
    sandbox.write(TILL, future);
    pairs().exits(2).says("it has constant tag 42, which this version of ducat does not know");
}

#[test]
fn rewriting_loads_no_class() {
    let sandbox = program(
        "class Base {} class Left extends Base {} class Right extends Base {}
         class A { static Object pick(boolean left) { Object it = left ? null : new Right(); if (left) it = new Left(); return it; }
           public static void main(String[] a) {} }",
    );
    let loaded = sandbox.measure(&["-verbose:class", "A"]).succeeds().stdout;
    let plain = sandbox.tool("java").args(["-cp", "classes", "-verbose:class", "A"]).run().stdout;
    for class in [" A source", " Left source", " Right source", " Base source"] {
        assert_eq!(loaded.contains(class), plain.contains(class), "{class}");
    }
    assert!(loaded.contains(" A source") && !loaded.contains(" Left source"));
}

#[test]
fn constructors_may_branch_before_super() {
    let source = "class A extends Thread { A(String name) { super((name = name.isEmpty() ? null : name) == null ? \"-\" : name); }
        public static void main(String[] a) { System.out.println(new A(\"\").getName() + new A(\"b\").getName()); } }";
    assert_eq!(pairs_of(&unchanged(&program(source), &["A"]).1, "A", "<init>"), (4, 4));
}

#[test]
#[ignore = "needs tests/install-toolchains"]
fn constructors_may_have_statements_before_super() {
    let sandbox = Sandbox::new().on(&Jdk::version(25));
    let source = "class A extends Thread { int size; A(String text) { int n = 0;
          try { n = Integer.parseInt(text); } catch (NumberFormatException e) { size = -1; }
          super(\"t\" + n);
          System.out.println(size); }
        public static void main(String[] a) { new A(\"1\"); new A(\"x\"); } }";
    sandbox.write("src/A.java", source).compile(&[]);
    assert_eq!(pairs_of(&unchanged(&sandbox, &["A"]).1, "A", "<init>"), (5, 5));
}

#[test]
fn tables_of_offsets_follow_their_instructions() {
    let sandbox = program(
        "import java.lang.annotation.*;
         @Target(ElementType.TYPE_USE) @Retention(RetentionPolicy.RUNTIME) @interface Tag {}
         class A { static Object f(Object given) { given.hashCode(); java.util.List<@Tag String> list = null;
           given.hashCode(); return given instanceof @Tag String ? list : null; } }",
    );
    sandbox.ducat(&["instrument", "classes", "--output", "out"]).succeeds();
    let listing = sandbox.tool("javap").args(["-v", "out/A.class"]).run().succeeds().stdout;
    let after = |marker: &str| {
        listing.rsplit_once(marker).unwrap().1.split(|letter: char| !letter.is_ascii_digit()).next().unwrap()
    };
    let before = |offset: &str| {
        listing
            .rsplit_once(&format!(" {offset}: "))
            .map(|(before, _)| before.lines().nth_back(1).unwrap())
            .unwrap()
    };
    assert!(listing.contains(&format!(" {}: instanceof", after("INSTANCEOF, offset="))), "{listing}");
    let start = after("start_pc=");
    assert!(before(start).ends_with("astore_1"), "{listing}");
    let starts_of = |name: &str| {
        let rows = listing.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        rows.filter(|row| row.len() == 5 && row[3] == name).map(|row| row[0]).collect::<Vec<_>>()
    };
    assert_eq!((starts_of("given"), starts_of("list")), (vec!["0"], vec![start, start]));
}

#[test]
fn an_interface_without_code_is_not_touched() {
    let sandbox = program("interface Empty { int f(); } class A {}");
    sandbox.ducat(&["instrument", "classes", "--output", "out"]).succeeds();
    assert_eq!(sandbox.read("out/Empty.class"), sandbox.read("classes/Empty.class"));
}

#[test]
fn sources_may_have_any_line_ending_and_encoding() {
    let expected = {
        let sandbox = till();
        sandbox.measure(&["shop.Till", "1"]).succeeds();
        sandbox.report()
    };
    let sandbox = till();
    let windows = String::from_utf8(sandbox.read("src/shop/Till.java")).unwrap().replace('\n', "\r\n");
    let latin_1 = [b"/* caf\xe9 */", windows.as_bytes()].concat();
    sandbox.write("src/shop/Till.java", latin_1).compile(&["-encoding", "ISO-8859-1"]);
    // javac refuses a byte order mark, but other compilers take it.
    sandbox.write(
        "src/shop/Refund.java",
        [b"\xef\xbb\xbf".to_vec(), sandbox.read("src/shop/Refund.java")].concat(),
    );
    sandbox.measure(&["shop.Till", "1"]).succeeds().says("Till.java has bytes that are not UTF-8 text");
    assert_eq!(sandbox.report_with(&["--encoding", "ISO-8859-1"]), expected);
}
