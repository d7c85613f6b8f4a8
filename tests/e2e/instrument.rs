//! `ducat instrument`.

use crate::support::{Run, Sandbox, till};

fn listing(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries =
        walkdir::WalkDir::new(sandbox.path(folder)).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .map(|file| file.path().strip_prefix(sandbox.path(folder)).unwrap().to_str().unwrap().into())
        .collect()
}

#[test]
fn output_runs_with_the_same_results_as_rewriting_on_load() {
    let sandbox = till();
    sandbox.write("classes/shop/rates.txt", "8");
    sandbox.tool("jar").args(["cf", "till.jar", "-C", "classes", "."]).run().succeeds();
    sandbox
        .ducat(&["instrument", "classes", "till.jar", "--output", "out"])
        .succeeds()
        .prints("4 of 4 classes");
    assert_eq!(
        listing(&sandbox, "out"),
        ["shop/Refund.class", "shop/Till.class", "shop/rates.txt", "till.jar"]
    );

    for (originals, rewritten) in [("classes", "out"), ("till.jar", "out/till.jar")] {
        sandbox.run_java(&["--classes", originals], &["-cp", originals, "shop.Till", "9"]).succeeds();
        let on_load = sandbox.report();
        sandbox
            .run_java(&["--classes", originals], &["-cp", rewritten, "shop.Till", "9"])
            .succeeds()
            .prints("72");
        assert_eq!(sandbox.report(), on_load);
    }
}

#[test]
fn a_class_whose_original_is_missing_is_counted_in_a_warning() {
    let sandbox = till();
    sandbox.ducat(&["instrument", "classes", "--output", "out"]).succeeds();
    let run =
        sandbox.compile(&["-parameters"]).run_java(&["--classes", "classes"], &["-cp", "out", "shop.Till"]);
    run.exits(4).says("1 of the instrumented classes that ran are left out");
}

#[test]
fn output_is_no_input() {
    let sandbox = till();
    sandbox.ducat(&["instrument", "classes", "--output", "out"]).succeeds();
    sandbox.ducat(&["instrument", "out", "--output", "twice"]).exits(2).says("already has ducat's probes");
    sandbox.ducat(&["pairs", "out"]).exits(2).says("Name its original");
    sandbox
        .run_java(&["--classes", "out"], &["-cp", "out", "shop.Till", "1"])
        .exits(4)
        .prints("10")
        .says("must name the originals");
}

#[test]
fn input_is_never_overwritten_and_a_failure_writes_nothing() {
    let sandbox = till();
    sandbox.tool("jar").args(["cf", "till.jar", "-C", "classes", "."]).run().succeeds();
    sandbox.write("cut/Cut.class", [0xCA, 0xFE, 0xBA, 0xBE, 0]);
    let before = (listing(&sandbox, ""), sandbox.read("till.jar"), sandbox.read("classes/shop/Till.class"));
    let cases: [(&[&str], &str); 6] = [
        (&["classes", "--output", "classes"], "Choose another folder"),
        (&["classes", "--output", "cut/../classes/out"], "Choose another folder"),
        (&["classes/shop/Till.class", "--output", "classes/shop"], "Choose another folder"),
        (&["till.jar", "--output", "."], "Choose another folder"),
        (&["classes", "cut", "--output", "out"], "cut/Cut.class is not a readable class"),
        (&["classes"], "--output DIR"),
    ];
    for (arguments, message) in cases {
        sandbox.ducat(&[&["instrument"], arguments].concat()).exits(2).says(message);
    }
    assert_eq!(
        (listing(&sandbox, ""), sandbox.read("till.jar"), sandbox.read("classes/shop/Till.class")),
        before
    );
}

#[test]
fn a_file_of_the_users_in_the_output_is_never_replaced() {
    let sandbox = till();
    sandbox.write("classes/shop/rates.txt", "8");
    sandbox.tool("jar").args(["cf", "till.jar", "-C", "classes", "."]).run().succeeds();
    let original = sandbox.read("classes/shop/Till.class");
    let cases: [(&str, &[u8]); 5] = [
        ("shop/rates.txt", b"mine"),
        ("shop/Till.class", &original),
        ("till.jar", &sandbox.read("till.jar")),
        ("shop", b"a file where a folder belongs"),
        ("shop/rates.txt/notes", b"a folder where a file belongs"),
    ];
    for (number, (place, contents)) in cases.into_iter().enumerate() {
        let output = format!("out{number}");
        sandbox.write(format!("{output}/{place}"), contents);
        sandbox
            .ducat(&["instrument", "classes", "till.jar", "--output", &output])
            .exits(2)
            .says("is in the way");
        assert_eq!(listing(&sandbox, &output), [place]);
        assert_eq!(sandbox.read(&format!("{output}/{place}")), contents);
    }
}

#[test]
fn its_own_output_is_replaced_until_the_user_edits_it() {
    let sandbox = till();
    let instrument = || sandbox.ducat(&["instrument", "classes", "--output", "out"]);
    sandbox.write("out/notes.txt", "mine");
    for rate in ["8", "9"] {
        sandbox.compile(if rate == "8" { &[] } else { &["-parameters"] }).write("classes/rates.txt", rate);
        instrument().succeeds();
        assert_eq!(sandbox.read("out/rates.txt"), rate.as_bytes());
    }
    sandbox.write("out/rates.txt", "edited");
    instrument().exits(2).says("out/rates.txt is in the way");
    assert_eq!([sandbox.read("out/rates.txt"), sandbox.read("out/notes.txt")], [&b"edited"[..], b"mine"]);
}

#[cfg(unix)]
#[test]
fn a_jar_keeps_its_launch_script_and_its_mode() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = till();
    sandbox.tool("jar").args(["cfe", "plain.jar", "shop.Till", "-C", "classes", "."]).run().succeeds();
    let script = b"#!/bin/sh\nexec java -jar \"$0\" \"$@\"\n";
    sandbox.write("till.jar", [&script[..], &sandbox.read("plain.jar")].concat());
    std::fs::set_permissions(sandbox.path("till.jar"), PermissionsExt::from_mode(0o750)).unwrap();
    for _ in 0..2 {
        sandbox.ducat(&["instrument", "till.jar", "--output", "out"]).succeeds();
    }
    assert!(sandbox.read("out/till.jar").starts_with(script));
    assert_eq!(sandbox.path("out/till.jar").metadata().unwrap().permissions().mode() & 0o777, 0o750);
    sandbox.ducat(&["run", "--classes", "till.jar", "--", "out/till.jar", "9"]).succeeds().prints("72");
}
