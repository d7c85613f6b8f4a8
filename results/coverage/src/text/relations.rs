//! Relation scope for a terminal: the classes that each statement has met, and those that it never did.

use std::cmp::Reverse;
use std::io::{self, Write};

use ducat_classfile::without_package;
use ducat_program::relations::Diagram;
use ducat_text::{plural, printable};
use rustc_hash::FxHashMap;

use super::table::Table;
use super::{SHOWN_METHODS, location, named_classes, place, signature};
use crate::diagram::text::statement;
use crate::{Count, Criterion, EdgeReport, MethodReport, Report, Status, Totals};

const SHOWN_STATEMENTS: usize = 10;
const SHOWN_CLASSES: usize = 5;

/// The name of each class, without its package unless another has the same.
fn short_names(diagram: &Diagram) -> Vec<&str> {
    let simple: Vec<_> = diagram.classes.iter().map(|name| without_package(name)).collect();
    let mut bearers = FxHashMap::<_, usize>::default();
    for name in simple.iter() {
        *bearers.entry(name).or_default() += 1;
    }
    let names = simple.iter().zip(&diagram.classes);
    names.map(|(simple, whole)| if bearers[simple] == 1 { *simple } else { whole.as_str() }).collect()
}

fn count(totals: &Totals) -> Count {
    totals[Criterion::AllRelations]
}

struct Listing<'d> {
    names: Vec<&'d str>,
    everything: bool,
}

pub(super) fn coverage(report: &Report, diagram: &Diagram, everything: bool) -> Table {
    let listing = Listing { names: short_names(diagram), everything };
    let mut table = Table::new(vec![Criterion::AllRelations]);
    table.heading("Class");
    let classes = named_classes(report).filter(|(_, class)| count(&class.totals).total > 0);
    for (name, class) in classes {
        table.row(name, class.totals);
    }
    listing.add_methods(&mut table, report);
    listing.add_unpredicted(&mut table, report, diagram);
    table.blank();
    let ignored =
        report.methods().flat_map(|(_, it)| it.edges()).filter(|it| it.status == Status::Ignored).count();
    if ignored > 0 {
        table.text(format!("Ignored, and outside the totals: {}", plural(ignored, "edge")));
    }
    table.heading("");
    table.row(format!("Total, by --analysis {}", diagram.analysis.name()), report.totals);
    table
}

impl Listing<'_> {
    fn add_methods(&self, table: &mut Table, report: &Report) {
        let is_listed = |count: Count| if self.everything { count.total > 0 } else { count.missed() > 0 };
        let mut methods: Vec<_> = report.methods().filter(|(_, it)| is_listed(count(&it.totals))).collect();
        if methods.is_empty() {
            return;
        }
        // What a report of changes has of a method is not all that ran.
        let never_ran = |it: &MethodReport| {
            report.diff.is_none() && it.blocks.iter().all(|it| it.status == Status::Missed)
        };
        if !self.everything {
            // Line coverage already shows the methods that never ran.
            methods.sort_by_key(|(_, it)| (never_ran(it), Reverse(count(&it.totals).missed())));
        }
        table.blank();
        table.heading(if self.everything { "Method" } else { "Method, most gaps first" });
        let (shown, others) = self.split(&methods, SHOWN_METHODS);
        for &(class, method) in shown {
            table.row(signature(class, method), method.totals);
            if never_ran(method) && !self.everything {
                table.text(format!("  {}  never ran", location(class, method)));
                continue;
            }
            let is_shown =
                |it: &EdgeReport| it.status == Status::Missed || (self.everything && it.status.counts());
            let statements: Vec<_> = method.statements().filter(|edges| edges.iter().any(is_shown)).collect();
            let (shown, others) = self.split(&statements, SHOWN_STATEMENTS);
            for edges in shown {
                let site = &edges[0].site;
                table.text(format!(
                    "  {}  {}: {}",
                    place(class, method, site.line),
                    statement(site),
                    self.outcome(edges)
                ));
            }
            if others > 0 {
                table.text(format!("  and {}", plural(others, "more statement")));
            }
        }
        if others > 0 {
            table.text(format!(
                "{} with gaps. Add --all, or a class name, to see them.",
                plural(others, "more method")
            ));
        }
    }

    fn add_unpredicted(&self, table: &mut Table, report: &Report, diagram: &Diagram) {
        let mut rows = Vec::new();
        for (class, method) in report.methods() {
            rows.extend(method.edges().iter().filter(|it| !it.predicted && it.status.counts()).map(|edge| {
                let site = &edge.site;
                let name = self.names[edge.to];
                format!("  {}  {}: met {name}", place(class, method, site.line), statement(site))
            }));
        }
        if !rows.is_empty() {
            table.blank();
            table.text(format!("Covered, although {} did not predict it", diagram.analysis.name()));
        }
        let (shown, others) = self.split(&rows, SHOWN_STATEMENTS);
        for row in shown.iter() {
            table.text(row.clone());
        }
        if others > 0 {
            table.text(format!("  and {others} more. Add --all to see them."));
        }
    }

    /// As in "met Circle; never met Square, Star".
    fn outcome(&self, edges: &[EdgeReport]) -> String {
        let parts = [(Status::Covered, "met"), (Status::Missed, "never met")].map(|(status, verb)| {
            let names: Vec<_> =
                edges.iter().filter(|it| it.status == status).map(|it| self.names[it.to]).collect();
            let (shown, others) = self.split(&names, SHOWN_CLASSES);
            let more = if others > 0 { format!(" and {others} more") } else { String::new() };
            (!shown.is_empty()).then(|| format!("{verb} {}{more}", shown.join(", ")))
        });
        Vec::from_iter(parts.into_iter().flatten()).join("; ")
    }

    /// The items to show, and how many others there are.
    fn split<'i, T>(&self, items: &'i [T], limit: usize) -> (&'i [T], usize) {
        let shown = if self.everything { items.len() } else { items.len().min(limit) };
        (&items[..shown], items.len() - shown)
    }
}

/// Every requirement, for classes that have not been run.
pub(super) fn write_edges(report: &Report, diagram: &Diagram, out: &mut impl Write) -> io::Result<()> {
    let names = short_names(diagram);
    let mut statements = 0;
    for (class, method) in report.methods().filter(|(_, method)| !method.edges().is_empty()) {
        writeln!(
            out,
            "{}",
            printable(&format!("{}  {}", signature(class, method), location(class, method)))
        )?;
        for edges in method.statements() {
            let EdgeReport { site, status, .. } = &edges[0];
            let place = if site.line == 0 {
                format!("offset {}", site.offset)
            } else {
                format!("line {}", site.line)
            };
            let classes = Vec::from_iter(edges.iter().map(|edge| names[edge.to])).join(", ");
            let remark = if status.counts() { "" } else { " (ignored)" };
            statements += usize::from(status.counts());
            writeln!(out, "  {}", printable(&format!("{place}  {}: {classes}{remark}", statement(site))))?;
        }
    }
    let edges = plural(count(&report.totals).total as usize, "edge");
    writeln!(out, "{edges} of {}, by --analysis {}", plural(statements, "statement"), diagram.analysis.name())
}
