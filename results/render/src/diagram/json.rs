//! The JSON of `relations`, `firewall` and `order`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use ducat_program::relations::{ClassIndex, Diagram, Edge, Order};
use serde::Serialize;
use serde_json::json;

use super::Totals;
use crate::json::{SCHEMA, StatementJson};

#[derive(Serialize)]
struct Document<'d, T> {
    schema: u32,
    analysis: &'static str,
    crowded_methods: usize,
    modelled_libraries: bool,
    #[serde(flatten)]
    result: T,
    warnings: &'d [String],
}

#[derive(Serialize)]
struct EdgeJson<'d> {
    from: &'d str,
    to: &'d str,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    site: Option<StatementJson<'d>>,
}

impl<'d> EdgeJson<'d> {
    fn of(diagram: &'d Diagram, edge: &'d Edge) -> Self {
        let from = &diagram.classes[edge.from];
        let to = &diagram.classes[edge.to];
        Self { from, to, kind: edge.kind.name(), site: edge.site.as_deref().map(StatementJson::of) }
    }
}

fn write(diagram: &Diagram, result: impl Serialize, out: &mut impl Write) -> io::Result<()> {
    let document = Document {
        schema: SCHEMA,
        analysis: diagram.analysis.name(),
        crowded_methods: diagram.crowded_methods,
        modelled_libraries: diagram.modelled_libraries,
        result,
        warnings: &diagram.warnings,
    };
    crate::json::write(&document, out)
}

fn names<'d>(diagram: &Diagram, classes: impl IntoIterator<Item = &'d ClassIndex>) -> Vec<&str> {
    classes.into_iter().map(|&class| diagram.classes[class].as_str()).collect()
}

pub fn write_relations(diagram: &Diagram, is_extended: bool, out: &mut impl Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Relations<'d> {
        totals: Totals,
        classes: &'d [String],
        edges: Vec<EdgeJson<'d>>,
    }
    let edges = if is_extended {
        diagram.edges.iter().map(|edge| EdgeJson::of(diagram, edge)).collect()
    } else {
        diagram
            .plain_edges()
            .map(|edges| EdgeJson { site: None, ..EdgeJson::of(diagram, &edges[0]) })
            .collect()
    };
    write(diagram, Relations { totals: Totals::of(diagram), classes: &diagram.classes, edges }, out)
}

pub fn write_firewall(
    diagram: &Diagram,
    firewall: &BTreeMap<ClassIndex, Vec<&Edge>>,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut changed = Vec::new();
    let mut chains = BTreeMap::new();
    for (class, edges) in firewall {
        if edges.is_empty() {
            changed.push(class);
        }
        let chain: Vec<_> = edges.iter().map(|edge| EdgeJson::of(diagram, edge)).collect();
        chains.insert(diagram.classes[*class].as_str(), chain);
    }
    let changed = names(diagram, changed);
    write(
        diagram,
        json!({"changed": changed, "classes": names(diagram, firewall.keys()), "chains": chains}),
        out,
    )
}

pub fn write_order(
    diagram: &Diagram,
    order: &Order,
    is_top_down: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let stub = |edge: &&Edge| json!({"for": diagram.classes[edge.from], "stub": diagram.classes[edge.to], "kind": edge.kind.name()});
    let stubs = Vec::from_iter(order.stubs.iter().map(stub));
    let mut result = json!({"order": names(diagram, order.levels.iter().flatten()), "stubs": stubs});
    if is_top_down {
        let of_level = |level: &Vec<_>| json!({"classes": names(diagram, level), "stubs": names(diagram, &order.stubbed_for(level))});
        result["levels"] = order.levels.iter().map(of_level).collect();
    }
    write(diagram, result, out)
}
