//! Whether a report passes its gates.

use std::cmp::Reverse;

use ducat_text::first_of;

use crate::baseline::Comparison;
use crate::wording::signature;
use crate::{Criterion, Gate, Report, Scope, Standing};

pub struct Verdict {
    pub gates: Vec<GateResult>,
    /// Why the figures cannot pass, whatever they are.
    pub objections: Vec<String>,
    /// Whether the report has a gap that its baseline lacks.
    pub has_new_gaps: bool,
}

pub struct GateResult {
    pub gate: Gate,
    /// Each unit that has anything to cover, the furthest from passing first.
    pub standings: Vec<Standing>,
    pub has_passed: bool,
}

impl Verdict {
    pub fn of(report: &Report, gates: &[Gate], allows_incomplete: bool) -> Self {
        let doubts = if allows_incomplete { &[] } else { report.doubts.as_slice() };
        Self {
            gates: gates.iter().map(|&gate| GateResult::of(gate, report)).collect(),
            has_new_gaps: report.comparison.as_ref().is_some_and(Comparison::has_new_gaps),
            objections: doubts
                .iter()
                .map(|doubt| format!("{doubt}. Measure again, or add --allow-incomplete."))
                .collect(),
        }
    }

    pub fn has_passed(&self) -> bool {
        self.objections.is_empty() && !self.has_new_gaps && self.gates.iter().all(|result| result.has_passed)
    }

    /// What these gates do not see of a report.
    pub fn blind_spots(report: &Report, gates: &[Gate]) -> Vec<String> {
        let mut warnings = Vec::new();
        let unmeasured: Vec<_> = report
            .methods()
            .filter(|(_, method)| method.reason().is_some() && !method.ignored)
            .map(|(class, method)| signature(class, method))
            .collect();
        if let Some(methods) = first_of(&unmeasured) {
            warnings.push(format!(
                "the pairs of {methods} are not measured, so no gate sees them. `ducat report` says why."
            ));
        }
        let rules = report.rules();
        if report.scope == Scope::Path && report.comparison.is_some() {
            warnings
                .push("a baseline has pairs, and no du-paths. For those, add --min all-du-paths=80.".into());
        }
        if rules.criterion != Criterion::AllUses
            && !gates.is_empty()
            && gates.iter().all(|gate| gate.criterion != rules.criterion)
        {
            warnings.push(format!(
                "these minimums count as in method scope. For {} scope's {}s, add --min {}=80.",
                report.scope.name(),
                rules.noun,
                rules.criterion.name()
            ));
        }
        warnings
    }
}

impl GateResult {
    fn of(gate: Gate, report: &Report) -> Self {
        let mut standings = gate.standings(report);
        standings.sort_by_key(|standing| Reverse(standing.needs));
        let has_passed = match standings.first() {
            Some(worst) => worst.needs == 0,
            // A change may well have nothing to cover. A project that has nothing is set up wrongly.
            None => report.diff.is_some(),
        };
        Self { gate, standings, has_passed }
    }

    /// The units that are below the minimum.
    pub fn failures(&self) -> &[Standing] {
        &self.standings[..self.standings.partition_point(|standing| standing.needs > 0)]
    }
}
