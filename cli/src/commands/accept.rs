//! `ducat accept`: takes gaps out of the totals, by adding them to the file of accepted gaps.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use ducat_coverage::baseline::{Accepted, GapScope};
use ducat_coverage::wording::{Wording, place};
use ducat_coverage::{Report, Requirement, RequirementId, Status};
use ducat_data::{ExecutionData, Scope};
use ducat_render::target::Member;
use ducat_run::{baselines, stored};
use ducat_text::plural;

use crate::arguments::AcceptFlags;
use crate::reporter::{Purpose, Reporter, Request};
use crate::terminal;

/// It writes nothing unless every id is that of a gap.
pub fn accept(reporter: Reporter, flags: &AcceptFlags) -> Result<()> {
    ensure!(!flags.reason.trim().is_empty(), "the reason is empty. Say why no test is to cover the gap.");
    let mut run = reporter.load(&[])?;
    let reports = reports_with(&flags.ids, reporter, &mut run)?;
    let mut chosen = vec![BTreeSet::new(); reports.len()];
    for &id in &flags.ids {
        chosen[report_with_gap(id, &reports)?].insert(id);
    }
    let mut lines = Vec::new();
    let mut messages = Vec::new();
    for (report, mut ids) in reports.iter().zip(chosen).filter(|(_, ids)| !ids.is_empty()) {
        let ranking = report.ranked_gaps(&run);
        let gaps = ids.iter().filter_map(|&id| ranking.gap_of(id));
        let others = BTreeSet::from_iter(gaps.flat_map(|gap| gap.requirements()).map(|other| other.id));
        let others = &others - &ids;
        if flags.all {
            ids.extend(&others);
        }
        let scope = GapScope::new(report.scope, reporter.settings.level);
        lines.extend(Accepted::lines_for(&Vec::from_iter(ids.clone()), &flags.reason, report, &run, scope));
        for ((class, method), requirement) in ids.iter().filter_map(|&id| find(id, report)) {
            let place = place(class, method, class.line_of_use(method, requirement));
            messages.push(format!(
                "accepted {place}  {}",
                Wording::new(report, class, method).finding(requirement)
            ));
        }
        if let Some(other) = others.first().filter(|_| !flags.all) {
            let count = plural(others.len(), &format!("more missed {}", report.rules().noun));
            messages.push(format!(
                "the gap has {count}. To accept all of it: ducat accept {other} --all --reason TEXT"
            ));
        }
    }
    baselines::write_accepted(&reporter.workspace().folder, &reporter.project.accepted.text_with(&lines))?;
    messages.iter().for_each(|message| terminal::say(message));
    terminal::say(&format!("wrote {}. Check it in.", Accepted::FILE));
    Ok(())
}

/// The report of the flag's scope, or else of as many recorded scopes as it takes to find each id missed.
fn reports_with(ids: &[RequirementId], reporter: Reporter, run: &mut ExecutionData) -> Result<Vec<Report>> {
    let mut scopes = vec![reporter.settings.scope];
    if !reporter.settings.is_scope_flagged {
        scopes = Vec::from_iter((run.scopes() | Scope::Method) - Scope::Path);
        scopes.sort_by_key(|&scope| !matches!(scope, Scope::Method | Scope::State));
    }
    let selection = reporter.workspace().selection();
    let mut reports = Vec::new();
    for scope in scopes {
        let is_gap = |&id| {
            reports
                .iter()
                .any(|report| find(id, report).is_some_and(|(_, requirement)| requirement.is_missed()))
        };
        // State scope gives the ids of method scope to pairs of its own.
        if scope != Scope::State && ids.iter().all(is_gap) {
            break;
        }
        stored::prepare_for(scope, reporter.workspace(), run);
        let request = Request { scope, shows: &|class| selection.has(class), purpose: Purpose::StoredRun };
        reports.push(reporter.build(run, request)?);
    }
    Ok(reports)
}

/// The position of the first report in which an id is missed.
fn report_with_gap(id: RequirementId, reports: &[Report]) -> Result<usize> {
    let found = reports.iter().enumerate().filter_map(|(position, report)| {
        let ((class, method), requirement) = find(id, report)?;
        Some((position, requirement, Wording::new(report, class, method).finding(requirement).to_string()))
    });
    let (gaps, others): (Vec<_>, Vec<_>) = found.partition(|(_, requirement, _)| requirement.is_missed());
    if let Some((position, _, words)) = gaps.first() {
        if let Some((other, ..)) = gaps.iter().find(|(_, _, other)| other != words) {
            let [one, other] = [position, other].map(|&position| reports[position].scope);
            bail!("{id} is one gap in {one} scope, and another in {other} scope. Choose with --scope.");
        }
        return Ok(*position);
    }
    let Some((_, requirement, _)) = others.first() else {
        bail!(
            "no gap has the id {id}. An id changes when its method does: `ducat gaps` has the current ones."
        );
    };
    match (requirement.acceptance(), requirement.status) {
        (Some(known), _) => {
            bail!("{id} is accepted already. Its reason is at {}:{}.", Accepted::FILE, known.line)
        }
        (None, Status::Covered) => bail!("a test covers {id}, so there is nothing to accept."),
        (None, status) => bail!("{id} is {}, and so in no total. There is nothing to accept.", status.name()),
    }
}

fn find(id: RequirementId, report: &Report) -> Option<(Member<'_>, &Requirement)> {
    report.methods().find_map(|member| {
        Some((member, member.1.requirements.iter().find(|requirement| requirement.id == id)?))
    })
}
