//! `ducat check`: each gate, and what fails it.

use std::io::{self, Write};

use ducat_coverage::baseline::Closure;
use ducat_coverage::wording::{new_gaps, old_gaps};
use ducat_coverage::{GateResult, Report, Standing, Unit, Verdict};
use ducat_text::{Palette, plural, printable};

use super::{Layout, baseline};

const SHOWN_FAILURES: usize = 20;

pub fn write_verdict(
    report: &Report,
    verdict: &Verdict,
    layout: Layout,
    palette: Palette,
    out: &mut impl Write,
) -> io::Result<()> {
    if let Some(diff) = report.diff.as_ref().filter(|_| !verdict.gates.is_empty()) {
        writeln!(out, "{}", printable(&diff.to_string()))?;
    }
    let failed = palette.bad("FAILED");
    for result in &verdict.gates {
        let mark = if result.has_passed { &palette.good("passed") } else { &failed };
        writeln!(out, "{mark}  {}: {}", result.gate, finding(report, result))?;
        if result.gate.unit == Unit::Total {
            continue;
        }
        let (shown, others) = layout.split(result.failures(), SHOWN_FAILURES);
        for standing in shown {
            let place = standing.place.as_ref().map_or(String::new(), |place| format!("  {place}"));
            writeln!(
                out,
                "        {}",
                printable(&format!("{}: {}{place}", standing.name, figures(result, standing)))
            )?;
        }
        if !others.is_empty() {
            writeln!(out, "        and {} more. Add --all to see them.", others.len())?;
        }
    }
    if let Some(comparison) = &report.comparison {
        let mark = if verdict.has_new_gaps { &failed } else { &palette.good("passed") };
        writeln!(out, "{mark}  baseline {}: {}", printable(&comparison.name), new_gaps(report, comparison))?;
        baseline::write_new(comparison, "        ", layout, out)?;
        writeln!(out, "        {}.", old_gaps(report, comparison))?;
        if verdict.has_new_gaps {
            writeln!(
                out,
                "        `ducat explain ID` says which test to write. `ducat accept ID --reason TEXT` takes a gap out."
            )?;
        } else if comparison.closed.iter().any(|gap| gap.closure == Closure::Covered) {
            writeln!(out, "        Renew the baseline, so that the covered ones cannot open again unseen.")?;
        }
    }
    for objection in &verdict.objections {
        writeln!(out, "{failed}  {}", printable(objection))?;
    }
    Ok(())
}

fn finding(report: &Report, result: &GateResult) -> String {
    let noun = result.gate.criterion.noun();
    match (result.standings.first(), result.gate.unit) {
        (None, _) if report.diff.is_some() => format!("no {noun} has changed"),
        (None, _) => format!("there is no {noun} to count. Check what is included and ignored."),
        (Some(total), Unit::Total) => figures(result, total),
        (Some(_), unit) => {
            format!("{} of {} below", result.failures().len(), plural(result.standings.len(), unit.name()))
        }
    }
}

fn figures(result: &GateResult, standing: &Standing) -> String {
    match standing.needs {
        0 => standing.count.to_string(),
        needs => {
            let more = plural(needs as usize, &format!("more {}", result.gate.criterion.noun()));
            format!("{}, needs {more}", standing.count)
        }
    }
}
