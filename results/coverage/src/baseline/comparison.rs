//! What has changed since a baseline: the new gaps, the closed ones and the totals.

use ducat_classfile::without_package;
use ducat_data::ExecutionData;
use rustc_hash::{FxHashMap, FxHashSet};

use super::homes::MethodName;
use super::identity::Identity;
use super::inventory::{self, Candidate};
use super::matching::{self, Likeness};
use super::moves::{self, Listing};
use super::{Baseline, hidden_classes, losses, own_lines, totals_of};
use crate::wording::{Mood, Phrase, Wording, signature};
use crate::{
    ClassReport, Count, Criterion, Kind, MethodReport, Options, Report, Requirement, RequirementId, Status,
    Totals,
};

/// It is of the whole report, whatever a diff leaves of that: a deleted test changes no measured code.
#[derive(Debug)]
pub struct Comparison {
    /// The baseline's path.
    pub name: String,
    /// Each criterion that both count, with its count then and now.
    pub totals: Vec<(Criterion, [Count; 2])>,
    /// The best first.
    pub new: Vec<NewGap>,
    /// Those that a test has closed first.
    pub closed: Vec<ClosedGap>,
    /// How many of the baseline's gaps are still open.
    pub unchanged: usize,
    new_ids: FxHashSet<RequirementId>,
}

/// The missed requirements of one cause that the baseline lacks.
#[derive(Debug)]
pub struct NewGap {
    pub lead: Finding,
    pub others: Vec<RequirementId>,
}

/// A requirement of today, in words. It outlives a diff that takes the requirement out.
#[derive(Debug)]
pub struct Finding {
    /// Absent if it is about lines or branches that have no pair.
    pub id: Option<RequirementId>,
    pub class: String,
    pub method: String,
    /// As in `Cart.price(int)`.
    pub signature: String,
    pub file: String,
    pub line: u16,
    pub message: Phrase,
}

#[derive(Debug)]
pub struct ClosedGap {
    pub closure: Closure,
    pub kind: Kind,
    /// These three are as the baseline has them.
    pub class: String,
    pub method: String,
    pub text: String,
    /// Absent if its code is gone.
    pub now: Option<Finding>,
    /// The source of its class, if that is still there.
    pub file: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closure {
    Covered,
    /// It is accepted, ignored or proved infeasible.
    LeftOut,
    /// Its code was edited or deleted, or is not measured.
    Gone,
}

impl Closure {
    pub fn name(self) -> &'static str {
        match self {
            Self::Covered => "covered",
            Self::LeftOut => "left out",
            Self::Gone => "gone",
        }
    }
}

impl Comparison {
    /// `report` is counted, and not yet narrowed to a diff.
    pub(crate) fn of(baseline: &Baseline, report: &Report, data: &ExecutionData, options: &Options) -> Self {
        let groups = inventory::groups_of(report, data, |_| true);
        let hidden = hidden_classes(data, options);
        let methods =
            Vec::from_iter(baseline.methods.iter().filter(|(name, _)| !hidden.contains(&name.class)));
        let known = Vec::from_iter(methods.iter().map(|&(name, method)| (name, method.body)));
        let files: FxHashMap<_, _> =
            report.classes.iter().map(|class| (&*class.name, class.path())).collect();
        let missed = report.methods().flat_map(|(_, method)| &method.requirements);
        let mut new_ids: FxHashSet<_> = missed
            .filter(|requirement| requirement.is_missed() && !requirement.is_guest)
            .map(|requirement| requirement.id)
            .collect();
        let mut before = Totals::default();
        let mut closed = Vec::new();
        let mut unchanged = 0;
        let own_lines = own_lines(report);
        let mut lost = Vec::new();
        for ((name, method), home) in methods.into_iter().zip(moves::find(&known, &groups, Listing::All)) {
            if home.is_none() && !(options.shows)(&name.class) {
                continue;
            }
            before += method.totals;
            let entries = Vec::from_iter(&method.gaps);
            let found = home.map(|(group, likeness)| {
                (&groups[group], matching::find(&entries, &groups[group], likeness))
            });
            for (position, entry) in entries.into_iter().enumerate() {
                match found.as_ref().and_then(|(group, found)| Some(&group.candidates[found[position]?])) {
                    Some(candidate) if candidate.is_missed() => {
                        unchanged += 1;
                        for requirement in candidate.requirements(report) {
                            new_ids.remove(&requirement.id);
                        }
                    }
                    candidate => {
                        let file = files.get(&*name.class).map(|&file| file.to_owned());
                        closed.push(ClosedGap { file, ..ClosedGap::of(name, entry, candidate, report) });
                    }
                }
            }
            if let Some((group, Likeness::Unedited)) = home {
                let totals = [method.totals, totals_of(&groups[group], &own_lines, report)];
                lost.extend(losses::of(
                    &groups[group],
                    totals,
                    |requirement| new_ids.contains(&requirement.id),
                    report,
                ));
            }
        }
        let mut new = new_gaps(&new_ids, report, data);
        new.extend(lost.into_iter().map(|lead| NewGap { lead, others: Vec::new() }));
        closed.sort_by_key(|gap| gap.closure);
        let criteria = baseline.criteria.iter().filter(|&&criterion| report.totals.has(criterion));
        Self {
            name: baseline.name.clone(),
            totals: criteria
                .map(|&criterion| (criterion, [before[criterion], report.totals[criterion]]))
                .collect(),
            new,
            closed,
            unchanged,
            new_ids,
        }
    }

    /// Whether a requirement is missed, and the baseline lacks it.
    pub fn is_new(&self, id: RequirementId) -> bool {
        self.new_ids.contains(&id)
    }

    pub fn has_new_gaps(&self) -> bool {
        !self.new.is_empty()
    }

    /// How many missed requirements the baseline lacks.
    pub fn new_requirements(&self) -> usize {
        self.new_ids.len()
    }
}

fn new_gaps(ids: &FxHashSet<RequirementId>, report: &Report, data: &ExecutionData) -> Vec<NewGap> {
    if ids.is_empty() {
        return Vec::new();
    }
    let mut gaps = Vec::new();
    let mut unranked = ids.clone();
    for gap in report.ranked_gaps_among(data, |requirement| ids.contains(&requirement.id)).gaps {
        for requirement in gap.requirements() {
            unranked.remove(&requirement.id);
        }
        let lead =
            Finding { line: gap.line(), ..Finding::of(gap.class, gap.method, gap.lead, gap.message(report)) };
        gaps.push(NewGap { lead, others: gap.others.iter().map(|other| other.id).collect() });
    }
    // Relation scope ranks only its edges, and counts pairs too.
    for (class, method) in report.methods() {
        for requirement in method.requirements.iter().filter(|requirement| unranked.contains(&requirement.id))
        {
            let message = Wording::new(report, class, method).finding(requirement);
            gaps.push(NewGap { lead: Finding::of(class, method, requirement, message), others: Vec::new() });
        }
    }
    gaps
}

impl Finding {
    fn of(class: &ClassReport, method: &MethodReport, requirement: &Requirement, message: Phrase) -> Self {
        let line = class.line_of_use(method, requirement);
        Self { id: Some(requirement.id), line, ..Self::of_method(class, method, message) }
    }

    pub(super) fn of_method(class: &ClassReport, method: &MethodReport, message: Phrase) -> Self {
        Self {
            id: None,
            class: class.name.clone(),
            method: method.name.clone(),
            signature: signature(class, method),
            file: class.path().into(),
            line: method.line,
            message,
        }
    }

    /// As in `src/Cart.java:14`.
    pub fn place(&self) -> String {
        if self.line == 0 { self.file.clone() } else { format!("{}:{}", self.file, self.line) }
    }
}

impl ClosedGap {
    fn of(name: &MethodName, entry: &Identity, candidate: Option<&Candidate>, report: &Report) -> Self {
        let mut gap = Self {
            closure: Closure::Gone,
            kind: entry.kind,
            class: name.class.clone(),
            method: name.method.clone(),
            text: entry.text.clone(),
            now: None,
            file: None,
        };
        if let Some(candidate) = candidate
            && let Some(requirement) =
                candidate.requirements(report).min_by_key(|requirement| requirement.status)
        {
            let class = &report.classes[candidate.method.class];
            let method = &class.methods[candidate.method.method];
            let is_covered = requirement.status == Status::Covered;
            let mood = if is_covered { Mood::Happens } else { Mood::Never };
            let message = Wording::new(report, class, method).sentence(requirement, mood);
            gap.closure = if is_covered { Closure::Covered } else { Closure::LeftOut };
            gap.now = Some(Finding::of(class, method, requirement, message));
        }
        gap
    }

    /// Its line of today, or else its method of then.
    pub fn place(&self) -> String {
        self.now
            .as_ref()
            .map_or_else(|| format!("{}.{}", without_package(&self.class), self.method), Finding::place)
    }

    pub fn message(&self) -> Phrase {
        self.now.as_ref().map_or_else(|| Phrase::default().name(&self.text), |now| now.message.clone())
    }
}
