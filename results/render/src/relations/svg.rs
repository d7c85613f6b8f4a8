//! The diagram as a picture: of its classes or, if those are too many, of its packages.

use std::collections::{BTreeMap, BTreeSet};

use ducat_program::relations::{Edge, Kind};
use ducat_text::plural;
use maud::{Markup, PreEscaped, html};

use super::{View, common_prefix, label, packages_of, ranks, split};
use crate::graph::layout::{Layout, Route, Wire};
use crate::graph::rows::{Row, plain_row};
use crate::graph::shapes::{LABEL_PADDING, NODE_PADDING, STYLE, canvas, line, size, text_box};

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

struct Drawing {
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
        let classes = self.classes();
        if classes.fits() {
            return Ok(Picture { svg: classes.svg(&self.caption()), warning: None });
        }
        let packages = self.packages();
        let excess =
            format!("{} and {}", plural(classes.boxes.len(), "class"), plural(classes.lines.len(), "edge"));
        if packages.boxes.len() == 1 || !packages.fits() {
            return Err(TooLarge(excess));
        }
        let warning = format!(
            "{excess} are too many for a picture, so it shows packages. --format html has the classes."
        );
        Ok(Picture { svg: packages.svg(&self.caption()), warning: Some(warning) })
    }

    fn classes(&self) -> Drawing {
        let packages = packages_of(self.diagram).0;
        let prefix = common_prefix(&packages);
        let rows = |class: &String| {
            let (package, name) = split(class);
            [plain_row(name)]
                .into_iter()
                .chain((packages.len() > 1).then(|| plain_row(&package[prefix.len()..])))
                .collect()
        };
        let line = |edges: &[Edge]| {
            let Edge { from, to, kind, .. } = edges[0];
            Line {
                from,
                to,
                kind,
                edges: 1,
                label: if self.is_extended { statements(edges) } else { Vec::new() },
            }
        };
        Drawing {
            boxes: self.diagram.classes.iter().map(rows).collect(),
            lines: self.diagram.plain_edges().map(line).collect(),
        }
    }

    fn packages(&self) -> Drawing {
        let (packages, homes) = packages_of(self.diagram);
        let mut counts = BTreeMap::<_, usize>::new();
        let ends = self.diagram.plain_edges().map(|edges| (homes[edges[0].from], homes[edges[0].to]));
        for ends in ends.filter(|(from, to)| from != to) {
            *counts.entry(ends).or_default() += 1;
        }
        let prefix = common_prefix(&packages);
        let rows = |(number, package): (usize, &&str)| {
            let classes = homes.iter().filter(|&&home| home == number).count();
            vec![plain_row(&package[prefix.len()..]), plain_row(&plural(classes, "class"))]
        };
        let line = |((from, to), edges): (_, usize)| Line {
            from,
            to,
            kind: Kind::Association,
            edges,
            label: vec![plain_row(&edges.to_string())],
        };
        Drawing {
            boxes: packages.iter().enumerate().map(rows).collect(),
            lines: counts.into_iter().map(line).collect(),
        }
    }
}

fn statements(edges: &[Edge]) -> Vec<Row> {
    let labels: Vec<_> = edges.iter().filter_map(|edge| edge.site.as_deref()).map(label).collect();
    let others =
        labels.len().checked_sub(SHOWN_STATEMENTS).filter(|&it| it > 0).map(|it| format!("and {it} more"));
    labels.iter().take(SHOWN_STATEMENTS).chain(&others).map(|text| plain_row(text)).collect()
}

impl Drawing {
    fn fits(&self) -> bool {
        self.boxes.len() <= MAX_BOXES && self.lines.len() <= MAX_LINES
    }

    fn svg(&self, caption: &str) -> String {
        // A superclass belongs above its subclasses, whatever else it does with them.
        let cost = |line: &Line| if line.kind == Kind::Inheritance { MAX_LINES } else { line.edges } as i64;
        let ranks = ranks::of(
            self.boxes.len(),
            &Vec::from_iter(self.lines.iter().map(|it| (it.from, it.to, cost(it)))),
        );
        let order = Vec::from_iter(BTreeSet::from_iter(ranks.iter().copied().zip(0..)));
        let number = |node: usize| order.partition_point(|&it| it < (ranks[node], node));
        let sizes: Vec<_> = order.iter().map(|&(_, node)| size(&self.boxes[node], NODE_PADDING)).collect();
        let wire = |it: &Line| Wire {
            from: number(it.from),
            to: number(it.to),
            label: size(&it.label, LABEL_PADDING),
        };
        let wires: Vec<_> = self.lines.iter().map(wire).collect();
        let layout = Layout::in_ranks(&sizes, &wires, &Vec::from_iter(order.iter().map(|it| it.0)));
        let content = html! {
            style { (PreEscaped(STYLE)) }
            @for (line, route) in self.lines.iter().zip(&layout.routes) {
                (self.edge(line, route))
            }
            @for (line, route) in self.lines.iter().zip(&layout.routes).filter(|(it, _)| !it.label.is_empty()) {
                g.label.remark { (text_box(&line.label, route.label, LABEL_PADDING)) }
            }
            @for (&(_, node), &corner) in order.iter().zip(&layout.nodes) {
                g.node { (text_box(&self.boxes[node], corner, NODE_PADDING)) }
            }
        };
        canvas(&layout, caption, content) + "\n"
    }

    fn edge(&self, &Line { from, to, kind, .. }: &Line, route: &Route) -> Markup {
        let (path, tip) = line(route, from == to);
        let start = route.points[0];
        let diamond = if from == to {
            "l6 4l6 -4l-6 -4z"
        } else if tip.back > 0.0 {
            "l4 -6l-4 -6l-4 6z"
        } else {
            "l4 6l-4 6l-4 -6z"
        };
        html! {
            g class={ "edge " (kind.name()) } {
                title { (self.boxes[from][0].text) " → " (self.boxes[to][0].text) }
                path d=(path) {}
                path.head d=(tip.triangle()) {}
                @if kind == Kind::Aggregation {
                    path.diamond d={ "M" (start.x.round()) " " (start.y.round()) (diamond) } {}
                }
            }
        }
    }
}
