//! A missed du-path of a covered pair as a SARIF result. Its code flow is the path's branches.

use ducat_coverage::text::{Phrases, signature};
use ducat_coverage::{ClassReport, MethodReport, PairReport, PathReport};
use serde_json::{Value, json};

use super::result::{location, place};
use super::text::message;
use super::{Level, PATH_RULE};

pub(super) struct MissedPath<'r> {
    pub class: &'r ClassReport,
    method: &'r MethodReport,
    pair: &'r PairReport,
    /// Its position among its pair's paths.
    number: usize,
    path: &'r PathReport,
}

impl<'r> MissedPath<'r> {
    pub fn all_of((class, method): (&'r ClassReport, &'r MethodReport)) -> impl Iterator<Item = Self> {
        method.pairs.iter().flat_map(move |pair| {
            pair.missed_paths().map(move |path| {
                let number = pair.paths().element_offset(path).unwrap_or_default();
                Self { class, method, pair, number, path }
            })
        })
    }

    pub fn result(&self, uri: &str) -> Value {
        let Self { class, method, pair, number, path } = *self;
        let phrases = Phrases::new(class, method);
        let id = format!("{:08x}", pair.id);
        let defined_at = class.definitions[pair.definition].at.map_or(method.line, |at| at.line);
        let turns = path.turns.iter().map(|&turn| (turn.decision.line, phrases.turn(turn)));
        let ends = [(defined_at, phrases.definition(pair.definition)), (pair.read.line, phrases.told(pair))];
        let steps = [ends[0].clone()].into_iter().chain(turns).chain([ends[1].clone()]);
        let steps: Vec<_> =
            steps.map(|(line, text)| json!({"location": location(uri, line, &text)})).collect();
        json!({
            "ruleId": PATH_RULE,
            "level": Level::Note,
            "message": message(&format!("{}, in {}.", phrases.path(pair, path, "never read"), signature(class, method))),
            "locations": [{"physicalLocation": place(uri, pair.read.line)}],
            "codeFlows": [{"threadFlows": [{"locations": steps}]}],
            "partialFingerprints": {"primaryLocationLineHash": format!("{id}:{}", number + 2)},
            "properties": {"pair": id},
        })
    }
}
