//! A missed du-path of a covered pair as a SARIF result. Its code flow is the path's branches.

use ducat_coverage::wording::{Mood, Phrases, signature};
use ducat_coverage::{ClassReport, MethodReport, Pair, PathReport};
use serde_json::{Value, json};

use super::Level;
use super::result::{location, place};
use super::rules::PATH_RULE;
use super::text::message;

pub(super) struct MissedPath<'r> {
    pub class: &'r ClassReport,
    method: &'r MethodReport,
    pair: Pair<'r>,
    /// Its position among its pair's paths.
    number: usize,
    path: &'r PathReport,
}

impl<'r> MissedPath<'r> {
    pub fn all_of((class, method): (&'r ClassReport, &'r MethodReport)) -> impl Iterator<Item = Self> {
        method.pairs().flat_map(move |pair| {
            pair.requirement.missed_paths().map(move |path| {
                let number = pair.paths().element_offset(path).unwrap_or_default();
                Self { class, method, pair, number, path }
            })
        })
    }

    pub fn result(&self, uri: &str) -> Value {
        let Self { class, method, pair, number, path } = *self;
        let phrases = Phrases::new(class, method);
        let id = pair.id;
        let line = class.line_of_use(method, &pair);
        let defined_at = class.definitions[pair.definition].at.map_or(method.line, |at| at.line);
        let mut steps = vec![(defined_at, phrases.definition(pair.definition).to_string())];
        steps.extend(
            path.turns
                .iter()
                .map(|&turn| (turn.decision.line, phrases.outcome(turn, Mood::Happens).to_string())),
        );
        steps.push((line, phrases.pair(pair, Mood::Happens).to_string()));
        let steps: Vec<_> =
            steps.iter().map(|(line, text)| json!({"location": location(uri, *line, text)})).collect();
        json!({
            "ruleId": PATH_RULE,
            "level": Level::Note,
            "message": message(&format!("{}, in {}.", phrases.path(pair, path, Mood::Never), signature(class, method))),
            "locations": [{"physicalLocation": place(uri, line)}],
            "codeFlows": [{"threadFlows": [{"locations": steps}]}],
            "partialFingerprints": {"primaryLocationLineHash": format!("{id}:{}", number + 2)},
            "properties": {"pair": id},
        })
    }
}
