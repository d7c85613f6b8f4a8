//! One missed pair as a SARIF result: it stands at the use, and its code flow is the def-clear path.

use crate::paths::{PairPath, Step, StepKind};
use ducat_coverage::text::{Phrases, signature};
use ducat_coverage::{ClassReport, MethodReport};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::text::{message, uri};
use super::{C_USE_RULE, Level, P_USE_RULE};
use crate::exports::Checkout;

/// GitHub keeps no more of a result than these.
const MAX_STEPS: usize = 1_000;
const MAX_RELATED_LOCATIONS: usize = 100;

/// One at a time, since a result takes far more memory than its path.
pub(super) fn of_class<'r>(
    class: &'r ClassReport,
    checkout: Checkout<'r>,
    paths: Vec<PairPath<'r>>,
) -> impl Iterator<Item = Value> {
    let mut writers = FxHashMap::default();
    let source = checkout.source_of(class);
    paths.into_iter().map(move |path| {
        let writer = || Writer {
            class,
            checkout,
            uri: uri(&source),
            phrases: Phrases::new(class, path.method),
            leaders: leaders(path.method),
        };
        writers.entry(path.method.index).or_insert_with(writer).result(&path)
    })
}

struct Writer<'r> {
    class: &'r ClassReport,
    checkout: Checkout<'r>,
    uri: String,
    phrases: Phrases<'r>,
    /// By id: the pair that a test covers it with.
    leaders: FxHashMap<u32, u32>,
}

fn leaders(method: &MethodReport) -> FxHashMap<u32, u32> {
    method.gaps().iter().flat_map(|gap| gap.followers.iter().map(|pair| (pair.id, gap.lead.id))).collect()
}

impl Writer<'_> {
    fn result(&self, PairPath { method, pair, path }: &PairPath) -> Value {
        let id = format!("{:08x}", pair.id);
        let text =
            format!("{}, in {}.", self.phrases.pair(pair, "never read"), signature(self.class, method));
        let calls = path.calls.as_ref().map_or(String::new(), |calls| format!(" To cover it: {calls}."));
        let steps: Vec<_> = path.approach.iter().chain(&path.steps).collect();
        let last_steps = steps.iter().skip(steps.len().saturating_sub(MAX_STEPS)).map(|step| self.step(step));
        let definition =
            path.steps.first().map(|step| location(&self.uri_of(step), step.line, "the definition"));
        let rivals =
            path.overwritten_at.iter().map(|&line| location(&self.uri, line, "overwrites the value"));
        let related = definition.into_iter().chain(rivals).take(MAX_RELATED_LOCATIONS);
        let mut properties = json!({"pair": id});
        if let Some(leader) = self.leaders.get(&pair.id) {
            properties["impliedBy"] = format!("{leader:08x}").into();
        }
        if let Some(level) = pair.level {
            properties["level"] = level.name().into();
        }
        let rank = if self.leaders.contains_key(&pair.id) {
            20
        } else if pair.beyond_branches {
            90
        } else {
            60
        };
        json!({
            "ruleId": if pair.turn.is_some() { P_USE_RULE } else { C_USE_RULE },
            "level": Level::of(pair),
            "rank": rank,
            "message": message(&(text + &calls)),
            "locations": [{"physicalLocation": place(&self.uri, pair.read.line)}],
            "relatedLocations": related.collect::<Vec<_>>(),
            "codeFlows": [{"threadFlows": [{"locations": last_steps.collect::<Vec<_>>()}]}],
            // GitHub reads no other name. Its own hash of the line would be the same for all pairs there.
            "partialFingerprints": {"primaryLocationLineHash": format!("{id}:1")},
            "properties": properties,
        })
    }

    fn step(&self, step: &Step) -> Value {
        let importance = match step.kind {
            StepKind::Definition | StepKind::Use => "essential",
            StepKind::Branch | StepKind::Throw | StepKind::Call => "important",
        };
        json!({"location": location(&self.uri_of(step), step.line, &step.sentence), "importance": importance})
    }

    fn uri_of(&self, step: &Step) -> String {
        step.source.as_deref().map_or_else(|| self.uri.clone(), |it| uri(&self.checkout.path_of(it.into())))
    }
}

pub(super) fn location(uri: &str, line: u16, text: &str) -> Value {
    json!({"physicalLocation": place(uri, line), "message": message(text)})
}

/// Code without line numbers stands at the top of its file.
pub(super) fn place(uri: &str, line: u16) -> Value {
    json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line.max(1)}})
}
