//! One missed requirement as a SARIF result: it stands at the use, and its code flow is what a test must do.

use ducat_coverage::wording::{Wording, signature};
use ducat_coverage::{ClassReport, MethodReport, Report, RequirementId};
use ducat_witness::{Step, StepKind};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::text::{message, uri};
use super::{Level, Standing, rules};
use crate::exports::Checkout;
use crate::witness::FoundPath;

/// GitHub keeps no more of a result than these.
const MAX_STEPS: usize = 1_000;
const MAX_RELATED_LOCATIONS: usize = 100;

/// A result's priority, from 0 to 100.
const RANK_BEYOND_BRANCHES: u8 = 90;
const RANK_OF_LEADER: u8 = 60;
const RANK_OF_QUIET: u8 = 40;
const RANK_OF_FOLLOWER: u8 = 20;

/// One result at a time, since it takes far more memory than its path.
pub(super) fn of_class<'r>(
    report: &'r Report,
    class: &'r ClassReport,
    checkout: Checkout<'r>,
    standings: &'r FxHashMap<RequirementId, Standing>,
    paths: Vec<FoundPath<'r>>,
) -> impl Iterator<Item = Value> {
    let mut writers = FxHashMap::default();
    let source = checkout.source_of(class);
    paths.into_iter().map(move |found| {
        let writer = || Writer {
            class,
            checkout,
            uri: uri(&source),
            wording: Wording::new(report, class, found.method),
            leaders: leaders(found.method),
        };
        let id = found.requirement.id;
        let mut result =
            writers.entry(found.method.index).or_insert_with(writer).result(&found, standings.get(&id));
        if let Some(comparison) = &report.comparison {
            result["baselineState"] = if comparison.is_new(id) { "new" } else { "unchanged" }.into();
        }
        result
    })
}

/// Writes the results of one method.
struct Writer<'r> {
    class: &'r ClassReport,
    checkout: Checkout<'r>,
    uri: String,
    wording: Wording<'r>,
    /// For each follower in a gap, its leader.
    leaders: FxHashMap<RequirementId, RequirementId>,
}

fn leaders(method: &MethodReport) -> FxHashMap<RequirementId, RequirementId> {
    method
        .gaps()
        .iter()
        .flat_map(|gap| gap.followers.iter().map(|follower| (follower.id, gap.lead.id)))
        .collect()
}

impl Writer<'_> {
    fn result(
        &self,
        FoundPath { method, requirement, path }: &FoundPath,
        standing: Option<&Standing>,
    ) -> Value {
        let id = requirement.id;
        let mut text =
            format!("{}, in {}.", self.wording.finding(requirement), signature(self.class, method));
        if let Some(calls) = &path.calls {
            text += &format!(" To cover it: {calls}.");
        }
        let steps: Vec<_> = path.approach.iter().chain(&path.steps).collect();
        let last_steps = steps.iter().skip(steps.len().saturating_sub(MAX_STEPS)).map(|step| self.step(step));
        let mut related = Vec::new();
        if requirement.definition().is_some()
            && let Some(step) = path.steps.first()
        {
            related.push(location(&self.uri_of(step), step.line, "the definition"));
        }
        related.extend(
            path.overwritten_at.iter().map(|&line| location(&self.uri, line, "overwrites the value")),
        );
        related.truncate(MAX_RELATED_LOCATIONS);

        let mut properties = json!({self.wording.noun(): id});
        let mut rank = if requirement.beyond_branches { RANK_BEYOND_BRANCHES } else { RANK_OF_LEADER };
        if let Some(Standing { reason, quiet }) = standing {
            properties["reason"] = reason.as_str().into();
            if let Some(group) = quiet {
                properties["quiet"] = group.name().into();
                rank = RANK_OF_QUIET;
            }
        }
        if let Some(leader) = self.leaders.get(&id) {
            properties["impliedBy"] = json!(leader);
            rank = RANK_OF_FOLLOWER;
        }
        if let Some(level) = requirement.as_pair().and_then(|pair| pair.level) {
            properties["level"] = level.name().into();
        }
        json!({
            "ruleId": rules::id_of(requirement.kind()),
            "level": Level::of(requirement),
            "rank": rank,
            "message": message(&text),
            "locations": [{"physicalLocation": place(&self.uri, self.class.line_of_use(method, requirement))}],
            "relatedLocations": related,
            "codeFlows": [{"threadFlows": [{"locations": last_steps.collect::<Vec<_>>()}]}],
            // GitHub reads no other name. Its own hash of the line would be the same for all results there.
            "partialFingerprints": {"primaryLocationLineHash": format!("{id}:1")},
            "properties": properties,
        })
    }

    fn step(&self, step: &Step) -> Value {
        let importance = match step.kind {
            StepKind::Definition | StepKind::Copy | StepKind::Use => "essential",
            StepKind::Branch | StepKind::Throw | StepKind::Call => "important",
        };
        json!({"location": location(&self.uri_of(step), step.line, &step.sentence), "importance": importance})
    }

    fn uri_of(&self, step: &Step) -> String {
        match &step.source {
            Some(source) => uri(&self.checkout.path_of(source.to_string())),
            None => self.uri.clone(),
        }
    }
}

pub(super) fn location(uri: &str, line: u16, text: &str) -> Value {
    json!({"physicalLocation": place(uri, line), "message": message(text)})
}

/// Code without line numbers stands at the top of its file.
pub(super) fn place(uri: &str, line: u16) -> Value {
    json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line.max(1)}})
}
