//! An explanation for scripts. Its names and shapes are a promise: add to them, and change none.

use std::io::{self, Write};

use ducat_coverage::json::SCHEMA;
use ducat_coverage::json::place;
use ducat_coverage::{TestReport, TestSet};
use ducat_method::requirements::Route;
use serde_json::{Value, json};

use super::matrix::Matrix;
use super::{ExplainedMethod, ExplainedPair, Explanation};
use crate::paths::Step;
use crate::sequences::{Call, Sequence};
use crate::target::Focus;

impl Explanation<'_> {
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let methods: Vec<_> = self.methods.iter().map(|method| self.method(method)).collect();
        serde_json::to_writer(&mut *out, &json!({"schema": SCHEMA, "methods": methods}))?;
        writeln!(out)
    }

    fn method(&self, explained: &ExplainedMethod) -> Value {
        let ExplainedMethod { class, method, .. } = explained;
        let branches = explained.missed_branches.iter().map(|(turn, step)| {
            json!({"decision": place(turn.decision), "target": place(turn.target), "text": &*step.sentence})
        });
        let mut value = crate::json::method(class, method);
        value["pairs"] = explained.pairs.iter().map(|pair| self.pair(explained, pair)).collect();
        value["missed_branches"] = branches.collect();
        match (explained.line, self.focus) {
            (Some(number), _) => {
                let line = &method.lines[&number];
                let at_line = json!({"line": number, "status": line.status.name()});
                value["at_line"] = self.with_tests(at_line, &line.tests);
            }
            (_, Focus::Method) if !self.report.tests.is_empty() => value["matrix"] = self.matrix(explained),
            _ => {}
        }
        value
    }

    fn pair(
        &self,
        method: &ExplainedMethod,
        ExplainedPair { pair, path, leader, .. }: &ExplainedPair,
    ) -> Value {
        let mut value = definition(method, pair.definition);
        value["id"] = crate::id_of(pair).into();
        value["kind"] = if pair.turn.is_some() { "p-use" } else { "c-use" }.into();
        value["status"] = pair.status.name().into();
        value["use"] = json!(place(pair.read));
        if let Some(level) = pair.level {
            value["level"] = level.name().into();
        }
        if let Some(turn) = pair.turn {
            value["target"] = json!(place(turn.target));
        }
        match pair.route {
            Route::Normal => {}
            Route::Exceptional => value["exceptional"] = true.into(),
            Route::Unpredicted => value["predicted"] = false.into(),
        }
        if let Some(leader) = leader {
            value["implied_by"] = crate::id_of(leader).into();
        }
        if pair.is_beyond_branches() {
            value["beyond_branches"] = true.into();
        }
        if let Some(obstacle) = pair.obstacle() {
            value["reason"] = obstacle.into();
        } else if let Some(path) = path {
            value["approach"] = path.approach.iter().map(step).collect();
            value["path"] = path.steps.iter().map(step).collect();
            value["overwritten_at"] = json!(path.overwritten_at);
            if let Some(calls) = &path.calls {
                value["sequence"] = sequence(calls);
            }
        }
        self.with_tests(value, &pair.tests)
    }

    fn matrix(&self, method: &ExplainedMethod) -> Value {
        let Matrix { columns, rows } = Matrix::of(method.class, method.method);
        let with_pairs = |mut value: Value, pairs: Value| {
            value["pairs"] = pairs;
            value
        };
        let definitions =
            columns.iter().map(|&(index, pairs)| with_pairs(definition(method, index), pairs.into()));
        let tests = rows
            .into_iter()
            .map(|(it, cells)| with_pairs(test(&self.report.tests[it as usize]), cells.into()));
        json!({"definitions": definitions.collect::<Value>(), "tests": tests.collect::<Value>()})
    }

    fn with_tests(&self, mut value: Value, set: &TestSet) -> Value {
        if !self.report.tests.is_empty() {
            value["tests"] = self.tests(set).into_iter().map(test).collect();
        }
        value
    }
}

fn definition(method: &ExplainedMethod, index: usize) -> Value {
    let definition = &method.class.definitions[index];
    let mut value = json!({"variable": definition.variable, "def": crate::json::definition(method.class, index, method.method)});
    if let Some(field) = method.class.origin_of(index).and_then(|origin| origin.field.as_deref()) {
        value["field"] = field.into();
    }
    value
}

fn step(step: &Step) -> Value {
    let mut value = json!({"kind": step.kind.name(), "line": step.line, "text": &*step.sentence});
    if let Some(source) = step.source.as_deref() {
        value["source"] = source.into();
    }
    value
}

fn sequence(sequence: &Sequence) -> Value {
    let call = |it: &Call| json!({"class": it.class, "method": it.method, "descriptor": it.descriptor, "text": it.text});
    let calls: Value = sequence.calls.iter().map(call).collect();
    json!({"text": sequence.to_string(), "calls": calls, "overwriters": sequence.overwriters})
}

fn test(test: &TestReport) -> Value {
    json!({"name": test.name, "outcome": test.outcome.name(), "overlapped": test.overlapped})
}
