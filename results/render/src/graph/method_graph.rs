//! Makes the nodes and edges of one method from its flow graph and its part of the report.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::Label;
use ducat_data::ExecutionData;
use ducat_method::Flow;
use ducat_method::flow::{Block, Decision, Risk};
use ducat_method::items::{Outcome, Turn};
use ducat_witness::caught_name;

use super::method_coverage::MethodCoverage;
use super::segments::{Segment, Segments};
use super::{Edge, EdgeKind, Error, Graph, GraphKind, NamedMethod, Node, NodeKind};
use crate::target::Member;
use crate::witness::OutlinedReport;

impl<'r> Graph<'r> {
    /// The flow graph of a method.
    pub fn of(member @ (_, method): Member<'r>, data: &ExecutionData) -> Result<Self, Error> {
        with_flow(data, member, method.index, |flow| Self::of_flow(flow, member, None))
    }

    /// The flow graph of a method in class scope, which also has the writes to the fields of other objects.
    pub fn flow(outlined: &OutlinedReport, member @ (_, method): Member<'r>) -> Result<Self, Error> {
        with_flow(outlined.data, member, method.index, |flow| Self::of_flow(flow, member, Some(outlined)))
    }

    /// The flow graph of a method that is already analysed.
    pub(crate) fn of_flow(
        flow: &Flow,
        (class, method): Member<'r>,
        outlined: Option<&OutlinedReport>,
    ) -> Self {
        let mut graph = Self::empty(GraphKind::Flow, class, Some(method));
        graph.add_method(flow, NamedMethod { class, method, name: String::new() }, outlined, None);
        graph
    }

    /// Adds a method's entry, its blocks and, with `calls`, its exit. It gives the node that ends with each of those
    /// calls, and leaves it to the caller to join that node to the next.
    pub(super) fn add_method(
        &mut self,
        flow: &Flow,
        named: NamedMethod<'r>,
        outlined: Option<&OutlinedReport>,
        calls: Option<&BTreeSet<Label>>,
    ) -> BTreeMap<Label, usize> {
        let builder = Builder {
            flow,
            method: self.methods.len(),
            coverage: MethodCoverage::of(flow, named.member(), outlined),
            segments: Segments::of(flow, self.nodes.len(), calls),
        };
        self.methods.push(named);

        let entry = self.add_node(builder.entry_node());
        for first in builder.segments.nodes_from([0]) {
            self.add_edge(entry, first, EdgeKind::Next);
        }
        let mut nodes_of_calls = BTreeMap::new();
        for segment in &builder.segments.segments {
            let node = self.add_node(builder.node(segment));
            if let Some(call) = segment.call {
                nodes_of_calls.insert(call, node);
            } else {
                self.edges.extend(builder.normal_edges(node, segment.block));
            }
            self.edges.extend(builder.exception_edges(node, segment));
        }
        if builder.segments.exit.is_some() {
            self.add_node(Node::new(NodeKind::Exit, Some(builder.method)));
        }
        nodes_of_calls
    }
}

/// Analyses the code that is drawn for a method, which is at the position `code` in its class file.
pub(super) fn with_flow<T>(
    data: &ExecutionData,
    (class, method): Member,
    code: usize,
    work: impl FnOnce(&Flow) -> T,
) -> Result<T, Error> {
    let parsed = class.parse_aligned(data.bytes_of(class.id));
    let flow = parsed.as_ref().and_then(|parsed| Flow::of(parsed, parsed.file.methods.get(code)?).ok());
    flow.as_ref().map(work).ok_or_else(|| Error::not_analysed(class, Some(method)))
}

struct Builder<'r, 'f, 'a> {
    flow: &'f Flow<'a>,
    /// An index into [`Graph::methods`].
    method: usize,
    coverage: MethodCoverage<'r, 'f, 'a>,
    segments: Segments<'f, 'a>,
}

impl<'r> Builder<'r, '_, '_> {
    fn entry_node(&self) -> Node<'r> {
        Node {
            accesses: self.coverage.definitions_on_entry(),
            ..Node::new(NodeKind::Entry, Some(self.method))
        }
    }

    fn node(&self, segment @ Segment { block, labels, .. }: &Segment) -> Node<'r> {
        let flow = self.flow;
        // What follows a call may have no code of its own, and is then on the line of the call.
        let start = if segment.follows_call() { labels.start - 1 } else { labels.start };
        let own = (start..labels.end).filter(|&at| flow.is_own(at));
        let lines: BTreeSet<_> = own.map(|at| flow.method.lines[at]).filter(|&line| line != 0).collect();
        let lines = Vec::from_iter(lines);
        Node {
            kind: NodeKind::Block,
            method: Some(self.method),
            offset: Some(flow.method.offset(labels.start.min(block.last()))),
            status: self.coverage.status_of_segment(segment, &lines),
            lines,
            accesses: self.coverage.accesses_in(labels),
        }
    }

    /// The edges from the node that ends a block.
    fn normal_edges(&self, from: usize, block: &Block) -> Vec<Edge<'r>> {
        let flow = self.flow;
        if let Ok(index) = flow.decisions.binary_search_by_key(&block.last(), |decision| decision.at)
            && flow.is_own(block.last())
        {
            return self.branch_edges(from, &flow.decisions[index]);
        }
        let next = self.segments.nodes_from(flow.onward(block).map(|edge| edge.to));
        let targets = next.into_iter().chain(self.segments.exit_after(block));
        targets.map(|to| Edge::new(from, to, EdgeKind::Next, String::new())).collect()
    }

    fn branch_edges(&self, from: usize, decision: &Decision) -> Vec<Edge<'r>> {
        let mut edges = Vec::new();
        for arm in &decision.arms {
            let method = &self.flow.method;
            let turn = Turn::of(self.flow, decision, arm);
            let label = match (method.class.alignment.truth(method.index, turn), turn.outcome) {
                (Some(truth), _) => truth.to_string(),
                (None, Outcome::True | Outcome::False) => format!("to {}", turn.destination()),
                (None, Outcome::Case) => "case".into(),
                (None, Outcome::Default) => "default".into(),
            };
            for to in self.segments.nodes_from([arm.target]) {
                edges.push(Edge {
                    status: self.coverage.status_of_arm(decision, arm),
                    p_uses: self.coverage.p_uses_of_arm(decision, arm),
                    ..Edge::new(from, to, EdgeKind::Branch, label.clone())
                });
            }
        }
        edges
    }

    /// One edge to each handler that the segment can throw into, with all that it catches.
    fn exception_edges(&self, from: usize, segment: &Segment) -> Vec<Edge<'r>> {
        let flow = self.flow;
        let mut caught = BTreeMap::<Label, BTreeSet<_>>::new();
        for at in segment.labels.clone().filter(|&at| flow.risks[at] == Risk::Throws) {
            for &index in flow.graph.handlers_at(at) {
                let handler = &flow.method.code.handlers[index];
                caught
                    .entry(handler.target)
                    .or_default()
                    .insert(caught_name(flow, handler).unwrap_or("any".into()));
                if flow.method.catches_everything(handler) {
                    break;
                }
            }
        }
        let mut edges = Vec::new();
        for (handler, names) in caught {
            let label = format!("throws {}", Vec::from_iter(names).join(" | "));
            for to in self.segments.nodes_from([handler]) {
                edges.push(Edge::new(from, to, EdgeKind::Exception, label.clone()));
            }
        }
        edges
    }
}
