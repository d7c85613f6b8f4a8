//! The coverage criteria, and a count for each.

use std::fmt;
use std::iter::Sum;
use std::ops::{AddAssign, Index, IndexMut};
use std::str::FromStr;

use enumset::{EnumSet, EnumSetType};
use serde::{Serialize, Serializer};

use crate::Status;

#[derive(Debug, Default, EnumSetType)]
pub enum Criterion {
    #[default]
    AllUses,
    AllDefs,
    AllCUses,
    AllPUses,
    AllCUsesSomePUses,
    AllPUsesSomeCUses,
    AllNodes,
    AllEdges,
    Branch,
    Line,
    AllDuPaths,
    /// The edges of the extended relation diagram that have a statement.
    AllRelations,
}

impl Criterion {
    /// The criteria that every summary shows.
    pub const HEADLINE: [Self; 4] = [Self::AllDefs, Self::AllUses, Self::Branch, Self::Line];

    const COUNT: usize = EnumSet::<Self>::variant_count() as usize;

    pub fn all() -> impl Iterator<Item = Self> {
        EnumSet::all().iter()
    }

    /// Whether only some reports count it.
    fn is_optional(self) -> bool {
        matches!(self, Self::AllDuPaths | Self::AllRelations)
    }

    /// What the criterion counts, in the singular.
    pub fn noun(self) -> &'static str {
        match self {
            Self::AllUses | Self::AllCUses | Self::AllPUses => "pair",
            Self::AllCUsesSomePUses | Self::AllPUsesSomeCUses => "requirement",
            Self::AllDefs => "definition",
            Self::AllNodes => "block",
            Self::AllEdges | Self::AllRelations => "edge",
            Self::Branch => "branch",
            Self::Line => "line",
            Self::AllDuPaths => "path",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::AllUses => "all-uses",
            Self::AllDefs => "all-defs",
            Self::AllCUses => "all-c-uses",
            Self::AllPUses => "all-p-uses",
            Self::AllCUsesSomePUses => "all-c-uses-some-p-uses",
            Self::AllPUsesSomeCUses => "all-p-uses-some-c-uses",
            Self::AllNodes => "all-nodes",
            Self::AllEdges => "all-edges",
            Self::Branch => "branch",
            Self::Line => "line",
            Self::AllDuPaths => "all-du-paths",
            Self::AllRelations => "all-relations",
        }
    }
}

impl FromStr for Criterion {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::all().find(|criterion| criterion.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(Self::name).collect();
            format!("unknown criterion `{name}`, expected one of {}", names.join(", "))
        })
    }
}

/// When a p-use satisfies its definition.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum PUseRule {
    #[default]
    AnyEdge,
    EveryEdge,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize)]
pub struct Count {
    pub covered: u64,
    pub total: u64,
}

impl Count {
    /// Leaves out what is ignored or infeasible.
    pub fn of(statuses: impl IntoIterator<Item = Status>) -> Self {
        let mut count = Self::default();
        for status in statuses {
            count.covered += u64::from(status == Status::Covered);
            count.total += u64::from(status.counts());
        }
        count
    }

    /// Counts things that are each covered or not.
    pub fn of_flags(are_covered: impl IntoIterator<Item = bool>) -> Self {
        Self::of(are_covered.into_iter().map(Status::of))
    }

    pub fn missed(self) -> u64 {
        self.total - self.covered
    }

    /// Rounded down, so that 100 means all.
    pub fn percent(self) -> Option<u64> {
        (self.covered * 100).checked_div(self.total)
    }
}

impl AddAssign for Count {
    fn add_assign(&mut self, other: Self) {
        self.covered += other.covered;
        self.total += other.total;
    }
}

impl fmt::Display for Count {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.percent() {
            Some(percent) => write!(out, "{percent}% ({}/{})", self.covered, self.total),
            None => out.write_str("none"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Totals {
    counts: [Count; Criterion::COUNT],
    /// The criteria that apply although not every report counts them.
    added: EnumSet<Criterion>,
}

impl Index<Criterion> for Totals {
    type Output = Count;

    fn index(&self, criterion: Criterion) -> &Count {
        &self.counts[criterion as usize]
    }
}

impl IndexMut<Criterion> for Totals {
    fn index_mut(&mut self, criterion: Criterion) -> &mut Count {
        &mut self.counts[criterion as usize]
    }
}

impl AddAssign for Totals {
    fn add_assign(&mut self, other: Self) {
        for criterion in Criterion::all() {
            self[criterion] += other[criterion];
        }
        self.added |= other.added;
    }
}

impl Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut sum = Self::default();
        for part in parts {
            sum += part;
        }
        sum
    }
}

impl Totals {
    pub fn is_empty(&self) -> bool {
        self.counts.iter().all(|count| count.total == 0)
    }

    /// Whether a criterion is counted. Du-paths and relations are only in some scopes.
    pub fn has(&self, criterion: Criterion) -> bool {
        !criterion.is_optional() || self.added.contains(criterion)
    }

    pub(crate) fn add_criterion(&mut self, criterion: Criterion) {
        self.added.insert(criterion);
    }

    /// Only the counts of blocks, edges, branches and lines.
    pub(crate) fn of_control_flow(self) -> Self {
        let mut totals = Self::default();
        for criterion in [Criterion::AllNodes, Criterion::AllEdges, Criterion::Branch, Criterion::Line] {
            totals[criterion] = self[criterion];
        }
        totals
    }
}

impl Serialize for Totals {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let counted = Criterion::all().filter(|&criterion| self.has(criterion));
        serializer.collect_map(counted.map(|criterion| (criterion.name(), self[criterion])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentages_round_down() {
        assert_eq!(Count { covered: 999, total: 1000 }.to_string(), "99% (999/1000)");
        assert_eq!(Count { covered: 0, total: 0 }.percent(), None);
    }
}
