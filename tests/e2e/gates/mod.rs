//! Gates, changed and ignored code, shards, and the terminal.

mod asserts;
mod baseline;
mod check;
mod diff;
mod generated;
mod globs;
mod ignore;
mod merge;
mod sources;
mod terminal;
mod wording;

use crate::support::{Sandbox, till};

const TILL: &str = "src/shop/Till.java";

/// `tests/projects/till`, after a run that took neither branch of `price`.
fn measured_till() -> Sandbox {
    let sandbox = till();
    sandbox.measure(&["shop.Till", "1"]).succeeds();
    sandbox
}

#[track_caller]
fn edit<'s>(sandbox: &'s Sandbox, path: &str, old: &str, new: &str) -> &'s Sandbox {
    let text = String::from_utf8(sandbox.read(path)).unwrap();
    assert!(text.contains(old), "{path} has no {old:?}");
    sandbox.write(path, text.replace(old, new))
}

fn json_of(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap()
}
