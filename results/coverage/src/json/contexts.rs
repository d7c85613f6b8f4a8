//! What context scope adds to the JSON report.

use std::io::{self, Write};

use ducat_program::contexts::{Chain, ComponentClass, FieldIndex, Site};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::SCHEMA;
use crate::contexts::{ContextReport, TupleReport};

pub(super) struct ContextsJson<'r>(pub &'r ContextReport);

/// One tuple at a time, since there can be millions.
struct Tuples<'r>(&'r ContextReport, &'r [TupleReport]);

struct ChainJson<'r>(&'r ContextReport, Chain);

#[derive(Serialize)]
struct TupleJson<'r> {
    field: String,
    creation: ChainJson<'r>,
    def: ChainJson<'r>,
    #[serde(rename = "use")]
    read: ChainJson<'r>,
    status: &'static str,
    level: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    predicted: Option<bool>,
}

#[derive(Serialize)]
pub struct SiteJson<'r> {
    class: &'r str,
    method: &'r str,
    line: u16,
}

#[derive(Serialize)]
struct FeedbackJson<'r> {
    kind: &'static str,
    field: String,
    #[serde(flatten)]
    site: SiteJson<'r>,
    message: String,
}

#[derive(Serialize)]
struct LoweredJson<'r> {
    root: &'r str,
    level: u8,
}

impl<'r> SiteJson<'r> {
    pub fn of(classes: &'r [ComponentClass], site: Site) -> Self {
        let class = &classes[site.class as usize];

        Self { class: &class.name, method: class.method(site.method), line: site.line }
    }
}

fn field_name(report: &ContextReport, field: FieldIndex) -> String {
    let field = &report.analysis.fields[field as usize];
    format!("{}.{}", report.analysis.classes[field.class as usize].name, field.name)
}

/// Some of a report's tuples, as a document of their own.
pub fn write_tuples(report: &ContextReport, tuples: &[TupleReport], out: &mut impl Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<'r> {
        schema: u32,
        scope: &'static str,
        tuples: Tuples<'r>,
    }
    let scope = crate::Scope::Context.name();
    serde_json::to_writer(&mut *out, &Document { schema: SCHEMA, scope, tuples: Tuples(report, tuples) })?;
    writeln!(out)
}

impl Serialize for ContextsJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(report) = self;
        let mut map = serializer.serialize_map(None)?;
        let lowered = report.lowered.iter().map(|(root, level)| LoweredJson { root, level: level.number() });
        let feedback = report.analysis.feedback.iter().map(|it| FeedbackJson {
            kind: it.influence.name(),
            field: field_name(report, it.field),
            site: SiteJson::of(&report.analysis.classes, it.site),
            message: format!("{} {}", report.field_name(it.field), crate::text::influence(it.influence)),
        });
        map.serialize_entry("level", &report.analysis.level.number())?;
        map.serialize_entry("roots", &report.analysis.root_count())?;
        map.serialize_entry("stepped_down", &Vec::from_iter(lowered))?;
        map.serialize_entry("feedback", &Vec::from_iter(feedback))?;
        map.serialize_entry("tuples", &Tuples(report, &report.tuples))?;
        map.end()
    }
}

impl Serialize for Tuples<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.1.iter().map(|tuple| {
            let [creation, def, read] = tuple.chains.map(|chain| ChainJson(self.0, chain));
            let status = tuple.status.name();
            let level = tuple.level.number();
            let predicted = (!tuple.predicted).then_some(false);
            TupleJson {
                field: field_name(self.0, tuple.field),
                creation,
                def,
                read,
                status,
                level,
                predicted,
            }
        }))
    }
}

impl Serialize for ChainJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.sites(self.1).map(|site| SiteJson::of(&self.0.analysis.classes, site)))
    }
}
