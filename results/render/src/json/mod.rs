//! Results for scripts. Their names and shapes are a promise: add to them, and change none.

pub(crate) mod baseline;
mod edges;
pub(crate) mod members;
mod pairs;
mod report;
mod suspects;
mod test_lists;
pub(crate) mod tuples;
mod verdict;

pub use ducat_coverage::SCHEMA;
pub(crate) use edges::StatementJson;
pub(crate) use pairs::PlaceJson;
pub(crate) use report::TestJson;
pub use report::write_report;
pub use suspects::write_suspects;
pub use test_lists::Form;
pub use verdict::write_verdict;

use std::io::{self, Write};

use ducat_coverage::{Report, Requirement};
use ducat_witness::Step;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::target::Member;
use test_lists::TestLists;

/// Writes one document on one line.
pub(crate) fn write(document: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer(&mut *out, document)?;
    writeln!(out)
}

/// One requirement of any kind, as the report has it and with its id, for a result that names it alone.
pub(crate) fn requirement(report: &Report, (class, method): Member, requirement: &Requirement) -> Value {
    let mut value = if let Some(pair) = requirement.as_pair() {
        json!(pairs::PairJson::of((class, method), pair))
    } else if let Some(contexts) = report.contexts() {
        json!(contexts.tuple(requirement).map(|tuple| tuples::TupleJson::of(contexts, tuple)))
    } else {
        json!(edges::EdgeJson::of(report, &TestLists::new(report, Form::Full), class, requirement))
    };
    value["id"] = json!(requirement.id);
    value
}

pub(crate) fn step(step: &Step) -> Value {
    let mut value = json!({"kind": step.kind.name(), "line": step.line, "text": &*step.sentence});
    if let Some(source) = step.source.as_deref() {
        value["source"] = source.into();
    }
    value
}

/// A list that is written one item at a time, since it may have millions. The function makes its iterator.
pub(crate) struct Streamed<F>(pub F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}

fn is_true(flag: &bool) -> bool {
    *flag
}
