//! A folder that ducat writes into may hold the user's files under the same names.

use crate::support::{Sandbox, files_under};

#[test]
fn man_pages_replace_only_earlier_ones() {
    let sandbox = Sandbox::new();
    sandbox.ducat(&["man", "pages"]).succeeds();
    sandbox.ducat(&["man", "pages"]).succeeds();
    sandbox.write("pages/ducat-run.1", "my notes");
    sandbox.ducat(&["man", "pages"]).exits(2).says("ducat-run.1 is in the way");
    assert_eq!(sandbox.read("pages/ducat-run.1"), b"my notes");
}

#[test]
fn a_kept_machine_replaces_only_an_earlier_one() {
    let sandbox = super::program("public class A { public void touch() {} }");
    let draw =
        || sandbox.ducat(&["states", "A", "--explore", "--classes", "classes", "--data", "."]).succeeds();
    draw();
    let kept = files_under(&sandbox.path("states"), "json").remove(0);
    sandbox.write(&kept, "{}");
    draw().says("is in the way");
    assert_eq!(std::fs::read(kept).unwrap(), b"{}");
}
