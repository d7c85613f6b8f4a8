//! The edges of relation scope, and their statements.

use ducat_coverage::{ClassReport, Report, Requirement};
use ducat_program::relations::{Diagram, EdgeStatement};
use serde::Serialize;

use super::test_lists::{TestList, TestLists};
use super::{Streamed, is_true};

#[derive(Serialize)]
pub(super) struct EdgeJson<'r> {
    from: &'r str,
    to: &'r str,
    kind: &'static str,
    site: StatementJson<'r>,
    status: &'static str,
    #[serde(skip_serializing_if = "is_true")]
    predicted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    only_mock: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<TestList<'r>>,
}

#[derive(Serialize)]
pub(crate) struct StatementJson<'r> {
    method: &'r str,
    descriptor: &'r str,
    line: u16,
    offset: u16,
    access: &'static str,
    #[serde(skip_serializing_if = "str::is_empty")]
    member: &'r str,
}

/// The members that relation scope adds to a report.
pub(super) fn of_report<'r>(
    report: &'r Report,
    tests: &TestLists<'r>,
    diagram: &'r Diagram,
) -> impl Serialize {
    #[derive(Serialize)]
    struct Members<Edges> {
        analysis: &'static str,
        edges: Edges,
    }
    let edges = move || {
        report.methods().flat_map(move |(class, method)| {
            method
                .requirements
                .iter()
                .filter_map(move |requirement| EdgeJson::of(report, tests, class, requirement))
        })
    };
    Members { analysis: diagram.analysis.name(), edges: Streamed(edges) }
}

impl<'r> EdgeJson<'r> {
    /// `None` for a requirement that is no edge.
    pub fn of(
        report: &'r Report,
        tests: &TestLists<'r>,
        class: &'r ClassReport,
        requirement: &'r Requirement,
    ) -> Option<Self> {
        let edge = requirement.as_edge()?;
        Some(Self {
            from: &class.name,
            to: &report.diagram()?.classes[edge.to],
            kind: edge.kind.name(),
            site: StatementJson::of(&edge.statement),
            status: requirement.status.name(),
            predicted: requirement.is_predicted(),
            only_mock: edge.only_mock.and_then(|mocked| Some(report.diagram()?.classes[mocked].as_str())),
            tests: tests.of(&requirement.tests),
        })
    }
}

impl<'r> StatementJson<'r> {
    pub fn of(statement: &'r EdgeStatement) -> Self {
        let EdgeStatement { method, descriptor, member, line, offset, access, .. } = statement;
        Self { method, descriptor, line: *line, offset: *offset, access: access.name(), member }
    }
}
