//! What has changed since a baseline.

use std::io::{self, Write};

use ducat_coverage::Report;
use ducat_coverage::baseline::Comparison;
use ducat_coverage::wording::{change, new_gaps, old_gaps};
use ducat_text::{Align, Columns, Palette, printable};

use super::Layout;

const SHOWN_NEW: usize = 20;
const SHOWN_CLOSED: usize = 10;

/// The end of `ducat report`.
pub(super) fn write(
    report: &Report,
    comparison: &Comparison,
    layout: Layout,
    palette: Palette,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "\n{}", palette.strong(&printable(&format!("Since the baseline {}", comparison.name))))?;
    let mut rows = vec![["", "before", "now", "change"].map(String::from)];
    for &(criterion, counts) in
        comparison.totals.iter().filter(|(counted, _)| layout.columns().contains(counted))
    {
        rows.push([criterion.name().into(), counts[0].to_string(), counts[1].to_string(), change(counts)]);
    }
    for line in Columns::lines(&[Align::Left, Align::Right, Align::Right, Align::Right], &rows) {
        writeln!(out, "  {line}")?;
    }
    writeln!(
        out,
        "\nThere {} {}.",
        if comparison.new.len() > 1 { "are" } else { "is" },
        new_gaps(report, comparison)
    )?;
    write_new(comparison, "  ", layout, out)?;
    writeln!(out, "\n{}.", old_gaps(report, comparison))?;
    let closed = comparison
        .closed
        .iter()
        .map(|gap| format!("{}: {}  {}", gap.closure.name(), gap.place(), gap.message()));
    write_list(closed, "  ", layout.limit(SHOWN_CLOSED), out)
}

pub(super) fn write_new(
    comparison: &Comparison,
    indent: &str,
    layout: Layout,
    out: &mut impl Write,
) -> io::Result<()> {
    let gaps = comparison.new.iter().map(|gap| {
        let id = gap.lead.id.map_or(String::new(), |id| format!("  [{id}]"));
        format!("{}  {}{id}", gap.lead.place(), gap.lead.message)
    });
    write_list(gaps, indent, layout.limit(SHOWN_NEW), out)
}

fn write_list(
    items: impl ExactSizeIterator<Item = String>,
    indent: &str,
    limit: usize,
    out: &mut impl Write,
) -> io::Result<()> {
    let others = items.len().saturating_sub(limit);
    for item in items.take(limit) {
        writeln!(out, "{indent}{}", printable(&item))?;
    }
    if others > 0 {
        writeln!(out, "{indent}and {others} more. Add --all to see them.")?;
    }
    Ok(())
}
