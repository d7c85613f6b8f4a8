//! An explanation for scripts. Its names and shapes are a promise: add to them, and change none.

use std::io::{self, Write};

use ducat_coverage::{DefinitionIndex, Pair, TestSet};
use ducat_method::items::Route;
use ducat_witness::{Call, CallSequence};
use serde_json::{Value, json};

use super::matrix::Matrix;
use super::{Explained, ExplainedMethod, ExplainedMethods};
use crate::json::{self, PlaceJson, SCHEMA, TestJson, members, step};
use crate::target::Focus;

impl ExplainedMethods<'_> {
    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let methods: Vec<_> = self.methods.iter().map(|method| self.method(method)).collect();
        json::write(&json!({"schema": SCHEMA, "methods": methods}), out)
    }

    fn method(&self, explained: &ExplainedMethod) -> Value {
        let ExplainedMethod { class, method, .. } = explained;
        let branches = explained.missed_branches.iter().map(|(turn, step)| {
            json!({"decision": PlaceJson::of(turn.decision), "target": PlaceJson::of(turn.target), "text": &*step.sentence})
        });
        let mut value = members::method(class, method);
        value[format!("{}s", self.report.rules().noun)] = explained
            .requirements
            .iter()
            .map(|requirement| self.requirement(explained, requirement))
            .collect();
        if let Some([message, reason]) = &explained.gap {
            value["gap"] = json!({"message": message, "reason": reason});
        }
        value["missed_branches"] = branches.collect();
        if let Some(number) = explained.line {
            let line = &method.lines[&number];
            value["at_line"] =
                self.with_tests(json!({"line": number, "status": line.status.name()}), &line.tests);
        } else if self.focus == Focus::Method && !self.report.tests.is_empty() {
            value["matrix"] = self.matrix(explained);
        }
        value
    }

    fn requirement(&self, method: &ExplainedMethod, explained: &Explained) -> Value {
        let requirement = explained.requirement;
        let mut value = match requirement.as_pair() {
            Some(of) => pair(method, of),
            None => json::requirement(self.report, (method.class, method.method), requirement),
        };
        if let Some(leader) = explained.leader {
            value["implied_by"] = json!(leader.id);
        }
        if let Some(example) = &explained.example {
            value["example"] = json!(example);
        }
        if requirement.is_beyond_branches() {
            value["beyond_branches"] = true.into();
        }
        if let Some(obstacle) = method.class.obstacle_to(requirement) {
            value["reason"] = obstacle.into();
        } else if let Some(path) = &explained.path {
            value["approach"] = path.approach.iter().map(step).collect();
            value["path"] = path.steps.iter().map(step).collect();
            value["overwritten_at"] = json!(path.overwritten_at);
            if let Some(calls) = &path.calls {
                value["sequence"] = sequence(calls);
            }
        }
        self.with_tests(value, &requirement.tests)
    }

    fn matrix(&self, method: &ExplainedMethod) -> Value {
        let Matrix { columns, rows } = Matrix::of(method.class, method.method);
        let with_pairs = |mut value: Value, pairs: Value| {
            value["pairs"] = pairs;
            value
        };
        let definitions =
            columns.iter().map(|&(index, pairs)| with_pairs(definition(method, index), pairs.into()));
        let tests = rows.into_iter().map(|(test, cells)| {
            with_pairs(json!(TestJson::of(&self.report.tests[test as usize])), cells.into())
        });
        json!({"definitions": definitions.collect::<Value>(), "tests": tests.collect::<Value>()})
    }

    fn with_tests(&self, mut value: Value, set: &TestSet) -> Value {
        if !self.report.tests.is_empty() {
            value["tests"] = self.report.tests_in(set).map(|test| json!(TestJson::of(test))).collect();
        }
        value
    }
}

fn pair(method: &ExplainedMethod, pair: Pair) -> Value {
    let mut value = definition(method, pair.definition);
    value["id"] = json!(pair.id);
    value["kind"] = pair.kind().name().into();
    value["status"] = pair.status.name().into();
    value["use"] = json!(PlaceJson::of_use((method.class, method.method), pair));
    if let Some(level) = pair.level {
        value["level"] = level.name().into();
    }
    if let Some(turn) = pair.turn {
        value["target"] = json!(PlaceJson::of(turn.target));
    }
    match pair.route {
        Route::Normal => {}
        Route::Exceptional => value["exceptional"] = true.into(),
        Route::Unpredicted => value["predicted"] = false.into(),
    }
    value
}

fn definition(&ExplainedMethod { class, method, .. }: &ExplainedMethod, index: DefinitionIndex) -> Value {
    let mut value = json!({"variable": class.definitions[index].variable, "def": members::definition(class, index, method)});
    if let Some(field) = class.site_of(index).and_then(|site| site.field.as_deref()) {
        value["field"] = field.into();
    }
    value
}

fn sequence(sequence: &CallSequence) -> Value {
    let call = |call: &Call| json!({"class": call.class, "method": call.method, "descriptor": call.descriptor, "text": call.text});
    let calls: Value = sequence.calls.iter().map(call).collect();
    json!({"text": sequence.to_string(), "calls": calls, "overwriters": sequence.overwriters})
}
