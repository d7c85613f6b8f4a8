//! Makes the graph from a method's flow and its part of the report.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::Label;
use ducat_coverage::{ClassReport, MethodReport, Pair, Status};
use ducat_method::Flow;
use ducat_method::flow::{Block, Decision, Risk, Use};
use ducat_method::requirements::{Outcome, Turn};
use rustc_hash::FxHashMap;

use super::shown::{Part, Shown};
use super::{Access, Graph, Kind, Link, LinkKind, Node, Role};
use crate::target::Member;
use crate::witness::OutlinedReport;
use ducat_witness::caught_name;

struct Builder<'r, 'f, 'a> {
    flow: &'f Flow<'a>,
    class: &'r ClassReport,
    method: &'r MethodReport,
    shown: Shown<'f, 'a>,
    /// By the offset of their use.
    pairs: FxHashMap<u16, Vec<Pair<'r>>>,
    /// Those whose definitions class scope follows: c-uses by the offset of the use, p-uses by that of the decision.
    followed: FxHashMap<u16, Vec<Pair<'r>>>,
    /// The variable of each write to a field that class scope follows, by its offset.
    writes: FxHashMap<u16, String>,
    /// By the offset of their decision.
    branches: FxHashMap<u16, Vec<(Turn, Status)>>,
    /// By the offset of their first instruction.
    blocks: FxHashMap<u16, Status>,
    /// The p-uses of each decision.
    tested: FxHashMap<usize, Vec<&'f Use>>,
}

impl<'r> Graph<'r> {
    pub(crate) fn of_flow(flow: &Flow, member: Member<'r>, outlined: Option<&OutlinedReport>) -> Self {
        let mut graph = Self::empty(Kind::Flow, member.0, Some(member.1));
        graph.add_flow(flow, (member, String::new()), outlined, None);
        graph
    }

    /// Adds a method's entry, its blocks and, with `calls`, its exit. It gives each call with the node that ends
    /// there, and leaves it to the caller to join that node to the next.
    pub(super) fn add_flow(
        &mut self,
        flow: &Flow,
        named: (Member<'r>, String),
        outlined: Option<&OutlinedReport>,
        calls: Option<&BTreeSet<Label>>,
    ) -> Vec<(Label, usize)> {
        let (class, method) = named.0;
        // What the weaver leaves of a method with around advice has none of its pairs.
        let is_own = flow.method.index == method.index;
        let own_blocks = method.blocks.iter().filter(|block| usize::from(block.method) == flow.method.index);
        let (followed, local): (Vec<_>, Vec<_>) =
            method.pairs().filter(|_| is_own).partition(|it| class.site_of(it.definition).is_some());
        let builder = Builder {
            flow,
            class,
            method,
            shown: Shown::of(flow, calls),
            pairs: grouped(local.into_iter().map(|pair| (pair.at.offset, pair))),
            followed: grouped(
                followed.into_iter().map(|it| (it.turn.map_or(it.at, |turn| turn.decision).offset, it)),
            ),
            writes: outlined
                .iter()
                .filter(|_| is_own)
                .flat_map(|outlined| outlined.writes_in(class, method))
                .collect(),
            branches: grouped(
                method.branches.iter().filter(|_| is_own).map(|&branch| (branch.0.decision.offset, branch)),
            ),
            blocks: own_blocks.map(|block| (block.offset, block.status)).collect(),
            tested: grouped(flow.uses.iter().filter_map(|read| Some((read.decision?, read)))),
        };
        let mut nodes = vec![builder.entry()];
        let mut links = builder.plain_links(0, [0]);
        let first = self.nodes.len();
        let mut callers = Vec::new();
        for part in &builder.shown.parts {
            match part.call {
                Some(call) => callers.push((call, first + nodes.len())),
                None => links.extend(builder.exits(nodes.len(), part.block)),
            }
            links.extend(builder.exceptions(nodes.len(), part));
            nodes.push(builder.node(part));
        }
        nodes.extend(builder.shown.exit.map(|_| Node { role: Role::Exit, ..Node::default() }));
        let method = Some(self.methods.len());
        self.nodes.extend(nodes.into_iter().map(|node| Node { method, ..node }));
        self.links.extend(links.into_iter().map(|it| Link {
            from: first + it.from,
            to: first + it.to,
            ..it
        }));
        self.methods.push(named);
        callers
    }
}

impl<'r> Builder<'r, '_, '_> {
    fn entry(&self) -> Node<'r> {
        let definitions: BTreeSet<_> = self.pairs.values().flatten().map(|pair| pair.definition).collect();
        let on_entry =
            definitions.into_iter().map(|it| &self.class.definitions[it]).filter(|it| it.at.is_none());
        let access =
            |variable: &String| Access { variable: variable.clone(), line: self.method.line, pairs: vec![] };
        Node {
            role: Role::Entry,
            accesses: on_entry.map(|it| access(&it.variable)).collect(),
            ..Node::default()
        }
    }

    fn node(&self, Part { block, labels, .. }: &Part) -> Node<'r> {
        let flow = self.flow;
        // What follows a call may have no code of its own, and is then on the line of the call.
        let from_call = labels.start.saturating_sub(1).max(block.labels.start)..labels.end;
        let own = from_call.filter(|&at| flow.is_own(at));
        let lines: BTreeSet<_> = own.map(|at| flow.method.lines[at]).filter(|&line| line != 0).collect();
        let reads = flow.uses[flow.uses_in(labels)].iter().filter(|read| read.decision.is_none());
        let mut accesses: Vec<_> =
            reads.filter_map(|read| Some((read.at, self.read(read, |_| true)?))).collect();
        let followed = labels.clone().flat_map(|at| {
            self.followed_reads(at, |it| it.turn.is_none()).into_iter().map(move |it| (at, it))
        });
        accesses.extend(followed);
        accesses.extend(labels.clone().filter_map(|at| {
            let variable = self.writes.get(&self.original_offset(at))?.clone();
            Some((at, Access { variable, line: flow.method.lines[at], pairs: Vec::new() }))
        }));
        accesses.extend(flow.definitions_in(labels).iter().filter_map(|definition| {
            let at = definition.at?;
            let variable = &flow.variables[definition.variable?];
            let access =
                Access { variable: variable.name.clone(), line: flow.method.lines[at], pairs: Vec::new() };
            let is_listed = self.writes.contains_key(&self.original_offset(at));
            (flow.is_own(at) && !variable.is_inlined && !is_listed).then_some((at, access))
        }));
        accesses.sort_by_key(|&(at, _)| at);
        let first = block.labels.clone().find(|&at| flow.is_own(at));
        let status = first.and_then(|at| self.blocks.get(&self.original_offset(at))).copied().or_else(|| {
            // The report counts it with another block. That its lines ran does not show that it did.
            let statuses =
                lines.iter().filter_map(|line| self.method.lines.get(line)).map(|line| line.status);
            statuses.max().filter(|&status| status != Status::Covered)
        });
        // A call may never have returned, so that the block began says nothing of what follows the call.
        let is_doubtful = |status: &Status| *status == Status::Covered && labels.start > block.labels.start;
        let of_lines =
            || lines.iter().next_back().and_then(|line| self.method.lines.get(line)).map(|line| line.status);
        let status = if status.as_ref().is_some_and(is_doubtful) {
            of_lines().filter(|it| !is_doubtful(it))
        } else {
            status
        };
        Node {
            role: Role::Block,
            method: None,
            offset: Some(flow.method.offset(labels.start.min(block.last()))),
            lines: lines.into_iter().collect(),
            status,
            accesses: accesses.into_iter().map(|(_, access)| access).collect(),
        }
    }

    /// `None` for a load that the report counts with an earlier one.
    fn read(&self, read: &Use, fits: impl Fn(Pair) -> bool) -> Option<Access<'r>> {
        let flow = self.flow;
        // Only some of the definitions may reach this copy of a `finally` block.
        let reaching: BTreeSet<_> =
            read.reaching.iter().map(|&it| flow.definitions[it].at.map(|at| flow.method.lines[at])).collect();
        let reaches =
            |pair: Pair| reaching.contains(&self.class.definitions[pair.definition].at.map(|it| it.line));
        let pairs = self.pairs.get(&self.original_offset(read.at))?.iter().copied();
        let pairs: Vec<_> = pairs.filter(|&pair| fits(pair) && reaches(pair)).collect();
        let variable = flow.variables[read.variable].name.clone();
        (!pairs.is_empty()).then(|| Access { variable, line: flow.method.lines[read.at], pairs })
    }

    /// The uses of class scope that are loaded, or decided on, at a label.
    fn followed_reads(&self, at: Label, fits: impl Fn(Pair) -> bool) -> Vec<Access<'r>> {
        let mut uses = BTreeMap::<_, Vec<_>>::new();
        for &pair in
            self.followed.get(&self.original_offset(at)).into_iter().flatten().filter(|it| fits(**it))
        {
            uses.entry((pair.at, &self.class.definitions[pair.definition].variable)).or_default().push(pair);
        }
        uses.into_iter()
            .map(|((read, variable), pairs)| Access { variable: variable.clone(), line: read.line, pairs })
            .collect()
    }

    fn exits(&self, from: usize, block: &Block) -> Vec<Link<'r>> {
        let flow = self.flow;
        match flow.decisions.binary_search_by_key(&block.last(), |decision| decision.at) {
            Ok(index) if flow.is_own(block.last()) => self.branches(from, index, &flow.decisions[index]),
            _ => {
                let exit =
                    self.shown.exit_after(block).map(|to| Link::new(from, to, LinkKind::Next, String::new()));
                self.plain_links(from, flow.onward(block).map(|edge| edge.to))
                    .into_iter()
                    .chain(exit)
                    .collect()
            }
        }
    }

    fn plain_links(&self, from: usize, targets: impl IntoIterator<Item = Label>) -> Vec<Link<'r>> {
        self.shown
            .nodes_from(targets)
            .into_iter()
            .map(|to| Link::new(from, to, LinkKind::Next, String::new()))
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
                let takes_arm = |pair: Pair| pair.turn.is_some_and(is_arm);
                let reads = tested
                    .filter_map(|read| self.read(read, takes_arm))
                    .chain(self.followed_reads(decision.at, takes_arm))
                    .collect();
                links.push(Link {
                    status,
                    reads,
                    ..Link::new(from, to, LinkKind::Branch, outcome_name(outcome).into())
                });
            }
        }
        links
    }

    fn exceptions(&self, from: usize, part: &Part) -> Vec<Link<'r>> {
        let flow = self.flow;
        let handlers = &self.flow.method.code.handlers;
        let mut caught = BTreeMap::<Label, BTreeSet<_>>::new();
        for at in part.labels.clone().filter(|&at| flow.risks[at] == Risk::Throws) {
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
                .map(move |to| Link::new(from, to, LinkKind::Exception, label.clone()))
        });
        links.collect()
    }

    fn original_offset(&self, label: Label) -> u16 {
        self.flow.method.offset(self.flow.first_copy(label))
    }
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
    for (key, value) in entries {
        groups.entry(key).or_default().push(value);
    }
    groups
}
