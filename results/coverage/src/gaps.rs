//! Groups what the tests miss in one method by what implies what. [`ranking`](crate::ranking) orders a whole report.

use std::cmp::Reverse;

use ducat_method::items::DefinitionKind;

use crate::{ClassReport, DefinitionIndex, MethodReport, Report, Requirement, Scope, Status};

/// A missed requirement, with the others that a test which covers it covers too.
pub struct Gap<'r> {
    pub lead: &'r Requirement,
    pub followers: Vec<&'r Requirement>,
}

impl<'r> Gap<'r> {
    /// Groups the missed ones among some requirements of one method and criterion. The gaps that branch coverage
    /// cannot show come first, and then those with the most followers.
    pub fn among(requirements: impl Iterator<Item = &'r Requirement>) -> Vec<Self> {
        let (leaders, followers): (Vec<_>, Vec<_>) = requirements
            .filter(|requirement| requirement.is_missed())
            .partition(|requirement| requirement.leader == requirement.number);
        let mut gaps: Vec<_> = leaders.iter().map(|&lead| Self { lead, followers: Vec::new() }).collect();
        for follower in followers {
            match leaders.binary_search_by_key(&follower.leader, |lead| lead.number) {
                Ok(position) => gaps[position].followers.push(follower),
                // Its leader has been left out since.
                Err(_) => gaps.push(Self { lead: follower, followers: Vec::new() }),
            }
        }
        gaps.sort_by_key(|gap| (!gap.lead.beyond_branches, Reverse(gap.followers.len()), gap.lead.number));
        gaps
    }

    /// How many missed requirements it has.
    pub fn size(&self) -> usize {
        1 + self.followers.len()
    }
}

impl MethodReport {
    /// The gaps among the scope's own requirements, the best first.
    pub fn gaps(&self) -> Vec<Gap<'_>> {
        Gap::among(self.own_requirements())
    }
}

impl Report {
    /// Whether no test has entered a method. A report of changes does not have all that ran, and so cannot tell.
    pub fn never_ran(&self, method: &MethodReport) -> bool {
        self.diff.is_none() && method.blocks.iter().all(|block| block.status == Status::Missed)
    }

    /// Whether an unused definition is likely a mistake. In state scope an object may well be changed for others to read.
    pub fn is_anomaly(&self, class: &ClassReport, method: &MethodReport, unused: DefinitionIndex) -> bool {
        let definition = &class.definitions[unused];
        let line = definition.at.and_then(|at| method.lines.get(&at.line));
        self.scope != Scope::State
            && (definition.kind == DefinitionKind::Local || method.needless_parameters.contains(&unused))
            && !method.ignored
            && line.is_none_or(|line| line.status != Status::Ignored)
    }
}
