//! `ducat merge` and `ducat run --append`.

use super::{TILL, edit, json_of, measured_till};
use crate::support::{Run, Sandbox, till};

/// A checkout of its own, in which one count was priced.
fn shard(count: &str) -> Sandbox {
    let sandbox = till();
    sandbox.measure(&["shop.Till", count]).succeeds();
    sandbox
}

fn data(shard: &Sandbox) -> String {
    shard.path(".ducat").display().to_string()
}

fn append(sandbox: &Sandbox, count: &str) -> crate::support::Outcome {
    sandbox
        .run_java(&["--append", "--classes", "classes"], &["-cp", "classes", "shop.Till", count])
        .succeeds()
}

#[test]
fn shards_in_any_order_and_any_number_of_times_give_one_run() {
    let whole = till();
    whole.measure(&["shop.Till", "1", "9"]).succeeds();
    let one = shard("1");
    let other = till();
    edit(&other, TILL, "\n", "\r\n").measure(&["shop.Till", "9"]).succeeds();
    let a = data(&one);
    let b = other.folder.display().to_string();

    whole.ducat(&["merge", &a, &b, "--data", "ab"]).succeeds().prints("Merged 2 runs into ab: ");
    whole.ducat(&["merge", &b, &b, "--data", "ba"]).succeeds();
    whole.ducat(&["merge", &a, "ba", "--data", "ba"]).succeeds().prints("with the data in ba");
    assert_eq!(whole.read("ab/coverage.bin"), whole.read("ba/coverage.bin"));
    assert_eq!(whole.report_with(&["--data", "ab"]), whole.report());

    append(&one, "9");
    assert_eq!(one.report(), whole.report());
}

#[test]
fn a_class_that_differs_between_shards_is_reported() {
    let one = shard("1");
    let other = till();
    edit(&other, TILL, "rate = 8", "rate = 7").compile(&[]).measure(&["shop.Till", "9"]).succeeds();
    let summary = one.ducat(&["merge", &data(&other), "--format", "json"]).succeeds().stdout;
    assert_eq!(json_of(&summary)["differing"], serde_json::json!(["shop.Till"]));
    one.ducat(&["report"]).succeeds().says("shop.Till differs between the merged runs");
    assert_eq!(one.report().class_names(), ["shop.Refund", "shop.Till", "shop.Till"]);
}

#[test]
fn appending_forgets_what_was_recompiled_or_deleted() {
    let sandbox = measured_till();
    edit(&sandbox, TILL, "rate = 8", "rate = 7").compile(&[]);
    std::fs::remove_file(sandbox.path("classes/shop/Refund.class")).unwrap();
    append(&sandbox, "9").says("shop.Till has changed since the earlier runs");
    let appended = sandbox.report();
    sandbox.measure(&["shop.Till", "9"]).succeeds();
    assert_eq!(appended, sandbox.report());
}

#[test]
fn runs_in_the_folders_of_modules_become_one_build() {
    let sandbox = Sandbox::new();
    let classes = till();
    sandbox.write("pom.xml", "");
    for module in ["app", "core"] {
        let name = module.to_uppercase();
        classes.write(
            format!("src/{name}.java"),
            format!("class {name} {{ public static void main(String[] a) {{}} }}"),
        );
        let class = format!("{name}.class");
        sandbox.write(
            format!("{module}/target/classes/{class}"),
            classes.compile(&[]).read(&format!("classes/{class}")),
        );
        let mut run = sandbox.ducat_command(&["run", "--", "java", "-cp", "target/classes", &name]);
        run.current_dir(sandbox.path(module)).run().succeeds();
    }
    sandbox.ducat(&["merge", "app", "core"]).succeeds();
    assert_eq!(sandbox.report().class("CORE").file, "core/target/classes/CORE.class");
    sandbox.ducat(&["check", "--min", "module:line=100"]).succeeds().prints("0 of 2 modules below");
}

#[test]
fn an_unusable_shard_costs_nothing_and_a_cut_one_makes_the_whole_incomplete() {
    let sandbox = measured_till();
    let before = sandbox.read(".ducat/coverage.bin");
    sandbox.write("junk/coverage.bin", "<html>").write("cut/coverage.bin", &before[..before.len() - 3]);
    for (folder, message) in
        [("absent", "does not exist"), ("src", "no coverage data"), (TILL, "is a file"), ("junk", "damaged")]
    {
        sandbox.ducat(&["merge", "cut", folder]).exits(2).says(folder).says(message);
    }
    assert_eq!(sandbox.read(".ducat/coverage.bin"), before);
    sandbox.ducat(&["merge", "cut"]).succeeds().says("the run is incomplete");
    sandbox.ducat(&["check", "--min", "line=1"]).exits(3);
}
