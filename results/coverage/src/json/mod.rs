//! The JSON report. Its names and shapes are a promise: add to them, and change none.

mod contexts;
mod relations;
mod shapes;

pub use contexts::{SiteJson, write_tuples};
pub use shapes::PlaceJson;

use std::io::{self, Write};

use ducat_method::du_paths::Pathless;
use ducat_method::members::Level;
use ducat_method::requirements::{Definition, DefinitionKind, Outcome, Position, Route, Turn};
use rustc_hash::FxHashMap;
use serde::Serializer;

use crate::class_scope::Cluster;
use crate::{ClassReport, MethodReport, PairReport, Report, Status, TestSet};
use shapes::*;

pub const SCHEMA: u32 = 1;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let skipped = report.skipped.iter().map(|it| SkippedJson { file: &it.origin, reason: &it.reason });
    let tests = report.tests.iter().map(|it| TestJson {
        name: &it.name,
        outcome: it.outcome.name(),
        overlapped: it.overlapped,
    });
    let document = ReportJson {
        schema: SCHEMA,
        scope: report.scope.name(),
        complete: report.complete,
        warnings: &report.warnings,
        totals: &report.totals,
        skipped: skipped.collect(),
        generated: (report.generated > 0).then_some(report.generated),
        diff: report.diff.as_ref(),
        tests: tests.collect(),
        units: report.clusters.iter().map(|it| unit(report, it)).collect(),
        relations: report.diagram.as_ref().map(|diagram| relations::Edges { report, diagram }),
        contexts: report.contexts.as_ref().map(contexts::ContextsJson),
        classes: report,
    };
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}

fn unit<'r>(report: &'r Report, cluster: &'r Cluster) -> UnitJson<'r> {
    let methods = report.members_of(cluster).map(|(class, method)| member_json(class, method));
    UnitJson {
        kind: cluster.kind.name(),
        name: &cluster.name,
        totals: &cluster.totals,
        methods: methods.collect(),
    }
}

fn member_json<'r>(class: &'r ClassReport, method: &MethodReport) -> MemberJson<'r> {
    MemberJson {
        class: &class.name,
        method: method.name.clone(),
        descriptor: method.descriptor.clone(),
        default: false,
    }
}

/// One class at a time, since a large project has millions of pairs.
fn classes<S: Serializer>(report: &&Report, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(report.classes.iter().map(|class| ClassJson {
        name: &class.name,
        source: class.source.as_deref(),
        file: &class.origin,
        module: &class.module,
        loaded: class.loaded,
        mismatch: class.mismatch,
        totals: &class.totals,
        methods: class.methods.iter().map(|it| method(report, class, it)).collect(),
    }))
}

fn method<'r>(report: &'r Report, class: &'r ClassReport, method: &'r MethodReport) -> MethodJson<'r> {
    let lines =
        |status| method.lines.iter().filter(|(_, it)| it.status == status).map(|(&line, _)| line).collect();
    let unused = method.unused.iter().map(|&index| {
        let unused = &class.definitions[index];
        let anomaly = report.is_anomaly(class, method, index);
        UnusedJson { variable: &unused.variable, def: definition(unused, method.line), anomaly }
    });
    let gaps = method.gaps();
    let leaders: FxHashMap<_, _> =
        gaps.iter().flat_map(|gap| gap.followers.iter().map(|it| (it.id, gap.lead.id))).collect();
    let has_tests = !report.tests.is_empty();
    let names =
        |tests: &TestSet| tests.indexes().iter().map(|&it| report.tests[it as usize].name.as_str()).collect();
    let with_tests = |it: &'r PairReport| PairJson {
        implied_by: leaders.get(&it.id).map(|id| format!("{id:08x}")),
        tests: has_tests.then(|| names(&it.tests)),
        ..pair(class, method, it)
    };
    MethodJson {
        name: &method.name,
        descriptor: &method.descriptor,
        line: method.line,
        measured: method.reason().is_none(),
        reason: method.reason(),
        ignored: method.ignored,
        capped: method.paths == Some(Err(Pathless::Capped)),
        paths_reason: method.paths.and_then(Result::err).map(|reason| reason.to_string()),
        totals: &method.totals,
        pairs: method.pairs.iter().map(with_tests).collect(),
        unmeasured_variables: &method.boxed,
        unused: unused.collect(),
        branches: method
            .branches
            .iter()
            .map(|&(it, status)| BranchJson { turn: turn(it), status: status.name() })
            .collect(),
        lines: LinesJson {
            covered: lines(Status::Covered),
            missed: lines(Status::Missed),
            ignored: lines(Status::Ignored),
            tests: has_tests
                .then(|| method.lines.iter().map(|(&line, it)| (line, names(&it.tests))).collect()),
        },
    }
}

pub(crate) fn lone_pair<'r>(
    class: &'r ClassReport,
    method: &MethodReport,
    of: &'r PairReport,
) -> impl serde::Serialize {
    pair(class, method, of)
}

fn pair<'r>(class: &'r ClassReport, method: &MethodReport, pair: &'r PairReport) -> PairJson<'r> {
    let written = &class.definitions[pair.definition];
    let origin = class.origin_of(pair.definition);
    let paths = pair.paths().iter().map(|path| PathJson {
        status: if pair.status.counts() { Status::of(path.covered) } else { pair.status }.name(),
        branches: path.turns.iter().copied().map(turn).collect(),
    });
    PairJson {
        id: format!("{:08x}", pair.id),
        variable: &written.variable,
        kind: if pair.turn.is_some() { "p-use" } else { "c-use" },
        status: pair.status.name(),
        field: origin.and_then(|origin| origin.field.as_deref()),
        level: pair.level.map(Level::name),
        def: DefinitionJson {
            place: definition(written, origin.map_or(method.line, |origin| origin.line)),
            member: pair.level.map(|_| member(class, method, pair.definition)),
        },
        r#use: place(pair.read),
        target: pair.turn.map(|turn| place(turn.target)),
        outcome: pair.turn.map(outcome),
        exceptional: pair.route == Route::Exceptional,
        predicted: (pair.route == Route::Unpredicted).then_some(false),
        tests: None,
        reason: pair.obstacle(),
        beyond_branches: pair.is_beyond_branches(),
        implied_by: None,
        paths: paths.collect(),
    }
}

fn turn(turn: Turn) -> TurnJson {
    TurnJson { decision: place(turn.decision), target: place(turn.target), outcome: outcome(turn) }
}

fn outcome(turn: Turn) -> &'static str {
    match turn.outcome {
        Outcome::True => "true",
        Outcome::False => "false",
        Outcome::Case => "case",
        Outcome::Default => "default",
    }
}

fn member<'r>(class: &'r ClassReport, reader: &MethodReport, definition: usize) -> MemberJson<'r> {
    if let Some(origin) = class.origin_of(definition) {
        let method = origin.method_name.clone();
        let descriptor = origin.descriptor.clone();
        return MemberJson { class: &origin.class, method, descriptor, default: origin.is_default };
    }
    let method =
        class.methods.iter().find(|it| it.index == class.definitions[definition].method).unwrap_or(reader);
    member_json(class, method)
}

/// An entry has no instruction, and stands at `method_line`.
pub fn definition(definition: &Definition, method_line: u16) -> PlaceJson {
    match definition.at {
        None => PlaceJson::Entry { line: method_line, entry: true },
        Some(Position { line, offset }) if definition.kind == DefinitionKind::Change => {
            PlaceJson::Change { line, offset, change: true }
        }
        Some(at) => place(at),
    }
}

pub fn place(Position { line, offset }: Position) -> PlaceJson {
    PlaceJson::Instruction { line, offset }
}

#[cfg(test)]
mod tests {
    use ducat_collector::{ClassFile, Coverage, Record};
    use serde_json::{Value, json};

    use super::*;
    use crate::{Options, PUseRule, TestOutcome, TestReport};

    fn json_of(report: &Report) -> Value {
        let mut bytes = Vec::new();
        write(report, &mut bytes).unwrap();
        serde_json::from_slice(&bytes).unwrap()
    }

    #[test]
    fn tests_appear_only_in_a_report_that_has_them() {
        let mut coverage = Coverage::default();
        let bytes = include_bytes!("../../../../tests/formats/1/classes/shop/Refund.class").to_vec();
        let name = "shop.Refund".into();
        let origin = "Refund.class".into();
        coverage.add(Record::Class(ClassFile {
            name,
            origin,
            mismatch: false,
            inlined_from: Vec::new(),
            bytes,
        }));
        let options = Options {
            shows: &|_| true,
            shows_generated: false,
            find_source: &|_, _| None,
            project: &coverage.project,
            p_use: PUseRule::AnyEdge,
            scope: crate::Scope::Method,
        };
        let mut report = Report::of(&coverage, &options);
        assert!(!json_of(&report).to_string().contains("tests"));

        let test =
            |name: &str| TestReport { name: name.into(), outcome: TestOutcome::Failed, overlapped: true };
        report.tests = vec![test("T#a"), test("T#b")];
        let amount = &mut report.classes[0].methods[1];
        amount.pairs[0].tests = TestSet::new(vec![1]);
        amount.lines.get_mut(&6).unwrap().tests = TestSet::new(vec![0, 1]);
        let document = json_of(&report);
        assert_eq!(document["tests"][0], json!({"name": "T#a", "outcome": "failed", "overlapped": true}));
        let amount = &document["classes"][0]["methods"][1];
        assert_eq!(amount["pairs"][0]["tests"], json!(["T#b"]));
        assert_eq!(amount["lines"]["tests"], json!({"6": ["T#a", "T#b"]}));
    }
}
