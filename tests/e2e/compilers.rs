//! Compiles the fixtures of other languages and compilers, runs them plainly and under ducat, and holds
//! the report against their comments.

use std::fs;
use std::path::PathBuf;

use crate::flows;
use crate::support::logging::{self, Programs};
use crate::support::{Report, Run, Sandbox, compiled_tool, expectations, files_under, maven, path_list};

pub const KOTLIN: &str = "2.4.21";
const OLD_KOTLIN: &str = "1.9.25";
const COMPOSE_RUNTIME: [&str; 3] = [
    "org.jetbrains.compose.runtime:runtime-desktop:1.5.12",
    "org.jetbrains.kotlinx:atomicfu-jvm:0.17.0",
    "org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.10.2",
];
const ECJ: &str = "org.eclipse.jdt:ecj:3.46.100";

/// A fixture's sources and the jars that its classes need.
struct Fixture {
    sandbox: Sandbox,
    libraries: Vec<PathBuf>,
}

impl Fixture {
    fn new(folder: &str, libraries: Vec<PathBuf>) -> Self {
        let sandbox = Sandbox::new();
        sandbox.copy(&format!("tests/fixtures/{folder}"), "src");
        fs::create_dir(sandbox.path("classes")).unwrap();
        Self { sandbox, libraries }
    }

    fn class_path(&self) -> String {
        path_list(&self.folders_and_jars())
    }

    fn folders_and_jars(&self) -> Vec<PathBuf> {
        [&["classes".into(), "test-classes".into()], &self.libraries[..]].concat()
    }

    /// Runs a compiler's main class on the files under `folder` that have this extension.
    fn compile(&self, compiler: &[PathBuf], arguments: &[&str], (folder, extension): (&str, &str)) {
        let mut java = self.sandbox.java_for_tool();
        java.args(["-cp", &path_list(compiler)]).args(arguments);
        java.args(files_under(&self.sandbox.path(folder), extension)).run().succeeds();
    }

    fn run(&self, mains: &[&str]) -> Report {
        let launcher = compiled_tool("tests/tools/mains", &[]);
        let class_path = path_list(&[self.folders_and_jars(), vec![launcher]].concat());
        let arguments = [&["-ea", "-XX:TieredStopAtLevel=1", "-cp", &class_path, "Mains"], mains].concat();
        let plain = self.sandbox.tool("java").args(&arguments).run().succeeds();
        assert_eq!(
            self.sandbox.run_java(&["--classes", "classes"], &arguments).succeeds().stdout,
            plain.stdout
        );
        let deep = ["--classes", "classes", "--scope", "state,path", "--data", "deep"];
        assert_eq!(self.sandbox.run_java(&deep, &arguments).succeeds().stdout, plain.stdout);
        let report = self.sandbox.report();
        assert_eq!(self.sandbox.report_with(&["--data", "deep"]).total("all-uses"), report.total("all-uses"));
        assert!(
            !report.warnings.iter().any(|warning| warning.contains("infeasible")),
            "{:?}",
            report.warnings
        );
        report
    }

    /// The differences between the report and the comments of the files under `folder`.
    fn differences(&self, report: &Report, (folder, extension): (&str, &str)) -> Vec<String> {
        let of_file = |source: PathBuf| {
            let name = source.file_name().unwrap().to_str().unwrap();
            expectations::differences(name, &fs::read_to_string(&source).unwrap(), report)
        };
        let sources = files_under(&self.sandbox.path(folder), extension);
        let (of_flows, others): (Vec<_>, Vec<_>) =
            sources.into_iter().partition(|source| source.file_stem().unwrap() == "Flows");
        if !of_flows.is_empty() {
            flows::notation::check(&of_flows, &self.sandbox.report_with(&flows::FLOW), false);
        }
        others.into_iter().flat_map(of_file).collect()
    }

    #[track_caller]
    fn check(&self, mains: &[&str], sources: (&str, &str)) -> Report {
        let report = self.run(mains);
        crate::exports::check_lines_and_branches(&self.sandbox, &report);
        let differences = self.differences(&report, sources);
        assert!(differences.is_empty(), "{}", differences.join("\n"));
        report
    }

    /// The class's method `asserts` has only `assert`s that held, with this many conditions.
    #[track_caller]
    fn check_assert_failures(&self, class: &str, conditions: u64) {
        let report = self.sandbox.report_with(&["--ignore-assert-failures"]);
        assert_eq!(report.method(class, "asserts").totals["branch"].total, conditions);
        // A message may be a function of its own.
        for method in report.class(class).methods.iter().filter(|method| method.name.contains("asserts")) {
            for (criterion, count) in &method.totals {
                assert_eq!(count.covered, count.total, "{criterion} of {}", method.name);
            }
        }
    }
}

fn method_names<'r>(report: &'r Report, class: &str) -> Vec<&'r str> {
    let mut names: Vec<_> = report.class(class).methods.iter().map(|method| method.name.as_str()).collect();
    names.sort_unstable();
    names
}

fn ecj(folder: &str, release: &str) -> Fixture {
    let fixture = Fixture::new(folder, Vec::new());
    let main = "org.eclipse.jdt.internal.compiler.batch.Main";
    let arguments = [main, release, "-g", "-nowarn", "-preserveAllLocals", "-d", "classes"];
    fixture.compile(&[maven::jar(ECJ)], &arguments, ("src", "java"));
    fixture
}

#[test]
fn ecj_meets_the_expectations_for_javac() {
    // The other fixtures have code that ecj puts on other lines, or leaves out.
    const SAME: [&str; 4] = ["Finally", "Initialisers", "Locals", "Sugar"];
    let fixture = ecj("java8", "-8");
    for source in files_under(&fixture.sandbox.path("src"), "java") {
        if !SAME.iter().any(|name| source.ends_with(format!("{name}.java"))) {
            fs::remove_file(source).unwrap();
        }
    }
    fixture.check(&SAME, ("src", "java"));
}

#[test]
fn ecj_and_javac_agree_on_every_way_out() {
    ecj("ecj", "-17").check(&["WaysOut"], ("src", "java"));
    let fixture = Fixture::new("ecj", Vec::new());
    fixture.sandbox.compile(&[]);
    fixture.check(&["WaysOut"], ("src", "java"));
}

fn kotlin(version: &str, serialization: &str) {
    let of_kotlin = |artifact| format!("org.jetbrains.kotlin:kotlin-{artifact}:{version}");
    let compiler = maven::with_dependencies(&[&of_kotlin("compiler-embeddable")]);
    let mut jars = maven::jars(&[
        &of_kotlin("stdlib"),
        &format!("org.jetbrains.kotlinx:kotlinx-serialization-core-jvm:{serialization}"),
        &of_kotlin("serialization-compiler-plugin-embeddable"),
    ]);
    let mut plugins = Vec::from_iter(jars.pop());
    let mut mains = vec![
        "ChoicesKt",
        "FinallyKt",
        "FlowsKt",
        "FoldingKt",
        "HelpersTestKt",
        "InliningKt",
        "MembersKt",
        "NullsKt",
        "PropertiesKt",
        "SerialKt",
        "SuspendingKt",
        "TruthsKt",
    ];
    // Compose's plug-in is a part of Kotlin since 2.0.
    let has_compose = version == KOTLIN;
    if has_compose {
        plugins.push(maven::jar(&of_kotlin("compose-compiler-plugin-embeddable")));
        jars.extend(maven::jars(&COMPOSE_RUNTIME));
        mains.push("ComposingKt");
    }
    let fixture = Fixture::new("kotlin", jars);
    if !has_compose {
        fs::remove_file(fixture.sandbox.path("src/main/Composing.kt")).unwrap();
    }
    let plugins = Vec::from_iter(plugins.iter().map(|jar| format!("-Xplugin={}", jar.display())));
    for (sources, output) in [("src/main", "classes"), ("src/test", "test-classes")] {
        let class_path = fixture.class_path();
        let main = "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler";
        let mut arguments = vec![main, "-no-stdlib", "-nowarn", "-cp", &class_path, "-d", output];
        arguments.extend(plugins.iter().map(String::as_str));
        fixture.compile(&compiler, &arguments, (sources, "kt"));
    }
    let report = fixture.check(&mains, ("src/main", "kt"));

    let state = fixture.sandbox.report_with(&["--data", "deep", "--scope", "state"]);
    let of_notes = state.method("SuspendingKt", "noted").pairs.iter().filter(|pair| pair.variable == "notes");
    // The change outlives the suspension.
    assert_eq!(Vec::from_iter(of_notes.map(|pair| pair.is_covered())), [true, false, true]);

    let options = ["--classes", "classes", "--scope", "class", "--data", "of-classes"];
    fixture.sandbox.run_java(&options, &["-cp", &fixture.class_path(), "SuspendingKt"]).succeeds();
    let class = fixture.sandbox.report_with(&["--data", "of-classes", "--scope", "class"]);
    // A resumed call goes on after its own write, so the default value cannot reach the read.
    assert_eq!(
        Vec::from_iter(class.method("Meter", "add").pairs.iter().map(|pair| pair.is_covered())),
        [true]
    );

    assert_eq!(method_names(&report, "Point"), ["<init>"]);
    assert_eq!(method_names(&report, "Dial$Companion"), ["count"]);
    check_kotlin_names(&fixture.sandbox, &report);
    crate::services::check_kotlin_properties(&fixture.sandbox);
    assert!(
        report.class_names().iter().all(|class| !class.starts_with("Blank") && !class.starts_with("Colour$"))
    );
    assert_eq!(method_names(&report, "Colour"), ["<clinit>"]);
    let mut unused = report.methods().flat_map(|(_, method)| &method.unused);
    assert!(!unused.any(|unused| ["it", "amount", "this.amount", "isDone"].contains(&&unused.variable[..])));
    assert_eq!(method_names(&report, "Parcel"), ["<init>"]);
    assert_eq!(method_names(&report, "MembersKt"), ["main", "padded", "padded"]);
    assert!(!report.class_names().contains(&"HelpersTestKt"));
    assert!(
        report.warnings.iter().any(|given| given.contains("a test was folded away")),
        "{:?}",
        report.warnings
    );
    for (class, method) in report.methods() {
        let source = fixture.sandbox.read(class.source.as_ref().unwrap());
        let in_file = 1..=source.iter().filter(|&&byte| byte == b'\n').count() as u32;
        let places =
            method.pairs.iter().flat_map(|pair| [&pair.def, &pair.r#use].into_iter().chain(&pair.target));
        let mut lines = places.map(|place| &place.line).chain(&method.lines.covered);
        assert!(lines.all(|line| in_file.contains(line)), "{}.{}", class.name, method.name);
    }

    let compile_locked =
        ["-Xcomp", "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,InliningKt::*"];
    let rest = ["-Xlog:monitormismatch", "-cp", &fixture.class_path(), "InliningKt"];
    let compiled =
        fixture.sandbox.run_java(&["--classes", "classes"], &[&compile_locked[..], &rest].concat());
    assert!(!compiled.succeeds().stdout.contains("monitormismatch"));
    // Compose brings the library of coroutines.
    if has_compose {
        check_generated_kotlin_calls(&fixture);
    }
}

/// A test is only written once it has compiled and passed.
fn check_generated_kotlin_calls(fixture: &Fixture) {
    let generate =
        ["generate", "Tape", "--classes", "classes", "--values", "int=4", "--output", "TapeTest.java"];
    let more = ["--class-path", &fixture.class_path(), "--seconds", "600"];
    fixture.sandbox.ducat(&[&generate[..], &more].concat()).succeeds();
    let source = String::from_utf8(fixture.sandbox.read("TapeTest.java")).unwrap();
    for assertion in ["assertEquals(Integer.valueOf(5), pull(tape, 4));", "assertEquals(8, cut(tape, 4));"] {
        assert!(source.contains(assertion), "{source}");
    }
}

/// Results and arguments have the names of the source, and other tools get those of the JVM.
fn check_kotlin_names(sandbox: &Sandbox, report: &Report) {
    assert_eq!(method_names(report, "Metres"), ["<init>", "compareTo", "orElse", "twice"]);
    assert_eq!(method_names(report, "Ruler"), ["<init>", "fold", "getSize", "mark", "mark"]);
    assert_eq!(report.method("Ruler", "fold").jvm_name.as_deref(), Some("fold$main"));
    assert!(!report.class_names().contains(&"Texts"));
    for (argument, heading) in [
        ("Ruler.mark(Metres, int)", "Ruler.mark(Metres, int) "),
        ("Metres.twice-impl", "Metres.twice() "),
        ("Meter.add", "Meter.add() "),
        ("Texts.halved", "Texts.halved(int) "),
        ("Ruler.mark(Metres, int) defaults", "Ruler.mark(Metres, int) defaults "),
        ("Ruler.mark$default", "Ruler.mark(Metres, int) defaults "),
    ] {
        let explained = sandbox.ducat(&["explain", argument]).succeeds().stdout;
        assert!(explained.starts_with(heading), "{explained}");
    }
    let gaps = sandbox.ducat(&["gaps", "Metres", "Tape.pull", "Nulls.kt:47", "--all"]).succeeds().stdout;
    for heading in ["  Metres.orElse(other)  [", "  Tape.pull(length)  [", "  elvis(text)  ["] {
        assert!(gaps.contains(heading), "{gaps}");
    }
    sandbox.ducat(&["graph", "Texts.shortened", "--format", "dot"]).succeeds();
    let text = sandbox.ducat(&["report", "--all"]).succeeds().stdout;
    assert!(text.contains("\nTexts ") && !text.contains("__Parts") && !text.contains("$default"), "{text}");
    assert!(!text.contains("` of withDefaults"), "{text}");
    assert!(text.contains(") is always null with a non-null receiver"), "{text}");
    assert!(text.contains("`label?.text` (line "), "{text}");
    assert!(text.contains(") is never null"), "{text}");
    // The compiler turns `isNotEmpty` into 1 or 0, and tests that.
    sandbox
        .ducat(&["gaps", "Choices.kt:54", "--all"])
        .succeeds()
        .prints("the value that it tests must be empty");
    assert!(!sandbox.report_with(&["--exclude", "Texts"]).class_names().contains(&"Texts__PartsKt"));
    let ignoring = sandbox.report_with(&["--ignore", "Ruler.mark", "--ignore", "Texts.unusedPart"]);
    assert_eq!(ignoring.total("line").1, report.total("line").1 - 3);
    let exported = sandbox.ducat(&["report", "--format", "jacoco"]).succeeds().stdout;
    assert!(
        exported.contains(r#"name="twice-impl" desc="(I)I""#) && exported.contains(r#"name="fold$main""#)
    );
}

#[test]
fn kotlin_2() {
    kotlin(KOTLIN, "1.9.0");
}

#[test]
#[ignore = "slow: a second Kotlin compiler"]
fn kotlin_1_9() {
    kotlin(OLD_KOTLIN, "1.6.3");
}

fn scala(compiler: &str, main: &str) {
    let jars = maven::with_dependencies(&[compiler]);
    let fixture = Fixture::new("scala", jars.clone());
    let programs = Programs::write(&fixture.sandbox, "scala", "scala", logging::seeds(3));
    let compiler = [&jars[..], &[logging::runtime()]].concat();
    fixture.compile(&compiler, &[main, "-usejavacp", "-nowarn", "-d", "classes"], ("", "scala"));
    programs.check(&jars);
    let report = fixture.check(&["Expansions", "Flows", "Shapes", "Truths"], ("src", "scala"));
    fixture.check_assert_failures("Expansions$", 2);
    assert_eq!(method_names(&report, "Point"), ["+", "<init>", "shifted"]);
    assert_eq!(method_names(&report, "Greeter"), ["greet"]);
    assert!(["Shapes", "Point$", "Round$"].iter().all(|class| !report.class_names().contains(class)));
}

#[test]
fn scala_2_13() {
    scala("org.scala-lang:scala-compiler:2.13.18", "scala.tools.nsc.Main");
}

#[test]
fn scala_3() {
    scala("org.scala-lang:scala3-compiler_3:3.3.9", "dotty.tools.dotc.Main");
}

#[test]
fn groovy_with_and_without_fast_paths() {
    for jar in maven::jars(&["org.apache.groovy:groovy:5.1.3", "org.codehaus.groovy:groovy:3.0.25"]) {
        let fixture = Fixture::new("groovy", vec![jar]);
        let arguments = ["org.codehaus.groovy.tools.FileSystemCompiler", "-d", "classes"];
        let programs = Programs::write(&fixture.sandbox, "groovy", "groovy", logging::seeds(3));
        fixture.compile(
            &[&fixture.libraries[..], &[logging::runtime()]].concat(),
            &arguments,
            ("", "groovy"),
        );
        programs.check(&fixture.libraries);
        let report = fixture.check(&["Dynamic", "Expansions", "Flows", "Truths"], ("src", "groovy"));
        fixture.check_assert_failures("Expansions", 3);
        assert_eq!(method_names(&report, "Polite$Trait$Helper"), ["<init>", "thank", "unused"]);
        let text = fixture.sandbox.ducat(&["report", "--all"]).succeeds().stdout;
        assert!(text.contains("Polite.unused()") && !text.contains("$Trait"), "{text}");
        fixture.sandbox.ducat(&["explain", "Polite.unused()"]).succeeds();
        assert_eq!(method_names(&report, "Dynamic"), ["describe", "larger", "main", "scaled", "typed"]);
    }
}

#[test]
fn lombok() {
    let fixture = Fixture::new("lombok", Vec::new());
    let lombok = path_list(&[maven::jar("org.projectlombok:lombok:1.18.48")]);
    fixture.sandbox.compile(&["-cp", &lombok, "-processorpath", &lombok]);
    let report = fixture.check(&["Account"], ("src", "java"));
    assert_eq!(report.class_names(), ["Account"]);
}
