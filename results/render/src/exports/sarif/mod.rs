//! A SARIF 2.1.0 log with one result for each missed requirement.

mod baseline;
mod du_path;
mod result;
mod rules;
mod text;

use std::io::{self, Write};

use ducat_coverage::baseline::ClosedGap;
use ducat_coverage::{ClassReport, Criterion, Gap, Quiet, Report, Requirement, RequirementId, project_of};
use ducat_data::ExecutionData;
use ducat_method::feasibility::Project;
use ducat_text::plural;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde_json::{Value, json};

use crate::exports::Checkout;
use crate::json::Streamed;
use crate::text::Layout;
use crate::witness::{OutlinedReport, find_paths};
use du_path::MissedPath;
use text::{message, uri};

/// GitHub shows no more results than this, and refuses five times as many.
const MAX_RESULTS: usize = 5_000;
const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    /// For a gap that branch coverage cannot show.
    Warning,
    Note,
}

impl Level {
    fn of(requirement: &Requirement) -> Self {
        if requirement.beyond_branches { Self::Warning } else { Self::Note }
    }
}

/// What the ranking says of the gap that a missed requirement is in.
#[derive(Clone)]
struct Standing {
    reason: String,
    quiet: Option<Quiet>,
}

pub struct Log<'r> {
    report: &'r Report,
    data: &'r ExecutionData,
    checkout: Checkout<'r>,
    /// The requirements that get a result.
    chosen: FxHashSet<RequirementId>,
    standings: FxHashMap<RequirementId, Standing>,
    /// The missed du-paths that get one. `None` if paths are not asked for.
    paths: Option<Vec<MissedPath<'r>>>,
    /// The baseline's gaps that get one.
    closed: &'r [ClosedGap],
    /// How many of all those get none.
    left_out: usize,
}

#[derive(Serialize)]
struct Document<Results> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<Results>; 1],
}

#[derive(Serialize)]
struct Run<Results> {
    tool: Value,
    invocations: [Value; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    properties: Option<Value>,
    results: Results,
}

impl<'r> Log<'r> {
    /// If there is no room for all, new requirements are chosen first, then those that lead a gap, and the quiet ones last. The
    /// missed du-paths of covered pairs come last, and only if they are the layout's criterion.
    pub fn of(report: &'r Report, data: &'r ExecutionData, checkout: Checkout<'r>, layout: Layout) -> Self {
        let limit = layout.limit(MAX_RESULTS);
        let mut leaders = Vec::new();
        let mut all_followers = Vec::new();
        for Gap { lead, followers } in report.methods().flat_map(|(_, method)| method.gaps()) {
            leaders.push(lead);
            all_followers.extend(followers);
        }
        let mut standings = FxHashMap::default();
        for gap in report.ranked_gaps(data).gaps {
            let standing = Standing { reason: gap.reason(), quiet: gap.quiet() };
            standings.extend(gap.requirements().map(|requirement| (requirement.id, standing.clone())));
        }
        leaders.sort_by_key(|leader| {
            (standings.get(&leader.id).and_then(|standing| standing.quiet), Level::of(leader))
        });
        all_followers.sort_by_key(|follower| Level::of(follower));
        let mut missed = Vec::from_iter(leaders.iter().chain(&all_followers).map(|missed| missed.id));
        if let Some(comparison) = &report.comparison {
            missed.sort_by_key(|&id| !comparison.is_new(id));
        }
        let chosen: FxHashSet<_> = missed.into_iter().take(limit).collect();
        let mut left_out = leaders.len() + all_followers.len() - chosen.len();
        let mut paths = None;
        // A baseline has no paths, and all results of a log that has one must say how they stand to it.
        if layout.criterion == Criterion::AllDuPaths && report.comparison.is_none() {
            let mut missed = report.methods().flat_map(MissedPath::all_of);
            paths = Some(missed.by_ref().take(limit - chosen.len()).collect());
            left_out += missed.count();
        }
        let closed = report.comparison.as_ref().map_or(&[][..], |comparison| &comparison.closed);
        let room = limit - chosen.len() - paths.as_ref().map_or(0, Vec::len);
        let (closed, others) = closed.split_at(room.min(closed.len()));
        left_out += others.len();
        Self { report, data, checkout, chosen, standings, paths, closed, left_out }
    }

    /// Tells the user what the log has no room for.
    pub fn warning(&self) -> Option<String> {
        if self.left_out == 0 {
            return None;
        }
        let noun = if self.paths.is_some() || self.report.comparison.is_some() {
            "result".into()
        } else {
            format!("missed {}", self.report.rules().noun)
        };
        Some(format!(
            "GitHub shows {MAX_RESULTS} results, so the log leaves out {}. Narrow it with --diff, or add --all.",
            plural(self.left_out, &noun)
        ))
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let driver = json!({"name": "ducat", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules::of(self.report)});
        let project = project_of(self.data);
        OutlinedReport::if_needed(self.report, self.data, |outlined| {
            let results = Streamed(|| {
                let of_requirements =
                    self.report.classes.iter().flat_map(|class| self.results_of(class, outlined, &project));
                let paths = self.paths.iter().flatten();
                of_requirements
                    .chain(paths.map(|path| path.result(&uri(&self.checkout.source_of(path.class)))))
                    .chain(self.closed.iter().map(|gap| baseline::absent(gap, self.checkout)))
            });
            let properties = (self.report.comparison.as_ref())
                .map(|comparison| json!({"baselineTotals": crate::json::baseline::totals(comparison)}));
            let run = Run {
                tool: json!({"driver": driver}),
                invocations: [self.invocation()],
                properties,
                results,
            };
            crate::json::write(&Document { schema: SCHEMA, version: "2.1.0", runs: [run] }, out)
        })
    }

    fn invocation(&self) -> Value {
        let mut warnings = self.report.warnings.clone();
        if self.left_out > 0 {
            warnings.push(format!("{} more results are left out.", self.left_out));
        }
        let notifications: Vec<_> =
            warnings.iter().map(|warning| json!({"level": "warning", "message": message(warning)})).collect();
        // GitHub refuses a log whose execution has failed. An incomplete run is among the warnings.
        json!({"executionSuccessful": true, "toolExecutionNotifications": notifications})
    }

    fn results_of(
        &self,
        class: &'r ClassReport,
        outlined: Option<&OutlinedReport>,
        project: &Project,
    ) -> impl Iterator<Item = Value> + use<'_, 'r> {
        let is_chosen = |requirement: &Requirement| self.chosen.contains(&requirement.id);
        let paths =
            find_paths(self.report, outlined, project, self.data.bytes_of(class.id), class, is_chosen);
        result::of_class(self.report, class, self.checkout, &self.standings, paths)
    }
}
