//! Relation scope by statement: the classes that each has met, and those that it never did.

use std::cmp::Reverse;
use std::io::{self, Write};

use ducat_classfile::without_package;
use ducat_coverage::scopes::relation::{OnlyMocked, StatementEdges, describe};
use ducat_coverage::wording::{location, place, signature};
use ducat_coverage::{Count, Criterion, Edge, MethodReport, Report, Requirement, Status, Totals};
use ducat_program::relations::Diagram;
use ducat_text::{first_few, plural};
use rustc_hash::FxHashMap;

use super::methods::{self, SHOWN_METHODS, named_classes};
use super::table::Table;
use super::{Layout, listing};
use crate::target::Member;

const SHOWN_STATEMENTS: usize = 10;
const SHOWN_CLASSES: usize = 5;

struct EdgeTable<'r> {
    table: Table,
    report: &'r Report,
    /// The name to show for each class of the diagram.
    names: Vec<&'r str>,
    layout: Layout,
}

/// The name of each class, without its package unless another has the same.
fn short_names(diagram: &Diagram) -> Vec<&str> {
    let mut namesakes = FxHashMap::<_, usize>::default();
    for name in &diagram.classes {
        *namesakes.entry(without_package(name)).or_default() += 1;
    }
    let shorten = |name| if namesakes[without_package(name)] == 1 { without_package(name) } else { name };
    diagram.classes.iter().map(|name| shorten(name.as_str())).collect()
}

fn count(totals: &Totals) -> Count {
    totals[Criterion::AllRelations]
}

pub(super) fn table(report: &Report, diagram: &Diagram, layout: Layout) -> Table {
    let mut table = Table::new(vec![Criterion::AllRelations]);
    table.heading("Class");
    for (name, class) in named_classes(report).filter(|(_, class)| count(&class.totals).total > 0) {
        table.row(&name, class.totals);
    }
    let mut edges = EdgeTable { table, report, names: short_names(diagram), layout };
    edges.add_mocks();
    edges.add_methods();
    edges.add_unpredicted(diagram);
    let mut table = edges.table;
    table.blank();
    let ignored = report.requirements().filter(|edge| edge.status == Status::Ignored).count();
    if ignored > 0 {
        table.text(&format!("Ignored, and outside the totals: {}", plural(ignored, "edge")));
    }
    table.heading("");
    table.row(&format!("Total, by --analysis {}", diagram.analysis.name()), report.totals);
    table
}

/// Whether an edge is missed, and is not summed up in a line about mocks.
fn is_own_gap(requirement: &Requirement, edge: &Edge) -> bool {
    requirement.status == Status::Missed && edge.only_mock.is_none()
}

fn own_gaps(method: &MethodReport) -> usize {
    let edges = method.statements().flat_map(StatementEdges::edges);
    edges.filter(|(requirement, edge)| is_own_gap(requirement, edge)).count()
}

impl EdgeTable<'_> {
    fn add_mocks(&mut self) {
        let mut rows = Vec::new();
        for (name, class) in named_classes(self.report) {
            for OnlyMocked { mocked, never_met, edges } in class.only_mocked() {
                let mut row = format!(
                    "  {} has only ever met a mock of {}",
                    without_package(&name),
                    self.names[mocked]
                );
                let others: Vec<_> = never_met
                    .iter()
                    .filter(|&&class| class != mocked)
                    .map(|&class| self.names[class])
                    .collect();
                if !others.is_empty() {
                    row += &format!(", never {}", first_few(others, self.layout.limit(SHOWN_CLASSES)));
                }
                rows.push(format!("{row} ({})", plural(edges, "edge")));
            }
        }
        self.add_section("Tested only against mocks", &rows);
    }

    fn add_methods(&mut self) {
        let Self { report, layout, .. } = *self;
        let is_listed = |method: &MethodReport| {
            if layout.everything { count(&method.totals).total > 0 } else { own_gaps(method) > 0 }
        };
        let mut methods: Vec<_> = report.methods().filter(|(_, method)| is_listed(method)).collect();
        if methods.is_empty() {
            return;
        }
        if !layout.everything {
            // Line coverage already shows the methods that never ran.
            methods.sort_by_cached_key(|(_, method)| (report.never_ran(method), Reverse(own_gaps(method))));
        }
        self.table.blank();
        self.table.heading(methods::heading(layout));
        let (shown, others) = layout.split(&methods, SHOWN_METHODS);
        for &member in shown {
            self.add_method(member);
        }
        if !others.is_empty() {
            let count = plural(others.len(), "more method");
            self.table.text(&format!("{count} with gaps. Add --all, or a class name, to see them."));
        }
    }

    fn add_method(&mut self, (class, method): Member) {
        let layout = self.layout;
        self.table.row(&signature(class, method), method.totals);
        if self.report.never_ran(method) && !layout.everything {
            self.table.text(&format!("  {}  never ran", location(class, method)));
            return;
        }
        let is_shown = |(requirement, edge): (&Requirement, &Edge)| {
            is_own_gap(requirement, edge) || (layout.everything && requirement.status.counts())
        };
        let statements: Vec<_> =
            method.statements().filter(|statement| statement.edges().any(is_shown)).collect();
        let (shown, others) = layout.split(&statements, SHOWN_STATEMENTS);
        for &edges in shown {
            let place = place(class, method, edges.statement.line);
            self.table.text(&format!("  {place}  {}: {}", describe(edges.statement), self.outcome(edges)));
        }
        self.table.more("  ", others.len(), "statement");
    }

    /// What a statement has met, as in "met Circle; never met Square, Star".
    fn outcome(&self, statement: StatementEdges) -> String {
        let mut parts = Vec::new();
        for (status, verb) in [(Status::Covered, "met"), (Status::Missed, "never met")] {
            let edges = statement.edges().filter(|(requirement, _)| requirement.status == status);
            let names: Vec<_> = edges.map(|(_, edge)| self.names[edge.to]).collect();
            if !names.is_empty() {
                parts.push(format!("{verb} {}", first_few(names, self.layout.limit(SHOWN_CLASSES))));
            }
        }
        parts.join("; ")
    }

    fn add_unpredicted(&mut self, diagram: &Diagram) {
        let mut rows = Vec::new();
        for (class, method) in self.report.methods() {
            for (requirement, edge) in method.statements().flat_map(StatementEdges::edges) {
                if !requirement.is_predicted() && requirement.status.counts() {
                    let place = place(class, method, requirement.at.line);
                    rows.push(format!(
                        "  {place}  {}: met {}",
                        describe(&edge.statement),
                        self.names[edge.to]
                    ));
                }
            }
        }
        self.add_section(&format!("Covered, although {} did not predict it", diagram.analysis.name()), &rows);
    }

    fn add_section(&mut self, title: &str, rows: &[String]) {
        if rows.is_empty() {
            return;
        }
        self.table.blank();
        self.table.text(title);
        let (shown, others) = self.layout.split(rows, SHOWN_STATEMENTS);
        for row in shown {
            self.table.text(row);
        }
        if !others.is_empty() {
            self.table.text(&format!("  and {} more. Add --all to see them.", others.len()));
        }
    }
}

/// Every statement with the classes that it can meet.
pub(super) fn write_listing(report: &Report, diagram: &Diagram, out: &mut impl Write) -> io::Result<()> {
    let names = short_names(diagram);
    let mut counted = 0;
    for (class, method) in report.methods() {
        let mut lines = Vec::new();
        for edges in method.statements() {
            let statement = edges.statement;
            let place = match statement.line {
                0 => format!("offset {}", statement.offset),
                line => format!("line {line}"),
            };
            let classes: Vec<_> = edges.edges().map(|(_, edge)| names[edge.to]).collect();
            let counts = edges.edges().any(|(requirement, _)| requirement.status.counts());
            counted += usize::from(counts);
            let remark = if counts { "" } else { " (ignored)" };
            lines.push(format!("{place}  {}: {}{remark}", describe(statement), classes.join(", ")));
        }
        listing::write_method((class, method), &lines, out)?;
    }
    let edges = plural(count(&report.totals).total as usize, "edge");
    writeln!(out, "{edges} of {}, by --analysis {}", plural(counted, "statement"), diagram.analysis.name())
}
