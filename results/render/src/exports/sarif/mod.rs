//! A SARIF 2.1.0 log with one result for each missed pair.

mod du_path;
mod result;
mod text;

use std::io::{self, Write};

use crate::sequences::Atlas;
use ducat_collector::Coverage;
use ducat_coverage::{ClassReport, Gap, PairReport, Report};
use rustc_hash::FxHashSet;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::exports::Checkout;
use du_path::MissedPath;
use text::{message, uri};

/// GitHub shows no more results than this, and refuses five times as many.
pub const MAX_RESULTS: usize = 5_000;
const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const C_USE_RULE: &str = "missed-c-use";
const P_USE_RULE: &str = "missed-p-use";
const PATH_RULE: &str = "missed-du-path";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    /// Branch coverage cannot show it.
    Warning,
    Note,
}

impl Level {
    fn of(pair: &PairReport) -> Self {
        if pair.beyond_branches { Self::Warning } else { Self::Note }
    }
}

pub struct Log<'r> {
    report: &'r Report,
    coverage: &'r Coverage,
    checkout: Checkout<'r>,
    /// The ids of the pairs that get a result.
    chosen: FxHashSet<u32>,
    paths: Vec<MissedPath<'r>>,
    /// How many missed pairs and paths get none.
    pub left_out: usize,
}

impl<'r> Log<'r> {
    /// Of more than `limit` missed pairs, those that lead are chosen first, and of them the warnings.
    pub fn of(report: &'r Report, coverage: &'r Coverage, checkout: Checkout<'r>, limit: usize) -> Self {
        let mut missed = Vec::new();
        for Gap { lead, followers } in report.methods().flat_map(|(_, method)| method.gaps()) {
            missed.push((false, Level::of(lead), lead.id));
            missed.extend(followers.iter().map(|pair| (true, Level::of(pair), pair.id)));
        }
        missed.sort_by_key(|&(follows, level, _)| (follows, level));
        let chosen = missed.iter().take(limit).map(|&(_, _, id)| id).collect();
        Self {
            report,
            coverage,
            checkout,
            chosen,
            paths: Vec::new(),
            left_out: missed.len().saturating_sub(limit),
        }
    }

    /// Adds the missed du-paths of covered pairs, as far as the pairs have left room.
    pub fn add_paths(&mut self, limit: usize) {
        let mut paths = self.report.methods().flat_map(MissedPath::all_of);
        self.paths.extend(paths.by_ref().take(limit.saturating_sub(self.chosen.len())));
        self.left_out += paths.count();
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        Atlas::if_needed(self.report, self.coverage, |atlas| {
            let run = Run { tool: tool(), invocations: [self.invocation()], results: (self, atlas) };
            serde_json::to_writer(&mut *out, &Document { schema: SCHEMA, version: "2.1.0", runs: [run] })
        })?;
        writeln!(out)
    }

    fn invocation(&self) -> Value {
        let cut = (self.left_out > 0).then(|| format!("{} more results are left out.", self.left_out));
        let warnings = self.report.warnings.iter().chain(&cut);
        let notifications: Vec<_> =
            warnings.map(|it| json!({"level": "warning", "message": message(it)})).collect();
        // GitHub refuses a log whose execution has failed. An incomplete run is among the warnings.
        json!({"executionSuccessful": true, "toolExecutionNotifications": notifications})
    }

    fn results_of(&self, class: &'r ClassReport, atlas: Option<&Atlas>) -> impl Iterator<Item = Value> {
        let is_chosen = |pair: &PairReport| self.chosen.contains(&pair.id);
        let paths = crate::paths::find_with(atlas, self.coverage.bytes_of(class.id), class, is_chosen);
        result::of_class(class, self.checkout, paths)
    }
}

#[derive(Serialize)]
struct Document<'l> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'l>; 1],
}

#[derive(Serialize)]
struct Run<'l> {
    tool: Value,
    invocations: [Value; 1],
    #[serde(serialize_with = "class_by_class")]
    results: (&'l Log<'l>, Option<&'l Atlas<'l>>),
}

fn class_by_class<S: Serializer>(
    &(log, atlas): &(&Log, Option<&Atlas>),
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let paths = log.paths.iter().map(|path| path.result(&uri(&log.checkout.source_of(path.class))));
    serializer
        .collect_seq(log.report.classes.iter().flat_map(|class| log.results_of(class, atlas)).chain(paths))
}

fn tool() -> Value {
    let rule = |id: &str, name: &str, title: &str, meaning: &str| {
        json!({
            "id": id,
            "name": name,
            "shortDescription": message(title),
            "fullDescription": message(meaning),
            "help": message("Write a test that takes the steps of the code flow. No input may be able to."),
            "defaultConfiguration": {"level": Level::Note},
            "properties": {"tags": ["testing", "coverage"]},
        })
    };
    let rules = [
        rule(
            C_USE_RULE,
            "MissedComputationUse",
            "No test reads this value here",
            "An assignment can be the latest one when this line reads the variable, and in no test was it.",
        ),
        rule(
            P_USE_RULE,
            "MissedPredicateUse",
            "No test takes this branch with this value",
            "An assignment can be the latest one when this decision reads the variable, and in no test did \
             the decision then go this way.",
        ),
        rule(
            PATH_RULE,
            "MissedDefUsePath",
            "No test takes this path from the assignment",
            "A test reads this assignment's value here, but none gets here by these branches.",
        ),
    ];
    json!({"driver": {"name": "ducat", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules}})
}
