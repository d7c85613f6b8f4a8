//! Follows values along a program's links, breadth first.

use std::hash::Hash;

use ducat_classfile::access;
use ducat_method::values::{SinkKind, SourceIndex};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::program::{CallId, MethodId, Program, SinkId, SourceId};

/// A value is followed out of this many calls, and then into as many. It may also pass as many fields, each of
/// which starts the count of calls anew.
pub(super) const MAX_CALLS: u8 = 2;
/// Methods that nobody wrote do not count as calls, but they too can call each other for ever.
const MAX_OPEN_CALLS: usize = 5;
/// Past those limits a value keeps only its innermost calls. Once it has left them, it may return to any caller.
const OPEN_CALLS_PAST_LIMITS: usize = 2;

/// What a search is for.
pub trait Visitor {
    /// What it knows of a value on its way.
    type Knowledge: Clone + Eq + Hash;

    /// A search may follow values less far than others do.
    fn max_calls(&self) -> u8 {
        MAX_CALLS
    }

    /// A value that is at `source` in some step of the search may get to `sink`. `None` stops it there.
    fn arrive(
        &mut self,
        step: usize,
        source: SourceId,
        sink: SinkId,
        known: &Self::Knowledge,
    ) -> Option<Self::Knowledge>;

    /// A sink hands the value to a source.
    fn hand_over(&mut self, _from: SinkId, _to: SourceId) {}

    /// A value could go on, but its way would be longer than is followed. `None` stops it there. Otherwise it goes on
    /// with that knowledge, and without a limit.
    fn pass_limit(&mut self, _known: &Self::Knowledge) -> Option<Self::Knowledge> {
        None
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Depth {
    /// The calls that the value has entered and not left, the innermost last.
    open_calls: SmallVec<[CallId; 2]>,
    entered: u8,
    left: u8,
    fields: u8,
    /// The counts then no longer matter.
    is_past_limits: bool,
}

impl Depth {
    fn is_within_limits(&self, max_calls: u8) -> bool {
        !self.is_past_limits
            && self.entered.max(self.left).max(self.fields) <= max_calls
            && self.open_calls.len() <= MAX_OPEN_CALLS
    }

    fn past_limits(&self) -> Self {
        let innermost = &self.open_calls[self.open_calls.len().saturating_sub(OPEN_CALLS_PAST_LIMITS)..];
        Self { open_calls: innermost.into(), is_past_limits: true, ..Self::default() }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State<Knowledge> {
    source: SourceId,
    /// False while the value is at its own origin, and has yet to pass a choice.
    is_chosen: bool,
    depth: Depth,
    known: Knowledge,
}

/// The steps of one search. Each has the step before it, and the sink between the two.
pub struct Search<Knowledge> {
    steps: IndexMap<State<Knowledge>, Option<(usize, SinkId)>, FxBuildHasher>,
}

impl<Knowledge: Clone + Eq + Hash> Search<Knowledge> {
    /// Follows the values of origins from their choices on.
    pub fn from_origins(
        program: &Program,
        origins: impl IntoIterator<Item = (SourceId, Knowledge)>,
        visitor: &mut impl Visitor<Knowledge = Knowledge>,
    ) -> Self {
        Self::run(program, origins, false, visitor)
    }

    /// Follows values whether or not they pass a choice.
    pub(super) fn from_sources(
        program: &Program,
        sources: impl IntoIterator<Item = (SourceId, Knowledge)>,
        visitor: &mut impl Visitor<Knowledge = Knowledge>,
    ) -> Self {
        Self::run(program, sources, true, visitor)
    }

    fn run(
        program: &Program,
        starts: impl IntoIterator<Item = (SourceId, Knowledge)>,
        is_chosen: bool,
        visitor: &mut impl Visitor<Knowledge = Knowledge>,
    ) -> Self {
        let starts = starts.into_iter().map(|(source, known)| State {
            source,
            is_chosen,
            depth: Depth::default(),
            known,
        });
        let mut steps: IndexMap<_, _, _> = starts.map(|state| (state, None)).collect();
        let mut step = 0;
        while let Some((state, _)) = steps.get_index(step) {
            let state = state.clone();
            for sink in program.sinks_of(state.source) {
                if !state.is_chosen && !program.sink(sink).is_choice {
                    continue;
                }
                let Some(known) = visitor.arrive(step, state.source, sink, &state.known) else { continue };
                onward(program, sink, &state.depth, |source, depth| {
                    let (depth, known) = if depth.is_within_limits(visitor.max_calls()) {
                        (depth, known.clone())
                    } else if let Some(known) = visitor.pass_limit(&known) {
                        (depth.past_limits(), known)
                    } else {
                        return;
                    };
                    visitor.hand_over(sink, source);
                    steps
                        .entry(State { source, is_chosen: true, depth, known })
                        .or_insert(Some((step, sink)));
                });
            }
            step += 1;
        }
        Self { steps }
    }

    /// The way to a sink that was arrived at in a step: in each method, where the value came in and where it went out.
    pub fn way_to(&self, mut step: usize, mut sink: SinkId) -> Vec<(SourceId, SinkId)> {
        let mut legs = Vec::new();
        while let Some((state, before)) = self.steps.get_index(step) {
            legs.push((state.source, sink));
            let Some(before) = *before else { break };
            (step, sink) = before;
        }
        legs.reverse();
        legs
    }
}

/// Calls `reach` with each source that a sink hands its value to, and the depth that it has there.
fn onward(program: &Program, id: SinkId, depth: &Depth, mut reach: impl FnMut(SourceId, Depth)) {
    let sink = program.sink(id);
    let class = id.method.class;
    let parameter_of = |method| SourceId { method, source: SourceIndex::new(sink.operand.into()) };
    let result_of = |call: CallId| Some(SourceId { method: call.method, source: program.call(call).result? });
    // A closure may run at any time, so its caller is not known.
    let in_closure = || Depth { open_calls: SmallVec::new(), ..*depth };
    let reads_of =
        |field| program.fields.get(&(class, field)).into_iter().flat_map(|ends| &ends.reads).copied();
    match sink.kind {
        SinkKind::Argument(call) => {
            let call = CallId { method: id.method, call };
            for target in program.targets(call) {
                let mut deeper = Depth { entered: depth.entered + cost(program, target), ..depth.clone() };
                deeper.open_calls.push(call);
                reach(parameter_of(target), deeper);
            }
        }
        SinkKind::Return => {
            let mut outer = depth.clone();
            if let Some(call) = outer.open_calls.pop() {
                outer.entered = outer.entered.saturating_sub(cost(program, id.method));
                result_of(call).into_iter().for_each(|result| reach(result, outer.clone()));
                return;
            }
            outer.left += cost(program, id.method);
            let callers = program.callers.get(&id.method);
            for result in callers.into_iter().flatten().filter_map(|&call| result_of(call)) {
                reach(result, outer.clone());
            }
        }
        SinkKind::Capture { body } => reach(parameter_of(MethodId { class, method: body }), in_closure()),
        SinkKind::CapturedField(field) => reads_of(field).for_each(|read| reach(read, in_closure())),
        SinkKind::Field(field) => {
            let anew =
                Depth { fields: depth.fields + 1, is_past_limits: depth.is_past_limits, ..Depth::default() };
            reads_of(field).for_each(|read| reach(read, anew.clone()));
        }
        SinkKind::BoxWrite => {
            for &read in program.boxes.reads.get(&id).into_iter().flatten() {
                reach(read, if read.method == id.method { depth.clone() } else { in_closure() });
            }
        }
        SinkKind::Use | SinkKind::BoxHandle(_) => {}
    }
}

/// A bridge, an accessor or a stub for default arguments is no call to the reader.
fn cost(program: &Program, method: MethodId) -> u8 {
    let outline = program.method(method);
    u8::from(outline.is_written && outline.access & access::SYNTHETIC == 0)
}
