//! Flow scope: an origin that has passed a choice, and a use that it can reach through copies.
//!
//! The classes are [linked](linked) as the agent linked them, the ways from each origin are [searched](links), and
//! each class's report then gets the [pairs] whose use it has.

mod limits;
mod linked;
mod links;
mod pairs;
mod pool;
mod refuted;
mod stand_ins;
mod way;
mod ways_of_origin;
mod words;

pub(crate) use pairs::NAMELESS;
pub(crate) use way::WaySummary;
pub use way::{Handover, HandoverKind};
pub(crate) use words::waypoints;

use std::sync::{Mutex, PoisonError};

use ducat_method::Class;
use ducat_program::flows::MAX_TARGETS;
use ducat_text::plural;

use super::{ScopeRules, method};
use crate::build::Builder;
use crate::{Report, Result};
use linked::{LinkedProject, Outlines};
use links::Links;
use pairs::{Observations, Purpose, Shared};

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
    let mut project = LinkedProject::of(&outlines, builder);
    let Links { by_class, stepped_down, limits } = links::find(&mut project, builder, purpose);
    let by_class: Vec<_> = by_class.into_iter().map(Mutex::new).collect();
    let shared = Shared::new(project.classes.len());
    let mut report = builder.judge_in_method_scope(|class| {
        // Each class takes its links, so that the pairs of the next can have their memory.
        let links = project.position_of(class.id).map_or_else(Vec::new, |position| {
            std::mem::take(&mut *by_class[position].lock().unwrap_or_else(PoisonError::into_inner))
        });
        let parsed = if links.is_empty() { None } else { Class::parse(builder.data.bytes_of(class.id)).ok() };
        let mut observations = Observations {
            stored: &builder.data.classes[&class.id],
            credits: parsed.map(|parsed| builder.credits_of(&parsed)).unwrap_or_default(),
            tests: builder.tests.covering(class.id),
            keeps_proofs: builder.options.keeps_proofs,
        };
        pairs::add(class, &links, &project, &shared, purpose, &mut observations);
    });
    let cut_off = project.arguments_with_too_many_targets();
    if purpose == Purpose::AllPairs && cut_off > 0 {
        report.warnings.push(format!(
            "values are not followed through {} of calls that can run over {MAX_TARGETS} methods. Each counts as a use.",
            plural(cut_off, "argument")
        ));
    }
    if purpose == Purpose::AllPairs && stepped_down > 0 {
        report.warnings.push(format!(
            "values are followed through only one call, or none, from {} that can get to over {} places.",
            plural(stepped_down, "origin"),
            limits.places
        ));
    }
    report
}
