//! Turns what the copies of a function did into facts about its declaration.

use std::collections::BTreeSet;

use ducat_classfile::{Label, display};
use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::counterpart::Counterpart;
use super::landmarks::{Body, Event, Line};
use super::{Owner, Sightings};
use crate::aspects::{AdviceCopy, copied_constructors};
use crate::flow::{Edge, Risk};
use crate::requirements::Proof;
use crate::{Class, Fact, Flow};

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

impl Credits {
    pub fn of(class: &Class, sightings: &[&Sightings]) -> Self {
        let mut credits = Self::default();
        let name = display(class.file.name);
        let of_class: Vec<_> = sightings.iter().filter_map(|it| it.events.get(name.as_ref())).collect();
        for (method, member) in class.written_methods().filter(|_| !of_class.is_empty()) {
            let seen: FxHashSet<_> = of_class.iter().filter_map(|it| it.get(member.name)).flatten().collect();
            if let Some(Ok(flow)) = (!seen.is_empty()).then(|| Flow::of(class, member)) {
                credits.add(method, &flow, &seen);
            }
        }
        credits
    }

    /// Adds what a method did with the code of `class` that AspectJ copied into it. `holds` tells of its class.
    pub fn add_woven(&mut self, class: &Class, copy: &Flow, holds: impl Fn(Proof) -> bool) {
        let advice = AdviceCopy::of(&copy.method, class);
        let advice = advice.map(|it| (it.advice, it.labels.into_iter().map(Some).collect()));
        let is_own = copy.method.class.file.bytes == class.file.bytes;
        let constructors = if is_own { copied_constructors(&copy.method) } else { Vec::new() };
        for (method, labels) in advice.into_iter().chain(constructors) {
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

    fn add(&mut self, method: usize, flow: &Flow, seen: &FxHashSet<&Event>) {
        let own: Vec<_> = (0..flow.risks.len()).filter(|&label| flow.is_own(label)).collect();
        let body = Body::new(flow, Owner::Method, &own);
        let mut facts: FxHashSet<_> = body
            .events()
            .into_iter()
            .filter(|(event, _)| seen.contains(event))
            .map(|(_, fact)| fact)
            .collect();
        let mut started: Vec<_> =
            own.iter().copied().filter(|&it| facts.contains(&flow.started(it))).collect();
        let mut lines = FxHashMap::<u16, (Line, Label, Label)>::default();
        for &(label, line) in &body.labels {
            lines.entry(line.number).or_insert((line, label, label)).2 = label;
        }
        for event in seen {
            let Event::Entered(entered) = event else { continue };
            let Some(&(line, first, last)) = lines.get(&entered.number) else { continue };
            self.lines.insert((method, line.number));
            started.push(0);
            started.extend((flow.graph.index_at(first) == flow.graph.index_at(last)).then_some(first));
            self.approximated.extend((entered.decisions != line.decisions).then_some(method));
        }
        add_consequences(flow, started, &mut facts);
        self.facts.extend(facts.into_iter().map(|fact| (method, fact)));
    }
}

/// Adds what must have run before the `started` instructions, and what could not fail to follow them.
/// That recovers most of a test that the compiler folded away, because an argument was a constant.
fn add_consequences(flow: &Flow, mut started: Vec<Label>, facts: &mut FxHashSet<Fact>) {
    let graph = &flow.graph;
    let edges = || graph.reachable_blocks().flat_map(|block| graph.exits(block)).copied();
    let only_ways_in: FxHashMap<Label, Edge> =
        edges().filter(|edge| graph.block_at(edge.to).has_one_way_in).map(|edge| (edge.to, edge)).collect();
    // An arm with several edges does not tell which of them was taken.
    let arms = flow.decisions.iter().flat_map(|decision| &decision.arms).filter(|arm| arm.edges.len() > 1);
    let uncertain: FxHashSet<Edge> = arms.flat_map(|arm| &arm.edges).copied().collect();
    for edge in edges().filter(|it| !uncertain.contains(it) && facts.contains(&Fact::Left(flow.exit(*it)))) {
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
        started.extend((label > block.labels.start).then(|| label - 1));
        started.extend((label < block.last() && cannot_fail).then_some(label + 1));
        let way_out = (label == block.last() && cannot_fail).then(|| flow.plain_exit(block)).flatten();
        for edge in only_ways_in.get(&label).copied().into_iter().chain(way_out) {
            facts.insert(Fact::Left(flow.exit(edge)));
            started.extend([edge.from, edge.to]);
        }
    }
}
