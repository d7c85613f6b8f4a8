//! Checks that a rewritten method runs the original's instructions in the original's order, and finds its edges.
//!
//! Each original instruction has an *anchor*: a label that control passes exactly when the instruction is due. Mostly
//! that is its counterpart. But a mocking tool *wraps* a call in a test that may go round it, and then the anchor is
//! where that test begins.
//!
//! Added code must lead from each anchor to the anchors of the instruction's successors, and to no other. It may end
//! the method only before the first instruction and after the last, since a probe vouches for the code up to the next
//! instruction that can throw.

use std::collections::BTreeMap;

use ducat_classfile::opcode::{ATHROW, GETSTATIC, INVOKEINTERFACE};
use ducat_classfile::{Code, Instruction, Label, Place};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

/// Where the places of an original method are in the rewritten one.
pub(super) struct Places {
    /// By original label. Unreachable code has none.
    pub anchors: Vec<Option<Label>>,
    /// For each edge of a jump, a switch or a wrapped instruction, the edges of which control then takes exactly one.
    pub edges: BTreeMap<Place, Vec<Place>>,
}

struct Checker<'c> {
    original: &'c Code<'c>,
    rewritten: &'c Code<'c>,
    counterparts: &'c [Option<Label>],
    places: Places,
    /// By rewritten label, the original instruction whose anchor it is.
    anchored: Vec<Option<Label>>,
}

/// Where added code leads from some edges.
#[derive(Default)]
struct Trace {
    /// The edges that arrive at an anchor, each with the anchor's original label.
    arrivals: Vec<(Place, Label)>,
    may_end_method: bool,
}

/// The labels that control can reach, in order. Rewriters blank the others.
pub(super) fn reachable(code: &Code) -> Vec<Label> {
    let mut seen = FixedBitSet::with_capacity(code.instructions.len());
    let mut unvisited = vec![0];
    while !unvisited.is_empty() {
        while let Some(label) = unvisited.pop() {
            if !seen.put(label) {
                unvisited.extend(edges_from(code, label).map(destination));
            }
        }
        let live = code.handlers.iter().filter(|handler| seen.contains_any_in_range(handler.range.clone()));
        unvisited.extend(live.map(|handler| handler.target).filter(|&target| !seen[target]));
    }
    seen.ones().collect()
}

/// `counterparts` are by original label. `None` if the rewritten method may run them in another order.
pub(super) fn places(original: &Code, rewritten: &Code, counterparts: &[Option<Label>]) -> Option<Places> {
    let anchors = anchors(original, rewritten, counterparts);
    let mut anchored = vec![None; rewritten.instructions.len()];
    for (label, anchor) in anchors.iter().enumerate() {
        if let Some(anchor) = *anchor {
            anchored[anchor] = Some(label);
        }
    }
    let places = Places { anchors, edges: BTreeMap::new() };
    let mut checker = Checker { original, rewritten, counterparts, places, anchored };
    if !checker.trace([Place::Entry]).leads_to(0) {
        return None;
    }
    for label in 0..original.instructions.len() {
        checker.check_successors(label)?;
    }
    checker.has_same_handlers().then_some(checker.places)
}

fn anchors(original: &Code, rewritten: &Code, counterparts: &[Option<Label>]) -> Vec<Option<Label>> {
    let matched = in_order(counterparts);
    let mut anchors = counterparts.to_vec();
    for (index, &(label, at)) in matched.iter().enumerate() {
        let first_added = index.checked_sub(1).map_or(0, |before| matched[before].1 + 1);
        if matches!(original.instructions[label].opcode, GETSTATIC..=INVOKEINTERFACE)
            && let Some(&(_, next)) = matched.get(index + 1)
            && let Some(start) = start_of_wrapper(rewritten, first_added, at, next)
        {
            anchors[label] = Some(start);
        }
    }
    anchors
}

/// If the added code from `first_added` on may go round the instruction `at`: the first label on every way through it.
/// `next` is the counterpart that follows.
fn start_of_wrapper(code: &Code, first_added: Label, at: Label, next: Label) -> Option<Label> {
    let added = &code.instructions[first_added..at];
    let goes_round = |jump: &Instruction| jump.targets().any(|target| at < target && target <= next);
    if !added.iter().any(Instruction::is_conditional_jump) || !added.iter().any(goes_round) {
        return None;
    }
    // What precedes the wrapper is the end of another, or a test that ends the method.
    let last_end = (first_added..at).rfind(|&label| ends_method(&code.instructions[label]));
    let start = last_end.map_or(first_added, |label| label + 1);
    let outside = code.instructions[..start].iter().chain(&code.instructions[next..]);
    let ways_in = outside.flat_map(Instruction::targets).filter(|target| (start..=at).contains(target));
    let handlers = code.handlers.iter().filter(|handler| handler.range.start < start);
    let ways_in =
        ways_in.chain(handlers.map(|handler| handler.target).filter(|target| (start..=at).contains(target)));
    Some(ways_in.max().unwrap_or(start))
}

impl Checker<'_> {
    fn check_successors(&mut self, label: Label) -> Option<()> {
        let (Some(at), Some(anchor)) = (self.counterparts[label], self.places.anchors[label]) else {
            return Some(());
        };
        let instruction = &self.original.instructions[label];
        if ends_method(instruction) {
            return self.trace(edges_from(self.rewritten, at)).arrivals.is_empty().then_some(());
        }
        if instruction.targets().next().is_none() {
            let trace = self.trace(edges_from(self.rewritten, anchor));
            if anchor != at {
                let last_edges = trace.arrivals.iter().map(|&(edge, _)| edge).collect();
                self.places.edges.insert(Place::FallThrough(label), last_edges);
            }
            return trace.leads_only_to(label + 1).then_some(());
        }
        for (edge, counterpart) in paired_edges(self.original, label, self.rewritten, at) {
            if !self.trace([counterpart]).leads_only_to(destination(edge)) {
                return None;
            }
            let known = self.places.edges.entry(edge).or_default();
            if !known.contains(&counterpart) {
                known.push(counterpart);
            }
        }
        Some(())
    }

    /// Whether each handler over a counterpart leads to one of the original's handlers over it, or out of the method.
    fn has_same_handlers(&self) -> bool {
        let in_order = in_order(self.counterparts);
        self.rewritten.handlers.iter().all(|handler| {
            let first = in_order.partition_point(|&(_, at)| at < handler.range.start);
            let mut covered = in_order[first..].iter().take_while(|&&(_, at)| at < handler.range.end);
            let trace = self.trace([Place::Before(handler.target)]);
            covered.all(|&(label, _)| {
                trace.arrivals.iter().all(|&(_, target)| {
                    let mut own = self.original.handlers.iter();
                    own.any(|own| own.target == target && own.range.contains(&label))
                })
            })
        })
    }

    /// Follows edges of the rewritten method up to the next anchors.
    fn trace(&self, edges: impl IntoIterator<Item = Place>) -> Trace {
        let mut trace = Trace::default();
        let mut seen = FxHashSet::default();
        let mut unvisited = Vec::from_iter(edges);
        while let Some(edge) = unvisited.pop() {
            let at = destination(edge);
            if let Some(label) = self.anchored[at] {
                if !trace.arrivals.contains(&(edge, label)) {
                    trace.arrivals.push((edge, label));
                }
            } else if seen.insert(at) {
                trace.may_end_method |= ends_method(&self.rewritten.instructions[at]);
                unvisited.extend(edges_from(self.rewritten, at));
            }
        }
        trace
    }
}

impl Trace {
    /// Whether it arrives at this original instruction and at no other.
    fn leads_to(&self, label: Label) -> bool {
        !self.arrivals.is_empty() && self.arrivals.iter().all(|&(_, reached)| reached == label)
    }

    fn leads_only_to(&self, label: Label) -> bool {
        self.leads_to(label) && !self.may_end_method
    }
}

/// Each edge of an original jump or switch, with the edge that its counterpart takes instead.
fn paired_edges(original: &Code, label: Label, rewritten: &Code, at: Label) -> Vec<(Place, Place)> {
    let mut others = Vec::from_iter(edges_from(rewritten, at));
    if original.instructions[label].opcode != rewritten.instructions[at].opcode {
        others.reverse();
    }
    edges_from(original, label).zip(others).collect()
}

/// Each original label that has a counterpart, with that.
fn in_order(counterparts: &[Option<Label>]) -> Vec<(Label, Label)> {
    counterparts.iter().enumerate().filter_map(|(label, at)| Some((label, (*at)?))).collect()
}

fn edges_from<'c>(code: &'c Code, from: Label) -> impl Iterator<Item = Place> + 'c {
    let instruction = &code.instructions[from];
    let goes_on = instruction.falls_through() && from + 1 < code.instructions.len();
    instruction
        .targets()
        .map(move |to| Place::Jump { to, from })
        .chain(goes_on.then_some(Place::FallThrough(from)))
}

fn destination(edge: Place) -> Label {
    match edge {
        Place::Entry => 0,
        Place::Jump { to, .. } | Place::Before(to) => to,
        Place::FallThrough(from) => from + 1,
    }
}

fn ends_method(instruction: &Instruction) -> bool {
    instruction.is_return() || instruction.opcode == ATHROW
}
