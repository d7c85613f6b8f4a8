//! The tuples of context scope, and the feedback of its analysis.

use std::io::{self, Write};

use ducat_coverage::scopes::context::{ContextReport, Tuple, influence};
use ducat_coverage::{Report, Scope};
use ducat_program::contexts::{Chain, ComponentClass, MethodLine};
use serde::{Serialize, Serializer};

use super::{SCHEMA, Streamed, is_true};

#[derive(Serialize)]
pub(super) struct TupleJson<'r> {
    field: String,
    creation: ChainJson<'r>,
    def: ChainJson<'r>,
    r#use: ChainJson<'r>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    level: u8,
    #[serde(skip_serializing_if = "is_true")]
    predicted: bool,
}

struct ChainJson<'r>(&'r ContextReport, Chain);

#[derive(Serialize)]
pub(crate) struct LineJson<'r> {
    class: &'r str,
    method: &'r str,
    line: u16,
}

#[derive(Serialize)]
struct FeedbackJson<'r> {
    kind: &'static str,
    field: String,
    #[serde(flatten)]
    read: LineJson<'r>,
    message: String,
}

#[derive(Serialize)]
struct LoweredJson<'r> {
    root: &'r str,
    level: u8,
}

/// The members that context scope adds to a report.
pub(super) fn of_report<'r>(report: &'r Report, contexts: &'r ContextReport) -> impl Serialize {
    #[derive(Serialize)]
    struct Members<'r, Tuples> {
        level: u8,
        roots: usize,
        stepped_down: Vec<LoweredJson<'r>>,
        feedback: Vec<FeedbackJson<'r>>,
        tuples: Tuples,
    }
    let analysis = &contexts.analysis;
    let feedback = analysis.feedback.iter().map(|feedback| FeedbackJson {
        kind: feedback.influence.name(),
        field: contexts.full_field_name(feedback.field),
        read: LineJson::of(&analysis.classes, feedback.site),
        message: format!("{} {}", contexts.field_name(feedback.field), influence(feedback.influence)),
    });
    Members {
        level: analysis.level.number(),
        roots: analysis.root_count(),
        stepped_down: contexts
            .lowered
            .iter()
            .map(|(root, level)| LoweredJson { root, level: level.number() })
            .collect(),
        feedback: feedback.collect(),
        tuples: Streamed(move || {
            contexts.tuples(report).into_iter().map(move |tuple| TupleJson::of(contexts, tuple))
        }),
    }
}

/// Some of a report's tuples, as a document of their own.
pub(crate) fn write_explained(
    contexts: &ContextReport,
    tuples: &[Tuple],
    out: &mut impl Write,
) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<Tuples> {
        schema: u32,
        scope: &'static str,
        tuples: Tuples,
    }
    let tuples = Streamed(|| tuples.iter().map(|&tuple| TupleJson::of(contexts, tuple)));
    super::write(&Document { schema: SCHEMA, scope: Scope::Context.name(), tuples }, out)
}

impl<'r> TupleJson<'r> {
    pub fn of(contexts: &'r ContextReport, tuple: Tuple) -> Self {
        let [creation, def, r#use] = tuple.chains.map(|chain| ChainJson(contexts, chain));
        Self {
            field: contexts.full_field_name(tuple.lines.field),
            creation,
            def,
            r#use,
            status: tuple.status.name(),
            reason: tuple.reason(),
            level: tuple.level.number(),
            predicted: tuple.is_predicted(),
        }
    }
}

impl<'r> LineJson<'r> {
    pub fn of(classes: &'r [ComponentClass], line: MethodLine) -> Self {
        let class = &classes[line.class as usize];
        Self { class: &class.name, method: class.method(line.method), line: line.line }
    }
}

impl Serialize for ChainJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self(contexts, chain) = self;
        serializer
            .collect_seq(contexts.lines(chain).map(|line| LineJson::of(&contexts.analysis.classes, line)))
    }
}
