//! The objects of the JSON report.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::{Criterion, Diff, Report, Totals};

#[derive(Serialize)]
pub(super) struct ReportJson<'r> {
    pub schema: u32,
    pub scope: &'static str,
    pub complete: bool,
    pub warnings: &'r [String],
    pub totals: &'r Totals,
    pub skipped: Vec<SkippedJson<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generated: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<&'r Diff>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<TestJson<'r>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub units: Vec<UnitJson<'r>>,
    #[serde(flatten)]
    pub relations: Option<super::relations::Edges<'r>>,
    #[serde(flatten)]
    pub contexts: Option<super::contexts::ContextsJson<'r>>,
    #[serde(serialize_with = "super::classes")]
    pub classes: &'r Report,
}

#[derive(Serialize)]
pub(super) struct UnitJson<'r> {
    pub kind: &'static str,
    pub name: &'r str,
    pub totals: &'r Totals,
    pub methods: Vec<MemberJson<'r>>,
}

#[derive(Serialize)]
pub(super) struct TestJson<'r> {
    pub name: &'r str,
    pub outcome: &'static str,
    pub overlapped: bool,
}

#[derive(Serialize)]
pub(super) struct SkippedJson<'r> {
    pub file: &'r str,
    pub reason: &'r str,
}

#[derive(Serialize)]
pub(super) struct ClassJson<'r> {
    pub name: &'r str,
    pub source: Option<&'r str>,
    pub file: &'r str,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub module: &'r str,
    pub loaded: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub mismatch: bool,
    pub totals: &'r Totals,
    pub methods: Vec<MethodJson<'r>>,
}

#[derive(Serialize)]
pub(super) struct MethodJson<'r> {
    pub name: &'r str,
    pub descriptor: &'r str,
    pub line: u16,
    pub measured: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'r str>,
    #[serde(skip_serializing_if = "is_false")]
    pub ignored: bool,
    #[serde(skip_serializing_if = "is_false")]
    pub capped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paths_reason: Option<String>,
    pub totals: &'r Totals,
    pub pairs: Vec<PairJson<'r>>,
    pub unused: Vec<UnusedJson<'r>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub unmeasured_variables: &'r [String],
    pub branches: Vec<BranchJson>,
    pub lines: LinesJson<'r>,
}

#[derive(Serialize)]
pub(super) struct PairJson<'r> {
    pub id: String,
    pub variable: &'r str,
    pub kind: &'static str,
    pub status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<&'static str>,
    pub def: DefinitionJson<'r>,
    pub r#use: PlaceJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<PlaceJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<&'static str>,
    #[serde(skip_serializing_if = "is_false")]
    pub exceptional: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predicted: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<Vec<&'r str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'r str>,
    #[serde(skip_serializing_if = "is_false")]
    pub beyond_branches: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub implied_by: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<PathJson>,
}

#[derive(Serialize)]
pub(super) struct DefinitionJson<'r> {
    #[serde(flatten)]
    pub member: Option<MemberJson<'r>>,
    #[serde(flatten)]
    pub place: PlaceJson,
}

#[derive(Serialize)]
pub(super) struct MemberJson<'r> {
    pub class: &'r str,
    pub method: String,
    pub descriptor: String,
    #[serde(skip_serializing_if = "is_false")]
    pub default: bool,
}

#[derive(Serialize)]
pub(super) struct PathJson {
    pub status: &'static str,
    pub branches: Vec<TurnJson>,
}

#[derive(Serialize)]
pub(super) struct UnusedJson<'r> {
    pub variable: &'r str,
    pub def: PlaceJson,
    #[serde(skip_serializing_if = "is_false")]
    pub anomaly: bool,
}

#[derive(Serialize)]
pub(super) struct TurnJson {
    pub decision: PlaceJson,
    pub target: PlaceJson,
    pub outcome: &'static str,
}

#[derive(Serialize)]
pub(super) struct BranchJson {
    #[serde(flatten)]
    pub turn: TurnJson,
    pub status: &'static str,
}

#[derive(Serialize)]
pub(super) struct LinesJson<'r> {
    pub covered: Vec<u16>,
    pub missed: Vec<u16>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<BTreeMap<u16, Vec<&'r str>>>,
}

/// Where a definition, a use or a decision is.
#[derive(Serialize)]
#[serde(untagged)]
pub enum PlaceJson {
    Instruction { line: u16, offset: u16 },
    Change { line: u16, offset: u16, change: bool },
    Entry { line: u16, entry: bool },
}

impl Serialize for Totals {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let counted = Criterion::ALL.into_iter().filter(|criterion| match criterion {
            Criterion::AllDuPaths => self.has_paths,
            Criterion::AllRelations => self.has_relations,
            _ => true,
        });
        serializer.collect_map(counted.map(|criterion| (criterion.name(), self[criterion])))
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}
