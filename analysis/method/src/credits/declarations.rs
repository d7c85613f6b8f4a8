//! Turns what the copies of a function did into facts about its declaration.

use std::collections::{BTreeMap, BTreeSet};

use ducat_classfile::Label;
use ducat_data::Fact;
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::{Evaluator, Folding};
use super::copy_events::CopyEvents;
use super::counterpart::Counterpart;
use super::landmarks::{Body, Event, Line};
use crate::aspects::{CopiedMethod, copied_constructors};
use crate::flow::{Block, Edge, Risk};
use crate::inlining::{Owner, is_copied_class, lambdas_in};
use crate::items::Proof;
use crate::{Class, Flow};

/// What is known of a class's methods from their copies. A method is known by its position in the class.
#[derive(Default)]
pub struct Credits {
    facts: FxHashSet<(usize, Fact)>,
    lines: FxHashSet<(usize, u16)>,
    /// The methods of which a copy ran that AspectJ made.
    woven: FxHashSet<usize>,
    /// The methods of which a copy ran that had lost a decision to the compiler's optimiser.
    pub approximated: BTreeSet<usize>,
}

/// A line of a declaration, with its first and last instruction.
struct LineExtent {
    line: Line,
    first: Label,
    last: Label,
}

impl Credits {
    pub fn of(class: &Class, copies: &[&CopyEvents]) -> Self {
        let mut credits = Self::default();
        let owners = Self::declaring_classes(class);
        let of_class: Vec<_> = copies
            .iter()
            .flat_map(|copies| owners.iter().filter_map(|owner| copies.events.get(owner)))
            .collect();
        if of_class.is_empty() {
            return credits;
        }
        for (method, member) in class.written_methods() {
            let names =
                if is_copied_class(&class.file) { lambdas_in(class, member) } else { vec![member.name] };
            let is_copy = |function: &[u8]| names.iter().any(|name| may_be_copy_of(name, function));
            let copied = of_class.iter().copied().flatten().filter(|(function, _)| is_copy(function));
            let copied: Vec<_> = copied.collect();
            if copied.is_empty() {
                continue;
            }
            let Ok(flow) = Flow::of(class, member) else { continue };
            let evaluator = Evaluator::new(&flow);
            let mut seen = BTreeMap::<Folding, FxHashSet<&Event>>::new();
            for (function, by_arguments) in copied {
                for (arguments, events) in by_arguments {
                    // Default arguments run in the copy of another function, which has other parameters.
                    let is_own = function == member.name;
                    let folding = if is_own { evaluator.folding(arguments) } else { Folding::default() };
                    seen.entry(folding).or_default().extend(events);
                }
            }
            for (folding, seen) in &seen {
                credits.add(method, &flow, folding, seen);
            }
        }
        credits
    }

    /// The internal names by which copies know the code of a class. A `crossinline` lambda is in a class that Kotlin
    /// copied, but its copies name the class in whose source it stands.
    pub fn declaring_classes(class: &Class) -> Vec<String> {
        match &class.source_map {
            Some(map) if is_copied_class(&class.file) => map.caller_classes().map(String::from).collect(),
            _ => vec![class.file.name.internal().into()],
        }
    }

    /// Adds what a method did with the code of `class` that AspectJ copied into it. `holds` tells of its class.
    pub fn add_woven(&mut self, class: &Class, copy: &Flow, holds: impl Fn(Proof) -> bool) {
        let advice = CopiedMethod::advice(&copy.method, class);
        let is_own = copy.method.class.file.bytes == class.file.bytes;
        let constructors = if is_own { copied_constructors(&copy.method) } else { Vec::new() };
        for CopiedMethod { index: method, labels } in advice.into_iter().chain(constructors) {
            let Ok(original) = Flow::of(class, &class.file.methods[method]) else { continue };
            let counterpart = Counterpart { original: &original, copy, labels: &labels };
            for (_, fact) in
                counterpart.facts().filter(|&(fact, _)| holds(Proof { method: copy.method.index, fact }))
            {
                self.facts.insert((method, fact));
                self.woven.insert(method);
            }
        }
    }

    pub fn proves(&self, proof: Proof) -> bool {
        self.facts.contains(&(proof.method, proof.fact))
    }

    /// Whether any copy of a method ran.
    pub fn has_method(&self, method: usize) -> bool {
        self.woven.contains(&method) || self.lines.iter().any(|&(other, _)| other == method)
    }

    pub fn has_line(&self, method: usize, line: u16) -> bool {
        self.lines.contains(&(method, line))
    }

    fn add(&mut self, method: usize, flow: &Flow, folding: &Folding, seen: &FxHashSet<&Event>) {
        let live = folding.live_blocks(flow);
        let labels = live.iter().flat_map(|block| block.labels.clone());
        let own: Vec<_> = labels.filter(|&label| flow.is_own(label)).collect();
        let body = Body::new(flow, Owner::Method, &own, folding);
        let mut facts: FxHashSet<_> = body
            .events()
            .into_iter()
            .filter(|(event, _)| seen.contains(event))
            .map(|(_, fact)| fact)
            .collect();
        let mut started: Vec<_> =
            own.iter().copied().filter(|&label| facts.contains(&flow.started(label))).collect();
        let mut traced = FxHashMap::<Event, Vec<Label>>::default();
        for (event, label) in body.traces().filter(|(event, _)| seen.contains(event)) {
            traced.entry(event).or_default().push(label);
        }
        started.extend(traced.into_values().filter(|labels| labels.len() == 1).flatten());
        let mut lines = FxHashMap::<u16, LineExtent>::default();
        for &(label, line) in &body.labels {
            lines.entry(line.number).or_insert(LineExtent { line, first: label, last: label }).last = label;
        }
        for event in seen {
            let Event::Entered(entered) = event else { continue };
            let Some(&LineExtent { line, first, last }) = lines.get(&entered.number) else { continue };
            self.lines.insert((method, line.number));
            started.push(0);
            let is_folded = (first..=last).any(|label| folding.removes(label));
            if flow.graph.index_at(first) == flow.graph.index_at(last)
                || (is_folded && is_entered_only_at(flow, first, last))
            {
                started.push(first);
            }
            if entered.decisions != line.decisions {
                self.approximated.insert(method);
            }
        }
        add_consequences(flow, folding, &live, started, &mut facts);
        self.facts.extend(facts.into_iter().map(|fact| (method, fact)));
    }
}

/// Whether the code under the marker of `function` may be a copy of a method's. Default arguments are under the marker
/// of the caller, if under any, so only their lines tell.
fn may_be_copy_of(method: &[u8], function: &[u8]) -> bool {
    match method.strip_suffix(b"$default") {
        Some(own) => function != own,
        None => function == method,
    }
}

/// Whether the instructions from `first` to `last` can only run after `first`.
fn is_entered_only_at(flow: &Flow, first: Label, last: Label) -> bool {
    let rest = first + 1..=last;
    let enters = |edge: Edge| rest.contains(&edge.to) && !(first..=last).contains(&edge.from);
    !flow.graph.reachable_edges().any(enters)
        && !flow.method.code.handlers.iter().any(|handler| rest.contains(&handler.target))
}

/// For each start of a block: the edge that is the only way there among the `live` blocks, or `None` if it has others.
fn only_ways_in(flow: &Flow, folding: &Folding, live: &[&Block]) -> FxHashMap<Label, Option<Edge>> {
    let handlers = flow.method.code.handlers.iter().map(|handler| handler.target);
    let mut ways: FxHashMap<_, _> = handlers.chain([0]).map(|start| (start, None)).collect();
    for edge in live.iter().flat_map(|block| folding.exits(flow, block)) {
        ways.entry(edge.to).and_modify(|way| *way = None).or_insert(Some(edge));
    }
    ways
}

/// Adds what must have run before the `started` instructions, and what could not fail to follow them.
/// That recovers the tests that the compiler folded away.
fn add_consequences(
    flow: &Flow,
    folding: &Folding,
    live: &[&Block],
    mut started: Vec<Label>,
    facts: &mut FxHashSet<Fact>,
) {
    let graph = &flow.graph;
    let only_ways_in = only_ways_in(flow, folding, live);
    // An arm with several edges does not tell which of them was taken.
    let arms = flow.decisions.iter().flat_map(|decision| &decision.arms).filter(|arm| arm.edges.len() > 1);
    let uncertain: FxHashSet<Edge> = arms.flat_map(|arm| &arm.edges).copied().collect();
    for edge in graph
        .reachable_edges()
        .filter(|edge| !uncertain.contains(edge) && facts.contains(&Fact::Left(flow.exit(*edge))))
    {
        started.extend([edge.from, edge.to]);
    }
    let mut known = FixedBitSet::with_capacity(flow.risks.len());
    while let Some(label) = started.pop() {
        if known.put(label) {
            continue;
        }
        facts.insert(flow.started(label));
        let block = graph.block_at(label);
        let cannot_fail = flow.risks[label] == Risk::None;
        if label > block.labels.start {
            started.push(label - 1);
        }
        if label < block.last() && cannot_fail {
            started.push(label + 1);
        }
        let way_out = if label == block.last() && cannot_fail { flow.plain_exit(block) } else { None };
        for edge in only_ways_in
            .get(&label)
            .copied()
            .flatten()
            .into_iter()
            .chain(way_out)
            .chain(folding.taken_at(label))
        {
            facts.insert(Fact::Left(flow.exit(edge)));
            started.extend([edge.from, edge.to]);
        }
    }
}
