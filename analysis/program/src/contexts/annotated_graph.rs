//! One method's annotated points-to escape graph, with names and chains written out so that it can be drawn.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::display;

use super::call_graph::ProcedureId;
use super::chain_sets::{ChainSet, Expander};
use super::chains::ContextLevel;
use super::component::{ComponentClass, ComponentMethod, MethodLine, code_of};
use super::escape::{self, Access, EdgeKind, NodeId, NodeRole, Order, Position, SccGraph, Tables};
use super::inputs::with_inputs;
use super::tuples::listing::MAX_TUPLES;
use crate::AnalysisError;
use crate::ClassPath;
use crate::points_to::{Declaration, Field, FieldId, Shape, TypeId};
use crate::relations::Request;

/// The annotated points-to escape graph of a method, with its callees merged in.
#[derive(Debug, Default)]
pub struct AnnotatedGraph {
    pub nodes: Vec<AnnotatedNode>,
    pub edges: Vec<AnnotatedEdge>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NodeKind {
    /// An object that the method or a callee creates.
    Inside,
    Parameter,
    /// What a field held before the call.
    Load,
    /// The static fields, and all that has escaped to unanalysed code or was merged.
    Shared,
}

#[derive(Debug)]
pub struct AnnotatedNode {
    pub kind: NodeKind,
    /// The class of an inside node, or the path to an outside one, as in `this.top`.
    pub name: String,
    /// The chains to the creation of an inside node.
    pub creation: Vec<Vec<MethodLine>>,
    pub is_returned: bool,
    /// Whether it outlives the call.
    pub escapes: bool,
    pub annotations: Vec<Annotation>,
}

/// A store to or a load from a field of a node.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Annotation {
    pub field: String,
    pub is_store: bool,
    /// In a store's chain, a line that is in a loop comes with the earliest line that can see the store, which is the
    /// first of the outermost loop.
    pub chain: Vec<(MethodLine, Option<u16>)>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AnnotatedEdge {
    /// An index into [`AnnotatedGraph::nodes`].
    pub from: usize,
    /// An index into [`AnnotatedGraph::nodes`].
    pub to: usize,
    pub field: String,
    /// Whether the method stores the reference. Otherwise it finds it.
    pub is_inside: bool,
}

/// Why a method has no graph.
#[derive(Debug, PartialEq, Eq)]
pub enum NoGraph {
    /// No entry point reaches the method.
    Unreached,
    /// It is part of a recursion that is too large.
    RecursionTooLarge,
}

impl AnnotatedGraph {
    /// The graph of a method of the component, which is given by the name of its class and its position there. The
    /// graph comes with the classes that its lines refer to.
    pub fn of(
        class_path: &ClassPath,
        request: &Request,
        level: ContextLevel,
        (class, position): (&str, u16),
    ) -> Result<Result<(Self, Vec<ComponentClass>), NoGraph>, AnalysisError> {
        with_inputs(class_path, request, |inputs| {
            let is_wanted = |(method, _): &(ComponentMethod, _)| {
                method.position == position && inputs.component.class(method.class).name == class
            };
            let Some((_, procedure)) = inputs.reached_methods().into_iter().find(is_wanted) else {
                return Ok(Err(NoGraph::Unreached));
            };
            let id = inputs.calls[procedure].scc.id;
            if inputs.calls.is_oversized(id) {
                return Ok(Err(NoGraph::RecursionTooLarge));
            }
            let mut tables = Tables::new(inputs);
            let summaries = escape::summarise_below(id, inputs, &mut tables)?;
            let scc = escape::compose(id, inputs, &summaries, &mut tables);
            let accesses = escape::accesses_of(&scc, &mut scc.order(), &mut tables);
            let expander = Expander::new(&mut tables.sets, MAX_TUPLES);
            let mut describer = Describer { scc: &scc, level, expander, loop_starts: BTreeMap::new() };
            Ok(Ok((describer.describe(procedure, &accesses), inputs.component.classes.clone())))
        })
    }
}

struct Describer<'d, 'g, 'a> {
    scc: &'d SccGraph<'g, 'a>,
    level: ContextLevel,
    expander: Expander<'d>,
    /// The results of [`Self::find_loop_start`].
    loop_starts: BTreeMap<MethodLine, Option<u16>>,
}

impl Describer<'_, '_, '_> {
    fn describe(&mut self, procedure: ProcedureId, accesses: &[Access]) -> AnnotatedGraph {
        let graph = &self.scc.graph;
        let member = self.scc.member(procedure).expect("the graph is that of its SCC");
        let returned = self.scc.results_of(member);
        let mut annotations = self.annotations(accesses);

        let mut shown = BTreeSet::new();
        shown.extend(annotations.keys().chain(returned).chain(member.parameters.iter().flatten()));
        for from in graph.nodes.indices() {
            shown.extend(graph.edges_from(from).flat_map(|edge| [from, edge.to]));
        }
        let shown = Vec::from_iter(shown);

        let escaping = self.escaping_nodes(returned);
        let describe_node = |id: &NodeId| AnnotatedNode {
            kind: kind_of(graph.nodes[*id].role),
            name: self.node_name(*id),
            creation: graph.nodes[*id].creation().map_or_else(Vec::new, |new| self.chains_of(new.chains)),
            is_returned: returned.contains(id),
            escapes: escaping.contains(id),
            annotations: annotations.remove(id).into_iter().flatten().collect(),
        };
        AnnotatedGraph { nodes: shown.iter().map(describe_node).collect(), edges: self.edges(&shown) }
    }

    /// `shown` are in order, and have both ends of every edge.
    fn edges(&self, shown: &[NodeId]) -> Vec<AnnotatedEdge> {
        let mut edges = BTreeSet::new();
        for (from, &node) in shown.iter().enumerate() {
            edges.extend(self.scc.graph.edges_from(node).map(|edge| AnnotatedEdge {
                from,
                to: shown.partition_point(|&other| other < edge.to),
                field: self.field_name(edge.field),
                is_inside: edge.kind == EdgeKind::Inside,
            }));
        }
        edges.into_iter().collect()
    }

    /// The outside, merged and returned nodes, and all that they lead to.
    fn escaping_nodes(&self, returned: &[NodeId]) -> BTreeSet<NodeId> {
        let graph = &self.scc.graph;
        let mut work_list = returned.to_vec();
        for (id, node) in graph.nodes.iter_enumerated() {
            if node.creation().is_none() || node.is_merged {
                work_list.push(id);
            }
        }
        let mut escaping = BTreeSet::new();
        while let Some(node) = work_list.pop() {
            if escaping.insert(node) {
                work_list.extend(graph.edges_from(node).map(|edge| edge.to));
            }
        }
        escaping
    }

    fn annotations(&mut self, accesses: &[Access]) -> BTreeMap<NodeId, BTreeSet<Annotation>> {
        let mut by_node = BTreeMap::<_, BTreeSet<_>>::new();
        for access in accesses {
            let field = &self.scc.inputs.component.field(access.field).name;
            let stores = access.last_stores();
            let terms = [(access.exposed_loads(), false), (stores.on_return, true), (stores.on_throw, true)];
            for (term, is_store) in terms {
                let Some(set) = self.expander.sets.union(term) else { continue };
                for lines in self.chains_of(set) {
                    let annotate = |line| (line, if is_store { self.loop_start(line) } else { None });
                    let chain = lines.into_iter().map(annotate).collect();
                    let annotation = Annotation { field: field.clone(), is_store, chain };
                    by_node.entry(access.node).or_default().insert(annotation);
                }
            }
        }
        by_node
    }

    /// The chains of a set in order, at the level that was asked for or the highest below it that has few enough.
    fn chains_of(&mut self, set: ChainSet) -> Vec<Vec<MethodLine>> {
        let mut levels = ContextLevel::ALL.into_iter().rev().filter(|&level| level <= self.level);
        let listed = levels.find_map(|level| self.expander.chains(set, level)).unwrap_or_default();
        let chains = listed.iter().map(|listed| listed.chain).filter(|chain| !chain.is_empty());
        let chains: BTreeSet<_> =
            chains.map(|chain| self.expander.sets.chains.lines(chain).collect()).collect();
        chains.into_iter().collect()
    }

    fn loop_start(&mut self, line: MethodLine) -> Option<u16> {
        if let Some(&known) = self.loop_starts.get(&line) {
            return known;
        }
        let start = self.find_loop_start(line);
        self.loop_starts.insert(line, start);
        start
    }

    /// The first line of the outermost loop around a line. `None` if it is in no loop.
    fn find_loop_start(&self, line: MethodLine) -> Option<u16> {
        let class = self.scc.inputs.component.type_of(line.class);
        let code = code_of(self.scc.inputs.program(), Declaration { class, index: line.method })?;
        let mut order = Order::of_code(&code, |_| false);
        let lines = code.lines();
        let instructions = || (0..).map(Position::from_raw).zip(lines.iter().copied());
        let (at, _) = instructions().find(|&(at, number)| number == line.line && order.can_repeat(at))?;
        instructions()
            .filter(|&(other, _)| order.can_follow(at, other) && order.can_follow(other, at))
            .map(|(_, number)| number)
            .min()
    }

    fn node_name(&self, node: NodeId) -> String {
        match self.scc.graph.nodes[node].role {
            NodeRole::Shared => "shared".into(),
            NodeRole::Parameter(0) => "this".into(),
            NodeRole::Parameter(position) => format!("argument {position}"),
            NodeRole::Load { base, field } => format!("{}.{}", self.node_name(base), self.field_name(field)),
            NodeRole::Inside(creation) => self.class_name(creation.class),
        }
    }

    fn class_name(&self, class: TypeId) -> String {
        let types = &self.scc.inputs.program().types;
        if let Some(element) = types.element_of(class) {
            return self.class_name(element) + "[]";
        }
        match types[class].shape {
            Shape::Lambda(_) => "lambda".into(),
            _ => types[class].name.without_package().into(),
        }
    }

    fn field_name(&self, field: FieldId) -> String {
        match self.scc.inputs.program().fields[field] {
            Field::Declared(_, name) => display(name).into(),
            Field::Captured(_) => "(captured)".into(),
            Field::Element => "[]".into(),
            _ => "(contents)".into(),
        }
    }
}

fn kind_of(role: NodeRole) -> NodeKind {
    match role {
        NodeRole::Shared => NodeKind::Shared,
        NodeRole::Parameter(_) => NodeKind::Parameter,
        NodeRole::Load { .. } => NodeKind::Load,
        NodeRole::Inside(_) => NodeKind::Inside,
    }
}
