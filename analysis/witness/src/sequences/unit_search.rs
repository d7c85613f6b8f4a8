//! Joins a half path from a write and a half path to a read into a witness, in one of two ways.
//!
//! - **Across two calls.** Both halves are complete: the test calls one method, which writes and ends, and then another
//!   on the same object, which reads.
//! - **Within one call.** The halves end in one invocation, a same-level path leads from the one to the other, and the
//!   test calls some method that leads to that invocation.

use ducat_method::members::{Base, Level};
use ducat_program::units::{MemberId, Writer, may_be_one_object};
use rustc_hash::FxHashMap;

use super::field_paths::{Approaches, FieldPaths};
use super::half_paths::{CompleteHalf, HalfPaths};
use super::overwriters::overwriters;
use super::same_level::{Aliases, FollowedField};
use super::subpath::{Action, Subpath};
use super::supergraph::{Completion, Supergraph};
use crate::cost::Cost;

/// What a test must do to cover a pair, before it is put into words.
pub(super) struct Witness {
    /// The call that writes. A static field's default value may need none, and what a framework fills has none.
    pub first: Option<TestCall>,
    /// The call that reads, unless the first does.
    pub second: Option<TestCall>,
    /// From the entry of the first call to the write.
    pub approach: Subpath,
    /// From the write to the read.
    pub between: Subpath,
}

/// A call that the test itself makes.
#[derive(Clone, Copy)]
pub(super) struct TestCall {
    pub method: MemberId,
    /// The reference by which that method knows the followed object.
    pub base: Base,
    /// Whether the call makes the object, or initialises the class of a static field.
    pub initialises: bool,
    pub completion: Completion,
}

/// The searches of one unit. It keeps them all, so each write and each read is searched from once.
pub(super) struct UnitSearch<'a> {
    pub graph: Supergraph<'a>,
    entries: Entries,
    field_paths: FxHashMap<MemberId, FieldPaths>,
    from_writes: FxHashMap<Writer, HalfPaths>,
    to_reads: FxHashMap<MemberId, HalfPaths>,
    overwriters: FxHashMap<Writer, Vec<MemberId>>,
}

/// Finds how a test gets to a point before the value exists.
#[derive(Default)]
struct Entries {
    approaches: Approaches,
    cheapest_by_method: FxHashMap<usize, Option<CompleteHalf>>,
}

/// The half paths of one pair.
struct Halves<'h> {
    graph: &'h Supergraph<'h>,
    field: FollowedField,
    writer: Writer,
    from_write: &'h HalfPaths,
    to_read: &'h HalfPaths,
}

impl<'a> UnitSearch<'a> {
    pub fn of(graph: Supergraph<'a>) -> Self {
        Self {
            graph,
            entries: Entries::default(),
            field_paths: FxHashMap::default(),
            from_writes: FxHashMap::default(),
            to_reads: FxHashMap::default(),
            overwriters: FxHashMap::default(),
        }
    }

    /// The witness for a pair of a field. It has two calls for an intra-class pair and one for any other, unless only
    /// the other number of calls does without an exception, or has a path at all.
    pub fn witness(
        &mut self,
        field: MemberId,
        writer: Writer,
        read: MemberId,
        level: Level,
    ) -> Option<Witness> {
        let graph = &self.graph;
        let paths = self.field_paths.entry(field).or_insert_with(|| FieldPaths::of(graph, field));
        let approaches = &mut self.entries.approaches;
        let from_write = self
            .from_writes
            .entry(writer)
            .or_insert_with(|| HalfPaths::from_write(graph, paths, approaches, writer));
        let to_read = self.to_reads.entry(read).or_insert_with(|| HalfPaths::to_read(graph, paths, read));
        let halves = Halves { graph, field: paths.field, writer, from_write, to_read };

        let two_calls = halves.join_across_calls();
        let prefers_two = level == Level::IntraClass;
        if prefers_two && two_calls.as_ref().is_some_and(|witness| !witness.needs_exception()) {
            return two_calls;
        }
        let one_call = halves.join_within_call(paths, &mut self.entries);
        let by_preference = if prefers_two { [two_calls, one_call] } else { [one_call, two_calls] };
        by_preference.into_iter().flatten().min_by_key(Witness::needs_exception)
    }

    /// The witness that only leads to the entry of a method, by the cheapest call that does.
    pub fn witness_of_entry(&mut self, method: MemberId) -> Option<Witness> {
        let entry = self.entries.cheapest(&self.graph, self.graph.unit.position_of(method)?)?;
        Some(Witness::of_one_call(&self.graph, entry, &Subpath::default(), Subpath::default()))
    }

    /// The methods that a test can call, and that may put another value than `writer`'s into the field.
    pub fn overwriters(&mut self, field: MemberId, writer: Writer) -> Vec<MemberId> {
        self.overwriters.entry(writer).or_insert_with(|| overwriters(&self.graph, field, writer)).clone()
    }
}

impl Entries {
    /// The cheapest call from a test that leads to a method, with the path to that method's entry.
    fn cheapest(&mut self, graph: &Supergraph, method: usize) -> Option<&CompleteHalf> {
        let search = || HalfPaths::to_method(graph, &mut self.approaches, method).complete.into_iter().next();
        self.cheapest_by_method.entry(method).or_insert_with(search).as_ref()
    }
}

impl Halves<'_> {
    fn join_across_calls(&self) -> Option<Witness> {
        let readings = &self.to_read.complete;
        let from_test_to_read = |reading: &CompleteHalf| {
            Subpath::of(Action::Enter(self.call(reading).method), Cost::ZERO).then(&reading.half.path)
        };
        // In a class without a static initialiser, no code runs before a static field has its default value.
        let is_default = self.writer == Writer::Default(self.field.id);
        let is_filled = self.writer == Writer::Framework(self.field.id);
        if is_filled || (is_default && self.field.is_static && self.from_write.by_frame.is_empty()) {
            let reading = readings.first()?;
            return Some(Witness {
                first: None,
                second: Some(self.call(reading)),
                approach: Subpath::default(),
                between: from_test_to_read(reading),
            });
        }
        let candidates = self.from_write.complete.iter().filter_map(|writing| {
            let reading = readings
                .iter()
                .find(|reading| self.fit_one_object(self.call(writing), self.call(reading)))?;
            Some((writing, reading))
        });
        let (writing, reading) = candidates.min_by_key(|(writing, reading)| writing.cost + reading.cost)?;
        Some(Witness {
            first: Some(self.call(writing)),
            second: Some(self.call(reading)),
            approach: writing.half.approach.clone(),
            between: writing.half.path.clone().then(&from_test_to_read(reading)),
        })
    }

    /// Whether one object can take part in both calls. If it is the receiver of both, it must be of both their classes.
    fn fit_one_object(&self, first: TestCall, second: TestCall) -> bool {
        let program = self.graph.unit.program;
        let is_on_object = |call: TestCall| {
            call.base == Base::This && program.inherits(call.method.class, self.field.id.class)
        };
        if self.field.is_static || !is_on_object(first) || !is_on_object(second) {
            return true;
        }
        // A constructor settles the object's class. After any other method it may still be of a subclass.
        let may_be_subclass = program.method(first.method).name != "<init>";
        program.inherits(first.method.class, second.method.class)
            || (may_be_subclass && program.inherits(second.method.class, first.method.class))
    }

    /// Tries each two half paths whose frames are in one method, and keeps the first of the cheapest.
    fn join_within_call(&self, paths: &mut FieldPaths, entries: &mut Entries) -> Option<Witness> {
        let graph = self.graph;
        let mut best_cost = None;
        let mut best = None;
        for writing in &self.from_write.by_frame {
            let from = writing.frame;
            for reading in self.to_read.by_frame.iter().filter(|reading| reading.frame.method == from.method)
            {
                let to = reading.frame;
                let aliasing = if from.base == to.base {
                    Cost::ZERO
                } else if may_be_one_object(from.base, to.base) {
                    Cost::ALIASING
                } else {
                    continue;
                };
                let cost_of_halves = writing.cost() + reading.cost() + aliasing;
                if best_cost.is_some_and(|best| best <= cost_of_halves) {
                    continue;
                }
                let aliases = Aliases::two(from.base, to.base);
                let Some(middle) = paths.path(graph, from.method, from.point, to.point, aliases) else {
                    continue;
                };
                let Some(entry) = entries.cheapest(graph, from.method) else { continue };
                let cost_of_entry =
                    entry.half.cost() + graph.entry_cost(entry.half.frame.method).unwrap_or_default();
                let cost = cost_of_halves + middle.cost + cost_of_entry;
                if best_cost.is_none_or(|best| cost < best) {
                    let between = writing.path.clone().then(&middle).then(&reading.path);
                    best = Some(Witness::of_one_call(graph, entry, &writing.approach, between));
                    best_cost = Some(cost);
                }
            }
        }
        best
    }

    fn call(&self, CompleteHalf { half, completion, .. }: &CompleteHalf) -> TestCall {
        TestCall {
            method: self.graph.id(half.frame.method),
            base: half.frame.base,
            initialises: half.initialises,
            completion: *completion,
        }
    }
}

impl Witness {
    /// The test takes `entry` to some method, and from there `approach` to the write.
    fn of_one_call(graph: &Supergraph, entry: &CompleteHalf, approach: &Subpath, between: Subpath) -> Self {
        let method = graph.id(entry.half.frame.method);
        let call = TestCall { method, base: Base::This, initialises: false, completion: Completion::Returns };
        Self { first: Some(call), second: None, approach: entry.half.path.clone().then(approach), between }
    }

    /// The calls of the test, in order.
    pub fn calls(&self) -> impl Iterator<Item = TestCall> + Clone + use<> {
        self.first.into_iter().chain(self.second)
    }

    fn needs_exception(&self) -> bool {
        self.between.cost >= Cost::EXCEPTION
    }
}
