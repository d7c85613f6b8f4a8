//! Knows a gap again in a later run: for a [`Baseline`], and for the gaps that a team has [`Accepted`].
//!
//! ```text
//! class files ──► sketch ──► homes, describe ──► inventory ──┐
//!                                            file, accepted ──┴─► moves ──► matching ──► comparison
//! ```
//!
//! An id will not do, since it counts the reads of its variable. A gap is known by its method, and by the statements of
//! its definition and its use. Those are read back from the class files, so that layout and comments play no part, and a
//! data folder serves without its sources.

mod absent;
mod accepted;
mod comparison;
mod describe;
mod file;
mod homes;
mod identity;
mod inventory;
mod lines;
mod losses;
mod matching;
mod moves;
mod sketch;
#[cfg(test)]
mod tests;

pub(crate) use absent::AbsentSources;
pub use accepted::{Acceptance, Accepted};
pub use comparison::{ClosedGap, Closure, Comparison, Finding, NewGap};
pub use lines::FileError;

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use ducat_data::ExecutionData;
use ducat_program::contexts::ContextLevel;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Count, Criterion, Options, Report, Scope, Status, Totals};
use homes::{MethodName, class_in_file};
use identity::Identity;
use inventory::{Group, MethodPlace};

/// The gaps and totals of an earlier run.
#[derive(Debug)]
pub struct Baseline {
    /// Its path, as the user named it.
    pub name: String,
    pub scope: GapScope,
    /// Why it may have gaps that the tests did not leave.
    pub doubts: Vec<String>,
    /// The criteria whose totals it has.
    criteria: Vec<Criterion>,
    /// Also those without gaps, which no method can have been renamed to.
    methods: BTreeMap<MethodName, KnownMethod>,
}

#[derive(Debug, Default)]
struct KnownMethod {
    totals: Totals,
    body: u32,
    gaps: Vec<Identity>,
}

/// Equal for the reports that have the same requirements.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct GapScope {
    pub scope: Scope,
    /// Only context scope has one.
    pub level: Option<usize>,
}

impl GapScope {
    pub fn new(scope: Scope, level: ContextLevel) -> Self {
        let level =
            ContextLevel::ALL.iter().position(|&known| known == level).filter(|_| scope == Scope::Context);
        Self { scope: if scope == Scope::Path { Scope::Method } else { scope }, level }
    }

    pub(crate) fn of(options: &Options) -> Self {
        Self::new(options.scope, options.whole_program.level)
    }
}

impl fmt::Display for GapScope {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} scope", self.scope)?;
        self.level.map_or(Ok(()), |level| write!(out, " at level {level}"))
    }
}

impl FromStr for GapScope {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (scope, rest) = text.split_once(" scope").ok_or(())?;
        let level = match rest {
            "" => None,
            _ => Some(rest.strip_prefix(" at level ").ok_or(())?.parse().map_err(drop)?),
        };
        Ok(Self { scope: scope.parse().map_err(drop)?, level })
    }
}

impl Baseline {
    /// `data` is what the report was made of, which must not be narrowed to a diff.
    pub fn of(report: &Report, data: &ExecutionData, scope: GapScope, name: &str) -> Self {
        let lines = own_lines(report);
        let others = Criterion::all().filter(|criterion| !Criterion::HEADLINE.contains(criterion));
        let criteria = Criterion::HEADLINE.into_iter().chain(others);
        let known = |group: Group| {
            let totals = totals_of(&group, &lines, report);
            let gaps = group
                .gaps()
                .into_iter()
                .filter(|(gap, _)| !gap.requirements(report).any(|requirement| requirement.is_guest));
            let gaps = gaps.map(|(_, identity)| identity).collect();
            (group.name, KnownMethod { totals, body: group.body, gaps })
        };
        Self {
            name: name.into(),
            scope,
            doubts: report.doubts.clone(),
            criteria: criteria.filter(|&criterion| report.totals.has(criterion)).collect(),
            methods: inventory::groups_of(report, data, |_| true).into_iter().map(known).collect(),
        }
    }

    /// How many gaps it lists.
    pub fn size(&self) -> usize {
        self.methods.values().map(|method| method.gaps.len()).sum()
    }
}

/// `lines` are the report's [own lines](own_lines).
fn totals_of(group: &Group, lines: &FxHashMap<MethodPlace, Count>, report: &Report) -> Totals {
    let of_method = |place: &MethodPlace| {
        let mut totals = report.classes[place.class].methods[place.method].totals;
        totals[Criterion::Line] = lines.get(place).copied().unwrap_or_default();
        totals
    };
    group.methods.iter().map(of_method).sum()
}

/// Counts each line for one method, so that the counts add up to the report's. A line that several methods share has the
/// best of their statuses.
fn own_lines(report: &Report) -> FxHashMap<MethodPlace, Count> {
    let mut owners = FxHashMap::<_, (Status, MethodPlace)>::default();
    for (position, class) in report.classes.iter().enumerate() {
        for (method, of_method) in class.methods.iter().enumerate() {
            for (&number, line) in &of_method.lines {
                let own = (line.status, MethodPlace { class: position, method });
                let best =
                    owners.entry((class.source.as_ref().unwrap_or(&class.name), number)).or_insert(own);
                if line.status > best.0 {
                    *best = own;
                }
            }
        }
    }
    let mut counts = FxHashMap::<_, Count>::default();
    for (status, place) in owners.into_values() {
        *counts.entry(place).or_default() += Count::of([status]);
    }
    counts
}

/// The classes of the data that the options do not show. They have neither gone nor been renamed.
fn hidden_classes(data: &ExecutionData, options: &Options) -> FxHashSet<String> {
    let names = data.classes.values().filter_map(|class| Some(&class.file.as_ref()?.name));
    names.filter(|name| !(options.shows)(name)).map(|name| class_in_file(name)).collect()
}
