//! The JSON report. Its names and shapes are a promise: add to them, and change none.

use std::io::{self, Write};

use ducat_analysis::requirements::{Definition, Outcome, Position, Route, Turn};
use serde::{Serialize, Serializer};

use crate::{ClassReport, Criterion, MethodReport, PairReport, Report, Status, Totals};

pub const SCHEMA: u32 = 1;

pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let skipped = report.skipped.iter().map(|it| SkippedJson { file: &it.origin, reason: &it.reason });
    let document = ReportJson {
        schema: SCHEMA,
        scope: "method",
        complete: report.complete,
        warnings: &report.warnings,
        totals: &report.totals,
        skipped: skipped.collect(),
        classes: &report.classes,
    };
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}

#[derive(Serialize)]
struct ReportJson<'r> {
    schema: u32,
    scope: &'static str,
    complete: bool,
    warnings: &'r [String],
    totals: &'r Totals,
    skipped: Vec<SkippedJson<'r>>,
    #[serde(serialize_with = "classes")]
    classes: &'r [ClassReport],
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
    loaded: bool,
    #[serde(skip_serializing_if = "is_false")]
    mismatch: bool,
    totals: &'r Totals,
    methods: Vec<MethodJson<'r>>,
}

#[derive(Serialize)]
struct MethodJson<'r> {
    name: &'r str,
    descriptor: &'r str,
    line: u16,
    measured: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'r str>,
    totals: &'r Totals,
    pairs: Vec<PairJson<'r>>,
    unused: Vec<UnusedJson<'r>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    unmeasured_variables: &'r [String],
    branches: Vec<BranchJson>,
    lines: LinesJson,
}

#[derive(Serialize)]
struct PairJson<'r> {
    id: String,
    variable: &'r str,
    kind: &'static str,
    status: &'static str,
    def: PlaceJson,
    r#use: PlaceJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<PlaceJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<&'static str>,
    #[serde(skip_serializing_if = "is_false")]
    exceptional: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    predicted: Option<bool>,
}

#[derive(Serialize)]
struct UnusedJson<'r> {
    variable: &'r str,
    def: PlaceJson,
}

#[derive(Serialize)]
struct BranchJson {
    decision: PlaceJson,
    target: PlaceJson,
    outcome: &'static str,
    status: &'static str,
}

#[derive(Serialize)]
struct LinesJson {
    covered: Vec<u16>,
    missed: Vec<u16>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum PlaceJson {
    Instruction { line: u16, offset: u16 },
    Entry { line: u16, entry: bool },
}

impl Serialize for Totals {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Criterion::ALL.map(|criterion| (criterion.name(), self[criterion])))
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// One class at a time, since a large project has millions of pairs.
fn classes<S: Serializer>(classes: &[ClassReport], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(classes.iter().map(|class| ClassJson {
        name: &class.name,
        source: class.source.as_deref(),
        file: &class.origin,
        loaded: class.loaded,
        mismatch: class.mismatch,
        totals: &class.totals,
        methods: class.methods.iter().map(|it| method(class, it)).collect(),
    }))
}

fn method<'r>(class: &'r ClassReport, method: &'r MethodReport) -> MethodJson<'r> {
    let lines =
        |status| method.lines.iter().filter(|(_, it)| it.status == status).map(|(&line, _)| line).collect();
    let unused = method.unused.iter().map(|&index| &class.definitions[index]);
    MethodJson {
        name: &method.name,
        descriptor: &method.descriptor,
        line: method.line,
        measured: method.reason().is_none(),
        reason: method.reason(),
        totals: &method.totals,
        pairs: method.pairs.iter().map(|it| pair(&class.definitions[it.definition], method, it)).collect(),
        unmeasured_variables: &method.boxed,
        unused: unused.map(|it| UnusedJson { variable: &it.variable, def: definition(it, method) }).collect(),
        branches: method.branches.iter().map(|&(turn, status)| branch(turn, status)).collect(),
        lines: LinesJson { covered: lines(Status::Covered), missed: lines(Status::Missed) },
    }
}

fn pair<'r>(written: &'r Definition, method: &MethodReport, pair: &PairReport) -> PairJson<'r> {
    PairJson {
        id: format!("{:08x}", pair.id),
        variable: &written.variable,
        kind: if pair.turn.is_some() { "p-use" } else { "c-use" },
        status: pair.status.name(),
        def: definition(written, method),
        r#use: place(pair.read),
        target: pair.turn.map(|turn| place(turn.target)),
        outcome: pair.turn.map(outcome),
        exceptional: pair.route == Route::Exceptional,
        predicted: (pair.route == Route::Unpredicted).then_some(false),
    }
}

fn branch(turn: Turn, status: Status) -> BranchJson {
    BranchJson {
        decision: place(turn.decision),
        target: place(turn.target),
        outcome: outcome(turn),
        status: status.name(),
    }
}

fn outcome(turn: Turn) -> &'static str {
    match turn.outcome {
        Outcome::True => "true",
        Outcome::False => "false",
        Outcome::Case => "case",
        Outcome::Default => "default",
    }
}

fn definition(definition: &Definition, method: &MethodReport) -> PlaceJson {
    definition.at.map_or(PlaceJson::Entry { line: method.line, entry: true }, place)
}

fn place(Position { line, offset }: Position) -> PlaceJson {
    PlaceJson::Instruction { line, offset }
}
