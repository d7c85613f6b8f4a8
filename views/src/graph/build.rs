//! Makes the graph from a method's flow and its part of the report.

use std::collections::{BTreeMap, BTreeSet};

use ducat_analysis::Flow;
use ducat_analysis::flow::{Block, Decision, Risk, Use};
use ducat_analysis::requirements::{Outcome, Turn};
use ducat_classfile::Label;
use ducat_report::{ClassReport, MethodReport, PairReport, Status};
use rustc_hash::FxHashMap;

use super::shown::Shown;
use super::{Access, Graph, Link, LinkKind, Node};
use crate::paths::caught_name;

struct Builder<'r, 'f, 'a> {
    flow: &'f Flow<'a>,
    class: &'r ClassReport,
    method: &'r MethodReport,
    shown: Shown<'f, 'a>,
    /// By the offset of their use.
    pairs: FxHashMap<u16, Vec<&'r PairReport>>,
    /// By the offset of their decision.
    branches: FxHashMap<u16, Vec<(Turn, Status)>>,
    /// By the offset of their first instruction.
    blocks: FxHashMap<u16, Status>,
    /// The p-uses of each decision.
    tested: FxHashMap<usize, Vec<&'f Use>>,
}

impl<'r> Graph<'r> {
    pub(crate) fn of_flow(flow: &Flow, class: &'r ClassReport, method: &'r MethodReport) -> Self {
        let own_blocks = method.blocks.iter().filter(|block| usize::from(block.method) == method.index);
        let builder = Builder {
            flow,
            class,
            method,
            shown: Shown::of(flow),
            pairs: grouped(method.pairs.iter().map(|pair| (pair.read.offset, pair))),
            branches: grouped(method.branches.iter().map(|&branch| (branch.0.decision.offset, branch))),
            blocks: own_blocks.map(|block| (block.offset, block.status)).collect(),
            tested: grouped(flow.uses.iter().filter_map(|read| Some((read.decision?, read)))),
        };
        let (mut nodes, mut links) = (vec![builder.entry()], builder.plain_links(0, [0]));
        for &block in &builder.shown.blocks {
            links.extend(builder.exits(nodes.len(), block));
            links.extend(builder.exceptions(nodes.len(), block));
            nodes.push(builder.node(block));
        }
        Self { class, method, nodes, links }
    }
}

impl<'r> Builder<'r, '_, '_> {
    fn entry(&self) -> Node<'r> {
        let definitions: BTreeSet<_> = self.method.pairs.iter().map(|pair| pair.definition).collect();
        let on_entry =
            definitions.into_iter().map(|it| &self.class.definitions[it]).filter(|it| it.at.is_none());
        let access =
            |variable: &String| Access { variable: variable.clone(), line: self.method.line, pairs: vec![] };
        Node { accesses: on_entry.map(|it| access(&it.variable)).collect(), ..Node::default() }
    }

    fn node(&self, block: &Block) -> Node<'r> {
        let flow = self.flow;
        let own = block.labels.clone().filter(|&at| flow.is_own(at));
        let lines: BTreeSet<_> = own.map(|at| flow.method.lines[at]).filter(|&line| line != 0).collect();
        let reads = flow.uses[flow.uses_in(&block.labels)].iter().filter(|read| read.decision.is_none());
        let mut accesses: Vec<_> =
            reads.filter_map(|read| Some((read.at, self.read(read, |_| true)?))).collect();
        accesses.extend(flow.definitions_in(&block.labels).iter().filter_map(|definition| {
            let (at, variable) = (definition.at?, &flow.variables[definition.variable?]);
            let access =
                Access { variable: variable.name.clone(), line: flow.method.lines[at], pairs: Vec::new() };
            (flow.is_own(at) && !variable.is_inlined).then_some((at, access))
        }));
        accesses.sort_by_key(|&(at, _)| at);
        let first = block.labels.clone().find(|&at| flow.is_own(at));
        let status = first.and_then(|at| self.blocks.get(&self.original_offset(at))).copied().or_else(|| {
            // The report counts it with another block. That its lines ran does not show that it did.
            let statuses =
                lines.iter().filter_map(|line| self.method.lines.get(line)).map(|line| line.status);
            statuses.max().filter(|&status| status != Status::Covered)
        });
        Node {
            offset: Some(flow.method.offset(block.labels.start)),
            lines: lines.into_iter().collect(),
            status,
            accesses: accesses.into_iter().map(|(_, access)| access).collect(),
        }
    }

    /// `None` for a load that the report counts with an earlier one.
    fn read(&self, read: &Use, fits: impl Fn(&PairReport) -> bool) -> Option<Access<'r>> {
        let flow = self.flow;
        // Only some of the definitions may reach this copy of a `finally` block.
        let reaching: BTreeSet<_> =
            read.reaching.iter().map(|&it| flow.definitions[it].at.map(|at| flow.method.lines[at])).collect();
        let reaches = |pair: &PairReport| {
            reaching.contains(&self.class.definitions[pair.definition].at.map(|it| it.line))
        };
        let pairs = self.pairs.get(&self.original_offset(read.at))?.iter().copied();
        let pairs: Vec<_> = pairs.filter(|pair| fits(pair) && reaches(pair)).collect();
        let variable = flow.variables[read.variable].name.clone();
        (!pairs.is_empty()).then(|| Access { variable, line: flow.method.lines[read.at], pairs })
    }

    fn exits(&self, from: usize, block: &Block) -> Vec<Link<'r>> {
        let flow = self.flow;
        match flow.decisions.binary_search_by_key(&block.last(), |decision| decision.at) {
            Ok(index) if flow.is_own(block.last()) => self.branches(from, index, &flow.decisions[index]),
            _ => self.plain_links(from, flow.onward(block).map(|edge| edge.to)),
        }
    }

    fn plain_links(&self, from: usize, targets: impl IntoIterator<Item = Label>) -> Vec<Link<'r>> {
        self.shown
            .nodes_from(targets)
            .into_iter()
            .map(|to| link(from, to, LinkKind::Next, String::new()))
            .collect()
    }

    fn branches(&self, from: usize, index: usize, decision: &Decision) -> Vec<Link<'r>> {
        let flow = self.flow;
        let mut links = Vec::new();
        for arm in &decision.arms {
            let outcome = Outcome::of(flow, decision, arm);
            let targets = [flow.method.offset(arm.target), self.original_offset(arm.target)];
            let is_arm = |turn: Turn| {
                turn.outcome == outcome && (outcome != Outcome::Case || targets.contains(&turn.target.offset))
            };
            let mut branches = self.branches.get(&self.original_offset(decision.at)).into_iter().flatten();
            let status = branches.find(|(turn, _)| is_arm(*turn)).map(|&(_, status)| status);
            for to in self.shown.nodes_from([arm.target]) {
                let tested = self.tested.get(&index).into_iter().flatten();
                let reads =
                    tested.filter_map(|read| self.read(read, |pair| pair.turn.is_some_and(is_arm))).collect();
                links.push(Link {
                    status,
                    reads,
                    ..link(from, to, LinkKind::Branch, outcome_name(outcome).into())
                });
            }
        }
        links
    }

    fn exceptions(&self, from: usize, block: &Block) -> Vec<Link<'r>> {
        let (flow, handlers) = (self.flow, &self.flow.method.code.handlers);
        let mut caught = BTreeMap::<Label, BTreeSet<_>>::new();
        for at in block.labels.clone().filter(|&at| flow.risks[at] == Risk::Throws) {
            for handler in flow.graph.handlers_at(at).iter().map(|&index| &handlers[index]) {
                caught
                    .entry(handler.target)
                    .or_default()
                    .insert(caught_name(flow, handler).unwrap_or("any".into()));
                if flow.method.catches_everything(handler) {
                    break;
                }
            }
        }
        let links = caught.into_iter().flat_map(|(target, names)| {
            let label = format!("throws {}", Vec::from_iter(names).join(" | "));
            self.shown
                .nodes_from([target])
                .into_iter()
                .map(move |to| link(from, to, LinkKind::Exception, label.clone()))
        });
        links.collect()
    }

    fn original_offset(&self, label: Label) -> u16 {
        self.flow.method.offset(self.flow.first_copy(label))
    }
}

fn link<'r>(from: usize, to: usize, kind: LinkKind, label: String) -> Link<'r> {
    Link { from, to, kind, label, status: None, reads: Vec::new() }
}

fn outcome_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::True => "true",
        Outcome::False => "false",
        Outcome::Case => "case",
        Outcome::Default => "default",
    }
}

fn grouped<K: Eq + std::hash::Hash, V>(entries: impl Iterator<Item = (K, V)>) -> FxHashMap<K, Vec<V>> {
    let mut groups = FxHashMap::<K, Vec<V>>::default();
    entries.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}
