//! Class loaders, modules and other agents.

use super::{pairs_of, unchanged};
use crate::support::{Report, Run, Sandbox, compiled_tool, jar_of, till};

const TILL: &str = "classes/shop/Till.class";

fn load(sandbox: &Sandbox, options: &[&str], files: &[&str]) -> Report {
    let loader = compiled_tool("tests/projects/loaders", &[]);
    let arguments = [&["-Xmx8m", "-cp", loader.to_str().unwrap(), "Loads"], files].concat();
    let run = sandbox.run_java(&[&["--classes", "classes"], options].concat(), &arguments).succeeds();
    assert_eq!(run.stdout.matches("collected").count(), files.len(), "{}", run.stdout);
    sandbox.report()
}

fn tills(report: &Report) -> Vec<(&str, bool, u64)> {
    let tills = report.classes.iter().filter(|class| class.name == "shop.Till");
    let mut tills: Vec<_> =
        tills.map(|class| (class.file.as_str(), class.mismatch, class.totals["branch"].covered)).collect();
    tills.sort_unstable();
    tills
}

#[test]
fn nameless_classes_of_isolating_loaders_share_their_data_and_are_collected() {
    let report = load(&till(), &[], &[&format!("{TILL}:1"), &format!("{TILL}:9")]);
    assert_eq!(tills(&report), [(TILL, false, 7)]);
}

#[test]
fn a_class_that_was_changed_on_its_way_in_counts_for_its_file_unless_it_is_of_another_text() {
    let sandbox = till();
    let report = load(&sandbox, &[], &[&format!("{TILL}:9:renamed")]);
    assert_eq!((tills(&report), report.warnings.len()), (vec![(TILL, false, 5)], 0));

    sandbox.write("old/Till.class", sandbox.read(TILL));
    sandbox
        .write("src/shop/Till.java", [&b"\n"[..], &sandbox.read("src/shop/Till.java")].concat())
        .compile(&[]);
    let report = load(&sandbox, &[], &["old/Till.class:9"]);
    assert_eq!(tills(&report), [(TILL, true, 5)]);
    assert!(report.warnings[0].starts_with("shop.Till ran with other bytes"));
}

#[test]
fn two_classes_of_one_name_are_both_reported() {
    let sandbox = till();
    sandbox.write("other/shop/Till.class", sandbox.read(TILL)).compile(&["-g", "-parameters"]);
    let files = [&format!("{TILL}:1"), "other/shop/Till.class:1", "other/shop/Till.class:9"];
    let report = load(&sandbox, &["--classes", "other"], &files);
    assert_eq!(tills(&report), [(TILL, false, 5), ("other/shop/Till.class", false, 7)]);
    sandbox.ducat(&["report"]).succeeds().prints("shop.Till (other/shop/Till.class)");
}

#[test]
fn a_library_of_the_same_name_is_left_alone() {
    let sandbox = till();
    sandbox.tool("jar").args(["cf", "released.jar", "-C", "classes", "."]).run().succeeds();
    sandbox.compile(&["-g", "-parameters"]);
    let run = sandbox.run_java(&["--classes", "classes"], &["-cp", "released.jar", "shop.Till", "1"]);
    run.exits(4).says("shop.Till was loaded from").says("released.jar");
}

#[test]
fn a_recompile_during_the_run_keeps_what_ran() {
    let sandbox = till();
    let script = "java -cp classes shop.Till 9 && javac -g -parameters -d classes src/shop/Till.java";
    sandbox.ducat(&["run", "--classes", "classes", "--", "sh", "-c", script]).succeeds();
    assert_eq!(tills(&sandbox.report()), [(TILL, true, 5)]);
}

#[test]
fn probes_survive_retransformation_and_redefinition() {
    let sandbox = till();
    let agent = compiled_tool("tests/projects/loaders", &[]);
    sandbox.write(
        "manifest",
        "Premain-Class: Redefines\nCan-Retransform-Classes: true\nCan-Redefine-Classes: true\n",
    );
    sandbox.tool("jar").args(["cfm", "agent.jar", "manifest", "-C"]).arg(agent).arg(".").run().succeeds();
    for how in ["retransform", "as-loaded", "from-disk"] {
        let (_, report) = unchanged(&sandbox, &["-javaagent:agent.jar", "Redefines", how]);
        assert_eq!(tills(&report), [(TILL, false, 5)], "{how}");
    }
}

#[test]
fn a_named_module_is_measured_and_nothing_is_opened_to_it() {
    let sandbox = Sandbox::new();
    let source = "package com.sun.shop; public class Main { public static void main(String[] a) {
        System.out.println(a.length + \" \" + Object.class.getModule().isOpen(\"java.lang\", Main.class.getModule())); } }";
    sandbox
        .write("src/module-info.java", "module shop {}")
        .write("src/com/sun/shop/Main.java", source)
        .compile(&[]);
    sandbox.ducat(&["instrument", "classes", "--output", "out"]).succeeds();
    for path in ["classes", "out"] {
        sandbox
            .run_java(&["--classes", "classes"], &["-p", path, "-m", "shop/com.sun.shop.Main"])
            .succeeds()
            .prints("0 false");
        assert_eq!(pairs_of(&sandbox.report(), "com.sun.shop.Main", "main"), (1, 1));
    }
}

#[test]
fn each_release_of_a_multi_release_jar_is_kept_with_its_own_source() {
    let sandbox = till();
    let newer =
        String::from_utf8(sandbox.read("src/shop/Till.java")).unwrap().replace("rate = 8", "rate = 7");
    sandbox.write("src11/shop/Till.java", newer);
    let versioned = ["-g", "--release", "11", "-d", "classes/META-INF/versions/11", "src11/shop/Till.java"];
    sandbox.javac().args(versioned).run().succeeds();
    let newer = "META-INF/versions/11/shop/Till.class";
    let base = sandbox.read(TILL);
    let versioned = sandbox.read(&format!("classes/{newer}"));
    let manifest = ("META-INF/MANIFEST.MF", &b"Multi-Release: true\n"[..]);
    sandbox.write("till.jar", jar_of(&[manifest, ("shop/Till.class", &base), (newer, &versioned)]));
    for classes in ["classes", "till.jar"] {
        sandbox
            .run_java(&["--classes", classes], &["-cp", "till.jar", "shop.Till", "9"])
            .succeeds()
            .prints("63");
        let report = sandbox.report();
        let tills = report.classes.iter().filter(|class| class.name == "shop.Till");
        let found: Vec<_> = tills.map(|class| (class.source.as_deref().unwrap(), class.loaded)).collect();
        assert_eq!(found, [("src11/shop/Till.java", true), ("src/shop/Till.java", false)]);
    }
}
