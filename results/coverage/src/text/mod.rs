//! Reports for a terminal.

mod contexts;
mod gaps;
mod ignored;
mod palette;
#[path = "../wording/pairs.rs"]
mod phrases;
mod relations;
mod table;

pub use contexts::{CodeAt, influence, write_explained};
pub use gaps::{BEYOND_BRANCHES, place};
pub use palette::Palette;
pub use phrases::{Phrases, call_of, location, missing_classes, parameter_types, shortfall, signature};

use std::cmp::Reverse;
use std::io::{self, Write};

use ducat_method::Depth;
use ducat_text::{plural, printable};

use crate::class_scope::ClusterKind;
use crate::{ClassReport, Criterion, MethodReport, Report, Status};
use table::Table;

const SHOWN_METHODS: usize = 20;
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

    fn limit(self, unless_everything: usize) -> usize {
        if self.everything { usize::MAX } else { unless_everything }
    }
}

/// The best gaps, the classes, the methods with all their gaps, and last the total, which is what stays on screen.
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
    if let Some(diagram) = &report.diagram {
        return relations::coverage(report, diagram, layout.everything).write(palette, out);
    }
    if let Some(tuples) = &report.contexts {
        return contexts::coverage(report, tuples, layout.everything).write(palette, out);
    }
    let columns = layout.columns();
    let mut table = Table::new(columns);
    gaps::add_beyond_branches(&mut table, report, layout);
    table.blank();
    table.heading("Class");
    for (name, class) in named_classes(report) {
        table.row(name, class.totals);
    }
    add_clusters(&mut table, report, layout);
    add_methods(&mut table, report, layout);
    add_unmeasured(&mut table, report, layout);
    gaps::add_anomalies(&mut table, report, layout);
    gaps::add_infeasible(&mut table, report, layout);
    ignored::add(&mut table, report, layout.limit(SHOWN_METHODS));
    if let Some(sentence) = generated(report) {
        table.text(String::new());
        table.text(format!("{sentence}. Add --include-generated to count generated code."));
    }
    table.text(String::new());
    table.heading("");
    table.row("Total".into(), report.totals);
    table.write(palette, out)
}

/// Says how many generated classes are left out, if any are.
pub fn generated(report: &Report) -> Option<String> {
    let verb = if report.generated == 1 { "is" } else { "are" };
    (report.generated > 0).then(|| format!("{} {verb} left out", plural(report.generated, "generated class")))
}

/// Two builds of one class are told apart by their files.
fn named_classes(report: &Report) -> impl Iterator<Item = (String, &ClassReport)> {
    report.classes.iter().enumerate().map(|(index, class)| {
        let neighbours = &report.classes[index.saturating_sub(1)..report.classes.len().min(index + 2)];
        let is_ambiguous = neighbours.iter().filter(|other| other.name == class.name).count() > 1;
        let origin = if is_ambiguous { format!(" ({})", class.origin) } else { String::new() };
        (format!("{}{origin}", class.name), class)
    })
}

fn add_clusters(table: &mut Table, report: &Report, layout: Layout) {
    for clusters in report.clusters.chunk_by(|one, other| one.kind == other.kind) {
        table.blank();
        table.heading(match clusters[0].kind {
            ClusterKind::Aspect => "Aspect, with the methods it advises",
            ClusterKind::Class => "Class, with its advice and introductions",
            ClusterKind::Method => "Method, with its advice",
        });
        let (shown, others) = clusters.split_at(clusters.len().min(layout.limit(SHOWN_METHODS)));
        for cluster in shown.iter() {
            table.row(cluster.name.clone(), cluster.totals);
        }
        if !others.is_empty() {
            table.text(format!("and {} more. Add --all to see them.", others.len()));
        }
    }
}

type Methods<'r> = Vec<(&'r ClassReport, &'r MethodReport)>;

/// The methods that get a row, and those that are only counted.
pub fn listed_methods(report: &Report, layout: Layout) -> (Methods<'_>, Methods<'_>) {
    let mut shown: Vec<_> =
        report.methods().filter(|(_, it)| !it.ignored && !matches!(it.depth, Depth::Nothing(_))).collect();
    if !layout.everything {
        shown.sort_by_key(|(_, method)| Reverse(method.totals[layout.criterion].missed()));
    }
    let others = shown.split_off(shown.len().min(layout.limit(SHOWN_METHODS)));
    (shown, others)
}

fn add_methods(table: &mut Table, report: &Report, layout: Layout) {
    let gaps = |method: &MethodReport| method.totals[layout.criterion].missed();
    let (shown, others) = listed_methods(report, layout);
    table.text(String::new());
    table.heading(if layout.everything { "Method" } else { "Method, most gaps first" });
    for &(class, method) in &shown {
        table.row(signature(class, method), method.totals);
        // A report of changes, or with ignored lines, does not have all that ran.
        let never_ran = report.diff.is_none() && method.blocks.iter().all(|it| it.status == Status::Missed);
        gaps::add_of_method(table, class, method, never_ran, layout);
    }
    if !others.is_empty() {
        let with_gaps = others.iter().filter(|(_, method)| gaps(method) > 0).count();
        let count = plural(others.len(), "more method");
        table.text(format!("{count}, {with_gaps} with gaps. Add --all, or a class name, to see them."));
    }
}

fn add_unmeasured(table: &mut Table, report: &Report, layout: Layout) {
    let mut unmeasured = report
        .methods()
        .filter_map(|(class, method)| {
            let has_paths = layout.criterion == Criterion::AllDuPaths;
            let shortfall = method.reason().map(|reason| shortfall(method, reason));
            Some((class, method, shortfall.or_else(|| pathless(method).filter(|_| has_paths))?))
        })
        .peekable();
    if unmeasured.peek().is_some() {
        table.blank();
    }
    for (class, method, shortfall) in unmeasured {
        table.text(format!("{}: {shortfall}", signature(class, method)))
    }
}

/// Why a method has no du-paths in a report that has them.
pub fn pathless(method: &MethodReport) -> Option<String> {
    Some(format!("du-paths not counted: {}", method.paths?.err()?))
}

/// Every requirement, for classes that have not been run.
pub fn write_pairs(report: &Report, out: &mut impl Write) -> io::Result<()> {
    if let Some(diagram) = &report.diagram {
        return relations::write_edges(report, diagram, out);
    }
    if let Some(tuples) = &report.contexts {
        return contexts::write_tuples(tuples, out);
    }
    for (class, method) in report.methods() {
        let phrases = Phrases::new(class, method);
        let pairs = method.pairs.iter().flat_map(|pair| {
            let remark =
                if pair.status.counts() { String::new() } else { format!(" ({})", pair.status.name()) };
            let paths = pair.paths().iter().filter(|_| pair.paths().len() > 1);
            let paths = paths.map(|path| format!("{:10}{}", "", phrases.path(pair, path, "read")));
            [format!("{:08x}  {}{remark}", pair.id, phrases.pair(pair, "read"))].into_iter().chain(paths)
        });
        let mut lines: Vec<_> = pairs.chain(pathless(method)).collect();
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
    let paths = report
        .totals
        .has_paths
        .then(|| format!(", with {}", plural(total(Criterion::AllDuPaths), "du-path")));
    writeln!(
        out,
        "{} ({} c-use, {} p-use) of {}, in {} of {}{}",
        plural(total(Criterion::AllUses), "pair"),
        total(Criterion::AllCUses),
        total(Criterion::AllPUses),
        plural(total(Criterion::AllDefs), "definition"),
        plural(report.methods().count(), "method"),
        plural(report.classes.len(), "class"),
        paths.unwrap_or_default(),
    )
}

/// The line that starts a run's summary, if there is such a gap.
pub fn first_gap(report: &Report) -> Option<String> {
    let gaps = report.gaps_beyond_branches();
    let (class, method, gap) = gaps.first()?;
    let example =
        format!("{}  {}", place(class, method, gap.lead.read.line), Phrases::new(class, method).gap(gap));
    let such = if gaps.len() == 1 { ":" } else { ", such as" };
    Some(printable(&format!(
        "{} that branch coverage cannot show{such} {example}",
        plural(gaps.len(), "gap")
    )))
}

/// The lines that end a run.
pub fn summary(report: &Report) -> [String; 2] {
    let criteria = HEADLINE.into_iter().chain(report.totals.has_paths.then_some(Criterion::AllDuPaths));
    let figures: Vec<_> = criteria.map(|it| format!("{} {}", it.name(), report.totals[it])).collect();
    let with_gaps = report.methods().filter(|(_, it)| it.totals[Criterion::AllUses].missed() > 0).count();
    let mut findings = match report.totals[Criterion::AllUses].missed() {
        0 => "no missed pairs".to_owned(),
        missed => format!("{} in {}", plural(missed as usize, "missed pair"), plural(with_gaps, "method")),
    };
    let unmeasured = report.methods().filter(|(_, method)| method.reason().is_some()).count();
    if unmeasured > 0 {
        findings += &format!(", {} not measured", plural(unmeasured, "method"));
    }
    if let Some(sentence) = generated(report) {
        findings += &format!(". {sentence}");
    }
    [figures.join(", "), findings]
}
