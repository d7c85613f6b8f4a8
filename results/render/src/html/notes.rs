//! The sentences that a source page has about its methods, branches and pairs.

use ducat_coverage::wording::{Mood, Phrases, pathless, shortfall};
use ducat_coverage::{ClassReport, Gap, MethodReport, Pair, RequirementId};
use ducat_method::items::{Outcome, Turn};
use ducat_text::{plural, printable};
use rustc_hash::FxHashMap;

/// Words the pairs and branches of one method.
pub(super) struct Notes<'r> {
    class: &'r ClassReport,
    pub phrases: Phrases<'r>,
    /// For each missed pair that shares a gap, how it stands to the others.
    on_gaps: FxHashMap<RequirementId, String>,
}

impl<'r> Notes<'r> {
    pub fn of(class: &'r ClassReport, method: &'r MethodReport) -> Self {
        let phrases = Phrases::new(class, method);
        let mut on_gaps = FxHashMap::default();
        for Gap { lead, followers } in method.gaps().into_iter().filter(|gap| !gap.followers.is_empty()) {
            let more = plural(followers.len(), "more missed pair");
            on_gaps.insert(lead.id, format!("A test for it also covers {more}."));
            let Some(lead) = lead.as_pair() else { continue };
            let note = format!("A test for “{}” covers it too.", phrases.pair(lead, Mood::Happens));
            on_gaps.extend(followers.iter().map(|follower| (follower.id, note.clone())));
        }
        Self { class, phrases, on_gaps }
    }

    /// What else there is to say of a pair, in whole sentences.
    pub fn on_pair(&self, pair: Pair) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(obstacle) = self.class.obstacle_to(&pair) {
            notes.push(format!("No input can cover it: {obstacle}. No total counts it."));
        }
        if pair.is_beyond_branches() {
            notes.push("Branch coverage cannot show this gap.".into());
        }
        if pair.is_guest {
            notes.push("It is a pair of flow scope, so the totals here do not count it.".into());
        }
        notes.extend(self.on_gaps.get(&pair.id).cloned());
        for path in pair.missed_paths() {
            notes.push(format!("Missed path: {}.", self.phrases.path(pair, path, Mood::Happens)));
        }
        notes.iter().map(|note| printable(note)).collect()
    }

    /// As in "never false", "n > 0 never true" or "2nd condition never leads to 19".
    pub fn on_missed_branch(&self, turn: Turn) -> String {
        match turn.outcome {
            Outcome::Case => format!("never goes to {}", turn.target.line),
            Outcome::Default => "never takes its default".into(),
            Outcome::True | Outcome::False => {
                let which = match self.phrases.rank_on_line(turn) {
                    Some(_) if let Some((text, value)) = self.phrases.short_condition(turn) => {
                        let proviso = self.phrases.test(turn).map_or("", |test| test.proviso());
                        return format!("{} never {value}{proviso}", printable(text));
                    }
                    Some(rank) => format!("{rank} condition "),
                    None => String::new(),
                };
                match self.phrases.test(turn) {
                    Some(test) => format!("{which}never {}{}", test.holds(turn), test.proviso()),
                    None => format!("{which}never leads to {}", turn.destination()),
                }
            }
        }
    }
}

/// A pair's sentence, in the mood of its status.
pub(super) fn sentence(phrases: &Phrases, pair: Pair) -> String {
    printable(phrases.pair(pair, Mood::of(pair.status)).as_str())
}

/// What was not measured of a method, in whole sentences.
pub(super) fn on_method(method: &MethodReport) -> Vec<String> {
    let mut remarks: Vec<_> = shortfall(method).into_iter().chain(pathless(method)).collect();
    if !method.boxed.is_empty() {
        remarks.push(format!("Only flow scope measures what a closure shares: {}", method.boxed.join(", ")));
    }
    remarks.iter().map(|remark| printable(remark) + ".").collect()
}
