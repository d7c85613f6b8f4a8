//! The full report: the best gaps, the classes, the methods with all their gaps, and last the total, which is what
//! stays on screen.

use std::cmp::Reverse;

use ducat_coverage::scopes::class::ClusterKind;
use ducat_coverage::wording::{generated, pathless, shortfall, signature};
use ducat_coverage::{ClassReport, Criterion, MethodReport, Ranking, Report};
use ducat_text::plural;
use rustc_hash::FxHashMap;

use super::table::Table;
use super::{Layout, gaps, ignored};

pub(super) const SHOWN_METHODS: usize = 20;
/// How many rows each lesser section has.
pub(super) const SHOWN_REMARKS: usize = 3;

pub(super) fn table(report: &Report, ranking: &Ranking, layout: Layout) -> Table {
    let mut table = Table::new(layout.columns());
    gaps::add_ranked(&mut table, report, ranking, layout);
    table.blank();
    table.heading("Class");
    for (name, class) in named_classes(report) {
        table.row(&name, class.totals);
    }
    add_clusters(&mut table, report, layout);
    add_methods(&mut table, report, layout);
    add_remarks(&mut table, report, layout);
    table.blank();
    table.heading("");
    table.row("Total", report.totals);
    table
}

/// What is outside the totals.
pub(super) fn add_remarks(table: &mut Table, report: &Report, layout: Layout) {
    add_unmeasured(table, report, layout);
    gaps::add_anomalies(table, report, layout);
    gaps::add_infeasible(table, report, layout);
    ignored::add(table, report, layout);
    if let Some(sentence) = generated(report) {
        table.blank();
        table.text(&format!("{sentence}. Add --include-generated to count generated code."));
    }
}

/// Each class with the name of its row. Two builds of one class, or two parts, are told apart by their files.
pub(super) fn named_classes(report: &Report) -> impl Iterator<Item = (String, &ClassReport)> {
    let mut namesakes = FxHashMap::<_, Vec<_>>::default();
    for class in &report.classes {
        namesakes.entry(class.name_in_source()).or_default().push(class);
    }
    report.classes.iter().map(move |class| {
        let name = class.name_in_source();
        let others = &namesakes[&name];
        let has_own_source = others.iter().filter(|other| other.source == class.source).count() == 1;
        let row = match &class.source {
            _ if others.len() == 1 => name.into(),
            Some(source) if name != class.name && has_own_source => {
                format!("{name} ({})", crate::file_name(source))
            }
            _ => format!("{name} ({})", class.file),
        };
        (row, class)
    })
}

pub(super) fn add_clusters(table: &mut Table, report: &Report, layout: Layout) {
    for clusters in report.clusters().chunk_by(|one, other| one.kind == other.kind) {
        table.blank();
        table.heading(match clusters[0].kind {
            ClusterKind::Aspect => "Aspect, with the methods it advises",
            ClusterKind::Class => "Class, with its advice and introductions",
            ClusterKind::Method => "Method, with its advice",
        });
        let (shown, others) = layout.split(clusters, SHOWN_REMARKS);
        for cluster in shown {
            table.row(&cluster.name, cluster.totals);
        }
        if !others.is_empty() {
            table.text(&format!("and {} more. Add --all to see them.", others.len()));
        }
    }
}

/// The methods that may get a row, in the order of the rows.
pub(super) fn ranked(report: &Report, layout: Layout) -> Vec<(&ClassReport, &MethodReport)> {
    let mut methods: Vec<_> =
        report.methods().filter(|(_, method)| !method.ignored && method.has_probes()).collect();
    if !layout.everything {
        methods.sort_by_key(|(_, method)| Reverse(method.totals[layout.criterion].missed()));
    }
    methods
}

pub(super) fn heading(layout: Layout) -> &'static str {
    if layout.everything { "Method" } else { "Method, most gaps first" }
}

pub(super) fn add_methods(table: &mut Table, report: &Report, layout: Layout) {
    let methods = ranked(report, layout);
    let (shown, others) = layout.split(&methods, SHOWN_METHODS);
    table.blank();
    table.heading(heading(layout));
    for &(class, method) in shown {
        table.row(&signature(class, method), method.totals);
        gaps::add_of_method(table, report, (class, method), layout);
    }
    if !others.is_empty() {
        let with_gaps =
            others.iter().filter(|(_, method)| method.totals[layout.criterion].missed() > 0).count();
        let count = plural(others.len(), "more method");
        table.text(&format!("{count}, {with_gaps} with gaps. Add --all, or a class name, to see them."));
    }
}

fn add_unmeasured(table: &mut Table, report: &Report, layout: Layout) {
    let mut lines = Vec::new();
    for (class, method) in report.methods() {
        let of_paths = if layout.criterion == Criterion::AllDuPaths { pathless(method) } else { None };
        if let Some(shortfall) = shortfall(method).or(of_paths) {
            lines.push(format!("{}: {shortfall}", signature(class, method)));
        }
    }
    if !lines.is_empty() {
        table.blank();
        table.list("", lines.into_iter(), layout.limit(SHOWN_REMARKS), "such method");
    }
}
