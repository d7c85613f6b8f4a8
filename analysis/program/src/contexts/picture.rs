//! One method's graph with its annotations, for drawing.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::{display, dotted};

use super::Store;
use super::calls::ProcedureId;
use super::chains::{ContextLevel, MethodLine};
use super::component::code_of;
use super::compose::Unit;
use super::graph::{Kind, NodeId};
use super::order::{Flow, Order};
use super::summary::edges_from;
use super::trails::{Next, Trail};
use crate::points_to::{Declaration, Field, FieldId, Id, Shape, TypeId, Var};

/// An annotated points-to escape graph.
#[derive(Debug, Default)]
pub struct AnnotatedGraph {
    pub nodes: Vec<AnnotatedNode>,
    pub edges: Vec<AnnotatedEdge>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NodeKind {
    Inside,
    Parameter,
    Load,
    /// The static fields, and all that has escaped to unanalysed code or was merged.
    Shared,
}

#[derive(Debug)]
pub struct AnnotatedNode {
    pub kind: NodeKind,
    /// The class of an inside node, and the way to an outside one, as in `this.top`.
    pub name: String,
    pub creation: Vec<Vec<MethodLine>>,
    pub is_returned: bool,
    /// Whether it outlives the method.
    pub escapes: bool,
    pub annotations: Vec<Annotation>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Annotation {
    pub field: String,
    pub is_store: bool,
    /// Each site of a store that is in a loop has the line of its earliest visible statement: the outermost loop's first.
    pub chain: Vec<(MethodLine, Option<u16>)>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AnnotatedEdge {
    pub from: usize,
    pub to: usize,
    pub field: String,
    pub is_inside: bool,
}

impl Unit<'_, '_> {
    pub fn picture(&self, of: ProcedureId, level: ContextLevel, store: &mut Store) -> AnnotatedGraph {
        let graph = &self.graph;
        let mut annotations = BTreeMap::<_, BTreeSet<_>>::new();
        let mut loops = BTreeMap::new();
        for event in self.events(&mut self.order(), store) {
            let field = &self.ground.component.fields[event.field as usize].name;
            for (is_store, trail) in
                [(false, event.effect.loads), (true, event.effect.stores[0]), (true, event.effect.stores[1])]
            {
                let trail = trail.map(|trail| store.trails.step(event.gate, Next::Trail(trail)));
                for chain in trail.into_iter().flat_map(|trail| chains_of(trail, level, store)) {
                    let mut start = |site| *loops.entry(site).or_insert_with(|| self.earliest_visible(site));
                    let chain = chain
                        .into_iter()
                        .map(|site| (site, is_store.then(|| start(site)).flatten()))
                        .collect();
                    annotations.entry(event.node).or_default().insert(Annotation {
                        field: field.clone(),
                        is_store,
                        chain,
                    });
                }
            }
        }
        let member = self.members.iter().find(|member| member.id == of).expect("it is in this unit");
        let returned = graph.held_by(member.cell(Var::RESULT));
        let all = || (0..graph.nodes.len()).map(NodeId::at);
        let edges: Vec<_> =
            all().flat_map(|from| edges_from(graph, from).map(move |edge| (from, edge))).collect();
        let mut shown: BTreeSet<_> = edges.iter().flat_map(|&(from, (_, _, to))| [from, to]).collect();
        shown.extend(annotations.keys().chain(returned).chain(member.parameters.iter().flatten()));
        let shown = Vec::from_iter(shown);
        let is_open =
            |&node: &NodeId| graph.nodes[node.position()].creation().is_none() || graph.leader(node) != node;
        let mut open = Vec::from_iter(all().filter(is_open).chain(returned.iter().copied()));
        let mut escaping = BTreeSet::new();
        while let Some(node) = open.pop() {
            open.extend(
                escaping
                    .insert(node)
                    .then(|| edges_from(graph, node))
                    .into_iter()
                    .flatten()
                    .map(|edge| edge.2),
            );
        }
        let nodes = shown.iter().map(|id| {
            let node = &graph.nodes[id.position()];
            AnnotatedNode {
                kind: match node.kind {
                    Kind::Shared => NodeKind::Shared,
                    Kind::Parameter(_) => NodeKind::Parameter,
                    Kind::Load { .. } => NodeKind::Load,
                    Kind::Inside(_) => NodeKind::Inside,
                },
                name: self.name_of(*id),
                creation: node.creation().map(|it| chains_of(it.trail, level, store)).unwrap_or_default(),
                is_returned: returned.contains(id),
                escapes: escaping.contains(id),
                annotations: annotations.remove(id).into_iter().flatten().collect(),
            }
        });
        let index = |node| shown.partition_point(|&it| it < node);
        let edges = edges.into_iter().map(|(from, (is_inside, field, to))| AnnotatedEdge {
            from: index(from),
            to: index(to),
            field: self.field_name(field),
            is_inside,
        });
        AnnotatedGraph { nodes: nodes.collect(), edges: Vec::from_iter(BTreeSet::from_iter(edges)) }
    }

    fn earliest_visible(&self, site: MethodLine) -> Option<u16> {
        let class = self.ground.component.types[site.class as usize];
        let code = code_of(self.ground.solver.program, Declaration { class, index: site.method })?;
        let lines = code.lines();
        let mut order = Order::Flow(Flow::of(&code, |_| false));
        let labels = || (0..).zip(lines.iter().copied());
        let (at, _) = labels().find(|&(at, line)| line == site.line && order.follows(at, at))?;
        labels()
            .filter(|&(other, _)| order.follows(at, other) && order.follows(other, at))
            .map(|it| it.1)
            .min()
    }

    fn name_of(&self, node: NodeId) -> String {
        match self.graph.nodes[node.position()].kind {
            Kind::Shared => "shared".into(),
            Kind::Parameter(0) => "this".into(),
            Kind::Parameter(position) => format!("argument {position}"),
            Kind::Load { base, field } => format!("{}.{}", self.name_of(base), self.field_name(field)),
            Kind::Inside(creation) => self.class_name(creation.class),
        }
    }

    fn class_name(&self, class: TypeId) -> String {
        let types = &self.ground.solver.program.types;
        match (types.element_of(class), types[class].shape) {
            (Some(element), _) => self.class_name(element) + "[]",
            (_, Shape::Lambda(_)) => "lambda".into(),
            _ => dotted(types[class].name).rsplit('.').next().unwrap_or_default().into(),
        }
    }

    fn field_name(&self, field: FieldId) -> String {
        match self.ground.solver.program.fields[field] {
            Field::Declared(_, name) => display(name).into(),
            Field::Captured(_) => "(captured)".into(),
            Field::Element => "[]".into(),
            _ => "(contents)".into(),
        }
    }
}

/// At that level, or the highest one below it that has few enough.
fn chains_of(trail: Trail, level: ContextLevel, store: &mut Store) -> Vec<Vec<MethodLine>> {
    let mut levels = ContextLevel::ALL.into_iter().rev().filter(|&it| it <= level);
    let listed = levels.find_map(|level| store.trails.list(trail, level, true)).unwrap_or_default();
    let chains =
        listed.iter().filter(|it| !it.1.is_empty()).map(|it| store.trails.chains.lines(it.1).collect());
    Vec::from_iter(BTreeSet::from_iter(chains))
}
