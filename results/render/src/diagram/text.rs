//! `relations`, `firewall` and `order` for a terminal.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use ducat_coverage::scopes::relation::describe;
use ducat_program::relations::{ClassIndex, Diagram, Edge, EdgeStatement, Kind, Order};
use ducat_text::{Align, Columns, plural, printable};

use super::Totals;

/// Writes classes without the package that all of them are in.
struct Page<'d, W> {
    diagram: &'d Diagram,
    package: &'d str,
    out: W,
}

impl<'d, W: Write> Page<'d, W> {
    fn new(diagram: &'d Diagram, out: W) -> io::Result<Self> {
        let first = diagram.classes.first().map_or("", String::as_str);
        let mut packages = first.rmatch_indices('.').map(|(end, _)| &first[..=end]);
        let is_shared = |package: &&str| diagram.classes.iter().all(|class| class.starts_with(package));
        let mut page = Self { diagram, package: packages.find(is_shared).unwrap_or_default(), out };
        if let Some(package) = page.package.strip_suffix('.') {
            page.line(&format!("In {package}:"))?;
            page.line("")?;
        }
        Ok(page)
    }

    fn name(&self, class: ClassIndex) -> &'d str {
        &self.diagram.classes[class][self.package.len()..]
    }

    fn names(&self, classes: impl IntoIterator<Item = ClassIndex>) -> String {
        Vec::from_iter(classes.into_iter().map(|class| self.name(class))).join(", ")
    }

    fn line(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out, "{}", printable(text.trim_end()))
    }

    fn summary(&mut self, text: &str) -> io::Result<()> {
        self.line("")?;
        let crowded = match self.diagram.crowded_methods {
            0 => String::new(),
            count => format!(" (which could not keep all calls of {} apart)", plural(count, "method")),
        };
        let libraries = if self.diagram.modelled_libraries { ", with libraries modelled" } else { "" };
        self.line(&format!("{text}, by --analysis {}{crowded}{libraries}", self.diagram.analysis.name()))
    }

    /// As in "Cart uses Price (call of cents() in total, line 14)".
    fn sentence(&self, edge: &Edge) -> String {
        let verb = match edge.kind {
            Kind::Inheritance => "extends",
            Kind::Aggregation => "creates",
            Kind::Association => "uses",
        };
        let reason = edge.site.as_deref().map_or(String::new(), |site| format!(" ({})", placed(site)));
        format!("{} {verb} {}{reason}", self.name(edge.from), self.name(edge.to))
    }
}

fn placed(site: &EdgeStatement) -> String {
    let line = if site.line == 0 { String::new() } else { format!(", line {}", site.line) };
    format!("{} in {}{line}", describe(site), site.method)
}

pub fn write_relations(diagram: &Diagram, is_extended: bool, out: impl Write) -> io::Result<()> {
    let mut page = Page::new(diagram, out)?;
    let mut rest = diagram.plain_edges().peekable();
    for class in 0..diagram.classes.len() {
        let mut groups: Vec<_> =
            std::iter::from_fn(|| rest.next_if(|edges| edges[0].from == class)).collect();
        groups.sort_by_key(|edges| edges[0].kind);
        let mut rows = Vec::new();
        for edges in groups {
            for edge in if is_extended { edges } else { &edges[..1] } {
                let statement = if is_extended { edge.site.as_deref() } else { None };
                rows.push([
                    edge.kind.name().into(),
                    page.name(edge.to).into(),
                    statement.map(placed).unwrap_or_default(),
                ]);
            }
        }
        page.line(page.name(class))?;
        for line in Columns::lines(&[Align::Left; 3], &rows) {
            page.line(&format!("  {line}"))?;
        }
    }
    let Totals { inheritance, aggregation, association, extended, mean_firewall, .. } = Totals::of(diagram);
    page.summary(&format!(
        "{}, {inheritance} inheritance, {aggregation} aggregation and {association} association edges",
        plural(diagram.classes.len(), "class")
    ))?;
    page.line(&format!(
        "The last two kinds make {}. A change to one class can affect {mean_firewall} on average.",
        plural(extended, "extended edge")
    ))
}

/// Each class stands under the next one of its chain.
pub fn write_firewall(
    diagram: &Diagram,
    firewall: &BTreeMap<ClassIndex, Vec<&Edge>>,
    out: impl Write,
) -> io::Result<()> {
    let mut page = Page::new(diagram, out)?;
    let mut rows: Vec<_> = firewall.iter().collect();
    rows.sort_by_cached_key(|&(&class, chain)| {
        Vec::from_iter(chain.iter().rev().map(|edge| edge.to).chain([class]))
    });
    for (&class, chain) in rows {
        let row =
            chain.first().map_or(format!("{} has changed", page.name(class)), |edge| page.sentence(edge));
        page.line(&("  ".repeat(chain.len()) + &row))?;
    }
    page.summary(&format!("{} of {} can be affected", firewall.len(), plural(diagram.classes.len(), "class")))
}

pub fn write_order(diagram: &Diagram, order: &Order, is_top_down: bool, out: impl Write) -> io::Result<()> {
    let mut page = Page::new(diagram, out)?;
    let width = order.levels.len().to_string().len();
    for (number, level) in (1..).zip(&order.levels) {
        if is_top_down {
            page.line(&format!("Level {number}: {}", page.names(level.iter().copied())))?;
            let stubbed = order.stubbed_for(level);
            if !stubbed.is_empty() {
                page.line(&format!("  stubs: {}", page.names(stubbed)))?;
            }
            continue;
        }
        page.line(&format!("{number:width$}. {}", page.names(level.iter().copied())))?;
        for edge in order.stubs.iter().filter(|edge| level.contains(&edge.from)) {
            page.line(&format!(
                "{:width$}    stub {}, since {}",
                "",
                page.name(edge.to),
                page.sentence(edge)
            ))?;
        }
    }
    let stubbed = BTreeSet::from_iter(order.stubs.iter().map(|edge| edge.to));
    let stubs = match order.stubs.len() {
        0 => "no stub".into(),
        count => format!("{} of {}", plural(count, "stub"), plural(stubbed.len(), "class")),
    };
    page.summary(&format!(
        "{} in order, with {stubs}",
        plural(order.levels.iter().flatten().count(), "class")
    ))
}
