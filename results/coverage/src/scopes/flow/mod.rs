//! Flow scope: an origin that has passed a choice, and a use that it can reach through copies.
//!
//! The classes are [linked](linked) as the agent linked them, the ways from each origin are [searched](links), and
//! each class's report then gets the [pairs] whose use it has.

mod linked;
mod links;
mod pairs;
mod refuted;
mod way;
mod words;

pub(crate) use pairs::NAMELESS;
pub(crate) use way::WaySummary;
pub use way::{Handover, HandoverKind};
pub(crate) use words::waypoints;

use ducat_program::flows::MAX_TARGETS;
use ducat_text::plural;

use super::{ScopeRules, method};
use crate::build::{Builder, Extension};
use crate::judge::Judge;
use crate::{ClassReport, Report, Result};
use linked::{LinkedProject, Outlines};
use links::Link;
use pairs::Purpose;

pub(super) const RULES: ScopeRules = ScopeRules { has_method_pairs: false, build, ..method::RULES };

fn build(builder: &Builder) -> Result<Report> {
    Ok(report(builder, Purpose::AllPairs))
}

/// The report of method scope, with those gaps of flow scope beside its own that it and branch coverage cannot show.
pub(super) fn beside_method_scope(builder: &Builder) -> Report {
    report(builder, Purpose::FurtherGaps)
}

fn report(builder: &Builder, purpose: Purpose) -> Report {
    let outlines = Outlines::of(builder, purpose);
    let project = LinkedProject::of(&outlines, builder);
    let links = links::of_each_class(&project, builder, purpose);
    let mut report = builder.judge_classes(&FlowPairs { project: &project, links: &links, purpose });
    let cut_off = project.arguments_with_too_many_targets();
    if purpose == Purpose::AllPairs && cut_off > 0 {
        report.warnings.push(format!(
            "values are not followed through {} of calls that can run over {MAX_TARGETS} methods. Each counts as a use.",
            plural(cut_off, "argument")
        ));
    }
    report
}

struct FlowPairs<'p> {
    project: &'p LinkedProject<'p>,
    /// By the class of the use.
    links: &'p [Vec<Link>],
    purpose: Purpose,
}

impl Extension for FlowPairs<'_> {
    fn amend(&self, class: &mut ClassReport, judge: &mut Judge) {
        let links = self.project.position_of(class.id).map_or(&[][..], |position| &self.links[position]);
        pairs::add(class, links, self.project, self.purpose, judge);
    }
}
