//! Results for a terminal.

mod baseline;
mod edges;
mod gaps;
mod ignored;
mod listing;
pub mod machine;
mod methods;
mod overview;
mod suspects;
mod table;
pub(crate) mod tuples;
mod verdict;

pub(crate) use gaps::BEST_GAPS;
pub use listing::write_requirements;
pub use suspects::write_suspects;
pub use verdict::write_verdict;

use std::io::{self, Write};

use ducat_coverage::{ClassReport, Criterion, Findings, MethodReport, Report};
use ducat_data::ExecutionData;
use ducat_text::{Palette, printable};
use rustc_hash::FxHashSet;

#[derive(Debug, Clone, Copy)]
pub struct Layout {
    /// Every method and gap, not only those of the methods with the most gaps.
    pub everything: bool,
    /// False if the default report has too many classes to list the best gaps.
    pub ranks_gaps: bool,
    /// What gaps are counted in.
    pub criterion: Criterion,
}

impl Layout {
    pub(crate) fn columns(self) -> Vec<Criterion> {
        let mut columns = Criterion::HEADLINE.to_vec();
        if !columns.contains(&self.criterion) {
            columns.push(self.criterion);
        }
        columns
    }

    /// Whether a report has rows for methods. The best gaps say nothing of another criterion than all-uses.
    fn lists_methods(self) -> bool {
        self.everything || self.criterion != Criterion::AllUses
    }

    /// How many items of a list to show.
    pub(crate) fn limit(self, unless_everything: usize) -> usize {
        if self.everything { usize::MAX } else { unless_everything }
    }

    /// The items of a list to show, and the others.
    fn split<T>(self, items: &[T], unless_everything: usize) -> (&[T], &[T]) {
        items.split_at(items.len().min(self.limit(unless_everything)))
    }
}

/// `ducat report`. Any scope can be laid out method by method. Edges read better by statement, and tuples by field.
pub fn write_report(
    report: &Report,
    data: &ExecutionData,
    layout: Layout,
    palette: Palette,
    out: &mut impl Write,
) -> io::Result<()> {
    write_coverage(report, data, layout, palette, out)?;
    report
        .comparison
        .iter()
        .try_for_each(|comparison| baseline::write(report, comparison, layout, palette, out))
}

fn write_coverage(
    report: &Report,
    data: &ExecutionData,
    layout: Layout,
    palette: Palette,
    out: &mut impl Write,
) -> io::Result<()> {
    if let Some(diff) = &report.diff {
        let heading = printable(&diff.to_string());
        if report.classes.is_empty() {
            return writeln!(out, "{heading}: no measured code.");
        }
        writeln!(out, "{heading}\n")?;
    }
    let table = match &report.findings {
        Findings::Relations(diagram) => edges::table(report, diagram, layout),
        Findings::Contexts(contexts) => tuples::table(report, contexts, layout),
        _ => {
            let listed: FxHashSet<_> =
                listed_methods(report, layout).iter().map(|(class, _)| class.id).collect();
            report.align(|class| listed.contains(&class.id));
            if layout.everything {
                methods::table(report, &report.ranked_gaps(data), layout)
            } else {
                overview::table(report, data, layout)
            }
        }
    };
    table.write(palette, out)
}

/// The methods whose gaps [`write_report`] may list.
pub fn listed_methods(report: &Report, layout: Layout) -> Vec<(&ClassReport, &MethodReport)> {
    if !layout.lists_methods() {
        return Vec::new();
    }
    let mut methods = methods::ranked(report, layout);
    methods.truncate(layout.limit(methods::SHOWN_METHODS));
    methods
}
