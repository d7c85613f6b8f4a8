//! The diagram as a picture: of its classes or, if those are too many, of its packages.

use std::collections::BTreeMap;

use ducat_program::relations::{Edge, Kind};
use ducat_text::plural;

use super::packages::{Packages, split_package};
use super::{View, ranks, statement_label};
use crate::drawing::{self, Arrangement, Drawing, Node, Row, Style};

const MAX_BOXES: usize = 200;
const MAX_LINES: usize = 1500;
const SHOWN_STATEMENTS: usize = 6;

pub struct Picture {
    pub svg: String,
    /// Says so if it has only the packages.
    pub warning: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "{0} are too many for a picture, which takes {MAX_BOXES} and {MAX_LINES}. Use --format html or dot, or \
     narrow it with --include."
)]
pub struct TooLarge(String);

/// The classes or the packages of a diagram, before they are ranked.
struct Dependencies {
    /// The first row of each is its name.
    boxes: Vec<Vec<Row>>,
    lines: Vec<Line>,
}

struct Line {
    from: usize,
    to: usize,
    kind: Kind,
    /// How many edges of the plain diagram it stands for.
    edges: usize,
    label: Vec<Row>,
}

impl View<'_> {
    pub fn svg(&self) -> Result<Picture, TooLarge> {
        let packages = Packages::of(self.diagram);
        let of_classes = self.class_dependencies(&packages);
        if of_classes.fit() {
            return Ok(Picture { svg: of_classes.drawing(self.caption()).svg_file(), warning: None });
        }
        let excess = format!(
            "{} and {}",
            plural(of_classes.boxes.len(), "class"),
            plural(of_classes.lines.len(), "edge")
        );
        let of_packages = self.package_dependencies(&packages);
        if packages.names.len() == 1 || !of_packages.fit() {
            return Err(TooLarge(excess));
        }
        let warning = format!(
            "{excess} are too many for a picture, so it shows packages. --format html has the classes."
        );
        Ok(Picture { svg: of_packages.drawing(self.caption()).svg_file(), warning: Some(warning) })
    }

    fn class_dependencies(&self, packages: &Packages) -> Dependencies {
        let prefix = packages.common_prefix();
        let rows = |class: &String| {
            let (package, name) = split_package(class);
            let mut rows = vec![Row::plain(name)];
            if packages.names.len() > 1 {
                rows.push(Row::plain(&package[prefix.len()..]));
            }
            rows
        };
        let line = |edges: &[Edge]| {
            let Edge { from, to, kind, .. } = edges[0];
            let label = if self.is_extended { statement_rows(edges) } else { Vec::new() };
            Line { from, to, kind, edges: 1, label }
        };
        Dependencies {
            boxes: self.diagram.classes.iter().map(rows).collect(),
            lines: self.diagram.plain_edges().map(line).collect(),
        }
    }

    fn package_dependencies(&self, packages: &Packages) -> Dependencies {
        let mut counts = BTreeMap::<_, usize>::new();
        for edges in self.diagram.plain_edges() {
            let from = packages.of_class[edges[0].from];
            let to = packages.of_class[edges[0].to];
            if from != to {
                *counts.entry((from, to)).or_default() += 1;
            }
        }
        let prefix = packages.common_prefix();
        let rows = |(number, name): (usize, &&str)| {
            vec![
                Row::plain(&name[prefix.len()..]),
                Row::plain(&plural(packages.classes_in(number).count(), "class")),
            ]
        };
        let line = |((from, to), edges): (_, usize)| Line {
            from,
            to,
            kind: Kind::Association,
            edges,
            label: vec![Row::plain(&edges.to_string())],
        };
        Dependencies {
            boxes: packages.names.iter().enumerate().map(rows).collect(),
            lines: counts.into_iter().map(line).collect(),
        }
    }
}

fn statement_rows(edges: &[Edge]) -> Vec<Row> {
    let statements: Vec<_> = edges.iter().filter_map(|edge| edge.site.as_deref()).collect();
    let shown = statements.iter().take(SHOWN_STATEMENTS);
    let mut rows: Vec<_> = shown.map(|statement| Row::plain(&statement_label(statement))).collect();
    if statements.len() > SHOWN_STATEMENTS {
        rows.push(Row::plain(&format!("and {} more", statements.len() - SHOWN_STATEMENTS)));
    }
    rows
}

impl Dependencies {
    fn fit(&self) -> bool {
        self.boxes.len() <= MAX_BOXES && self.lines.len() <= MAX_LINES
    }

    fn drawing(self, title: String) -> Drawing {
        // A superclass belongs above its subclasses, whatever else it does with them.
        let weight = |line: &Line| if line.kind == Kind::Inheritance { MAX_LINES } else { line.edges } as i64;
        let arcs: Vec<_> = self.lines.iter().map(|line| (line.from, line.to, weight(line))).collect();
        let mut ranks = ranks::of(self.boxes.len(), &arcs);

        // A drawing has its nodes from the top down.
        let mut boxes: Vec<_> = self.boxes.into_iter().enumerate().collect();
        boxes.sort_by_key(|&(index, _)| ranks[index]);
        ranks.sort_unstable();
        let mut node_of_box = vec![0; boxes.len()];
        let mut nodes = Vec::new();
        for (index, rows) in boxes {
            node_of_box[index] = nodes.len();
            nodes.push(Node { rows, style: Style::default() });
        }

        let edge = |line: Line| {
            let from = node_of_box[line.from];
            let to = node_of_box[line.to];
            drawing::Edge {
                tooltip: Some(format!("{} → {}", nodes[from].rows[0].text, nodes[to].rows[0].text)),
                starts_with_diamond: line.kind == Kind::Aggregation,
                ..drawing::Edge::new(from, to, line.label, Style::new(line.kind.name(), &[]))
            }
        };
        let edges = self.lines.into_iter().map(edge).collect();
        Drawing { title, arrangement: Arrangement::Ranks(ranks), nodes, edges }
    }
}
