//! What relation scope adds to the JSON report.

use ducat_program::relations::Diagram;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::diagram::json::SiteJson;
use crate::{ClassReport, EdgeReport, Report};

#[derive(Clone, Copy)]
pub(super) struct Edges<'r> {
    pub report: &'r Report,
    pub diagram: &'r Diagram,
}

/// One edge at a time, since a rough analysis finds millions.
struct List<'r>(Edges<'r>);

#[derive(Serialize)]
struct EdgeJson<'r> {
    from: &'r str,
    to: &'r str,
    kind: &'static str,
    site: SiteJson<'r>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    predicted: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<Vec<&'r str>>,
}

impl Serialize for Edges<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("analysis", self.diagram.analysis.name())?;
        map.serialize_entry("edges", &List(*self))?;
        map.end()
    }
}

impl Serialize for List<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let methods = self.0.report.methods();
        serializer.collect_seq(
            methods.flat_map(|(class, it)| it.edges().iter().map(|edge| self.0.edge(class, edge))),
        )
    }
}

impl<'r> Edges<'r> {
    fn edge(self, class: &'r ClassReport, edge: &'r EdgeReport) -> EdgeJson<'r> {
        let tests = &self.report.tests;
        let names = || edge.tests.indexes().iter().map(|&it| tests[it as usize].name.as_str()).collect();
        EdgeJson {
            from: &class.name,
            to: &self.diagram.classes[edge.to],
            kind: edge.kind.name(),
            site: SiteJson::of(&edge.site),
            status: edge.status.name(),
            predicted: (!edge.predicted).then_some(false),
            tests: (!tests.is_empty()).then(names),
        }
    }
}
