//! Reports for a terminal.

mod ignored;
mod palette;
mod phrases;
mod table;

pub use palette::Palette;
pub(crate) use phrases::parameter_types_of;
pub use phrases::{
    Phrases, first_of, location, ordinal, parameter_types, plural, printable, shortfall, signature,
};

use std::cmp::Reverse;
use std::io::{self, Write};

use ducat_analysis::Depth;

use crate::{ClassReport, Criterion, MethodReport, Report, Status};
use table::Table;

const SHOWN_METHODS: usize = 20;
const SHOWN_PAIRS: usize = 10;
const HEADLINE: [Criterion; 4] = [Criterion::AllDefs, Criterion::AllUses, Criterion::Branch, Criterion::Line];

#[derive(Debug, Clone, Copy)]
pub struct Layout {
    /// Every method and missed pair, not only those of the methods with the most gaps.
    pub everything: bool,
    /// What gaps are counted in.
    pub criterion: Criterion,
}

impl Layout {
    pub fn columns(self) -> Vec<Criterion> {
        HEADLINE.into_iter().chain(Some(self.criterion).filter(|it| !HEADLINE.contains(it))).collect()
    }
}

/// The classes, then the methods with their missed pairs and branches, then the total, which is what stays on screen.
pub fn write_coverage(
    report: &Report,
    layout: Layout,
    palette: Palette,
    out: &mut impl Write,
) -> io::Result<()> {
    if let Some(diff) = &report.diff {
        let ending = if report.classes.is_empty() { ": no measured code." } else { "\n" };
        writeln!(out, "{}{ending}", printable(&diff.to_string()))?;
        if report.classes.is_empty() {
            return Ok(());
        }
    }
    let columns = layout.columns();
    let mut table = Table::new(columns);
    table.heading("Class");
    for (index, class) in report.classes.iter().enumerate() {
        let neighbours = &report.classes[index.saturating_sub(1)..report.classes.len().min(index + 2)];
        let is_ambiguous = neighbours.iter().filter(|other| other.name == class.name).count() > 1;
        let origin = if is_ambiguous { format!(" ({})", class.origin) } else { String::new() };
        table.row(format!("{}{origin}", class.name), class.totals);
    }
    add_methods(&mut table, report, layout);
    add_unmeasured(&mut table, report);
    ignored::add(&mut table, report, if layout.everything { usize::MAX } else { SHOWN_METHODS });
    table.text(String::new());
    table.heading("");
    table.row("Total".into(), report.totals);
    table.write(palette, out)
}

fn add_methods(table: &mut Table, report: &Report, layout: Layout) {
    let gaps = |method: &MethodReport| method.totals[layout.criterion].missed();
    let mut methods: Vec<_> =
        report.methods().filter(|(_, it)| !it.ignored && !matches!(it.depth, Depth::Nothing(_))).collect();
    if !layout.everything {
        methods.sort_by_key(|(_, method)| Reverse(gaps(method)));
    }
    let (shown, others) =
        methods.split_at(if layout.everything { methods.len() } else { methods.len().min(SHOWN_METHODS) });
    table.text(String::new());
    table.heading(if layout.everything { "Method" } else { "Method, most gaps first" });
    for &(class, method) in shown {
        table.row(signature(class, method), method.totals);
        // A report of changes, or with ignored lines, does not have all that ran.
        let never_ran = report.diff.is_none() && method.blocks.iter().all(|it| it.status == Status::Missed);
        add_gaps(table, class, method, never_ran, if layout.everything { usize::MAX } else { SHOWN_PAIRS });
    }
    if !others.is_empty() {
        let with_gaps = others.iter().filter(|(_, method)| gaps(method) > 0).count();
        let count = plural(others.len(), "more method");
        table.text(format!("{count}, {with_gaps} with gaps. Add --all, or a class name, to see them."));
    }
}

fn add_gaps(table: &mut Table, class: &ClassReport, method: &MethodReport, never_ran: bool, limit: usize) {
    let pairs: Vec<_> = method.pairs.iter().filter(|pair| pair.status == Status::Missed).collect();
    // That a method which never ran took no branch goes without saying.
    let is_news = |status| status == Status::Missed && (!never_ran || pairs.is_empty());
    let branches: Vec<_> = method.branches.iter().filter(|&&(_, status)| is_news(status)).collect();
    if pairs.is_empty() && branches.is_empty() {
        return;
    }
    table.text(format!("  {}{}", location(class, method), if never_ran { " never ran" } else { "" }));
    let phrases = Phrases::new(class, method);
    let mut list = |gaps: &mut dyn ExactSizeIterator<Item = String>, noun| {
        let hidden = gaps.len().saturating_sub(limit);
        gaps.take(limit).for_each(|gap| table.text(format!("    {gap}")));
        if hidden > 0 {
            table.text(format!("    and {}", plural(hidden, noun)));
        }
    };
    list(&mut pairs.iter().map(|pair| phrases.pair(pair, "never read")), "more pair");
    list(&mut branches.iter().map(|&&(turn, _)| phrases.missed_branch(turn)), "more branch");
}

fn add_unmeasured(table: &mut Table, report: &Report) {
    let mut unmeasured =
        report.methods().filter_map(|(class, it)| Some((class, it, it.reason()?))).peekable();
    if unmeasured.peek().is_some() {
        table.text(String::new());
    }
    for (class, method, reason) in unmeasured {
        table.text(format!("{}: {}", signature(class, method), phrases::shortfall(method, reason)));
    }
}

/// Every requirement, for classes that have not been run.
pub fn write_pairs(report: &Report, out: &mut impl Write) -> io::Result<()> {
    for (class, method) in report.methods() {
        let phrases = Phrases::new(class, method);
        let pairs = method.pairs.iter().map(|pair| {
            let remark = if pair.status == Status::Ignored { " (ignored)" } else { "" };
            format!("{:08x}  {}{remark}", pair.id, phrases.pair(pair, "read"))
        });
        let mut lines: Vec<_> = pairs.collect();
        lines.extend(method.unused.iter().map(|&definition| phrases.unused(definition)));
        lines.extend(method.reason().map(|reason| phrases::shortfall(method, reason)));
        if !lines.is_empty() {
            writeln!(
                out,
                "{}",
                printable(&format!("{}  {}", signature(class, method), location(class, method)))
            )?;
            lines.iter().try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
        }
    }
    let total = |criterion| report.totals[criterion].total as usize;
    writeln!(
        out,
        "{} ({} c-use, {} p-use) of {}, in {} of {}",
        plural(total(Criterion::AllUses), "pair"),
        total(Criterion::AllCUses),
        total(Criterion::AllPUses),
        plural(total(Criterion::AllDefs), "definition"),
        plural(report.methods().count(), "method"),
        plural(report.classes.len(), "class"),
    )
}

/// The lines that end a run.
pub fn summary(report: &Report) -> [String; 2] {
    let figures = HEADLINE.map(|criterion| format!("{} {}", criterion.name(), report.totals[criterion]));
    let with_gaps = report.methods().filter(|(_, it)| it.totals[Criterion::AllUses].missed() > 0).count();
    let mut findings = match report.totals[Criterion::AllUses].missed() {
        0 => "no missed pairs".to_owned(),
        missed => format!("{} in {}", plural(missed as usize, "missed pair"), plural(with_gaps, "method")),
    };
    let unmeasured = report.methods().filter(|(_, method)| method.reason().is_some()).count();
    if unmeasured > 0 {
        findings += &format!(", {} not measured", plural(unmeasured, "method"));
    }
    [figures.join(", "), findings]
}
