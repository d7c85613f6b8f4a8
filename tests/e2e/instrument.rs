//! `ducat instrument`.

use crate::support::{Run, Sandbox, till};

fn listing(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries =
        walkdir::WalkDir::new(sandbox.path(folder)).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|it| it.path().strip_prefix(sandbox.path(folder)).unwrap().to_str().unwrap().into()).collect()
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
