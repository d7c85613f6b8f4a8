//! Ranks what the tests miss by how much a test for it is worth.
//!
//! 1. Each missed requirement gets a [`Cause`]: its method never ran, it lies behind a branch that no test takes
//!    (`frontier`), or its two ends ran and never met (`combination`). One cause is one gap.
//! 2. Each gap gets [signals](signal), which give its score, its reason and perhaps a [`Quiet`] group. A method that
//!    never ran gets them from `unrun`, and a branch from `branch`: by what it asks (`topic`), what lies behind it
//!    (`consequence`) and how a test can bring it about (`steering`, `feeding`). It is quiet without `evidence`.
//!    They rest on what
//!    decides each condition (`influence`), where a value ends (`fate`), who can call a method (`callers`),
//!    which methods the tests call (`test_calls`) and git (`recency`).
//! 3. The gaps are ordered by score. One that restates a better one becomes quiet, and each one that is taken lowers
//!    the others of its method, file and kind.
//!
//! Signals are estimates. They order gaps and never change a total, which only a proof may.

mod application;
mod arguments;
mod assess;
mod branch;
mod callers;
mod combination;
mod consequence;
mod dispatch;
mod evidence;
mod fate;
mod feeding;
mod frontier;
mod guards;
mod hurdles;
mod influence;
mod inputs;
mod logic;
mod nearest;
mod overloads;
mod parsing;
mod properties;
mod purpose;
mod recency;
mod requests;
mod shape;
mod signal;
mod steering;
mod stretch;
mod test_calls;
#[cfg(test)]
mod tests;
mod topic;
mod unrun;
mod way_in;

pub(crate) use callers::callees_of;
pub use signal::Quiet;
pub(crate) use way_in::Holder;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ducat_data::{ClassId, ExecutionData};
use ducat_method::items::Turn;
use ducat_method::source_names::KotlinCall;
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::wording::{Phrase, Wording, written_signature};
use crate::{ClassReport, MethodReport, Report, Requirement, RequirementId};
use assess::Assessor;
use callers::Callers;
use recency::RecentChanges;
use signal::{REPEAT_PENALTIES, Signal};
use topic::Topic;

/// Only so many gaps are chosen for variety. The others follow by score.
const VARIED: usize = 100;

/// Every gap of a report, the best first and the quiet ones last.
pub struct Ranking<'r> {
    pub gaps: Vec<RankedGap<'r>>,
}

/// The missed requirements that have one cause.
pub struct RankedGap<'r> {
    /// The class and the method of `lead`.
    pub class: &'r ClassReport,
    pub method: &'r MethodReport,
    /// The one that is most worth a test.
    pub lead: &'r Requirement,
    /// They may be in other methods, and a test for `lead` need not cover them.
    pub others: Vec<&'r Requirement>,
    pub cause: Cause,
    /// What a test must do that no path through `method` shows, such as the call to start with.
    pub orders: Vec<Order>,
    /// Of a branch or a handler, the first lines that never ran for it, or the `throw` that it avoids.
    pub lines_at_stake: Vec<u16>,
    /// Of a method that never ran, the lambdas and the methods of anonymous classes that it makes.
    pub lambdas: Vec<&'r MethodReport>,
    pub(crate) kotlin: Option<KotlinCall>,
    /// Of a method of an anonymous class that never ran.
    pub(crate) holder: Option<Holder>,
    /// A public method that leads to `method`, and that the tests call if there is such a one.
    entry: Option<String>,
    signals: Vec<Signal>,
    /// Gaps that share one would be closed by much the same test.
    subjects: Vec<u64>,
}

/// A step, with the line of the gap's file that it is about.
pub struct Order {
    pub line: u16,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// No method of the class has run.
    ClassNeverRan,
    NeverRan,
    /// A decision has run, and never had this outcome.
    Branch(Turn),
    /// The handler that starts on this line has never run.
    Handler(u16),
    /// The requirement itself, such as a value that never got to a use.
    Value,
}

/// Equal for the requirements of one gap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Class(ClassId),
    Method(ClassId, usize),
    /// With the offsets of a decision and its target. A handler has its own twice.
    Edge(ClassId, usize, [u16; 2]),
    /// The definitions of one line, or on entry those of one variable.
    Value(ClassId, Option<usize>, u64),
    /// All the origins of a method that chooses among many.
    Choice(ClassId, Option<usize>),
}

/// What two gaps can have in common.
#[derive(PartialEq, Eq, Hash)]
enum Likeness<'r> {
    Method(&'r str, &'r str),
    File(&'r str),
    MethodName(&'r str),
    /// A gap of a branch has its line, since no variable matters there.
    Variable(&'r str, u16),
    Kind(Option<std::mem::Discriminant<Signal>>, Option<Topic>),
}

impl Report {
    /// `data` is what the report was made of. The order also depends on the git history of the project, if it has one.
    pub fn ranked_gaps(&self, data: &ExecutionData) -> Ranking<'_> {
        self.ranked_gaps_among(data, |_| true)
    }

    /// The [gaps](Self::ranked_gaps) that only some of the missed requirements make.
    pub fn ranked_gaps_among(
        &self,
        data: &ExecutionData,
        is_wanted: impl Fn(&Requirement) -> bool + Sync,
    ) -> Ranking<'_> {
        let (callers, recent) = rayon::join(|| Callers::of(self, data), || RecentChanges::of(self));
        let of_class = |class| Assessor::new(self, &callers, &recent).gaps_of(class, &is_wanted);
        let candidates: Vec<_> = self.classes.par_iter().flat_map_iter(of_class).collect();
        let mut by_cause = IndexMap::<Key, RankedGap>::new();
        for (key, gap) in candidates {
            match by_cause.get_mut(&key) {
                Some(known) => known.absorb(gap),
                None => drop(by_cause.insert(key, gap)),
            }
        }
        let mut gaps: Vec<_> = by_cause.into_values().collect();
        let standing = |gap: &RankedGap| (gap.quiet(), Reverse(gap.score()));
        gaps.sort_by_cached_key(standing);
        let mut subjects = FxHashSet::default();
        for gap in gaps.iter_mut().take_while(|gap| gap.quiet().is_none()) {
            if gap.subjects.iter().any(|subject| subjects.contains(subject)) {
                gap.signals.push(Signal::Restates);
            }
            subjects.extend(gap.subjects.iter().copied());
        }
        gaps.sort_by_cached_key(standing);
        Ranking { gaps }.varied()
    }
}

impl<'r> Ranking<'r> {
    /// The gaps that are in no quiet group.
    pub fn best(&self) -> &[RankedGap<'r>] {
        &self.gaps[..self.gaps.partition_point(|gap| gap.quiet().is_none())]
    }

    /// How many gaps each quiet group has, of those that have any.
    pub fn quiet_groups(&self) -> BTreeMap<Quiet, usize> {
        let mut groups = BTreeMap::new();
        for quiet in self.gaps.iter().filter_map(RankedGap::quiet) {
            *groups.entry(quiet).or_default() += 1;
        }
        groups
    }

    /// The gap that has a requirement.
    pub fn gap_of(&self, id: RequirementId) -> Option<&RankedGap<'r>> {
        self.gaps.iter().find(|gap| gap.requirements().any(|requirement| requirement.id == id))
    }

    fn varied(mut self) -> Self {
        let count = self.best().len();
        let mut numbers = FxHashMap::default();
        let mut number = |likeness| {
            let next = numbers.len();
            *numbers.entry(likeness).or_insert(next)
        };
        let mut waiting: Vec<_> = self.gaps[..count]
            .iter()
            .map(|gap| {
                let file = gap.class.path();
                let kind = gap.signals.first().map(std::mem::discriminant);
                let method = gap.method.name.as_str();
                let variable =
                    gap.lead.definition().map_or("", |index| &gap.class.definitions[index].variable);
                let likenesses = [
                    Likeness::Method(file, method),
                    Likeness::File(file),
                    Likeness::MethodName(method),
                    Likeness::Variable(variable, if gap.cause == Cause::Value { 0 } else { gap.line() }),
                    Likeness::Kind(kind, gap.signals.iter().find_map(Signal::topic)),
                ];
                (gap.score(), likenesses.map(&mut number))
            })
            .collect();
        let mut penalties = vec![0; numbers.len()];
        for position in 0..count.min(VARIED) {
            let standing = |&candidate: &usize| {
                let (score, likenesses) = waiting[candidate];
                likenesses.iter().map(|&likeness| penalties[likeness]).sum::<i32>() - score
            };
            let best = (position..count).min_by_key(standing).unwrap_or(position);
            self.gaps[position..=best].rotate_right(1);
            waiting[position..=best].rotate_right(1);
            for (likeness, penalty) in waiting[position].1.into_iter().zip(REPEAT_PENALTIES) {
                penalties[likeness] += penalty;
            }
        }
        self
    }
}

impl<'r> RankedGap<'r> {
    /// Its lead, and then the others.
    pub fn requirements(&self) -> impl Iterator<Item = &'r Requirement> + Clone {
        [self.lead].into_iter().chain(self.others.iter().copied())
    }

    /// What no test does, in the source's words.
    pub fn message(&self, report: &'r Report) -> Phrase {
        Wording::new(report, self.class, self.method).message(self)
    }

    /// Its method as the source has it, such as `Cart.price(int)`, `new Cart()` or "a lambda in Cart.total".
    pub fn signature(&self) -> String {
        written_signature(&self.class.name_in_source(), self.method, self.kotlin.as_ref())
    }

    /// Why it stands where it does, without a full stop.
    pub fn reason(&self) -> String {
        let words_of = |signal: &Signal| match (signal, &self.entry) {
            (
                Signal::Indirect | Signal::Internal | Signal::Private | Signal::Inner | Signal::Steered(_),
                Some(entry),
            ) => format!("{entry} leads to it").into(),
            _ => signal.words(),
        };
        let words = self.signals.iter().map(words_of).filter(|words| !words.is_empty());
        let reason = Vec::from_iter(words).join("; ");
        match reason.strip_prefix("it has ").filter(|_| self.cause == Cause::ClassNeverRan) {
            Some(counts) => format!("{} alone has {counts}", self.signature()),
            None => reason,
        }
    }

    /// The group that it is in, if it is likely not worth a test.
    pub fn quiet(&self) -> Option<Quiet> {
        self.signals.iter().filter_map(|signal| signal.quiet()).max()
    }

    /// The line that its message is about.
    pub fn line(&self) -> u16 {
        match self.cause {
            Cause::ClassNeverRan | Cause::NeverRan => self.method.line,
            Cause::Branch(turn) => turn.decision.line,
            Cause::Handler(line) => line,
            Cause::Value => self.class.line_of_use(self.method, self.lead),
        }
    }

    fn score(&self) -> i32 {
        self.signals.iter().map(|signal| signal.points()).sum()
    }

    fn absorb(&mut self, mut other: Self) {
        if (other.quiet(), Reverse(other.score())) < (self.quiet(), Reverse(self.score())) {
            std::mem::swap(self, &mut other);
        }
        self.others.push(other.lead);
        self.others.append(&mut other.others);
    }
}
