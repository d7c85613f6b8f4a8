//! The coverage criteria, and how the data-flow ones are counted from pairs.

use std::fmt;
use std::iter::Sum;
use std::ops::{AddAssign, Index, IndexMut};
use std::str::FromStr;

use serde::Serialize;

use crate::{PairReport, Status};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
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
    pub const ALL: [Self; 12] = [
        Self::AllUses,
        Self::AllDefs,
        Self::AllCUses,
        Self::AllPUses,
        Self::AllCUsesSomePUses,
        Self::AllPUsesSomeCUses,
        Self::AllNodes,
        Self::AllEdges,
        Self::Branch,
        Self::Line,
        Self::AllDuPaths,
        Self::AllRelations,
    ];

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
        let unknown = || {
            format!("unknown criterion `{name}`, expected one of {}", Self::ALL.map(Self::name).join(", "))
        };
        Self::ALL
            .into_iter()
            .find(|criterion| criterion.name().eq_ignore_ascii_case(name))
            .ok_or_else(unknown)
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
    pub fn of(requirements: impl IntoIterator<Item = bool>) -> Self {
        let add =
            |sum: Self, covered| Self { covered: sum.covered + u64::from(covered), total: sum.total + 1 };
        requirements.into_iter().fold(Self::default(), add)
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
    counts: [Count; Criterion::ALL.len()],
    /// Whether `all-du-paths` is counted.
    pub has_paths: bool,
    /// Whether `all-relations` is.
    pub has_relations: bool,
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

impl Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut sum = Self::default();
        for part in parts {
            for (sum, count) in sum.counts.iter_mut().zip(part.counts) {
                *sum += count;
            }
            sum.has_paths |= part.has_paths;
            sum.has_relations |= part.has_relations;
        }
        sum
    }
}

impl Totals {
    pub fn is_empty(&self) -> bool {
        self.counts.iter().all(|count| count.total == 0)
    }

    /// Only those that count no pairs.
    pub(crate) fn of_control(self) -> Self {
        let mut totals = Self::default();
        for it in [Criterion::AllNodes, Criterion::AllEdges, Criterion::Branch, Criterion::Line] {
            totals[it] = self[it];
        }
        totals
    }

    pub(crate) fn add_pair(&mut self, pair: &PairReport) {
        self[Criterion::AllDuPaths] += Count::of(pair.paths().iter().map(|path| path.covered));
        let criteria = match pair.turn {
            None => [Criterion::AllUses, Criterion::AllCUses, Criterion::AllCUsesSomePUses],
            Some(_) => [Criterion::AllUses, Criterion::AllPUses, Criterion::AllPUsesSomeCUses],
        };
        for criterion in criteria {
            self[criterion] += Count::of([pair.status == Status::Covered]);
        }
    }

    /// Adds the requirements of one definition, given all its pairs.
    pub(crate) fn add_definition(&mut self, pairs: &mut [&PairReport], rule: PUseRule) {
        pairs.sort_by_key(|pair| pair.read_number);
        let satisfied = Count::of([match rule {
            PUseRule::AnyEdge => pairs.iter().any(|pair| pair.status == Status::Covered),
            PUseRule::EveryEdge => {
                let mut uses = pairs.chunk_by(|one, other| one.read_number == other.read_number);
                uses.any(|edges| edges.iter().all(|pair| pair.status == Status::Covered))
            }
        }]);
        self[Criterion::AllDefs] += satisfied;
        if pairs.iter().all(|pair| pair.turn.is_some()) {
            self[Criterion::AllCUsesSomePUses] += satisfied;
        } else if pairs.iter().all(|pair| pair.turn.is_none()) {
            self[Criterion::AllPUsesSomeCUses] += satisfied;
        }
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
