//! In the method that declares a variable which closures share, finds the writes that each read can meet.

use ducat_classfile::Label;
use ducat_classfile::opcode::INVOKEDYNAMIC;
use fixedbitset::FixedBitSet;

use super::model::{BoxAccess, Ends, LocalWrites, SinkIndex, SinkKind, SourceIndex, SourceKind};
use crate::Flow;

pub(super) fn find_local_writes(flow: &Flow, ends: &mut Ends) {
    for source in ends.sources.indices() {
        if ends.sources[source].kind == SourceKind::NewBox {
            find_for_box(flow, ends, source);
        }
    }
}

fn find_for_box(flow: &Flow, ends: &mut Ends, new_box: SourceIndex) {
    let mut writes: Vec<(Label, SinkIndex)> = Vec::new();
    let mut captures = Vec::new();
    for sink in ends.sinks.iter().filter(|sink| sink.sources[..] == [new_box]) {
        match &sink.kind {
            SinkKind::BoxHandle(access) if let BoxAccess::Write(write) = **access => {
                writes.push((sink.at, write))
            }
            SinkKind::BoxHandle(_) => {}
            _ => captures.push(sink.at),
        }
    }
    // A declaration in a loop makes a new variable each time.
    let creation = ends.sources[new_box].start.label();
    let is_creation = |at| Some(at) == creation;
    let overwrites = |at| is_creation(at) || writes.iter().any(|&(write, _)| write == at);
    let after_writes: Vec<_> =
        writes.iter().map(|&(at, write)| (write, after(flow, [at], overwrites))).collect();
    let shared = after(flow, captures.iter().copied(), is_creation);
    let calls = shared
        .ones()
        .chain(captures.into_iter().filter(|&at| !makes_closure(flow, at)))
        .filter(|&at| flow.method.instructions()[at].is_call() && !overwrites(at));
    let after_calls = after(flow, calls, overwrites);

    for sink in ends.sinks.iter_mut().filter(|sink| sink.sources[..] == [new_box]) {
        if let SinkKind::BoxHandle(access) = &mut sink.kind
            && let BoxAccess::Read { local, .. } = &mut **access
        {
            let own = after_writes.iter().filter(|(_, reached)| reached[sink.at]).map(|&(write, _)| write);
            *local = Some(LocalWrites { own: own.collect(), may_be_closure: after_calls[sink.at] });
        }
    }
}

/// Such a call does not yet run the closure.
fn makes_closure(flow: &Flow, at: Label) -> bool {
    flow.method.instructions()[at].opcode == INVOKEDYNAMIC
        || flow.method.member_at(at).is_some_and(|callee| callee.name == b"<init>")
}

/// The instructions that can run after any of `starts`, up to one that `stops`.
fn after(flow: &Flow, starts: impl IntoIterator<Item = Label>, stops: impl Fn(Label) -> bool) -> FixedBitSet {
    let mut reached = FixedBitSet::with_capacity(flow.method.labels().len());
    let mut unvisited: Vec<Label> = starts.into_iter().collect();
    while let Some(at) = unvisited.pop() {
        let block = flow.graph.block_at(at);
        let mut next: Vec<Label> =
            flow.graph.catchers(&flow.method, at).map(|handler| handler.target).collect();
        if at == block.last() {
            next.extend(flow.onward(block).map(|edge| edge.to));
        } else {
            next.push(at + 1);
        }
        unvisited.extend(next.into_iter().filter(|&next| !reached.put(next) && !stops(next)));
    }
    reached
}
