//! The result of `ducat check`, as text and as JSON.

use std::cmp::Reverse;
use std::io::{self, Write};

use ducat_text::{plural, printable};
use serde_json::json;

use crate::json::SCHEMA;
use crate::text::Palette;
use crate::{Criterion, Gate, Report, Standing, Unit};

const SHOWN_FAILURES: usize = 20;

pub struct Verdict<'r> {
    report: &'r Report,
    /// Each gate with all that it judged, the furthest from passing first.
    gates: Vec<(Gate, Vec<Standing>)>,
    /// Why the figures cannot pass, whatever they are.
    objections: Vec<String>,
}

impl<'r> Verdict<'r> {
    pub fn of(report: &'r Report, gates: &[Gate], allows_incomplete: bool) -> Self {
        let mut gates: Vec<_> = gates.iter().map(|&gate| (gate, gate.standings(report))).collect();
        for (_, standings) in gates.iter_mut() {
            standings.sort_by_key(|it| Reverse(it.needs));
        }
        let doubts = report.doubts.iter().filter(|_| !allows_incomplete);
        let objections = doubts.map(|doubt| format!("{doubt}. Measure again, or add --allow-incomplete."));
        Self { report, gates, objections: objections.collect() }
    }

    pub fn has_passed(&self) -> bool {
        self.objections.is_empty() && self.gates.iter().all(|(_, standings)| self.passes(standings))
    }

    /// A change may well have nothing to cover. A project that has nothing is set up wrongly.
    fn passes(&self, standings: &[Standing]) -> bool {
        standings.first().map_or(self.report.diff.is_some(), |worst| worst.needs == 0)
    }

    pub fn write_text(&self, everything: bool, palette: Palette, out: &mut impl Write) -> io::Result<()> {
        if let Some(diff) = &self.report.diff {
            writeln!(out, "{}", printable(&diff.to_string()))?;
        }
        let mark = |passed| if passed { palette.good("passed") } else { palette.bad("FAILED") };
        for (gate, standings) in &self.gates {
            let failed = &standings[..standings.partition_point(|it| it.needs > 0)];
            let noun = noun_of(gate.criterion);
            let figures = |it: &Standing| match it.needs {
                0 => it.count.to_string(),
                needs => format!("{}, needs {}", it.count, plural(needs as usize, &format!("more {noun}"))),
            };
            let finding = match (standings.first(), gate.unit) {
                (None, _) if self.report.diff.is_some() => format!("no {noun} has changed"),
                (None, _) => format!("there is no {noun} to count. Check what is included and ignored."),
                (Some(total), Unit::Total) => figures(total),
                (Some(_), unit) => {
                    format!("{} of {} below", failed.len(), plural(standings.len(), unit.name()))
                }
            };
            writeln!(out, "{}  {gate}: {finding}", mark(self.passes(standings)))?;
            let listed = if gate.unit == Unit::Total { &[] } else { failed };
            let shown = if everything { listed.len() } else { listed.len().min(SHOWN_FAILURES) };
            for it in &listed[..shown] {
                let place = it.place.as_ref().map_or(String::new(), |place| format!("  {place}"));
                writeln!(out, "        {}", printable(&format!("{}: {}{place}", it.name, figures(it))))?;
            }
            if shown < listed.len() {
                writeln!(out, "        and {} more. Add --all to see them.", listed.len() - shown)?;
            }
        }
        self.objections.iter().try_for_each(|it| writeln!(out, "{}  {}", mark(false), printable(it)))
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let gates = self.gates.iter().map(|(gate, standings)| {
            let failures = standings.iter().filter(|it| it.needs > 0).map(|it| {
                json!({
                    "name": it.name, "place": it.place,
                    "covered": it.count.covered, "total": it.count.total, "needs": it.needs,
                })
            });
            json!({
                "criterion": gate.criterion.name(), "per": gate.unit.name(), "min": gate.percent(),
                "passed": self.passes(standings), "checked": standings.len(),
                "failures": failures.collect::<Vec<_>>(),
            })
        });
        let mut document = json!({
            "schema": SCHEMA, "passed": self.has_passed(), "complete": self.report.complete,
            "objections": self.objections, "warnings": self.report.warnings, "totals": self.report.totals,
            "gates": gates.collect::<Vec<_>>(),
        });
        if let Some(diff) = &self.report.diff {
            document["diff"] = json!(diff);
        }
        writeln!(out, "{document}")
    }
}

fn noun_of(criterion: Criterion) -> &'static str {
    match criterion {
        Criterion::AllUses | Criterion::AllCUses | Criterion::AllPUses => "pair",
        Criterion::AllCUsesSomePUses | Criterion::AllPUsesSomeCUses => "requirement",
        Criterion::AllDefs => "definition",
        Criterion::AllNodes => "block",
        Criterion::AllEdges | Criterion::AllRelations => "edge",
        Criterion::Branch => "branch",
        Criterion::Line => "line",
        Criterion::AllDuPaths => "path",
    }
}
