//! `ducat pairs`: every requirement, for classes that have not been run.

use std::io::{self, Write};

use ducat_coverage::wording::{Mood, Wording, location, pathless, shortfall, signature};
use ducat_coverage::{Criterion, Findings, Report};
use ducat_text::{plural, printable};

use super::{edges, tuples};
use crate::target::Member;

pub fn write_requirements(report: &Report, out: &mut impl Write) -> io::Result<()> {
    match &report.findings {
        Findings::Relations(diagram) => edges::write_listing(report, diagram, out),
        Findings::Contexts(contexts) => tuples::write_listing(report, contexts, out),
        _ => {
            report.align(|_| true);
            for member in report.methods() {
                write_method(member, &lines_of(report, member), out)?;
            }
            write_totals(report, out)
        }
    }
}

/// Writes some lines under a method's heading, if there are any.
pub(super) fn write_method(
    (class, method): Member,
    lines: &[String],
    out: &mut impl Write,
) -> io::Result<()> {
    if !lines.is_empty() {
        writeln!(
            out,
            "{}",
            printable(&format!("{}  {}", signature(class, method), location(class, method)))
        )?;
    }
    for line in lines {
        writeln!(out, "  {}", printable(line))?;
    }
    Ok(())
}

fn lines_of(report: &Report, (class, method): Member) -> Vec<String> {
    let wording = Wording::new(report, class, method);
    let mut lines = Vec::new();
    for requirement in method.own_requirements() {
        let status = requirement.status;
        let remark = if status.counts() { String::new() } else { format!(" ({})", status.name()) };
        lines.push(format!("{}  {}{remark}", requirement.id, wording.sentence(requirement, Mood::Happens)));
        if let Some(pair) = requirement.as_pair()
            && pair.paths().len() > 1
        {
            for path in pair.paths() {
                lines.push(format!("{:10}{}", "", wording.pairs.path(pair, path, Mood::Happens)));
            }
        }
    }
    lines.extend(pathless(method));
    for &definition in &method.unused {
        lines.push(format!("unused    {}", wording.pairs.definition(definition)));
    }
    lines.extend(shortfall(method));
    lines
}

fn write_totals(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let total = |criterion| report.totals[criterion].total as usize;
    write!(
        out,
        "{} ({} c-use, {} p-use) of {}, in {} of {}",
        plural(total(Criterion::AllUses), report.rules().noun),
        total(Criterion::AllCUses),
        total(Criterion::AllPUses),
        plural(total(Criterion::AllDefs), "definition"),
        plural(report.methods().count(), "method"),
        plural(report.classes.len(), "class"),
    )?;
    if report.totals.has(Criterion::AllDuPaths) {
        write!(out, ", with {}", plural(total(Criterion::AllDuPaths), "du-path"))?;
    }
    writeln!(out)
}
