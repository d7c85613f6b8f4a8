//! The cheapest definition-clear paths from one point to the others within one invocation of a method.
//!
//! Such a path is *same-level*: each call on it returns, or throws, before the path ends. The search never goes into
//! a callee. If the callee may write the field of the followed object, the call is crossed by the callee's
//! [`Summary`], or not at all. Any other call is crossed for free.
//!
//! The object is followed only as a receiver, and a static field everywhere. A callee that writes the field of one of
//! its arguments is not noticed, so a path is a suggestion and no proof.

use ducat_method::members::Base;
use ducat_method::members::outline::{Block, CallKind, Catch, Step};
use ducat_program::units::MemberId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::subpath::{Action, Subpath};
use super::supergraph::{Completion, Point, StepId, Supergraph};
use crate::cost::{Cost, Likelihood};
use crate::dijkstra::{ShortestPaths, Successor};

/// The field whose value a search follows.
#[derive(Clone, Copy)]
pub(super) struct FollowedField {
    pub id: MemberId,
    pub is_static: bool,
}

/// The references that are known to point to the followed object in one invocation: the one through which the path's
/// first access goes, and the one of its last. They may be the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Aliases([Base; 2]);

/// The summary edges of a method: for each way to end, the cheapest path from its entry that does not write the field
/// of its receiver. A method that always writes it has none.
#[derive(Default)]
pub(super) struct Summary {
    returning: Option<Subpath>,
    throwing: Option<Subpath>,
}

/// The summary of each method that may write the field, itself or in a callee.
pub(super) type Summaries = FxHashMap<usize, Summary>;

/// Says which writes and calls kill the followed value.
pub(super) struct KillRule<'k> {
    /// Without a field, nothing kills.
    pub field: Option<FollowedField>,
    pub aliases: Aliases,
    pub summaries: &'k Summaries,
}

pub(super) struct SameLevelPaths {
    method: usize,
    paths: ShortestPaths<Point, EdgeKind>,
    /// The writes at which paths end. Those that only the compiler made are left out, since no reader could find them.
    kills: Vec<Kill>,
}

struct Kill {
    write: MemberId,
    at: StepId,
}

#[derive(Clone, Copy)]
enum EdgeKind {
    /// It is taken without the test's doing.
    Automatic,
    /// One of several exits of a block, by its index in [`Block::next`].
    Branch(usize),
    /// The step must throw.
    Throw,
    /// A whole call, by the callee's summary edge for one way to end.
    Summary { callee: usize, completion: Completion },
}

type Edge = Successor<Point, EdgeKind>;

impl Aliases {
    pub fn one(base: Base) -> Self {
        Self([base, base])
    }

    pub fn two(one: Base, other: Base) -> Self {
        Self([one, other])
    }
}

impl FollowedField {
    /// Whether an access through `base` is certainly one to the followed value.
    pub fn is_reached_through(self, base: Base, Aliases(aliases): Aliases) -> bool {
        self.is_static || (base != Base::Unknown && aliases.contains(&base))
    }
}

impl Summary {
    pub fn edge(&self, completion: Completion) -> Option<&Subpath> {
        match completion {
            Completion::Returns => self.returning.as_ref(),
            Completion::Throws => self.throwing.as_ref(),
        }
    }

    /// Takes a path as the edge for a way to end if it is the first or the cheapest yet, and tells whether it was.
    pub fn improve(&mut self, completion: Completion, path: Subpath) -> bool {
        let edge = match completion {
            Completion::Returns => &mut self.returning,
            Completion::Throws => &mut self.throwing,
        };
        let is_better = edge.as_ref().is_none_or(|known| path.cost < known.cost);
        if is_better {
            *edge = Some(path);
        }
        is_better
    }
}

impl KillRule<'_> {
    /// Whether a write to a field through `base` kills the value.
    fn kills(&self, written: Option<MemberId>, base: Base) -> bool {
        self.field
            .is_some_and(|field| written == Some(field.id) && field.is_reached_through(base, self.aliases))
    }

    /// The summary to cross a call by, if the callee may kill the value when it is called on `receiver`.
    fn summary(&self, callee: usize, receiver: Base) -> Option<&Summary> {
        if self.field?.is_reached_through(receiver, self.aliases) {
            self.summaries.get(&callee)
        } else {
            None
        }
    }
}

impl SameLevelPaths {
    pub fn search(graph: &Supergraph, method: usize, start: Point, rule: &KillRule) -> Self {
        let blocks = graph.blocks(method);
        let class = graph.id(method).class;
        let mut kills = Vec::new();
        let paths = ShortestPaths::search([start], |point, edges| match point {
            Point::Before { block, step } => {
                let at = StepId { method, block, step };
                match blocks[block].steps.get(step) {
                    Some(&Step::Write { reference, base, write })
                        if rule.kills(graph.unit.program.field_at(class, reference), base) =>
                    {
                        // No edge leads on from here.
                        if let Some(index) = write {
                            kills.push(Kill { write: MemberId { class, index }, at });
                        }
                    }
                    Some(Step::Read { .. } | Step::Write { .. }) => {
                        edges.push(automatic(at.after(Completion::Returns)));
                    }
                    Some(Step::MayThrow(_)) => add_edges_of_thrower(&blocks[block], at, edges),
                    Some(Step::Call(_)) => add_edges_across_call(graph, at, rule, edges),
                    None => add_exits(&blocks[block], edges),
                }
            }
            Point::Failed { block, step } => add_edges_to_handlers(&blocks[block].steps[step], edges),
            Point::End(_) => {}
        });
        Self { method, paths, kills }
    }

    /// The cheapest path to a point, if there is one. `summaries` must be those that the search had.
    pub fn path_to(&self, graph: &Supergraph, goal: Point, summaries: &Summaries) -> Option<Subpath> {
        let cost = self.paths.cost(goal)?;
        let method = graph.id(self.method);
        let mut actions = Vec::new();
        for edge in self.paths.edges_to(goal) {
            let Point::Before { block, step } = edge.from else { continue };
            let at = StepId { method: self.method, block, step };
            match edge.label {
                EdgeKind::Automatic => {}
                EdgeKind::Branch(exit) => actions.push(Action::Branch { method, block, exit }),
                EdgeKind::Throw => actions.push(Action::Throw { method, offset: graph.offset(at) }),
                EdgeKind::Summary { callee, completion } => {
                    // A call is worth telling only if the test must steer the callee.
                    if let Some(inside) = summaries[&callee].edge(completion)
                        && !inside.actions.is_empty()
                    {
                        actions.push(Action::Call {
                            method,
                            offset: graph.offset(at),
                            callee: graph.id(callee),
                        });
                        actions.extend(&inside.actions);
                    }
                }
            }
        }
        // Keep only the first of equal actions, or else their number could double with each level of calls.
        let mut seen = FxHashSet::default();
        actions.retain(|&action| seen.insert(action));
        Some(Subpath { cost, actions, avoided_writes: self.kills_before(graph, goal) })
    }

    /// The writes of this method that a test must avoid: those that ended a path which could have gone on to the goal.
    /// A callee's writes are not listed, since its actions already lead round them.
    fn kills_before(&self, graph: &Supergraph, goal: Point) -> Vec<MemberId> {
        if self.kills.is_empty() {
            return Vec::new();
        }
        let Point::Before { block, step } = goal else {
            // The goal is an end of the method, which any write may precede.
            return self.kills.iter().map(|kill| kill.write).collect();
        };
        let earlier_blocks = blocks_before(graph.blocks(self.method), block);
        let leads_to_goal =
            |at: StepId| earlier_blocks.contains(&at.block) || (at.block == block && at.step < step);
        self.kills.iter().filter(|kill| leads_to_goal(kill.at)).map(|kill| kill.write).collect()
    }
}

fn automatic(to: Point) -> Edge {
    Edge { node: to, label: EdgeKind::Automatic, cost: Cost::ZERO }
}

fn throwing(at: StepId, likelihood: Likelihood) -> Edge {
    Edge { node: at.after(Completion::Throws), label: EdgeKind::Throw, cost: likelihood.cost() }
}

fn add_exits(block: &Block, edges: &mut Vec<Edge>) {
    if let [only] = block.next[..] {
        edges.push(automatic(Point::top_of(only)));
    } else {
        for (exit, &next) in block.next.iter().enumerate() {
            edges.push(Edge {
                node: Point::top_of(next),
                label: EdgeKind::Branch(exit),
                cost: Cost::DECISION,
            });
        }
    }
    if block.returns {
        edges.push(automatic(Point::End(Completion::Returns)));
    }
}

/// The edges of a `throw` statement, or of another instruction that may throw and is no call, such as a division.
fn add_edges_of_thrower(block: &Block, at: StepId, edges: &mut Vec<Edge>) {
    let is_throw_statement = at.step + 1 == block.steps.len() && block.next.is_empty() && !block.returns;
    edges.push(automatic(at.after(Completion::Returns)));
    edges.push(throwing(at, if is_throw_statement { Likelihood::Known } else { Likelihood::Possible }));
}

fn add_edges_across_call(graph: &Supergraph, at: StepId, rule: &KillRule, edges: &mut Vec<Edge>) {
    let call = graph.call(at);
    let call_site = graph.call_site(at);
    // Code outside the unit is taken to leave the field alone, and to be able to throw.
    let mut may_run_harmless_code = call_site.may_call_outside_unit;
    let mut harmless_code_can_throw = call_site.may_call_outside_unit;
    for &callee in &call_site.callees {
        let Some(summary) = rule.summary(callee, call.base) else {
            may_run_harmless_code = true;
            harmless_code_can_throw |= graph.unit.methods[callee].can_throw;
            continue;
        };
        for completion in Completion::BOTH {
            if let Some(inside) = summary.edge(completion) {
                let label = EdgeKind::Summary { callee, completion };
                edges.push(Edge { node: at.after(completion), label, cost: inside.cost });
            }
        }
    }
    if may_run_harmless_code {
        edges.push(automatic(at.after(Completion::Returns)));
    }
    if harmless_code_can_throw && !matches!(call.kind, CallKind::Lambda { .. }) {
        let rarely_throws = call.owner == "java/lang/StringBuilder" || call.name == "<init>";
        edges.push(throwing(at, if rarely_throws { Likelihood::FarFetched } else { Likelihood::Call }));
    }
}

fn add_edges_to_handlers(failed: &Step, edges: &mut Vec<Edge>) {
    let Some(catch) = catch_of(failed) else { return };
    edges.extend(catch.handlers.iter().map(|&handler| automatic(Point::top_of(handler))));
    if catch.escapes {
        edges.push(automatic(Point::End(Completion::Throws)));
    }
}

/// Where the exceptions of a step go, if it can throw.
fn catch_of(step: &Step) -> Option<&Catch> {
    match step {
        Step::Call(call) => Some(&call.catch),
        Step::MayThrow(catch) => Some(catch),
        Step::Read { .. } | Step::Write { .. } => None,
    }
}

/// The blocks that lead to a block by one edge or more.
fn blocks_before(blocks: &[Block], goal: usize) -> FxHashSet<usize> {
    let mut predecessors = vec![Vec::new(); blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        let handlers = block.steps.iter().filter_map(catch_of).flat_map(|catch| &catch.handlers);
        for &next in block.next.iter().chain(handlers) {
            predecessors[next].push(index);
        }
    }
    let mut found = FxHashSet::default();
    let mut unvisited = vec![goal];
    while let Some(block) = unvisited.pop() {
        for &predecessor in &predecessors[block] {
            if found.insert(predecessor) {
                unvisited.push(predecessor);
            }
        }
    }
    found
}
