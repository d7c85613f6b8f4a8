//! `ducat report` and `ducat pairs`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use ducat_coverage::scopes::class::Cluster;
use ducat_coverage::{ClassReport, Diff, Gap, Report, Status, Totals};
use ducat_data::Test;
use ducat_method::du_paths::NoPaths;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::Value;

use super::pairs::{MethodNameJson, PairJson, PlaceJson, TurnJson};
use super::test_lists::{Form, TestList, TestLists};
use super::{SCHEMA, Streamed, baseline, edges, is_false, tuples};
use crate::target::Member;

#[derive(Serialize)]
struct ReportJson<'d, 'r, Edges, Tuples, Classes> {
    schema: u32,
    scope: &'static str,
    complete: bool,
    warnings: &'r [String],
    totals: &'r Totals,
    skipped: Vec<SkippedJson<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    generated: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<&'r Diff>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tests: Vec<TestJson<'r>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    units: Vec<UnitJson<'r>>,
    #[serde(flatten)]
    edges: Option<Edges>,
    #[serde(flatten)]
    tuples: Option<Tuples>,
    classes: Classes,
    #[serde(skip_serializing_if = "Option::is_none")]
    test_sets: Option<&'d TestLists<'r>>,
}

#[derive(Serialize)]
struct UnitJson<'r> {
    kind: &'static str,
    name: &'r str,
    totals: &'r Totals,
    methods: Vec<MethodNameJson<'r>>,
}

#[derive(Serialize)]
pub(crate) struct TestJson<'r> {
    name: &'r str,
    outcome: &'static str,
    overlapped: bool,
}

#[derive(Serialize)]
struct SkippedJson<'r> {
    file: &'r str,
    reason: &'r str,
}

#[derive(Serialize)]
struct ClassJson<'r> {
    name: &'r str,
    source: Option<&'r str>,
    file: &'r str,
    #[serde(skip_serializing_if = "str::is_empty")]
    module: &'r str,
    loaded: bool,
    #[serde(skip_serializing_if = "is_false")]
    mismatch: bool,
    totals: &'r Totals,
    methods: Vec<MethodJson<'r>>,
}

#[derive(Serialize)]
struct MethodJson<'r> {
    name: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    jvm_name: Option<&'r str>,
    descriptor: &'r str,
    line: u16,
    measured: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'r str>,
    #[serde(skip_serializing_if = "is_false")]
    ignored: bool,
    #[serde(skip_serializing_if = "is_false")]
    capped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    paths_reason: Option<String>,
    totals: &'r Totals,
    pairs: Vec<PairJson<'r>>,
    unused: Vec<UnusedJson<'r>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    unmeasured_variables: &'r [String],
    branches: Vec<BranchJson<'r>>,
    lines: LinesJson<'r>,
}

#[derive(Serialize)]
struct UnusedJson<'r> {
    variable: &'r str,
    def: PlaceJson,
    #[serde(skip_serializing_if = "is_false")]
    anomaly: bool,
}

#[derive(Serialize)]
struct BranchJson<'r> {
    #[serde(flatten)]
    turn: TurnJson<'r>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<TestList<'r>>,
}

#[derive(Serialize)]
struct LinesJson<'r> {
    covered: Vec<u16>,
    missed: Vec<u16>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ignored: Vec<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<BTreeMap<u16, TestList<'r>>>,
}

pub fn write_report(report: &Report, form: Form, out: &mut impl Write) -> io::Result<()> {
    report.align(|_| true);
    let skipped =
        report.skipped.iter().map(|skipped| SkippedJson { file: &skipped.file, reason: &skipped.reason });
    let tests = &TestLists::new(report, form);
    let document = ReportJson {
        schema: SCHEMA,
        scope: report.scope.name(),
        complete: report.complete,
        warnings: &report.warnings,
        totals: &report.totals,
        skipped: skipped.collect(),
        generated: if report.generated > 0 { Some(report.generated) } else { None },
        diff: report.diff.as_ref(),
        baseline: report.comparison.as_ref().map(baseline::comparison),
        tests: report.tests.iter().map(TestJson::of).collect(),
        units: report.clusters().iter().map(|cluster| unit(report, cluster)).collect(),
        edges: report.diagram().map(|diagram| edges::of_report(report, tests, diagram)),
        tuples: report.contexts().map(|contexts| tuples::of_report(report, contexts)),
        classes: Streamed(|| report.classes.iter().map(|of| class(report, tests, of))),
        test_sets: tests.has_sets().then_some(tests),
    };
    super::write(&document, out)
}

impl<'r> TestJson<'r> {
    pub fn of(test: &'r Test) -> Self {
        Self { name: &test.name, outcome: test.outcome.name(), overlapped: test.overlapped }
    }
}

fn unit<'r>(report: &'r Report, cluster: &'r Cluster) -> UnitJson<'r> {
    let methods = report.members_of(cluster).map(MethodNameJson::of).collect();
    UnitJson { kind: cluster.kind.name(), name: &cluster.name, totals: &cluster.totals, methods }
}

fn class<'r>(report: &'r Report, tests: &TestLists<'r>, class: &'r ClassReport) -> ClassJson<'r> {
    ClassJson {
        name: &class.name,
        source: class.source.as_deref(),
        file: &class.file,
        module: &class.module,
        loaded: class.loaded,
        mismatch: class.mismatch,
        totals: &class.totals,
        methods: class.methods.iter().map(|of| method(report, tests, (class, of))).collect(),
    }
}

fn method<'r>(report: &'r Report, tests: &TestLists<'r>, (class, method): Member<'r>) -> MethodJson<'r> {
    let mut leaders = FxHashMap::default();
    for gap in Gap::among(method.pairs().map(|pair| pair.requirement)) {
        leaders.extend(gap.followers.iter().map(|follower| (follower.id, gap.lead.id)));
    }
    let pairs = method.pairs().map(|pair| {
        let mut json = PairJson::of((class, method), pair);
        json.implied_by = leaders.get(&pair.id).copied();
        json.new = report.comparison.as_ref().is_some_and(|comparison| comparison.is_new(pair.id));
        json.tests = tests.of(&pair.requirement.tests);
        json
    });
    let unused = method.unused.iter().map(|&index| UnusedJson {
        variable: &class.definitions[index].variable,
        def: PlaceJson::of_definition(&class.definitions[index], method.line),
        anomaly: report.is_anomaly(class, method, index),
    });
    let branches = method.branches.iter().map(|&(turn, status)| BranchJson {
        turn: TurnJson::of((class, method), turn),
        status: status.name(),
        tests: (method.branch_tests.iter().find(|(taken, _)| *taken == turn))
            .and_then(|(_, covering)| tests.of(covering)),
    });
    MethodJson {
        name: &method.name,
        jvm_name: (method.jvm_name != method.name).then_some(&method.jvm_name),
        descriptor: &method.descriptor,
        line: method.line,
        measured: method.reason().is_none(),
        reason: method.reason(),
        ignored: method.ignored,
        capped: method.paths == Some(Err(NoPaths::Capped)),
        paths_reason: method.paths.and_then(Result::err).map(|reason| reason.to_string()),
        totals: &method.totals,
        pairs: pairs.collect(),
        unused: unused.collect(),
        unmeasured_variables: &method.boxed,
        branches: branches.collect(),
        lines: lines(report, tests, (class, method)),
    }
}

fn lines<'r>(report: &'r Report, tests: &TestLists<'r>, (_, method): Member<'r>) -> LinesJson<'r> {
    let numbers = |status| {
        method.lines.iter().filter(|(_, line)| line.status == status).map(|(&number, _)| number).collect()
    };
    let by_line = method.lines.iter().filter_map(|(&number, line)| Some((number, tests.of(&line.tests)?)));
    LinesJson {
        covered: numbers(Status::Covered),
        missed: numbers(Status::Missed),
        ignored: numbers(Status::Ignored),
        tests: if report.tests.is_empty() { None } else { Some(by_line.collect()) },
    }
}
